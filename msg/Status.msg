# What the gaze is doing. Latched, and sent on each change.

string SEARCHING=searching
string FIXATING=fixating
string LOST=lost
string SWEPT=swept

std_msgs/Header header
string state              # SWEPT: the whole reachable field held no match
string behaviour
uint32 target_id
string task               # the task's name
string task_yaml          # the task in full, as a task file
