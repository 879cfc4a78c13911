"""The head's recent joint states, and its angles at any moment among them."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Sequence

import numpy as np

from .config import CommandConfig, HeadConfig
from .kinematics import Kinematics, Vector

_MEMORY_S = 5.0
_MAX_SAMPLES = 20_000
_MAX_EXTRAPOLATION_S = 0.15
_MAX_GAP_S = 0.5
_SLOPE_SPAN_S = 0.025
_SAME_S = 0.0004
_NOISE = 0.02  # rad: a step of a degree, and a little
_FAR_OUTSIDE = 0.35  # rad beyond a limit
_MANY_STRAYS, _STRAYS_S = 5, 3.0
_FLIR_ERROR = -1.0  # what that driver reports when its serial line fails


class _Series:
    """One joint's samples. A jump counts only once the next sample confirms it."""

    def __init__(self, config: HeadConfig, error_value: float) -> None:
        self.stamps: list[float] = []
        self.values: list[float] = []
        self.strays: deque[float] = deque([-math.inf] * _MANY_STRAYS, _MANY_STRAYS)
        """The stamps of the last readings that the next did not bear out."""
        self._config, self._error_value = config, error_value
        self._suspect: tuple[float, float] | None = None

    def add(self, stamp: float, value: float) -> None:
        stamps, values = self.stamps, self.values
        if value == self._error_value and not (values and abs(value - values[-1]) < 0.05):
            return
        if stamps and stamps[-1] - _MAX_GAP_S < stamp < stamps[-1] + _SAME_S:
            return
        suspect, self._suspect = self._suspect, None
        if not stamps or not 0 < stamp - stamps[-1] < _MAX_GAP_S:
            # With nothing to be checked against, a reading waits for a second one.
            if suspect is None or not self._follows(*suspect, stamp, value):
                self._suspect = stamp, value
                return
            if stamps and stamp < stamps[-1]:  # the clock went back
                del stamps[:], values[:]
                self.strays.extend([-math.inf] * _MANY_STRAYS)
        elif self._surprises(stamp, value):
            if suspect is None or abs(value - suspect[1]) >= abs(value - values[-1]):
                self._suspect = stamp, value
                return
        elif suspect and abs(suspect[1] - value) > _NOISE:
            self.strays.append(stamp)
        stamps.append(stamp)
        values.append(value)
        if stamp - stamps[0] > 2 * _MEMORY_S or len(stamps) > _MAX_SAMPLES:
            del stamps[: len(stamps) // 2], values[: len(values) // 2]

    def _follows(self, then: float, before: float, stamp: float, value: float) -> bool:
        reach = _NOISE + 2 * self._config.max_speed * min(stamp - then, 0.1)
        return 0 < stamp - then < 4 * _MAX_GAP_S and abs(value - before) < reach

    def _surprises(self, stamp: float, value: float) -> bool:
        """Tell whether a reading is farther from the expected than the joint could be."""
        step_s, config = stamp - self.stamps[-1], self._config
        swerve = 2 * config.max_acceleration * step_s * (step_s + _SLOPE_SPAN_S)
        reach = _NOISE + min(swerve, 2 * config.max_speed * min(step_s, 0.1))
        change = value - self.values[-1]
        return min(abs(change), abs(change - self.slope() * step_s)) > reach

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

    def __init__(self, config: HeadConfig, command: CommandConfig | None = None) -> None:
        self._config, self._command = config, command or CommandConfig()
        error_value = _FLIR_ERROR if self._command.type == "flir" else math.nan
        self._kinematics, self._signs = Kinematics(config), np.array(config.signs)
        self._series = {name: _Series(config, error_value) for name in config.joints}
        self.layouts: set[tuple[str, ...]] = set()
        """The lists of names that messages have come with, the head's or not."""

    def add(self, stamp_s: float, names: Sequence[str], positions: Sequence[float]) -> None:
        """Take one message."""
        self.layouts.add(tuple(names))
        for name, position in zip(names, positions, strict=False):
            if name in self._series and abs(position) < 1e12:  # false for NaN too
                self._series[name].add(stamp_s, float(position))

    @property
    def newest_s(self) -> float:
        """Return the latest time up to which both joints are known, or minus infinity."""
        return min(s.stamps[-1] if s.stamps else -math.inf for s in self._series.values())

    def covers(self, stamp_s: float) -> bool:
        """Tell whether the readings go back as far as a moment."""
        return all(s.stamps and s.stamps[0] <= stamp_s for s in self._series.values())

    @property
    def implausible(self) -> str:
        """Return what is wrong with a reading far outside the limits, or nothing."""
        limits = self._config.pan_limits, self._config.tilt_limits
        for (name, series), (low, high) in zip(self._series.items(), limits, strict=True):
            if series.values and not low - _FAR_OUTSIDE < series.values[-1] < high + _FAR_OUTSIDE:
                return (
                    f"{name} reads {series.values[-1]:.2f}, far outside its limits of {low:g} to "
                    f"{high:g} rad: joint states must be radians, not degrees or ticks, and must "
                    "not wrap around; or correct head.pan_limits and head.tilt_limits"
                )
        return ""

    @property
    def contested(self) -> str:
        """Return what is wrong if readings keep contradicting each other, or nothing."""
        for name, series in self._series.items():
            if series.stamps and series.stamps[-1] - series.strays[0] < _STRAYS_S:
                return (
                    f"the readings of {name} contradict each other: is there a second publisher "
                    "of joint states, such as joint_state_publisher?"
                )
        return ""

    def trouble(self, now_s: float) -> str:
        """Return why no plan may start from these readings, or nothing."""
        if not abs(now_s - self.newest_s) <= self._command.stale_s:
            return f"no fresh joint states of {' and '.join(self._series)}"
        return self.implausible or self.contested

    def trusted(self, now_s: float) -> bool:
        """Tell whether a plan may start from these readings."""
        return not self.trouble(now_s)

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
        first_s, positions = np.min(stamps_s, initial=math.inf), []
        for series in self._series.values():  # NumPy copies the lists, so it gets only their ends
            start = max(bisect_left(series.stamps, first_s) - 1, 0)
            positions.append(np.interp(stamps_s, series.stamps[start:], series.values[start:]))
        return self._kinematics.from_joints(np.stack(positions, axis=-1))
