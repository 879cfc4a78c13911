"""The topics of the simulators and the player, as values for the settings' `topics`.

They lie in the nodes' namespace, so that a real head on the same network never hears of them.
"""

SIMULATED = {
    "image": "sim/image",
    "camera_info": "sim/camera_info",
    "joint_states": "sim/joint_states",
    "command": "sim/joint_trajectory",
    "robot_description": "sim/robot_description",
}
GAZEBO = SIMULATED | {"command": "sim/pan", "tilt_command": "sim/tilt"}
REPLAYED = {
    "image": "replay/image",
    "camera_info": "replay/camera_info",
    "joint_states": "replay/joint_states",
}
CAMERA_FRAME = "camera_optical_frame"
"""The frame of their images, and the fixed frame of resource/tva_gaze.rviz."""
