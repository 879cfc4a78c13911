"""Movements that keep to the limits of position, speed and acceleration, and end at rest."""

import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .config import HeadConfig
from .kinematics import Kinematics, Vector

STEP_S = 0.1
"""Time between a plan's points. Shorter steps would turn a late joint state into a jolt."""
# A controller starts each spline from its own measurement, so it needs room for the difference.
_SPEED_SHARE, _ACCELERATION_SHARE = 0.93, 0.75
_MAX_STEPS = 600
_SHORTEST_S = 0.001  # between two points of braking


def hermite(
    start: Vector, start_rate: Vector, end: Vector, end_rate: Vector, span_s: Any, share: Any
) -> tuple[Vector, Vector, Vector]:
    """Return position, speed and acceleration, a `share` of the way along a cubic spline."""
    mean, since_s = (end - start) / span_s, share * span_s
    square = (3 * mean - 2 * start_rate - end_rate) / span_s
    cube = (start_rate + end_rate - 2 * mean) / span_s**2
    return (
        start + since_s * (start_rate + since_s * (square + since_s * cube)),
        start_rate + since_s * (2 * square + 3 * since_s * cube),
        2 * square + 6 * since_s * cube,
    )


@dataclass(frozen=True, eq=False)
class Plan:
    """Points with cubic splines between them, as a trajectory controller joins them."""

    stamps_s: list[float]
    angles: Vector
    """(points, 2). The first is the starting state."""
    rates: Vector

    def at(self, stamp_s: float) -> tuple[Vector, Vector]:
        """Return the angles and rates at a moment."""
        after = max(bisect_right(self.stamps_s, stamp_s), 1)
        if after == len(self.stamps_s):
            return self.angles[-1], self.rates[-1]
        span_s = self.stamps_s[after] - self.stamps_s[after - 1]
        ends = self.angles[after - 1], self.rates[after - 1], self.angles[after], self.rates[after]
        return hermite(*ends, span_s, max(stamp_s - self.stamps_s[after - 1], 0) / span_s)[:2]

    def starting(self, angles: Vector, rates: Vector) -> "Plan":
        """Return the same points after another start."""
        return Plan(
            self.stamps_s, np.vstack([angles, self.angles[1:]]), np.vstack([rates, self.rates[1:]])
        )

    def entered(self, stamp_s: float) -> "Plan":
        """Return the plan with no point between its start and `stamp_s`."""
        kept, (angles, rates) = bisect_right(self.stamps_s, stamp_s + STEP_S / 10), self.at(stamp_s)
        if kept == len(self.stamps_s):
            stamp_s, angles, rates = max(stamp_s, self.stamps_s[-1]), *self.at(math.inf)
        return Plan(
            [self.stamps_s[0], stamp_s, *self.stamps_s[kept:]],
            np.vstack([self.angles[0], angles, self.angles[kept:]]),
            np.vstack([self.rates[0], rates, self.rates[kept:]]),
        )

    def delayed(self, by_s: float) -> "Plan":
        """Return the same movement, later."""
        return Plan([stamp_s + by_s for stamp_s in self.stamps_s], self.angles, self.rates)


class Planner:
    """Plans each joint on its own, with a `pace` of the acceleration that the limits allow."""

    def __init__(self, config: HeadConfig, pace: float = 1.0) -> None:
        kinematics = Kinematics(config)
        self._low, self._high = kinematics.low, kinematics.high
        self._speed = _SPEED_SHARE * config.max_speed
        self._braking = _ACCELERATION_SHARE * config.max_acceleration
        self._acceleration = pace * self._braking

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

    def _within(self, angles: Vector, start: Vector) -> Vector:
        """Keep angles from passing a limit that `start` has kept."""
        return np.clip(angles, np.minimum(self._low, start), np.maximum(self._high, start))

    def feasible(self, read: Vector, rates: Vector, age_s: float) -> tuple[Vector, Vector]:
        """Carry a reading forward, to a state from which the head can stop inside its limits."""
        angles = self._within(read + rates * min(max(age_s, 0), STEP_S), read)
        upward = np.sqrt(2 * self._braking * np.maximum(self._high - angles, 0))
        downward = np.sqrt(2 * self._braking * np.maximum(angles - self._low, 0))
        least, most = -np.minimum(downward, self._speed), np.minimum(upward, self._speed)
        return angles, np.clip(rates, least, most)

    def halt(self, now_s: float, angles: Vector, rates: Vector, span_s: float, way: float) -> Plan:
        """Rest after `span_s`, having gone on for the share `way` of it at the present rates."""
        end = self._within(angles + rates * span_s * way, angles)
        return Plan([now_s, now_s + span_s], np.array([angles, end]), np.array([rates, (0, 0)]))

    def _brake(self, stamps_s: list[float], angles: list[Vector], rates: list[Vector]) -> Plan:
        """End the points with each joint braking to rest, at no more than the acceleration."""
        start_s, first = stamps_s[-1], rates[-1]
        durations_s = np.maximum(np.abs(first) / self._braking, _SHORTEST_S)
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
