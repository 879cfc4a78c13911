# A FLIR pan-tilt unit. It ignores names, and reports its state at 10 Hz.
# Written from the driver's source; not tried on hardware.
head:
  joints: [ptu_pan, ptu_tilt]
  signs: [1, -1]
  pan_limits: [-2.775, 2.775]
  tilt_limits: [-0.82, 0.52]
  max_speed: 1.0
  max_acceleration: 4.0
  servo_lag_s: 0.15
command:
  type: flir
  rate_hz: 10  # each command is several exchanges on a serial line
  stale_s: 0.5
topics:
  command: /ptu/cmd
