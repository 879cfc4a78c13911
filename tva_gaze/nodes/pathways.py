"""The nodes `static_features` and `motion_energy`."""

import math
from functools import lru_cache

import numpy as np

from ..gaze.view import View, ViewLog
from ..head.goal import Odometry
from ..head.joints import JointHistory
from ..head.kinematics import Kinematics
from ..model.lookahead import LookAhead
from ..model.motion.pathway import MotionPathway
from ..model.static.pathway import StaticPathway
from ..model.warmup import warm_motion, warm_static, warm_up
from ..ros.base import GazeNode
from ..ros.feed import CameraFeed, Shot
from ..ros.robot import follow_joints
from ..ros.runtime import Hub
from ..ros.stages import Outlet
from ..ros.wire import Header, Stage

_NO_ODOMETRY = Odometry(np.eye(3))
_NOTABLE_FRAMES = 30


class StaticFeatures(GazeNode):
    """Publishes each frame's static proto-objects, with the retina's cells."""

    def __init__(self, hub: Hub | None) -> None:
        super().__init__("static_features", hub, ("retina", "static", "camera", "topics"))
        warm_up(self.inform, warm_static)
        self._pathway = lru_cache(maxsize=1)(lambda camera: StaticPathway(camera, self.settings))
        self._outlet = Outlet(self, "static_proto_objects")
        feed = CameraFeed.of(self)
        feed.listeners.append(self._on_shot)
        feed.preparers.append(self._pathway)

    def _on_shot(self, shot: Shot) -> None:
        objects, cells = self._pathway(shot.camera).step(shot.pyramid)
        view = View(shot.stamp_s, shot.camera, None, _NO_ODOMETRY)
        self._outlet.send(Stage(shot.header, view, objects, cells=cells))


class MotionEnergy(GazeNode):
    """Publishes each frame's dynamic proto-objects, with the camera's pose at capture."""

    def __init__(self, hub: Hub | None) -> None:
        super().__init__("motion_energy", hub, ("motion", "camera", "head", "topics"))
        warm_up(self.inform, warm_motion)
        self._pathway = lru_cache(maxsize=1)(lambda camera: MotionPathway(camera, self.settings))
        self._joints = JointHistory(self.settings.head, self.settings.command)
        self._kinematics = Kinematics(self.settings.head)
        self._joint_states = follow_joints(self, self._joints)
        self._views, self._headers = ViewLog(), LookAhead[Header]()
        self._unposed = 0
        self._outlet = Outlet(self, "dynamic_proto_objects")
        CameraFeed.of(self).listeners.append(self._on_shot)

    def _on_shot(self, shot: Shot) -> None:
        self._joint_states.drain()
        angles = self._joints.angles(shot.stamp_s)
        pose = None if angles is None else self._kinematics.pose(angles)
        motion = self._pathway(shot.camera).step(shot.pyramid, shot.stamp_s, pose)
        header = self._headers.step(shot.header, motion.delay)
        view = self._views.add(shot.stamp_s, shot.camera, angles, motion)
        self._outlet.send(Stage(header, view, motion.objects))
        self._unposed = self._unposed + 1 if angles is None else 0
        ahead_s = shot.stamp_s - self._joints.newest_s
        apart = self._unposed > _NOTABLE_FRAMES and math.isfinite(ahead_s)
        text = (
            f"no pose: the images' stamps are {ahead_s:+.2f} s from the newest joint state; "
            "have the joint states stopped, or does camera.stamp_offset_s need setting?"
        )
        self.report("pose", text, apart)
