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
_PLAINLY_STILL = 0.8  # the patches' mean agreement with rest that makes tracking them needless
_LINEAR_GREY = (8, 245)  # between these, a sensor follows the exposure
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


@kernel
def _apart(one: Array, other: Array) -> float:
    """Return how far apart two homographies take the optical axis, in radians."""
    return math.hypot(
        one[0, 2] / one[2, 2] - other[0, 2] / other[2, 2],
        one[1, 2] / one[2, 2] - other[1, 2] / other[2, 2],
    )


@kernel
def _sample(image: Array, point: Array) -> float:
    """Interpolate an image at a point; outside it is black."""
    if not (0 <= point[0] < image.shape[1] - 1 and 0 <= point[1] < len(image) - 1):
        return 0.0
    x, y = int(point[0]), int(point[1])
    top = image[y, x] + (point[0] - x) * (image[y, x + 1] - image[y, x])
    bottom = image[y + 1, x] + (point[0] - x) * (image[y + 1, x + 1] - image[y + 1, x])
    return float(top + (point[1] - y) * (bottom - top))


@kernel
def _ratios(newest: Array, previous: Array, points: Array, sources: Array) -> Array:
    ratios, count = np.empty(len(points)), 0
    for i in range(len(points)):
        now, before = _sample(newest, points[i]), _sample(previous, sources[i])
        if min(now, before) > _LINEAR_GREY[0] and max(now, before) < _LINEAR_GREY[1]:
            ratios[count], count = now / before, count + 1
    return ratios[:count]


def _gain(newest: Array, previous: Array, points: Array, sources: Array) -> float:
    """Return the median ratio of brightness between `points` and their `sources`."""
    ratios = _ratios(newest, previous, points, sources)
    ratios.sort()
    return float(ratios[len(ratios) // 2]) if len(ratios) > len(points) // 5 else 1.0


@kernel
def _plainly_still(newest: Array, previous: Array, points: Array, gain: float) -> bool:
    """Tell whether one step of Lucas and Kanade's method leaves nearly every patch in place."""
    textured, still, half = 0, 0.0, _WINDOW[0] // 2
    for i in range(len(points)):
        left, top = np.uint32(points[i, 0] - half), np.uint32(points[i, 1] - half)
        xx = xy = yy = xt = yt = np.float32(0)
        for y in range(top, top + 2 * half):
            above, below = newest[y - 1, left:], newest[y + 1, left:]
            row, before = newest[y, left - 1 :], previous[y, left:]
            for x in range(2 * half):
                dx, dy = (
                    np.float32(0.5) * (row[x + 2] - row[x]),
                    np.float32(0.5) * (below[x] - above[x]),
                )
                dt = row[x + 1] - np.float32(gain) * before[x]
                xx, xy, yy, xt, yt = (
                    xx + dx * dx,
                    xy + dx * dy,
                    yy + dy * dy,
                    xt + dx * dt,
                    yt + dy * dt,
                )
        weakest = (xx + yy - math.sqrt((xx - yy) ** 2 + 4 * xy * xy)) / 2
        if weakest > 1024 * _MIN_TEXTURE * (2 * half) ** 2:  # OpenCV's unit is 1/1024
            shift2 = ((yy * xt - xy * yt) ** 2 + (xx * yt - xy * xt) ** 2) / (
                xx * yy - xy * xy
            ) ** 2
            textured += 1
            still += 1 / (1 + float(shift2) / (_TOLERANCE_PX / 4) ** 2) ** 2
    return textured >= _MIN_SUPPORT * len(points) and still > _PLAINLY_STILL * textured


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
        if not cv2.norm(newest, previous, cv2.NORM_INF) and np.ptp(newest) > _MIN_CONTRAST:
            return Registration(IDENTITY, 1.0, IDENTITY)
        if guess is IDENTITY:
            sources = self._points.copy()
        else:
            sources = self._camera.pixels(self._rays @ guess.T).astype(np.float32)
        gain = _gain(newest, previous, self._points, sources)
        expected = (guess,) if stated is None else (guess, stated)
        at_rest = all(_apart(h, IDENTITY) * self._camera.fx < _TOLERANCE_PX / 4 for h in expected)
        if at_rest and _plainly_still(newest, previous, self._points, gain):
            return Registration(IDENTITY, gain, IDENTITY)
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
        gain = _gain(newest, previous, self._points, sources)
        return Registration(homography, gain, _nearest_turn(self._rays, homography))
