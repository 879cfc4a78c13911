# A ros2_control forward position controller. Set command.tilt_first to match its joints.
# Written from the driver's source; not tried on hardware.
command:
  type: array
topics:
  command: /head_controller/commands
