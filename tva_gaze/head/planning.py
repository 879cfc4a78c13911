"""Movements that keep to the limits of position, speed and acceleration, and end at rest."""

import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .config import HeadConfig
from .kinematics import Kinematics, Vector

STEP_S = 0.1
"""Time between a plan's points. Shorter steps would turn a late joint state into a jolt."""
# A controller starts each spline from its own measurement, so it needs room for the difference.
_SPEED_SHARE, _ACCELERATION_SHARE = 0.9, 0.75
_MAX_STEPS = 600
_SHORTEST_S = 0.001  # between two points of braking


@dataclass(frozen=True, eq=False)
class Plan:
    """Points with constant acceleration between them, which cubic splines reproduce exactly."""

    stamps_s: list[float]
    angles: Vector
    """(points, 2). The first is the starting state."""
    rates: Vector

    def at(self, stamp_s: float) -> tuple[Vector, Vector]:
        """Return the angles and rates at a moment."""
        after = max(bisect_right(self.stamps_s, stamp_s), 1)
        if after == len(self.stamps_s):
            return self.angles[-1], self.rates[-1]
        since = max(stamp_s - self.stamps_s[after - 1], 0)
        angles, rates = self.angles[after - 1], self.rates[after - 1]
        change = (
            (self.rates[after] - rates) * since / (self.stamps_s[after] - self.stamps_s[after - 1])
        )
        return angles + (rates + change / 2) * since, rates + change


class Planner:
    """Plans each joint on its own, as fast as the limits allow."""

    def __init__(self, config: HeadConfig) -> None:
        kinematics = Kinematics(config)
        self._low, self._high = kinematics.low, kinematics.high
        self._speed = _SPEED_SHARE * config.max_speed
        self._acceleration = _ACCELERATION_SHARE * config.max_acceleration

    def _closing_rate(self, distance: float) -> float:
        """Return the next point's rate from which whole steps of braking cover just `distance`."""
        unit = self._acceleration * STEP_S**2
        steps = math.floor((math.sqrt(1 + 8 * abs(distance) / unit) - 1) / 2)
        return math.copysign((abs(distance) / (steps + 1) + unit * steps / 2) / STEP_S, distance)

    def _next_rate(
        self, axis: int, angle: float, rate: float, goal: float, goal_rate: float
    ) -> float:
        low, high = self._low[axis], self._high[axis]
        if not low <= goal <= high:
            goal, goal_rate = min(max(goal, low), high), 0.0
        coast = angle + rate * STEP_S / 2
        wanted = goal_rate + self._closing_rate(goal - goal_rate * STEP_S / 2 - coast)
        wanted = min(max(wanted, self._closing_rate(low - coast)), self._closing_rate(high - coast))
        most = self._acceleration * STEP_S
        return min(max(wanted, -self._speed, rate - most), self._speed, rate + most)

    def feasible(self, angles: Vector, rates: Vector) -> Vector:
        """Limit measured rates to those from which the head can stop inside its limits."""
        upward = np.sqrt(2 * self._acceleration * np.maximum(self._high - angles, 0))
        downward = np.sqrt(2 * self._acceleration * np.maximum(angles - self._low, 0))
        return np.asarray(
            np.clip(rates, -np.minimum(downward, self._speed), np.minimum(upward, self._speed))
        )

    def _brake(self, stamps_s: list[float], angles: list[Vector], rates: list[Vector]) -> Plan:
        """End the points with each joint braking to rest, at no more than the acceleration."""
        start_s, first = stamps_s[-1], rates[-1]
        durations_s = np.maximum(np.abs(first) / self._acceleration, _SHORTEST_S)
        if len(stamps_s) == 1 and durations_s.max() == _SHORTEST_S:  # at rest already
            durations_s[:] = STEP_S
        elif np.ptp(durations_s) < _SHORTEST_S:
            durations_s[:] = durations_s.max()
        if first.any() or len(stamps_s) == 1:
            for since_s in np.unique(durations_s).tolist():
                rate = first * np.maximum(1 - since_s / durations_s, 0)
                step_s = start_s + since_s - stamps_s[-1]
                angles.append(angles[-1] + (rates[-1] + rate) / 2 * step_s)
                rates.append(rate)
                stamps_s.append(start_s + since_s)
        return Plan(stamps_s, np.array(angles), np.array(rates))

    def stop(self, now_s: float, angles: Vector, rates: Vector) -> Plan:
        """Brake to rest."""
        return self._brake([now_s], [angles], [rates])

    def follow(
        self,
        now_s: float,
        state: tuple[Vector, Vector],
        goal: Callable[[float], Vector],
        goal_rates: Vector,
        until_s: float,
    ) -> Plan:
        """Catch up with `goal`, a function of time. If it moves, brake at `until_s`."""
        stamps_s, angles, rates = [now_s], [state[0]], [state[1]]
        while len(stamps_s) < _MAX_STEPS and (stamps_s[-1] < until_s or not goal_rates.any()):
            stamp_s = stamps_s[-1] + STEP_S
            axes = zip(range(2), angles[-1], rates[-1], goal(stamp_s), goal_rates, strict=True)
            rate = np.array([self._next_rate(*axis) for axis in axes])
            if max(*np.abs(rate), *np.abs(rates[-1])) < 1e-6 and not goal_rates.any():
                break
            angles.append(angles[-1] + (rates[-1] + rate) / 2 * STEP_S)
            rates.append(rate)
            stamps_s.append(stamp_s)
        return self._brake(stamps_s, angles, rates)
