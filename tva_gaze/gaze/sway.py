"""How the robot's base turns, and how it will go on."""

import math
from collections import deque

import numpy as np

from ..head.kinematics import Vector

_FIT_S = 0.25  # of the path, through which a parabola gives rate and acceleration
_AHEAD_S = 0.36  # from an image's capture to the middle of the plan that it causes
_TURNING = math.radians(2.5)  # per second; less comes from errors of calibration and timing
_BEYOND_SLACK = math.radians(6)  # more than backlash could add to the joints' part
_BEYOND_STEPS = math.radians(1.5)  # more than coarse servos could
_RESTING, _SACCADE = math.radians(2), math.radians(45)  # the head's speed, per second
_COAST_S, _CALM_S, _MEMORY_S = 0.5, 1.0, 3.0
_PARABOLA = np.array([_AHEAD_S, _AHEAD_S**2 / 2])
_PRIOR = np.diag([math.radians(2) ** 2, math.radians(8) ** 2]) * 0.2  # in seconds of such motion


class Sway:
    """Predicts the world's turn in the base frame. How far to trust a parabola is learnt.

    Without that, a quick sway would be amplified.
    """

    def __init__(self) -> None:
        self._path: deque[tuple[float, Vector]] = deque()
        self._forecasts: deque[tuple[float, Vector, Vector]] = deque()
        self._motion = np.zeros((2, 3))  # rate and acceleration
        self._normal = np.zeros((2, 3))  # [A | b] of the regression of what came on `_motion`
        self._moved_s = self._turned_s = -math.inf
        self.rate: Vector | None = None
        """The mean rate over the time that the head needs to answer; None on a still base."""

    def add(self, stamp_s: float, turn: Vector | None, speed: float) -> Vector:
        """Take the rotation vector since the last frame, if known; return the one to believe."""
        last_s, place = self._path[-1] if self._path else (stamp_s, np.zeros(3))
        step_s, believed = stamp_s - last_s, self.rate is not None
        coasted = self._motion[0] * step_s * math.exp(-step_s / _COAST_S) * believed
        # In a saccade, an error of a few milliseconds outweighs the base.
        place = place + (coasted if turn is None or speed > _SACCADE else turn)
        self._path.append((stamp_s, place))
        while self._path[0][0] < stamp_s - _CALM_S:
            self._path.popleft()
        self._moved_s = stamp_s if speed > _RESTING else self._moved_s
        self._follow(stamp_s, place, step_s)
        return coasted if turn is None else turn

    def _follow(self, stamp_s: float, place: Vector, step_s: float) -> None:
        if self.rate is None and math.dist(place, self._path[0][1]) < _TURNING * _FIT_S / 2:
            return
        recent = [point for point in self._path if point[0] >= stamp_s - _FIT_S]
        stamps_s, places = zip(*(recent if len(recent) > 2 else list(self._path)[-3:]), strict=True)
        if len(places) < 3:
            return
        since_s = np.subtract(stamps_s, stamp_s)
        terms = np.column_stack([since_s**0, since_s, since_s**2 / 2])
        self._motion = np.linalg.lstsq(terms, np.array(places), rcond=None)[0][1:]
        unaided = self._moved_s <= stamps_s[0] or math.dist(place, self._path[0][1]) > _BEYOND_SLACK
        turns = math.dist(places[0], place) > _TURNING * -since_s[0]
        turns &= max(math.dist(place, other) for _, other in self._path) > _BEYOND_STEPS
        if turns and (unaided or self.rate is not None):
            self._turned_s = stamp_s
        if stamp_s - self._turned_s > _CALM_S:
            self.rate = None
            self._forecasts.clear()
        else:
            self.rate = self._weights(stamp_s, place, step_s) @ self._motion / _AHEAD_S

    def _weights(self, stamp_s: float, place: Vector, step_s: float) -> Vector:
        """Return the parts of rate and acceleration that have best foretold the coming turn."""
        self._forecasts.append((stamp_s, place, self._motion))
        self._normal *= math.exp(-step_s / _MEMORY_S)
        while (age_s := stamp_s - self._forecasts[0][0]) >= _AHEAD_S - 0.02:
            _, start, motion = self._forecasts.popleft()
            came = (place - start) * _AHEAD_S / age_s
            self._normal += motion @ np.vstack([motion, came]).T * step_s
        return np.asarray(
            np.linalg.solve(self._normal[:, :2] + _PRIOR, self._normal[:, 2] + _PRIOR @ _PARABOLA)
        )
