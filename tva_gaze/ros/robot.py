"""What a node hears from the robot: its joints, its base, and the limits in its description."""

from collections.abc import Callable
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import String

from ..core.errors import InputError
from ..gaze.heading import Heading
from ..head.config import HeadConfig
from ..head.joints import JointHistory
from ..head.kinematics import Vector
from ..head.urdf import stricter_limits
from ..media.timing import seconds
from .base import LATCHED, GazeNode, best_effort
from .fast_path import Inbox
from .wire import unpack_joint_state


def follow_joints(node: GazeNode, joints: JointHistory, wake: bool = False) -> Inbox:
    """Subscribe to the joint states; draining the inbox brings `joints` up to date."""

    def on_state(data: bytes) -> None:
        stamp_s, names, positions = unpack_joint_state(data)
        if not stamp_s and inbox not in node.inboxes:  # then only its arrival tells its time
            node.inboxes.append(inbox)
        joints.add(stamp_s or node.now_s(), names, positions)

    topic = node.settings.joint_topic
    inbox = node.listen(JointState, topic, best_effort(250), on_state, raw=True, wake=wake)
    return inbox


def follow_base(node: GazeNode, heading: Callable[[], Heading]) -> Inbox | None:
    """Subscribe to the base's odometry or IMU; draining the inbox brings the heading up to date."""

    def xyz(vector: Any) -> Vector:
        return np.array([vector.x, vector.y, vector.z])

    def on_reading(message: Any) -> None:
        stamp_s = seconds(message.header.stamp) or node.now_s()
        turned = message.orientation if topics.imu else message.pose.pose.orientation
        if topics.imu and (message.orientation_covariance[0] < 0 or not xyz(turned).any()):
            rates, up = xyz(message.angular_velocity), xyz(message.linear_acceleration)
            heading().add_rate(stamp_s, rates, up)
        else:
            heading().add_orientation(stamp_s, np.append(xyz(turned), turned.w))

    topics = node.settings.topics
    kind, topic = (Imu, topics.imu) if topics.imu else (Odometry, topics.odometry)
    return node.listen(kind, topic, best_effort(250), on_reading, wake=False) if topic else None


def follow_limits(node: GazeNode, callback: Callable[[HeadConfig], None]) -> None:
    """Call back with the head's limits, once the robot's description has made them stricter."""

    def on_description(message: Any) -> None:
        try:
            head = stricter_limits(node.settings.head, message.data)
        except InputError as error:
            node.report("description", str(error))
            return
        if head != node.settings.head:
            limits = f"pan {head.pan_limits}, tilt {head.tilt_limits}, {head.max_speed:g} rad/s"
            node.inform(f"with the robot's description, the limits are {limits}")
        node.report("description", "")
        callback(head)

    topic = node.settings.topics.robot_description
    node.create_subscription(String, topic, on_description, LATCHED)
