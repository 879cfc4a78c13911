"""The virtual head's joints: a joint_trajectory_controller in front of lagging servos."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from ..core.errors import InputError
from ..model.records import Array

Point = tuple[float, Sequence[float], Sequence[float]]
"""Time from the start, positions, and velocities or none."""
STARTS = "measured", "position", "command"


@dataclass(frozen=True)
class Mechanics:
    """The traits of the controller and the joints."""

    starts_from: str = "measured"
    """Of a trajectory: the measured state, the measured position alone, or the last command."""
    third_joint: bool = False
    """The controller has another joint, and so refuses every trajectory."""
    step_deg: float = 0.0
    sag_deg: tuple[float, float] = (0.0, 0.0)
    backlash_deg: float = 0.0
    """Between the encoders and the camera."""


class Servos:
    """Two joints that follow their command with a first-order lag."""

    def __init__(
        self,
        names: Sequence[str],
        lag_s: float,
        start: Sequence[float],
        mechanics: Mechanics | None = None,
    ) -> None:
        self._names, self._lag_s, self._mechanics = list(names), lag_s, mechanics or Mechanics()
        self.positions, self.velocities = np.array(start, float), np.zeros(2)
        self.load = self.positions
        """The camera's angles, behind the backlash."""
        self.blocked = False
        self.executed: list[CubicHermiteSpline] = []
        """The last trajectories, each from the start that the controller gave it."""
        self._time_s, self._sag = 0.0, np.radians(self._mechanics.sag_deg)
        self._held = self.positions + self._sag
        self._spline: CubicHermiteSpline | None = None

    def command(self, derivative: int = 0) -> Array:
        """Return the position that the controller now asks of the joints, or its rate."""
        if self._spline is not None and self._time_s < self._spline.x[-1]:
            return np.asarray(self._spline(self._time_s, derivative))
        return np.zeros(2) if derivative else self._held

    def hold(self, positions: Array) -> None:
        """Take a plain position command."""
        self._held, self._spline = np.array(positions, float), None

    def _start(self) -> tuple[Array, Array]:
        if self._mechanics.starts_from == "command":
            return self.command(), self.command(1)
        return self.positions, self.velocities * (self._mechanics.starts_from == "measured")

    def follow(self, names: Sequence[str], points: Sequence[Point]) -> None:
        """Start a trajectory, or refuse it as the real controller does."""
        if sorted(names) != sorted(self._names) or self._mechanics.third_joint:
            raise InputError("the trajectory's joints are not exactly the controller's")
        if not points or any(len(p) != 2 or len(v) not in (0, 2) for _, p, v in points):
            raise InputError("a trajectory needs points with a position for every joint")
        order, (position, rate) = [list(names).index(name) for name in self._names], self._start()
        times = np.array([0.0, *(time_s for time_s, _, _ in points)])
        positions = np.array([position, *(np.take(p, order) for _, p, _ in points)])
        rates = np.array([rate, *(np.take(v if len(v) else (0, 0), order) for _, _, v in points)])
        if np.diff(times).min() <= 0:
            raise InputError("time_from_start must be positive and rising")
        if rates[-1].any() or not np.isfinite([positions, rates]).all():
            raise InputError("a trajectory must be finite and end with zero velocity")
        self._spline = CubicHermiteSpline(self._time_s + times, positions, rates)
        self._held, self.executed = positions[-1], [*self.executed[-999:], self._spline]

    def advance(self, time_s: float) -> None:
        """Move on to `time_s`, which should be a few milliseconds later."""
        step_s, self._time_s = time_s - self._time_s, time_s
        if step_s <= 0:
            return
        wanted = self.command()
        if unit := math.radians(self._mechanics.step_deg):
            wanted = np.rint(wanted / unit) * unit
        move = (wanted - self._sag - self.positions) * -math.expm1(-step_s / self._lag_s)
        move *= not self.blocked
        self.positions, self.velocities = self.positions + move, move / step_s
        play = math.radians(self._mechanics.backlash_deg) / 2
        self.load = np.clip(self.load, self.positions - play, self.positions + play)
