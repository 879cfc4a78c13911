"""Which thing to look at, over time. Imports no ROS; time is an argument, in seconds."""
