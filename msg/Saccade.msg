# Where to look. Angles are radians with the signs of REP 103, whatever the head's own.

std_msgs/Header header    # of the image on which this rests
ProtoObject target        # as last seen; id 0 for a sweep or the way back
bool pose_valid           # pan, tilt and their rates are meaningful
float64 turn_pan          # from the optical axis to the goal, positive left
float64 turn_tilt         # positive down
float64 pan               # absolute, at the capture time
float64 tilt
float64 pan_rate
float64 tilt_rate
Viewpoint viewpoint       # if capture_time is 0, the header's stamp counts
