# A robot with a look-at of its own. Set the frame and the camera's place in it.
# Written from the driver's source; not tried on hardware.
command:
  type: point
  rate_hz: 10
  point_frame: base_link
  point_origin_m: [0, 0, 0]
topics:
  command: /look_at
