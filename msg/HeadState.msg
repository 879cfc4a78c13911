# What pan_tilt is doing. Latched, and sent on each change.

std_msgs/Header header
bool enabled
bool moving
bool settled
string fault              # why the head holds still, or trouble that it had; empty if all is well
