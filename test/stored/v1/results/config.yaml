retina:
  # Layer whose cells are clustered by colour (1 to 8)
  layer: 6
  # Growth of the fields with eccentricity (1/degree; 0 to 10)
  k: 0.4
  # Layers whose Gabor fields measure orientation (1 to 8)
  orientation_layers: [5]
static:
  # Colour tolerance; higher gives fewer regions (RGB 0..1; 0.005 to 2)
  d_max: 0.2
  # Agreement that a cell needs; higher gives smaller regions (0 to 1)
  c_min: 0.5
  # Shared border that a merge needs; higher merges less (0 to 100)
  m_thr: 0.5
  # Rounds of the robust mean (0 to 50)
  m_iter: 5
  # Fewest cells in a proto-object (cells; 1 to 100000)
  min_cells: 25
  # Most cells in one, as a share of the layer's (0 to 1)
  max_cell_share: 0.8
  # Smallest proto-object (square degrees; 0 to 10000)
  min_size_deg2: 0.15
  # Largest one, as a share of the view (0 to 1)
  max_view_share: 0.3
motion:
  # Resolution of the finest band (pixels/degree; 0.5 to 12)
  px_per_deg: 2.67
  # Frequency of the finest band; each further band halves it (cycles/pixel; 0.1 to 0.5)
  frequency: 0.375
  # Bandwidth of the Gabor filters (octaves; 0.5 to 2)
  bandwidth_octaves: 1.0
  # Stretch in time of each band, finest first; the papers have 1, 2, 4 (0.5 to 8)
  temporal_scales: [1.0, 1.0, 0.8]
  # Further stretch in time of the filters for slow motion; the papers have 1 (1 to 4)
  slow_stretch: 2.25
  # Part of each band in the energy's magnitude, finest first (0.001 to 1)
  band_weights: [1.0, 0.4, 0.15]
  # Length of the window before the frame described (frames; 2 to 30)
  history_frames: 5
  # Length of the window after it, and so the delay; the papers' equals the history (frames; 0 to 30)
  look_ahead_frames: 0
  # Take the camera's own motion and exposure out of the window
  stabilise: true
  # Let the middle band see colour differences as well as intensity
  colour: true
  # Root of the constant in the denominator of equation 5 (grey levels; 0.001 to 100)
  noise_grey: 1.0
  # How a few peaks beat many; the papers iterate a difference of Gaussians (divisive, iterated)
  normalisation: divisive
  # Part of the energy that depends on contours in the frame described (0 to 1)
  contour_share: 0.95
  # Share of the frame's maximum energy that a point needs (0.01 to 1)
  threshold: 0.2
  # Peak energy, before contours count, that a dynamic proto-object needs (0 to 1)
  min_energy: 0.06
  # Radius of the mean shift's window (degrees; 0.5 to 10)
  mean_shift_deg: 4.5
fusion:
  # Area ratio below which the midpoint rule merges (0 to 1)
  th_1: 0.1
  # Area ratio below which a dynamic object inside another is dropped (0 to 1)
  th_2: 0.1
  # Difference in colour at which a small merged part also stays a static object; 3 keeps none, as the papers do (RG/BY; 0 to 3)
  part_contrast: 0.15
  # Largest static object that merges, in areas of the dynamic one (0 to 1e+06)
  max_growth: 4.0
tva:
  # The exponent i of equation 16 (0 to 2)
  size_exponent: 0.2
camera:
  # Horizontal field of view, used without a calibration (degrees; 1 to 170)
  fov_deg: 60.0
  # A camera_info YAML file, used in place of the topic
  calibration: ''
  # The images are rectified, so P applies and not K and D
  rectified: false
  # Subscribe to the image topic's /compressed
  compressed: false
  # Added to the images' stamps to put them on the joint states' clock (s; -4e+09 to 4e+09)
  stamp_offset_s: 0.0
head:
  # Names of the joints
  joints: [pan_joint, tilt_joint]
  # 1 if positive pan looks left or positive tilt down, else -1 (1, -1)
  signs: [1, 1]
  # Joint angles that look straight ahead (rad; -7 to 7)
  zero_offsets: [0.0, 0.0]
  # Roll, pitch and yaw of the camera on the tilt link (REP 103) (degrees; -180 to 180)
  mount_rpy_deg: [0.0, 0.0, 0.0]
  # Lowest and highest pan (rad; -7 to 7)
  pan_limits: [-1.3, 1.3]
  # Lowest and highest tilt (rad; -7 to 7)
  tilt_limits: [-0.6, 0.6]
  # Distance kept from the limits (rad; 0.01 to 1)
  limit_margin: 0.05
  # Speed limit of each joint (rad/s; 0.05 to 20)
  max_speed: 1.6
  # Acceleration limit of each joint (rad/s^2; 0.1 to 200)
  max_acceleration: 12.0
  # How far the joints trail a moving command; pursuit starts from this and adapts (s; 0 to 1)
  servo_lag_s: 0.07
gaze:
  # Stay on the best match, visit all matches, or follow the papers' cycle (hold, scan, paper)
  behaviour: hold
  # Least time on a target before another may take over (s; 0 to 600)
  dwell_s: 1.0
  # Factor by which a rival must outweigh the held target (1 to 100)
  switch_margin: 1.3
  # How long a target is kept while hidden or not matching (s; 0.1 to 60)
  patience_s: 0.8
  # Time without a match after which `hold` goes back to where it started (s; 0 to 1e+06)
  return_after_s: 4.0
  # Time allowed for the head to arrive before the gaze goes on (s; 0.5 to 600)
  arrival_timeout_s: 4.0
  # Error that causes no command (degrees; 0.05 to 10)
  dead_band_deg: 0.5
command:
  # JointTrajectory; Float64MultiArray; a Float64 on each joint's topic; FLIR's JointState; PointStamped (trajectory, array, float, flir, point)
  type: trajectory
  # Rate of every type but `trajectory`, while the head moves (Hz; 5 to 200)
  rate_hz: 50.0
  # The forward controller lists tilt before pan
  tilt_first: false
  # Frame of the look-at point, in which the head at zero looks along x
  point_frame: base_link
  # Position of the camera in that frame (m; -100 to 100)
  point_origin_m: [0.0, 0.0, 0.0]
  # Distance of the look-at point (m; 0.1 to 1000)
  point_range_m: 3.0
  # Silence of saccades or joint states after which the head holds still (s; 0.1 to 5)
  stale_s: 0.4
  # Age of an image beyond which the head does not act on it (s; 0.1 to 10)
  max_age_s: 1.2
topics:
  # The camera's images
  image: /camera/image_raw
  # Its calibration; if empty, camera_info beside the image topic
  camera_info: ''
  # The head's joint states
  joint_states: /joint_states
  # The head's commands; pan's for type `float`
  command: /head_controller/joint_trajectory
  # Tilt's commands for type `float`
  tilt_command: /head_controller/tilt
  # The URDF, whose joint limits apply where stricter
  robot_description: /robot_description
