"""The camera's own motion between two frames, as far as the images show it."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ...core.jit import kernel
from ..camera import Camera
from ..records import Array

_GRID_POINTS = 165
_WINDOW = (8, 8)
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.02)
_FLAGS = cv2.OPTFLOW_USE_INITIAL_FLOW | cv2.OPTFLOW_LK_GET_MIN_EIGENVALS
_MIN_TEXTURE = 1e-3
_MIN_SUPPORT = 0.22  # of the grid: a few movers on a blank wall are not the world
_TOLERANCE_PX = 0.25
_STILL_PREFERENCE = 0.9
_MIN_SPAN = 0.75  # of the view's width, between patches that agree: wider than a passer-by
_SACCADE = math.radians(0.7)  # a frame
_MIN_RIVALS = 12  # patches of a second motion
_FIXED_SUPPORT = 0.5  # of the grid, to believe that nothing moved against the pose: not smudges
_MIN_CONTRAST = 20  # grey levels in a repeated frame; darkness repeats too
_TRIALS = np.random.default_rng(0).random((24, 2))
IDENTITY = np.eye(3)


class Registration(NamedTuple):
    """How the newest frame relates to the one before."""

    homography: Array
    """Takes the newest frame's rays to the previous one's."""
    gain: float
    """Newest brightness over previous."""
    turn: Array | None
    """The rotation nearest to the homography; None if the images do not show it."""


@kernel
def _agreement(homography: Array, pairs: Array, tolerance: float, weights: Array) -> float:
    """Weigh each of the (n, 4) `pairs`, 1 if the homography maps it exactly, and sum them."""
    h, total = homography, 0.0
    for i in range(len(pairs)):
        x, y = pairs[i, 0], pairs[i, 1]
        z = h[2, 0] * x + h[2, 1] * y + h[2, 2]
        dx = (h[0, 0] * x + h[0, 1] * y + h[0, 2]) / z - pairs[i, 2]
        dy = (h[1, 0] * x + h[1, 1] * y + h[1, 2]) / z - pairs[i, 3]
        weights[i] = 1 / (1 + (dx * dx + dy * dy) / tolerance**2) ** 2
        total += weights[i]
    return total


@kernel
def _consensus(guess: Array, pairs: Array, tolerance: float, weights: Array) -> None:
    """Leave in `weights` the agreement with the best of the guess and some trial motions."""
    best, most = guess.copy(), _agreement(guess, pairs, tolerance, weights)
    trial = np.zeros((3, 3))
    for i in range(len(_TRIALS)):
        p, q = pairs[int(_TRIALS[i, 0] * len(pairs))], pairs[int(_TRIALS[i, 1] * len(pairs))]
        # Odd trials are shifts or turns through one pair; even ones add zoom and roll from two.
        ratio = 1 + 0j
        if i % 2 == 0 and p[0] != q[0]:
            ratio = complex(q[2] - p[2], q[3] - p[3]) / complex(q[0] - p[0], q[1] - p[1])
        shift = complex(p[2], p[3]) - ratio * complex(p[0], p[1])
        trial[0, 0], trial[0, 1], trial[0, 2] = ratio.real, -ratio.imag, shift.real
        trial[1, 0], trial[1, 1], trial[1, 2] = ratio.imag, ratio.real, shift.imag
        bend = i % 4 == 1
        trial[2, 0], trial[2, 1], trial[2, 2] = -shift.real * bend, -shift.imag * bend, 1
        score = _agreement(trial, pairs, tolerance, weights)
        if score > most:
            best, most = trial.copy(), score
    _agreement(best, pairs, 2 * tolerance, weights)


@kernel
def _normal_equations(pairs: Array, weights: Array) -> Array:
    """Return [A | b] for the homography's first eight entries, less the identity's."""
    normal = np.zeros((8, 9))
    for i in range(len(pairs)):
        x, y, u, v = pairs[i, 0], pairs[i, 1], pairs[i, 2], pairs[i, 3]
        across = (x, y, 1.0, 0.0, 0.0, 0.0, -u * x, -u * y, u - x)
        down = (0.0, 0.0, 0.0, x, y, 1.0, -v * x, -v * y, v - y)
        for row in range(8):
            for column in range(9):
                normal[row, column] += weights[i] * (
                    across[row] * across[column] + down[row] * down[column]
                )
    return normal


def _fit(pairs: Array, guess: Array, tolerance: float, weights: Array) -> tuple[Array, float]:
    """Fit a homography by consensus, then reweighted least squares; return it with its support.

    OpenCV's findHomography costs five times as much, and cannot start from a guess.
    """
    _consensus(guess, pairs, tolerance, weights)
    for width in (1.5 * tolerance, tolerance, tolerance):
        normal = _normal_equations(pairs, weights)
        step = cv2.solve(normal[:, :8], normal[:, 8:], flags=cv2.DECOMP_CHOLESKY)[1]
        homography = IDENTITY.copy()
        homography.flat[:8] += step[:, 0]
        support = _agreement(homography, pairs, width, weights)
    return homography, support


def _nearest_turn(rays: Array, homography: Array) -> Array:
    moved = rays @ homography.T
    moved /= np.sqrt(np.einsum("ij,ij->i", moved, moved))[:, None]
    _, left, right = cv2.SVDecomp(moved.T @ rays)
    return np.asarray(left @ right)


def _apart(one: Array, other: Array) -> float:
    """Return how far apart two homographies take the optical axis, in radians."""
    return math.dist(one[:2, 2] / one[2, 2], other[:2, 2] / other[2, 2])


class EgoMotion:
    """Tracks a grid of patches and finds the one motion that most of the view agrees on."""

    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        step = math.sqrt(camera.width * camera.height / _GRID_POINTS)
        axes = [
            np.linspace(5, side - 6, round(side / step)) for side in (camera.width, camera.height)
        ]
        self._points = np.stack(np.meshgrid(*axes), axis=2).reshape(-1, 2).astype(np.float32)
        self._rays = camera.rays(self._points)
        self._plane = self._rays[:, :2] / self._rays[:, 2:]

    def _gain(self, newest: Array, previous: Array, sources: Array) -> float:
        now = cv2.remap(newest, self._points[None], None, cv2.INTER_LINEAR)
        before = cv2.remap(previous, sources[None], None, cv2.INTER_LINEAR)
        usable = (np.minimum(now, before) > 8) & (np.maximum(now, before) < 245)
        ratios = np.sort(now[usable] / before[usable])
        return float(ratios[len(ratios) // 2]) if len(ratios) > now.size // 5 else 1.0

    def _background(self, pairs: Array, best: Array, stated: Array) -> Array | None:
        """Return the world's motion, if the images show it, given the one that the pose `stated`.

        Most of the view can be one passer-by. So a motion counts only if it bears the pose out,
        or if it holds from one side of the view to the other.
        """
        tolerance, weights = _TOLERANCE_PX / self._camera.fx, np.empty(len(pairs))
        allowed = tolerance / 2 + 0.2 * _apart(stated, IDENTITY)
        if _apart(best, stated) < allowed:
            return best
        _agreement(best, pairs, 2 * tolerance + 0.1 * _apart(best, IDENTITY), weights)
        agrees = weights > 0.25
        across = np.sort(pairs[agrees, 0])
        # In a saccade the edges are lost or blurred, and a passer-by adds little.
        seen = pairs if _apart(stated, IDENTITY) > _SACCADE else self._plane
        spans = len(across) > 6 and across[-3] - across[2] > _MIN_SPAN * np.ptp(seen[:, 0])
        enough = best is not IDENTITY or len(across) > _FIXED_SUPPORT * len(self._points)
        if spans and enough and len(across) > len(pairs) / 2:
            return best
        rivals = pairs[~agrees]
        if len(rivals) >= _MIN_RIVALS:
            rival, support = self._motion(rivals, stated)
            if support > _MIN_RIVALS / 2 and _apart(rival, stated) < allowed:
                return rival
        return None

    def _motion(self, pairs: Array, guess: Array) -> tuple[Array, float]:
        """Return the homography that most pairs agree on, or none at all, with its support."""
        tolerance, weights = _TOLERANCE_PX / self._camera.fx, np.empty(len(pairs))
        still = _agreement(IDENTITY, pairs, tolerance / 4, weights)
        homography, support = _fit(pairs, guess, tolerance, weights)
        moving = _agreement(homography, pairs, tolerance / 4, weights)
        return IDENTITY if still > _STILL_PREFERENCE * moving else homography, support

    def __call__(
        self, newest: Array, previous: Array, guess: Array, stated: Array | None = None
    ) -> Registration:
        """Register two float32 grey images from the homography `guess`; the pose has `stated`."""
        if np.array_equal(newest, previous) and np.ptp(newest) > _MIN_CONTRAST:
            return Registration(IDENTITY, 1.0, IDENTITY)
        sources = self._camera.pixels(self._rays @ guess.T).astype(np.float32)
        gain = self._gain(newest, previous, sources)
        sources, found, texture = cv2.calcOpticalFlowPyrLK(
            cv2.convertScaleAbs(newest),
            cv2.convertScaleAbs(previous, alpha=gain),
            self._points,
            sources,
            winSize=_WINDOW,
            maxLevel=2,
            criteria=_STOP,
            flags=_FLAGS,
        )
        usable = ((found > 0) & (texture > _MIN_TEXTURE))[:, 0]
        if np.count_nonzero(usable) < _MIN_SUPPORT * len(usable):
            return Registration(guess, gain, None)
        rays = self._camera.rays(sources[usable])
        pairs = np.hstack([self._plane[usable], rays[:, :2] / rays[:, 2:]])
        best, support = self._motion(pairs, guess)
        if support < _MIN_SUPPORT / 2 * len(usable):
            return Registration(guess, gain, None)
        homography = best if stated is None else self._background(pairs, best, stated)
        if homography is None:
            return Registration(guess, gain, None)
        if homography is IDENTITY:
            return Registration(IDENTITY, gain, IDENTITY)
        gain = self._gain(newest, previous, sources)
        return Registration(homography, gain, _nearest_turn(self._rays, homography))
