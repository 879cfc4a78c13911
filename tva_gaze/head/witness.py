"""What the images say of the camera's turning: by the whole background, or by the target alone."""

import math
from collections import deque

import numpy as np

from ..model.records import Array
from .joints import JointHistory
from .kinematics import Vector

HARMLESS_LAG_S = 0.1
_MEMORY_S, _RECENT_S = 3.5, 1.2
_MAX_STEP_S = 0.35
_LAGS_S = np.linspace(-HARMLESS_LAG_S, HARMLESS_LAG_S, 9)
_NOISE_SHARE = 0.2
_STILL = math.radians(0.6)
_RESTING = math.radians(2)  # per second


def extent(steps: Vector) -> Vector:
    """Return how far apart the points of a path lie, given its (..., n, 2) steps."""
    path = steps.cumsum(axis=-2)
    sides = path.max(axis=-2, initial=0) - path.min(axis=-2, initial=0)
    return np.asarray(np.hypot(sides[..., 0], sides[..., 1]))


class Witness:
    """The turns from frame to frame, over the last seconds."""

    _gains, _noise = (0.25, 5.0), math.radians(1.5)  # the second covers backlash too

    def __init__(self, joints: JointHistory) -> None:
        self._joints = joints
        self._steps: deque[tuple[float, float, float, float]] = deque(maxlen=1024)

    def clear(self) -> None:
        """Forget every frame."""
        self._steps.clear()

    def add(self, then_s: float, now_s: float, turn: Vector) -> None:
        """Take the pan and tilt that two frames show between them."""
        if 0 < now_s - then_s < _MAX_STEP_S:
            self._steps.append((then_s, now_s, turn[0], turn[1]))
            while self._steps[0][0] < now_s - _MEMORY_S:
                self._steps.popleft()

    def since(self, stamp_s: float) -> Vector:
        """Return rows of two stamps, pan and tilt."""
        return np.array([step for step in self._steps if step[0] >= stamp_s]).reshape(-1, 4)

    def stated(self, steps: Vector, lags_s: Vector) -> Vector:
        """Return the joints' turn during each step, for each lag: (lags, steps, 2)."""
        angles = self._joints.trace(steps[:, :2] + lags_s[:, None, None])
        moves = angles[:, :, 1] - angles[:, :, 0]
        moves[..., 0] *= np.cos(angles[:, :, 0, 1])
        return np.asarray(moves)

    def unseen(self) -> float:
        """Return how far the joints have turned since the picture last changed at all."""
        count = next((i for i, s in enumerate(reversed(self._steps)) if any(s[2:])), None)
        still = list(self._steps)[-(count or 0) :] if count != 0 else []
        return float(extent(self.stated(np.array(still), np.zeros(1))[0])) if still else 0.0

    def discrepancy(self, now_s: float) -> float:
        """Return how far the recent view has strayed from the joints, beyond harmless errors.

        Those are a wrong scale, a short lag, noise, and a base that turns steadily.
        """
        steps = self.since(now_s - _RECENT_S)
        if len(steps) < 3:
            return 0.0
        seen, spans_s, stated = steps[:, 2:], np.diff(steps[:, :2]), self.stated(steps, _LAGS_S)
        rest = (np.abs(stated[len(stated) // 2]) < _RESTING * spans_s).all(axis=1)
        if not self._testifies(seen, rest):
            return 0.0
        rest = rest if rest.sum() > 1 else ~np.zeros_like(rest)
        share = spans_s / spans_s[rest].sum()
        seen = seen - share * seen[rest].sum(axis=0)
        stated = stated - share * stated[:, rest].sum(axis=1, keepdims=True)
        gains = (stated * seen).sum(axis=(1, 2)) / ((stated * stated).sum(axis=(1, 2)) + 1e-12)
        left = extent(seen - np.clip(gains, *self._gains)[:, None, None] * stated)
        return float(left.min() - self._noise - _NOISE_SHARE * extent(seen))

    def _testifies(self, seen: Vector, rest: Array) -> bool:
        return True


class TargetWitness(Witness):
    """Before a blank wall, where nothing measures a wrong scale or allows for it."""

    _gains, _noise = (0.7, 1.3), math.radians(0.8)

    def _testifies(self, seen: Vector, rest: Array) -> bool:
        """Only a still target does; and one that turns with the camera is the gaze's to give up."""
        return bool(rest.sum() > 1 and extent(seen[rest]) < _STILL < extent(seen))
