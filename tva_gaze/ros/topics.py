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
BRIDGED = {
    GAZEBO["image"]: ("/head/image", "sensor_msgs/msg/Image", "Image"),
    GAZEBO["camera_info"]: ("/head/camera_info", "sensor_msgs/msg/CameraInfo", "CameraInfo"),
    GAZEBO["joint_states"]: ("/head/joint_states", "sensor_msgs/msg/JointState", "Model"),
    "/clock": ("/clock", "rosgraph_msgs/msg/Clock", "Clock"),
    GAZEBO["command"]: ("/head/pan", "std_msgs/msg/Float64", "Double"),
    GAZEBO["tilt_command"]: ("/head/tilt", "std_msgs/msg/Float64", "Double"),
}
"""By ROS topic: Gazebo's topic, and the type on each side. Only the doubles go to Gazebo."""
