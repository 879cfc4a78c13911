"""Plays the crowd in Gazebo: it walks the figures, and presents them as the virtual head does."""

from collections import deque
from typing import Any

import cv2
import numpy as np
from gz.msgs11 import image_pb2, pose_v_pb2, twist_pb2
from scipy.spatial.transform import Rotation

from ..model.records import Array
from ..ros.arguments import GazeboArguments
from ..ros.base import GazeNode
from ..ros.topics import BRIDGED, GAZEBO
from ..sim.crowd import WALKERS
from ..sim.crowd_world import NAMES, WIDE_TOPIC
from ..sim.optics import Lens
from ..sim.plays import WIDE_LENS, CrowdPlay
from .presenter import Presenter, Shot, close_video, open_video

_POSES = "/world/gaze/dynamic_pose/info"
_CATCH_UP_S = 0.15  # in which a figure is to reach its place


def _stamp_s(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nsec / 1e9)


def _bgr(message: Any) -> Array:
    pixels = np.frombuffer(message.data, np.uint8).reshape(message.height, message.width, 3)
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)


def _nearest(messages: deque[Any], time_s: float) -> Any:
    return min(tuple(messages), key=lambda message: abs(_stamp_s(message) - time_s))


class GazeboCrowd(CrowdPlay):
    """A part of the bridge's `node`, on its `transport`. Times are Gazebo's."""

    def __init__(self, node: GazeNode, transport: Any, options: GazeboArguments) -> None:
        super().__init__(options.task == GazeboArguments.task)
        self._node, self._options = node, options
        self._poses: deque[Any] = deque(maxlen=30)
        self._wide: deque[Any] = deque(maxlen=20)
        self._video = open_video(options.video, 30.0)
        self._presenter = Presenter(node, self, Lens(), self._video)
        self._walks = [transport.advertise(f"/model/{n}/cmd_vel", twist_pb2.Twist) for n in NAMES]
        transport.subscribe(pose_v_pb2.Pose_V, _POSES, self._poses.append)
        head_topic = BRIDGED[GAZEBO["image"]][0]
        transport.subscribe(image_pb2.Image, head_topic, node.guarded(self._on_image))
        if self._video:  # a camera that nobody watches is not rendered
            transport.subscribe(image_pb2.Image, WIDE_TOPIC, self._wide.append)
        node.every(0.03, self._step)

    def wide(self, time_s: float) -> tuple[Array, Array]:
        """Return the image of the world's second camera."""
        return _bgr(_nearest(self._wide, time_s)), WIDE_LENS.matrix

    def _on_image(self, message: Any) -> None:
        if self._poses and (self._wide or not self._video):
            time_s = _stamp_s(message)
            poses = _nearest(self._poses, time_s).pose
            q = next(pose.orientation for pose in poses if pose.name == "tilt_link")
            left, down, _ = Rotation.from_quat([q.x, q.y, q.z, q.w]).as_euler("ZYX", degrees=True)
            self._presenter.shots.append(
                Shot(time_s, time_s, _bgr(message), -np.array([left, down]))
            )

    def _step(self) -> None:
        if not self._poses:
            return
        poses = self._poses[-1]
        time_s, left_m = _stamp_s(poses), {pose.name: pose.position.y for pose in poses.pose}
        self._presenter.step(time_s)
        for name, walker, publisher in zip(NAMES, WALKERS, self._walks, strict=True):
            twist, wanted_m = (
                twist_pb2.Twist(),
                walker.right_m(self.elapsed_s(time_s + _CATCH_UP_S)),
            )
            twist.linear.y = (-wanted_m - left_m[name]) / _CATCH_UP_S
            publisher.publish(twist)
        self._node.finished = 0 < self._options.duration < self.elapsed_s(time_s)

    def finish(self) -> None:
        """Print the score, and finish the video."""
        self._presenter.close()
        close_video(self._video, self._options.video)
