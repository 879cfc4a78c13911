# One Float64 a joint, as Gazebo's JointPositionController takes through a bridge.
# Written from the driver's source; not tried on hardware.
command:
  type: float
topics:
  command: /head/pan
  tilt_command: /head/tilt
