"""A plan, as the message that each kind of head takes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, PointStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Float64MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from ..head.gate import Command
from ..head.kinematics import Kinematics
from .base import GazeNode
from .wire import Header

COMMAND_TYPES = {
    "trajectory": JointTrajectory,
    "array": Float64MultiArray,
    "float": Float64,
    "flir": JointState,
    "point": PointStamped,
}
_FLIR_MIN_SPEED = 0.05  # rad/s; the unit refuses speeds below its own floor


class Output:
    """Publishes commands in the configured form."""

    def __init__(self, node: GazeNode) -> None:
        self._node, settings = node, node.settings
        self._head, self._config = settings.head, settings.command
        self._kinematics = Kinematics(settings.head)
        self.publishers = [
            node.create_publisher(COMMAND_TYPES[self._config.type], topic, 10)
            for topic in settings.command_topics.values()
        ]
        self._build: Callable[[Command], list[Any]] = getattr(self, f"_{self._config.type}")

    def send(self, command: Command | None) -> None:
        """Publish a command, if there is one."""
        if command is not None:
            self._node.counts["commands"] += 1
            for publisher, message in zip(self.publishers, self._build(command), strict=True):
                publisher.publish(message)

    def _positions(self, command: Command) -> list[float]:
        return self._kinematics.to_joints(command.plan.angles[-1]).tolist()

    def _trajectory(self, command: Command) -> list[Any]:
        """The stamp stays zero, which means now; the start is the controller's own state."""
        plan = command.plan
        positions = self._kinematics.to_joints(plan.angles).tolist()
        rates = (plan.rates * self._head.signs + 0.0).tolist()  # adding zero turns -0.0 into 0.0
        delays = (Header.at(stamp_s - command.stamp_s) for stamp_s in plan.stamps_s)
        points = [
            JointTrajectoryPoint(
                positions=position,
                velocities=rate,
                time_from_start=Duration(sec=delay.sec, nanosec=delay.nanosec),
            )
            for delay, position, rate in zip(delays, positions, rates, strict=True)
        ]
        return [JointTrajectory(joint_names=list(self._head.joints), points=points[1:])]

    def _array(self, command: Command) -> list[Any]:
        pan, tilt = self._positions(command)
        return [Float64MultiArray(data=[tilt, pan] if self._config.tilt_first else [pan, tilt])]

    def _float(self, command: Command) -> list[Any]:
        return [Float64(data=position) for position in self._positions(command)]

    def _flir(self, command: Command) -> list[Any]:
        """The unit moves to a goal at a given speed."""
        speeds = np.abs(command.plan.rates[-1])
        speeds = np.clip(speeds, _FLIR_MIN_SPEED, self._head.max_speed).tolist()
        return [
            JointState(
                header=self._node.header(),
                name=list(self._head.joints),
                position=self._positions(command),
                velocity=speeds,
            )
        ]

    def _point(self, command: Command) -> list[Any]:
        config = self._config
        axis = self._kinematics.pose(command.plan.angles[-1])[:, 2]
        x, y, z = (config.point_origin_m + config.point_range_m * axis).tolist()
        header = Header.at(command.stamp_s, config.point_frame).message()
        return [PointStamped(header=header, point=Point(x=x, y=y, z=z))]
