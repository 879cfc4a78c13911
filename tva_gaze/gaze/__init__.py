"""Where to look and how to get there. Imports no ROS; time is an argument, in seconds."""
