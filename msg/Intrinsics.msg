# The camera that the pixel coordinates refer to, after binning and cropping.

float64[4] pinhole        # fx, fy, cx, cy
float64[8] distortion
uint32 width
uint32 height
bool equidistant          # otherwise plumb_bob or rational_polynomial
