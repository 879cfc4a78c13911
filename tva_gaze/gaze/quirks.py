"""A robot's steady, harmless errors, measured by comparing each move with the images of it."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from ..head.kinematics import Vector
from ..model.camera import Camera
from ..model.records import Array

_RESTING = math.radians(2)  # per second
_BEFORE_S, _DURING_S = 0.25, 1.3  # the part of a move that is compared
_MIN_FRAMES = 8
_MIN_TRAVEL = math.radians(4)
_LAGS_S = np.arange(-12, 13) / 100  # more is a fault, which the watchdog names
_SLACKS = np.radians(np.arange(6.0))
_GAINS = 0.25, 5.0
_MAX_MISFIT = 0.02  # of the variance of what the images showed
_GROSS, _NOTABLE = 1.5, 1.08  # errors of scale that are mended in mid-move, and after it
_NOTABLE_LAG_S = 0.025


def _zoom_for(gain: float, camera: Camera) -> float:
    """Return by what factor the focal length is too short, if turns look `gain` times too large.

    A lens that is taken as too wide overstates a turn less at its edges than at its centre.
    """
    side = np.linspace(-0.46, 0.46, 9)
    x, y = np.meshgrid(side * camera.width / camera.fx, side * camera.height / camera.fy)
    length2, zoom = 1 + x * x + y * y, gain
    for _ in range(4):
        shown = zoom * ((1 + (x / zoom) ** 2) / length2).sum() / ((1 + x * x) / length2).sum()
        zoom *= gain / shown
    return zoom


class Quirks:
    """The lens's true scale, the camera's lag behind the joint states, and backlash."""

    def __init__(self) -> None:
        self.gain = 1.0
        """How large the images show a turn, over how large it is."""
        self.lag_s = 0.0
        self.notes: dict[str, str] = {}
        """What has been measured, by kind."""
        self._rows: deque[tuple[float, ...]] = deque(maxlen=512)
        self._rested_s = self._moved_s = math.inf
        self._cameras: tuple[Camera, float, Camera] | None = None

    def clear(self) -> None:
        """Forget the recent frames, but not what was measured."""
        self._rows.clear()
        self._rested_s = self._moved_s = math.inf

    def camera(self, stated: Camera) -> Camera:
        """Return the camera with its true focal length."""
        if self.gain == 1:
            return stated
        if self._cameras is None or self._cameras[:2] != (stated, self.gain):
            zoom = _zoom_for(self.gain, stated)
            true = replace(stated, fx=stated.fx * zoom, fy=stated.fy * zoom)
            self._cameras = stated, self.gain, true
            self.notes["lens"] = (
                f"the view measures {true.fov_deg[0]:.0f} degrees wide, not "
                f"{stated.fov_deg[0]:.0f}; allowing for that (`tva-gaze calibrate` stores it)"
            )
        return self._cameras[2]

    def angles(self) -> Vector:
        """Return where the camera truly pointed in the newest frame."""
        if not self.lag_s or len(self._rows) < 2:
            return np.array(self._rows[-1][1:3])
        rows = np.array([self._rows[i] for i in range(-min(len(self._rows), 32), 0)])
        return np.asarray(_delayed(rows, np.array([self.lag_s]))[0, -1])

    def add(self, stamp_s: float, angles: Vector, seen: Vector | None) -> None:
        """Take a frame's joint angles, and the pan and tilt that it shows since the last one."""
        rows = self._rows
        resting = not rows or math.dist(angles, rows[-1][1:3]) <= _RESTING * (stamp_s - rows[-1][0])
        last_s = rows[-1][0] if rows else stamp_s
        rows.append((stamp_s, *angles, *((math.nan,) * 2 if seen is None else seen)))
        if not resting and last_s - self._rested_s >= 0.06:
            self._moved_s = min(self._moved_s, last_s)
        self._rested_s = min(self._rested_s, last_s) if resting else math.inf
        if stamp_s > self._moved_s:
            ended = stamp_s - self._moved_s > _DURING_S or stamp_s - self._rested_s > 0.15
            self._measure(np.array([r for r in rows if r[0] >= self._moved_s - _BEFORE_S]), ended)
            self._moved_s = math.inf if ended else self._moved_s
        while rows[0][0] < stamp_s - _BEFORE_S - _DURING_S - 0.5:
            rows.popleft()

    def _measure(self, rows: Vector, ended: bool) -> None:
        shown = ~np.isnan(rows[1:, 3])
        stated, seen = np.diff(rows[:, 1:3], axis=0)[shown], rows[1:, 3:][shown]
        travel = np.abs(stated).sum()
        if len(seen) < _MIN_FRAMES or travel < _MIN_TRAVEL or not seen.any():
            return
        if not ended and 1 / _GROSS < np.abs(seen).sum() / travel / self.gain < _GROSS:
            return
        before = seen[rows[1:, 0][shown] <= self._moved_s]
        if not len(before) or np.abs(before).max() > 0.2 * np.abs(seen).max():
            return  # the base turns, and a head that follows it would pass for any error
        gain, lag_s, slack, misfit = _fit(rows, shown, 3 if before.any() else 1)
        if misfit > _MAX_MISFIT or abs(lag_s) == _LAGS_S[-1] or not _GAINS[0] < gain < _GAINS[1]:
            return
        # Early in a move, lag and backlash look like too small a gain.
        if (gain > self.gain * _GROSS) or (
            ended and not 1 / _NOTABLE < gain / self.gain < _NOTABLE
        ):
            self.gain = gain
        if ended and abs(lag_s - self.lag_s) > _NOTABLE_LAG_S:
            self.lag_s = lag_s
            self.notes["lag"] = (
                f"the camera trails the joint states by {lag_s * 1000:.0f} ms; allowing for "
                "that (`tva-gaze calibrate` stores it)"
            )
        if ended and slack:
            text = f"the view started {math.degrees(slack):.0f} degrees after the joints: backlash"
            self.notes.setdefault("backlash", f"{text}; going by the images")


