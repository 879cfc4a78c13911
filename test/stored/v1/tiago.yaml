# PAL TIAGo's head, through its trajectory controller. Turn its own head manager off first.
# Written from the driver's source; not tried on hardware.
head:
  joints: [head_1_joint, head_2_joint]
  signs: [1, -1]
  pan_limits: [-1.308, 1.308]
  tilt_limits: [-1.047, 0.785]
  limit_margin: 0.07
topics:
  command: /head_controller/joint_trajectory
