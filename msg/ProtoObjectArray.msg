# The proto-objects of one frame, at one stage of the model.

std_msgs/Header header    # of the image described
ProtoObject[] objects
int32 winner_index        # on priority_map, the heaviest match; otherwise, or without one, -1
Viewpoint viewpoint       # static_proto_objects has only the capture time
Intrinsics camera

# On static_proto_objects only: what the retina saw in each cell, from the fovea outwards.
uint8[] cell_bgr          # three values a cell
int8[] cell_texture       # two a cell: 127 * coherence * (cos, sin) of twice the orientation
int32[] cell_owner        # index into objects, or -1
