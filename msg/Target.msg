# What the gaze has chosen, as one image shows it.

std_msgs/Header header    # of that image
uint32 id                 # as in priority_map and fixation; 0 without a target
string state              # one of Status's states
Box box                   # all 0 without a target, and while it is lost
geometry_msgs/Vector3 direction  # unit vector in header.frame_id: z forward, x right, y down
bool coasting             # it is hidden: box and direction are predictions
float32 confidence        # 0..1: how well the box's content fits the target's appearance
string label              # a detector's class; empty if none has named it
float32 score             # 0..1: that detector's confidence
