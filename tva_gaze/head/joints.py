"""The head's recent joint states, and its angles at any moment among them."""

import math
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from .config import HeadConfig
from .kinematics import Kinematics, Vector

_MEMORY_S = 5.0
_MAX_SAMPLES = 20_000
_MAX_EXTRAPOLATION_S = 0.15
_MAX_GAP_S = 0.5
_SLOPE_SPAN_S = 0.025
_FLIR_ERROR = -1.0  # what that driver reports when its serial line fails


class _Series:
    """One joint's samples. A jump counts only once the next sample confirms it."""

    def __init__(self, max_speed: float) -> None:
        self.stamps: list[float] = []
        self.values: list[float] = []
        self._max_speed = max_speed
        self._suspect: tuple[float, float] | None = None

    def add(self, stamp: float, value: float) -> None:
        stamps, values = self.stamps, self.values
        if stamps and stamp <= stamps[-1]:
            if stamp > stamps[-1] - _MAX_GAP_S:
                return
            del stamps[:], values[:]  # the clock went back
        suspect, self._suspect = self._suspect, None
        if not stamps:
            # The first reading has nothing to be checked against, so it waits for a second.
            if suspect is None or not stamp - suspect[0] > 0 or self._jumps(*suspect, stamp, value):
                self._suspect = stamp, value
                return
        elif value == _FLIR_ERROR and abs(value - values[-1]) > 0.05:
            return
        elif self._jumps(stamps[-1], values[-1], stamp, value) and (
            suspect is None or abs(value - suspect[1]) >= abs(value - values[-1])
        ):
            self._suspect = stamp, value
            return
        stamps.append(stamp)
        values.append(value)
        if stamp - stamps[0] > 2 * _MEMORY_S or len(stamps) > _MAX_SAMPLES:
            del stamps[: len(stamps) // 2], values[: len(values) // 2]

    def _jumps(self, then: float, before: float, stamp: float, value: float) -> bool:
        return abs(value - before) > 0.03 + 2 * self._max_speed * min(stamp - then, 0.1)

    def slope(self) -> float:
        older = max(bisect_left(self.stamps, self.stamps[-1] - _SLOPE_SPAN_S) - 1, 0)
        span = self.stamps[-1] - self.stamps[older]
        return (self.values[-1] - self.values[older]) / span if 0 < span < _MAX_GAP_S else 0.0

    def at(self, stamp: float) -> float:
        stamps, values = self.stamps, self.values
        if (
            not stamps
            or not stamps[0] - _SLOPE_SPAN_S <= stamp <= stamps[-1] + _MAX_EXTRAPOLATION_S
        ):
            return math.nan
        if stamp >= stamps[-1]:
            return values[-1] + self.slope() * (stamp - stamps[-1])
        after = bisect_left(stamps, stamp)
        if after == 0:
            return values[0]
        span, change = stamps[after] - stamps[after - 1], values[after] - values[after - 1]
        if span > _MAX_GAP_S and abs(change) > 0.01:
            return math.nan
        return values[after] - change * (stamps[after] - stamp) / span


class JointHistory:
    """Takes joint states in any order of names, split over messages, with bad readings."""

    def __init__(self, config: HeadConfig) -> None:
        self._kinematics, self._signs = Kinematics(config), np.array(config.signs)
        self._series = {name: _Series(config.max_speed) for name in config.joints}
        self.names: set[str] = set()
        """Of all the joints heard of, the head's or not."""

    def add(self, stamp_s: float, names: Sequence[str], positions: Sequence[float]) -> None:
        """Take one message."""
        self.names.update(names)
        for name, position in zip(names, positions, strict=False):
            if name in self._series and abs(position) < 100:  # false for NaN too
                self._series[name].add(stamp_s, float(position))

    @property
    def newest_s(self) -> float:
        """Return the latest time up to which both joints are known, or minus infinity."""
        return min(s.stamps[-1] if s.stamps else -math.inf for s in self._series.values())

    def angles(self, stamp_s: float) -> Vector | None:
        """Return pan and tilt at a moment, or None if the joint states do not cover it."""
        positions = [series.at(stamp_s) for series in self._series.values()]
        if math.isnan(sum(positions)):
            return None
        return self._kinematics.from_joints(np.array(positions))

    def latest(self) -> Vector:
        """Return the angles last read, at `newest_s`."""
        return self.trace(self.newest_s)

    def rates(self) -> Vector:
        """Return the latest rates of pan and tilt, from positions."""
        return np.asarray(np.array([s.slope() for s in self._series.values()]) * self._signs)

    def trace(self, stamps_s: Vector | float) -> Vector:
        """Return (..., 2) angles at many moments, holding the ends."""
        positions = [np.interp(stamps_s, s.stamps, s.values) for s in self._series.values()]
        return self._kinematics.from_joints(np.stack(positions, axis=-1))
