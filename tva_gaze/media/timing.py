"""Capture times from stamps that may be zero, repeated or missing."""

from collections import deque
from statistics import median

MIN_RATE_HZ, MAX_RATE_HZ = 2.5, 240.0


def seconds(stamp: object) -> float:
    """Convert a `builtin_interfaces/Time`."""
    return stamp.sec + stamp.nanosec * 1e-9  # type: ignore[attr-defined]


class CaptureClock:
    """Turns a camera's stamps into capture times, and counts the frames missing between them."""

    def __init__(self, offset_s: float) -> None:
        self._offset_s = offset_s
        self._stamp_s, self._time_s, self._repeats = 0.0, 0.0, 0
        self._steps: deque[float] = deque(maxlen=15)
        self.by_arrival = False
        """The stamps are unusable, so arrival times stand in."""
        self.frames = self.lost = 0

    @property
    def period_s(self) -> float:
        """Return the usual time between frames, or 0 if it is not known yet."""
        return median(self._steps) if len(self._steps) >= 5 else 0.0

    def __call__(self, stamp_s: float, arrival_s: float) -> float:
        """Return the capture time of the next frame."""
        self._repeats = self._repeats + 1 if stamp_s == self._stamp_s else 0
        self.by_arrival = stamp_s == 0 or self._repeats > 1
        time_s = (
            arrival_s if self.by_arrival else stamp_s + self._repeats * self.period_s
        ) + self._offset_s
        step_s, period_s = time_s - self._time_s, self.period_s
        if self.frames and step_s > 0:
            self._steps.append(step_s)
            if period_s and 1.6 * period_s < step_s < 10:
                self.lost += round(step_s / period_s) - 1
        self._stamp_s, self._time_s, self.frames = stamp_s, time_s, self.frames + 1
        return time_s
