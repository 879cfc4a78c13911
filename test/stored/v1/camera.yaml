image_width: 640
image_height: 480
camera_name: head
camera_matrix: {rows: 3, cols: 3, data: [554.3, 0, 319.5, 0, 554.3, 239.5, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.2, 0.05, 0, 0, 0]}
projection_matrix: {rows: 3, cols: 4, data: [520, 0, 319.5, 0, 0, 520, 239.5, 0, 0, 0, 1, 0]}
