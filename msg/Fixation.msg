# A target has been acquired. Sent once for each.

std_msgs/Header header    # of an image taken on target
uint32 id
sensor_msgs/RegionOfInterest box  # in that image
ProtoObject target
string task               # the task's name
