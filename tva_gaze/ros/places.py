"""From a stamped point or direction in any frame to a vector in the head's base frame."""

from importlib import import_module
from typing import Any

import numpy as np
from rclpy.time import Time
from scipy.spatial.transform import Rotation

from ..core.errors import InputError
from ..gaze.arbiter import Arbiter
from ..gaze.looking import NotYetError
from ..head.kinematics import Vector
from ..media.timing import seconds
from .base import GazeNode
from .stage_images import StageImages


def _xyz(vector: Any) -> Vector:
    return np.array([vector.x, vector.y, vector.z])


class Places:
    """Knows the base's frame and the camera's, and asks tf2 about others."""

    def __init__(self, node: GazeNode, arbiter: Arbiter, images: StageImages) -> None:
        self._node, self._arbiter, self._images = node, arbiter, images
        self._listener: Any = None
        self._listening_s = 0.0

    def locate(self, target: Any, is_direction: bool) -> Vector:
        """Return the vector from the camera to a `PointStamped`, or along it."""
        settings, vector = self._node.settings, _xyz(target.point)
        frame, stamp_s = target.header.frame_id.lstrip("/"), seconds(target.header.stamp)
        if frame == settings.command.point_frame.lstrip("/"):
            return vector if is_direction else vector - settings.command.point_origin_m
        if not self._images.passed:
            raise NotYetError("no images come")
        camera = self._images.passed[-1][0].frame_id.lstrip("/")
        if frame == camera:
            stamp_s += settings.camera.stamp_offset_s if stamp_s else 0
        else:
            found = self._transform(camera, frame, target.header.stamp)
            turn, stamp_s = found.transform.rotation, seconds(found.header.stamp)
            vector = Rotation.from_quat([*_xyz(turn), turn.w]).apply(vector)
            vector += 0 if is_direction else _xyz(found.transform.translation)
        if (pose := self._arbiter.pose_at(stamp_s or None)) is None:
            raise NotYetError("the stamp is ahead of the images; is it on the same clock?")
        return pose @ vector

    def _transform(self, camera: str, frame: str, stamp: Any) -> Any:
        """Ask tf2. Listening to /tf is costly, so it begins with the first goal that needs it."""
        known = f"{self._node.settings.command.point_frame!r} and {camera!r} always work"
        if not frame:
            raise InputError(f"the target needs a frame_id; {known}")
        try:
            tf2_ros = import_module("tf2_ros")
        except ImportError:
            raise InputError(
                f"the frame {frame!r} needs tf2_ros, which is not installed; {known}"
            ) from None
        if self._listener is None:
            self._listener = tf2_ros.TransformListener(tf2_ros.Buffer(), self._node)
            self._listening_s = self._node.now_s()
        heard = seconds(stamp) > self._listening_s + 1
        try:
            return self._listener.buffer.lookup_transform(
                camera, frame, Time.from_msg(stamp) if heard else Time()
            )
        except tf2_ros.TransformException as error:
            raise NotYetError(f"tf2 cannot place the frame {frame!r} ({error}); {known}") from None
