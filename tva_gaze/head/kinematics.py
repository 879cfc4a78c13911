"""Between joint angles, REP 103 pan and tilt, and directions in the base frame."""

import math

import numpy as np
from numpy.typing import NDArray

from .config import HeadConfig

Vector = NDArray[np.float64]
_OPTICAL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])


def _yaw_pitch(yaw: float, pitch: float) -> Vector:
    cy, sy, cp, sp = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
    return np.array([[cy * cp, -sy, cy * sp], [sy * cp, cy, sy * sp], [-sp, 0, cp]])


def angle_between(one: Vector, other: Vector) -> float:
    """Return the angle between two unit vectors, in radians."""
    return 2 * math.asin(min(math.dist(one, other) / 2, 1.0))


def rotation_vector(turn: Vector) -> Vector:
    """Return the rotation vector of a small turn."""
    return np.array([turn[2, 1] - turn[1, 2], turn[0, 2] - turn[2, 0], turn[1, 0] - turn[0, 1]]) / 2


class Kinematics:
    """A pan-tilt head. `angles` are pan and tilt: positive left and down, zero straight ahead."""

    def __init__(self, config: HeadConfig) -> None:
        self._signs, self._zero = np.array(config.signs), np.array(config.zero_offsets)
        roll, pitch, yaw = np.radians(config.mount_rpy_deg)
        cos, sin = math.cos(roll), math.sin(roll)
        self.mount = _yaw_pitch(yaw, pitch) @ [[1, 0, 0], [0, cos, -sin], [0, sin, cos]] @ _OPTICAL
        """The optical frame in the tilt link."""
        ends = self.from_joints(np.transpose([config.pan_limits, config.tilt_limits]))
        self.low = ends.min(axis=0) + config.limit_margin
        self.high = ends.max(axis=0) - config.limit_margin

    def from_joints(self, positions: Vector) -> Vector:
        """Convert joint positions to angles."""
        return np.asarray((positions - self._zero) * self._signs)

    def to_joints(self, angles: Vector) -> Vector:
        """Convert angles to joint positions."""
        return np.asarray(angles * self._signs + self._zero)

    def pose(self, angles: Vector) -> Vector:
        """Return the rotation matrix from the optical frame to the base frame."""
        return np.asarray(_yaw_pitch(*angles) @ self.mount)

    def pan_and_tilt(self, turn: Vector) -> Vector:
        """Return how far left and down a small rotation vector, in the optical frame, turns."""
        return np.asarray((self.mount @ turn)[:0:-1])

    def aim(self, direction: Vector, near_pan: float) -> Vector:
        """Return the angles that put the optical axis along a unit `direction`.

        Of the pans a full turn apart, a reachable one is taken, and the nearest to `near_pan`.
        """
        x, y, z = self.mount[:, 2].tolist()
        tilt = math.atan2(z, x) - math.asin(min(max(direction[2] / math.hypot(x, z), -1), 1))
        pan = math.atan2(direction[1], direction[0])
        pan -= math.atan2(y, x * math.cos(tilt) + z * math.sin(tilt))
        pans = (pan - math.tau, pan, pan + math.tau)
        pan = min(pans, key=lambda p: (not self.low[0] <= p <= self.high[0], abs(p - near_pan)))
        return np.array([pan, tilt])

    def reaches(self, angles: Vector, slack: float = 0.0) -> bool:
        """Tell whether the angles are inside the limits and their margin."""
        return bool(((angles >= self.low - slack) & (angles <= self.high + slack)).all())
