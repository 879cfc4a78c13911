"""The ROS 2 nodes: thin shells around `model`, `gaze`, `head` and `sim`."""
