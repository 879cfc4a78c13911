"""The likeliest reason why the view did not turn as the joints say."""

import math

import numpy as np

from .kinematics import Vector
from .witness import HARMLESS_LAG_S, Witness, extent

FROZEN_PICTURE = (
    "the joints turn but the view does not: is the camera frozen, a joint slipping, "
    "or head.joints wrong?"
)
FROZEN_JOINTS = "the view turns but the joint states do not: are they frozen, or head.joints wrong?"
UNKNOWN = "moving does not bring the target nearer, for an unknown cause: run `tva-gaze calibrate`"
_LAGS_S = np.arange(-100, 101) / 100
_MAX_MISFIT = 0.2  # of the variance of what was seen
_MIN_TRAVEL = math.radians(1.5)
_MIXES = {
    "": [[1, 0], [0, 1]],
    "the pan sign looks wrong: flip the first of head.signs": [[-1, 0], [0, 1]],
    "the tilt sign looks wrong: flip the second of head.signs": [[1, 0], [0, -1]],
    "both of head.signs look wrong, or the camera is upside down (head.mount_rpy_deg)": [
        [-1, 0],
        [0, -1],
    ],
    **{
        f"the camera looks rolled by {roll} degrees: correct head.mount_rpy_deg": [
            [math.cos(math.radians(roll)), math.sin(math.radians(roll))],
            [-math.sin(math.radians(roll)), math.cos(math.radians(roll))],
        ]
        for roll in (-90, 90, -45, 45, -135, 135)
    },
    "pan and tilt look swapped: reverse head.joints": [[0, 1], [1, 0]],
}


def _unsteady(moves: Vector, spans_s: Vector) -> Vector:
    """Take out the steady part: the base may be turning."""
    return np.asarray(moves - spans_s * moves.sum(axis=-2, keepdims=True) / spans_s.sum())


def likeliest(witness: Witness, steps: Vector, max_lag_s: float) -> tuple[str, float]:
    """Return the cause that explains the steps, if any does, and how large turns look."""
    if len(steps) < 4:
        return "", 1.0
    lags_s, spans_s = _LAGS_S[np.abs(_LAGS_S) <= max_lag_s], np.diff(steps[:, :2])
    moves = witness.stated(steps, lags_s)
    if extent(steps[:, 2:]) < _MIN_TRAVEL:
        return "", 1.0
    if extent(moves).max() < _MIN_TRAVEL / 5:
        return FROZEN_JOINTS, 1.0
    seen, moves = _unsteady(steps[:, 2:], spans_s), _unsteady(moves, spans_s)
    shared = np.einsum("lsi,mij,sj->ml", moves, np.array(list(_MIXES.values())), seen).clip(0)
    gains = shared / ((moves * moves).sum(axis=(1, 2)) + 1e-12)
    misfits = 1 - gains * shared / ((seen * seen).sum() + 1e-12)
    # Between equally good explanations, prefer the first, and the smallest lag.
    ranked = misfits + 0.05 * np.abs(lags_s) + 0.02 * (np.arange(len(_MIXES)) > 0)[:, None]
    which, lag = np.unravel_index(ranked.argmin(), ranked.shape)
    gain, lag_s = float(gains[which, lag]), lags_s[lag]
    if misfits[which, lag] > _MAX_MISFIT:
        return "", 1.0
    if which == 0:
        late = (
            f"the images' stamps look {abs(lag_s) * 1000:.0f} ms off the joint states' clock: "
            f"add {lag_s:+.2f} to camera.stamp_offset_s, or run `tva-gaze calibrate`"
        )
        return late if abs(lag_s) >= HARMLESS_LAG_S else "", gain
    # One straight move may not tell them apart.
    plausible = misfits[1:, lag] < misfits[which, lag] + 0.05
    return "; or ".join(np.compress(plausible, list(_MIXES)[1:])), gain


def last_resort(gain: float) -> str:
    """Return what to say when nothing explains why moving does not help."""
    if 0.7 < gain < 1.4:
        return UNKNOWN
    return f"turns look {gain:.1f} times their size: set fov:=, or run `tva-gaze calibrate`"
