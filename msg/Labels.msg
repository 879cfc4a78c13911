# The detector's classes in one priority_map. Each array has one entry a labelled object.

std_msgs/Header header    # the same as that priority_map's
uint32[] ids              # ProtoObject.id
string[] labels
float32[] scores          # 0..1: the detector's confidence
float32[] contributions   # the class's part of the object's weight
