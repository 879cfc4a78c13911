"""The ROS 2 nodes: thin shells around `model` and `gaze`."""
