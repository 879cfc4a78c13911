"""All that can move the head, and what keeps that safe. No ROS; time is an argument."""
