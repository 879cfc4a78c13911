# A rectangle in an image, in pixels, from the image's top left corner.

float64 x                 # of the left edge
float64 y                 # of the top edge
float64 width
float64 height
