"""When frames were captured: stamps may be zero, repeated or missing, and pictures sent twice."""

from collections import deque
from statistics import median

import cv2

from ..model.records import Array

MIN_RATE_HZ, MAX_RATE_HZ = 2.5, 240.0
_CODEC_NOISE = 32  # grey levels by which a lossy codec's copy of a picture may differ from it
_ODD_S = 0.25  # by which a stamp may run ahead of its arrival, as after a late frame
_COPY_SHARE = 0.2  # the same, as a share of the change that the picture itself brought
_RHYTHM_FRAMES = 6  # new pictures; 25 Hz padded to 30 repeats every fifth


def seconds(stamp: object) -> float:
    """Convert a `builtin_interfaces/Time`."""
    return stamp.sec + stamp.nanosec * 1e-9  # type: ignore[attr-defined]


class CaptureClock:
    """Turns a camera's stamps into capture times, and counts the frames missing between them."""

    def __init__(self, offset_s: float) -> None:
        self._offset_s = offset_s
        self._stamp_s, self._time_s, self._repeats = 0.0, 0.0, 0
        self._steps: deque[float] = deque(maxlen=15)
        self._arrival_s, self._odd = 0.0, False
        self.by_arrival = False
        """The stamps are unusable, so arrival times stand in."""
        self.frames = self.lost = 0

    @property
    def period_s(self) -> float:
        """Return the usual time between frames, or 0 if it is not known yet."""
        return median(self._steps) if len(self._steps) >= 5 else 0.0

    def _unless_odd(self, time_s: float, arrival_s: float) -> float:
        """Put a single stamp that is out of line where its arrival says. A second is believed."""
        step_s, waited_s = time_s - self._time_s, arrival_s - self._arrival_s
        odd = waited_s >= 0 and not 0 < step_s < waited_s + _ODD_S
        self._arrival_s, self._odd = arrival_s, odd and not self._odd and self.period_s > 0
        if not self._odd:
            return time_s
        return self._time_s + max(round(waited_s / self.period_s), 1) * self.period_s

    def __call__(self, stamp_s: float, arrival_s: float) -> float:
        """Return the capture time of the next frame."""
        self._repeats = self._repeats + 1 if stamp_s == self._stamp_s else 0
        self.by_arrival = stamp_s == 0 or self._repeats > 1
        time_s = (
            arrival_s if self.by_arrival else stamp_s + self._repeats * self.period_s
        ) + self._offset_s
        time_s = self._unless_odd(time_s, arrival_s)
        step_s, period_s = time_s - self._time_s, self.period_s
        if self.frames and step_s > 0:
            self._steps.append(step_s)
            if period_s and 1.6 * period_s < step_s < 10:
                self.lost += round(step_s / period_s) - 1
        self._stamp_s, self._time_s, self.frames = stamp_s, time_s, self.frames + 1
        return time_s


class Padding:
    """Tells the copies that pad a slow camera up to a faster rate; they would hide its motion.

    A scene that stands still gives copies too. So they count as padding only in the rhythm
    in which new pictures have lately come.
    """

    def __init__(self) -> None:
        self._picture: Array | None = None
        self._stamp_s = self._change = 0.0
        self._copies = 0
        self._runs: deque[int] = deque([0], maxlen=_RHYTHM_FRAMES)

    def __call__(self, image: Array, stamp_s: float) -> bool:
        """Take the next frame; return whether it only pads."""
        small = image[: len(image) // 4 * 4, : image.shape[1] // 4 * 4]
        for _ in range(2):  # halving is OpenCV's fast case
            small = cv2.resize(small, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return self.pads(small, stamp_s)

    def pads(self, small: Array, stamp_s: float) -> bool:
        """Do the same with a frame that has been halved twice."""
        change, recent = 0.0, 0 <= stamp_s - self._stamp_s <= 1 / MIN_RATE_HZ
        if self._picture is not None and self._picture.shape == small.shape:
            change = cv2.norm(small, self._picture, cv2.NORM_INF)
            if change <= min(_CODEC_NOISE, _COPY_SHARE * self._change):
                self._copies += 1
                return recent and max(self._runs) > 0 and self._copies <= max(self._runs) + 1
        self._runs.append(self._copies if recent else 0)
        self._picture, self._stamp_s, self._change, self._copies = small, stamp_s, change, 0
        return False
