"""What is known of the camera at the moment of one frame."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..head.goal import AHEAD, Odometry
from ..head.kinematics import Vector
from ..model.lookahead import LookAhead
from ..model.records import Array

if TYPE_CHECKING:
    from ..model.camera import Camera
    from ..model.motion.pathway import MotionResult


@dataclass(frozen=True, eq=False)
class View:
    """The time, the camera and where it pointed."""

    stamp_s: float
    camera: "Camera"
    angles: Vector | None
    """Pan and tilt from the joint states, or None without them."""
    odometry: Odometry
    image: Array | None = None
    """The frame itself, as the model takes it. Without it, nothing is followed by appearance."""

    @property
    def angles_or_ahead(self) -> Vector:
        """Return the angles; without them, the camera is taken to look straight ahead."""
        return AHEAD if self.angles is None else self.angles


class ViewLog:
    """Gathers the odometry, and keeps each view until the model describes its frame."""

    def __init__(self) -> None:
        self._odometry: Odometry | None = None
        self._views = LookAhead[View]()

    def add(
        self, stamp_s: float, camera: "Camera", angles: Vector | None, motion: "MotionResult"
    ) -> View:
        """Note the newest frame; return the view of the frame that `motion` describes."""
        # Runs count from the time, or a restarted node's would pass for its predecessor's.
        before = self._odometry or Odometry(np.eye(3), round(stamp_s * 1000))
        self._odometry = before.advanced(motion.turn)
        return self._views.step(View(stamp_s, camera, angles, self._odometry), motion.delay)
