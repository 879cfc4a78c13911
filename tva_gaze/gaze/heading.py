"""The heading of the robot's base, as its odometry or an IMU gives it."""

import math
from collections import deque

import numpy as np

from ..head.kinematics import Vector

_MEMORY_S = 3.0
_MAX_GAP_S = 0.3
_FORESEEN_S = 0.15  # past the newest reading: odometry at 10 Hz often trails the images
_MAX_RATE = 10.0  # rad/s; more is a reset of the odometry, and no turn


class Heading:
    """Turns about the vertical. Neither kind of reading depends on how the sensor is mounted."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, float]] = deque(maxlen=4096)
        self._orientation = np.array([0.0, 0, 0, 1])
        self._told = math.nan, 0.0

    def add_orientation(self, stamp_s: float, quaternion: Vector) -> None:
        """Take x, y, z and w, in a world frame whose z is up."""
        (x, y, z, w), (a, b, c, d) = quaternion, self._orientation
        along, rest = z * d - w * c + y * a - x * b, w * d + x * a + y * b + z * c
        if abs(math.hypot(*quaternion) - 1) < 0.01:  # false for NaN too
            self._orientation = quaternion
            self._add(stamp_s, 2 * math.atan2(along * math.copysign(1, rest), abs(rest)))

    def add_rate(self, stamp_s: float, gyroscope: Vector, accelerometer: Vector) -> None:
        """Take an IMU's angular velocity, and the acceleration that shows which way is up."""
        up = accelerometer / length if (length := math.hypot(*accelerometer)) > 1 else (0, 0, 1)
        step_s = stamp_s - self._samples[-1][0] if self._samples else 0.0
        self._add(stamp_s, float(gyroscope @ up) * step_s)

    def _add(self, stamp_s: float, turn: float) -> None:
        samples = self._samples
        if samples and not 0 <= stamp_s - samples[-1][0] <= _MAX_GAP_S:
            samples.clear()
            self._told = math.nan, 0.0
        last_s, heading = samples[-1] if samples else (stamp_s, 0.0)
        believable = abs(turn) <= _MAX_RATE * (stamp_s - last_s)
        samples.append((stamp_s, heading + turn if believable else heading))
        while samples[0][0] < stamp_s - _MEMORY_S:
            samples.popleft()

    def _at(self, stamp_s: float) -> float:
        """Interpolate, or go on at the last rate."""
        newer = self._samples[-1]
        for older in reversed(self._samples):
            if (span_s := newer[0] - older[0]) > 0 and older[0] <= stamp_s:
                return older[1] + (newer[1] - older[1]) * (stamp_s - older[0]) / span_s
            newer = older
        return newer[1]

    def turn(self, then_s: float, now_s: float) -> float | None:
        """Return how far left the base turned between two moments, if the readings cover them.

        What one answer had to foresee, the next corrects, so that the turns add up to the readings.
        """
        samples = self._samples
        if not samples or then_s < samples[0][0] or now_s > samples[-1][0] + _FORESEEN_S:
            return None
        before = self._told[1] if self._told[0] == then_s else self._at(then_s)
        self._told = now_s, self._at(now_s)
        return self._told[1] - before
