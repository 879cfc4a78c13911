"""What is known of the camera at the moment of one frame."""

from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .kinematics import Vector

if TYPE_CHECKING:
    from ..model.camera import Camera
    from ..model.motion import MotionResult

AHEAD = np.zeros(2)
AHEAD.flags.writeable = False


@dataclass(frozen=True, eq=False)
class Odometry:
    """The camera's orientation as the images alone show it."""

    orientation: Vector
    """A rotation matrix. Only differences within one run mean anything."""
    run: int = 0
    """Rises whenever a frame could not be registered."""

    def advanced(self, turn: Vector | None) -> "Odometry":
        """Return the odometry one frame later."""
        if turn is None:
            return Odometry(np.eye(3), self.run + 1)
        return Odometry(self.orientation @ turn, self.run)

    def turn_since(self, earlier: "Odometry") -> Vector | None:
        """Return this optical frame in an earlier one, if the images showed every step."""
        return earlier.orientation.T @ self.orientation if earlier.run == self.run else None


@dataclass(frozen=True, eq=False)
class View:
    """The time, the camera and where it pointed."""

    stamp_s: float
    camera: "Camera"
    angles: Vector | None
    """Pan and tilt from the joint states, or None without them."""
    odometry: Odometry

    @property
    def angles_or_ahead(self) -> Vector:
        """Return the angles; without them, the camera is taken to look straight ahead."""
        return AHEAD if self.angles is None else self.angles


class ViewLog:
    """Gathers the odometry, and keeps each view until the model describes its frame."""

    def __init__(self) -> None:
        self._odometry = Odometry(np.eye(3))
        self._views: deque[View] = deque(maxlen=512)

    def add(
        self, stamp_s: float, camera: "Camera", angles: Vector | None, motion: "MotionResult"
    ) -> View:
        """Note the newest frame; return the view of the frame that `motion` describes."""
        self._odometry = self._odometry.advanced(motion.turn)
        self._views.append(View(stamp_s, camera, angles, self._odometry))
        return self._views[-1 - motion.delay]


@dataclass(frozen=True, eq=False)
class Goal:
    """Where the head should point."""

    stamp_s: float
    """The capture time of the image on which this rests."""
    angles: Vector
    rates: Vector

    def at(self, stamp_s: float) -> Vector:
        """Return the angles predicted for another moment."""
        return self.angles + self.rates * (stamp_s - self.stamp_s)