def _delayed(rows: Vector, lags_s: Vector) -> Vector:
    """Return the (lags, frames, 2) angles that long before each frame, extrapolating the last."""
    rows = np.vstack([rows, rows[-1] + (rows[-1] - rows[-2]) / (rows[-1, 0] - rows[-2, 0])])
    stamps_s = rows[:-1, 0] - lags_s[:, None]
    return np.stack([np.interp(stamps_s, rows[:, 0], rows[:, c]) for c in (1, 2)], axis=-1)


def _fit(rows: Vector, shown: Array, terms: int) -> tuple[float, float, float, float]:
    """Return the gain, lag and backlash that explain a move best, and the share left over."""
    away = _delayed(rows, _LAGS_S) - rows[0, 1:3]
    away = np.sign(away) * np.maximum(np.abs(away) - _SLACKS[:, None, None, None], 0)
    steps = np.diff(away, axis=2)[:, :, shown]
    steps[..., 0] *= np.cos(rows[1:, 2][shown])
    # A base that turns smoothly adds a polynomial of so many `terms` to the path seen.
    smooth = np.linalg.qr(np.vander(np.diff(rows[:, 0])[shown].cumsum(), terms))[0]
    rough = np.eye(len(smooth)) - smooth @ smooth.T
    paths, seen = rough @ steps.cumsum(axis=2), rough @ rows[1:, 3:][shown].cumsum(axis=0)
    shared = (paths * seen).sum(axis=(2, 3))
    gains = shared / ((paths * paths).sum(axis=(2, 3)) + 1e-12)
    misfits = 1 - gains * shared / ((seen * seen).sum() + 1e-12)
    # Between equally good explanations, prefer the one with the least error in it.
    doubt = 1 + 10 * np.abs(_LAGS_S) + 10 * _SLACKS[:, None] + np.abs(np.log(np.abs(gains) + 1e-9))
    best = np.unravel_index(((misfits + 1e-3) * doubt).argmin(), misfits.shape)
    return float(gains[best]), float(_LAGS_S[best[1]]), float(_SLACKS[best[0]]), misfits[best]
