"""The virtual head's joints: a joint_trajectory_controller in front of lagging servos."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from ..core.errors import InputError
from ..model.records import Array

Point = tuple[float, Sequence[float], Sequence[float]]
"""Time from the start, positions, and velocities or none."""


class Servos:
    """Two joints that follow their command with a first-order lag."""

    def __init__(self, names: Sequence[str], lag_s: float, start: Sequence[float]) -> None:
        self._names, self._lag_s = list(names), lag_s
        self.positions, self.velocities = np.array(start, float), np.zeros(2)
        self.blocked = False
        self._time_s = 0.0
        self._held = self.positions.copy()
        self._spline: CubicHermiteSpline | None = None

    def hold(self, positions: Array) -> None:
        """Take a plain position command."""
        self._held, self._spline = np.array(positions, float), None

    def follow(self, names: Sequence[str], points: Sequence[Point]) -> None:
        """Start a trajectory from the measured state, or refuse it as the real controller does."""
        if sorted(names) != sorted(self._names):
            raise InputError(f"a trajectory must name exactly the joints {self._names}")
        if not points or any(len(p) != 2 or len(v) not in (0, 2) for _, p, v in points):
            raise InputError("a trajectory needs points with a position for every joint")
        order = [list(names).index(name) for name in self._names]
        times = np.array([0.0, *(time_s for time_s, _, _ in points)])
        positions = np.array([self.positions, *(np.take(p, order) for _, p, _ in points)])
        rates = np.array(
            [self.velocities, *(np.take(v if len(v) else (0, 0), order) for _, _, v in points)]
        )
        if np.diff(times).min() <= 0:
            raise InputError("time_from_start must be positive and rising")
        if rates[-1].any() or not np.isfinite([positions, rates]).all():
            raise InputError("a trajectory must be finite and end with zero velocity")
        self._spline = CubicHermiteSpline(self._time_s + times, positions, rates)
        self._held = positions[-1]

    def advance(self, time_s: float) -> None:
        """Move on to `time_s`, which should be a few milliseconds later."""
        step_s, self._time_s = time_s - self._time_s, time_s
        if step_s <= 0:
            return
        running = self._spline is not None and time_s < self._spline.x[-1]
        command = self._spline(time_s) if self._spline and running else self._held
        move = (command - self.positions) * -math.expm1(-step_s / self._lag_s) * (not self.blocked)
        self.positions, self.velocities = self.positions + move, move / step_s
