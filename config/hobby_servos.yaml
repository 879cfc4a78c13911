# A pan-tilt kit of hobby servos, which report nothing. Its driver takes one angle a joint, in
# radians from straight ahead. Run `tva-gaze calibrate config:=hobby_servos` first.
# Not tried on hardware.
head:
  encoders: false
  max_speed: 1.2
  servo_lag_s: 0.06
command:
  type: float
topics:
  command: /servo/pan
  tilt_command: /servo/tilt
