"""The live page's rate, delay and loss, over the last frames."""

from collections import deque

import numpy as np

_FRAMES = 60
_BREAK_S = 1.0  # after a longer gap the figures start anew


class Figures:
    """Compares the frames that were ranked with the new pictures that the camera sent."""

    def __init__(self) -> None:
        self._ranked: deque[tuple[float, float]] = deque(maxlen=_FRAMES)
        self._pictures: deque[tuple[float, int]] = deque(maxlen=10 * _FRAMES)

    def add_picture(self, stamp_s: float, messages: int) -> None:
        """Note a new picture, and how many messages have come so far, padding included."""
        if self._pictures and stamp_s <= self._pictures[-1][0]:
            self._pictures.clear()
        self._pictures.append((stamp_s, messages))

    def add_ranked(self, stamp_s: float, now_s: float) -> None:
        """Note a priority map."""
        if self._ranked and not 0 < stamp_s - self._ranked[-1][0] < _BREAK_S:
            self._ranked.clear()
        self._ranked.append((stamp_s, now_s - stamp_s))

    def describe(self, period_s: float) -> dict[str, float]:
        """Return the figures, or none too early. `period_s` is that of the camera's messages."""
        ranked, pictures = list(self._ranked), list(self._pictures)
        if len(ranked) < 5 or not period_s:
            return {}
        stamps_s, delays_s = np.transpose(ranked)
        low_s, high_s = stamps_s[0] - period_s / 2, stamps_s[-1] + period_s / 2
        counts = [messages for stamp_s, messages in pictures if low_s < stamp_s < high_s]
        new_share = (len(counts) - 1) / (counts[-1] - counts[0]) if len(counts) > 1 else 1.0
        steps_s = np.diff(stamps_s)
        sent = np.maximum(np.rint(steps_s / period_s), 1).sum() * new_share
        return {
            "rate_hz": len(steps_s) / steps_s.sum(),
            "delay_ms": 1000 * np.median(delays_s),
            "lost": max(1 - len(steps_s) / sent, 0.0),
        }
