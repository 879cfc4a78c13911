"""Does the view turn as the joints say it does? If not, why not?"""

import math
from collections import deque

import numpy as np

from .goal import Odometry
from .joints import JointHistory
from .kinematics import Vector, rotation_vector

_WINDOW_S = 2.0
_MIN_FRAMES = 6
_MIN_TRAVEL = math.radians(3)
_TOLERATED_LAG_S = 0.1
_LAGS_S = np.arange(-100, 101) / 100
_EXPLANATIONS = {
    "": [[1, 0], [0, 1]],
    "the pan sign looks wrong: flip the first of head.signs": [[-1, 0], [0, 1]],
    "the tilt sign looks wrong: flip the second of head.signs": [[1, 0], [0, -1]],
    "both of head.signs look wrong, or the camera is upside down (head.mount_rpy_deg)": [
        [-1, 0],
        [0, -1],
    ],
    "the camera looks rolled by -90 degrees: correct head.mount_rpy_deg": [[0, -1], [1, 0]],
    "the camera looks rolled by 90 degrees: correct head.mount_rpy_deg": [[0, 1], [-1, 0]],
}


class Agreement:
    """Compares the turns that images show with those of the joints, over the last seconds."""

    def __init__(self, joints: JointHistory, mount: Vector) -> None:
        self._joints, self._mount = joints, mount
        self._last: tuple[float, Odometry] | None = None
        self._steps: deque[tuple[float, float, float, float]] = deque(maxlen=256)

    def clear(self) -> None:
        """Forget the frames seen so far."""
        self._last = None
        self._steps.clear()

    def add(self, stamp_s: float, odometry: Odometry) -> None:
        """Take one frame's odometry."""
        if self._last and stamp_s <= self._last[0]:
            self.clear()
        if self._last and stamp_s - self._last[0] < 0.35:
            turn = odometry.turn_since(self._last[1])
            if turn is not None:
                _, tilt, pan = self._mount @ rotation_vector(turn)
                self._steps.append((self._last[0], stamp_s, pan, tilt))
        self._last = stamp_s, odometry
        while self._steps and self._steps[0][0] < stamp_s - _WINDOW_S:
            self._steps.popleft()

    def _moves(self, steps: Vector, lags_s: Vector) -> Vector:
        """Return the joints' turn during each step, for each lag: (lags, steps, 2)."""
        angles = self._joints.trace(steps[:, :2] + lags_s[:, None, None])
        moves = angles[:, :, 1] - angles[:, :, 0]
        moves[..., 0] *= np.cos(angles[:, :, 0, 1])
        return np.asarray(moves)

    def fault(self) -> str:
        """Return the likely cause of a disagreement, or nothing."""
        if len(self._steps) < _MIN_FRAMES:
            return ""
        steps = np.array(self._steps)
        seen, spans = steps[:, 2:], np.diff(steps[:, :2])

        def misfit(moves: Vector) -> Vector:
            """Sum the squared differences, less their steady part: the base may be turning."""
            rest = seen - moves
            rest = rest - spans * rest.sum(axis=-2, keepdims=True) / spans.sum()
            return np.asarray((rest * rest).sum(axis=(-2, -1)))

        stated = self._moves(steps, np.zeros(1))[0]
        travel = max(np.abs(stated).sum(), np.abs(seen).sum())
        as_stated, shown = float(misfit(stated)), float(misfit(stated * 0))
        if travel < _MIN_TRAVEL or as_stated < max(0.1 * shown, math.radians(0.8) ** 2):
            return ""
        moves = self._moves(steps, _LAGS_S)
        # Between equally good explanations, prefer the first, and the smallest lag.
        fits = np.array([misfit(moves @ np.array(m)) for m in _EXPLANATIONS.values()])
        fits += as_stated * 0.02 * (np.abs(_LAGS_S) + np.arange(len(fits))[:, None] / 3)
        which, lag = np.unravel_index(fits.argmin(), fits.shape)
        if fits[which, lag] < 0.2 * min(as_stated, shown):
            if which == 0 and abs(_LAGS_S[lag]) >= _TOLERATED_LAG_S:
                return (
                    f"the images' stamps look {abs(_LAGS_S[lag]) * 1000:.0f} ms off the joint "
                    f"states' clock: add {_LAGS_S[lag]:+.2f} to camera.stamp_offset_s"
                )
            plausible = fits.min(axis=1) < 0.2 * as_stated  # one diagonal move may not tell
            return "" if plausible[0] else "; or ".join(np.compress(plausible, list(_EXPLANATIONS)))
        recent = steps[:, 1] < steps[-1, 1] - 1.0  # older than any lag that could explain it
        if shown < 0.02 * as_stated and np.abs(stated[recent]).sum() > 2 * _MIN_TRAVEL:
            return (
                "the joints turn but the view does not: is the camera frozen, or head.joints wrong?"
            )
        return ""
