"""What a node hears from the robot: its joint states, and the limits in its description."""

from collections.abc import Callable
from typing import Any

from sensor_msgs.msg import JointState
from std_msgs.msg import String

from ..core.errors import InputError
from ..head.config import HeadConfig
from ..head.joints import JointHistory
from ..head.urdf import stricter_limits
from .base import LATCHED, GazeNode, best_effort
from .fast_path import Inbox
from .wire import unpack_joint_state


def follow_joints(node: GazeNode, joints: JointHistory, wake: bool = False) -> Inbox:
    """Subscribe to the joint states; draining the inbox brings `joints` up to date."""

    def on_state(data: bytes) -> None:
        stamp_s, names, positions = unpack_joint_state(data)
        joints.add(stamp_s or node.now_s(), names, positions)

    topic = node.settings.topics.joint_states
    return node.listen(JointState, topic, best_effort(250), on_state, raw=True, wake=wake)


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
