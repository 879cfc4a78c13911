# When a frame was taken, and where the camera pointed.

float64 capture_time      # seconds on the joint states' clock: the stamp, corrected if need be
float64 pan               # radians, positive left (REP 103); 0 unless pose_valid
float64 tilt              # radians, positive down
float64[9] odometry       # row-major rotation matrix: the camera's orientation from images alone
uint32 odometry_run       # two orientations are comparable only if this is equal
bool pose_valid           # pan and tilt come from joint states
