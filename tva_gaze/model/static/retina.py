"""The retina's Gaussian receptive fields."""

import numpy as np

from ...core.jit import kernel
from ..camera import Camera
from ..pyramid import Pyramid, level_size, level_variance, to_level
from ..records import Array
from .rings import SIGMA_CYCLES, Rings

TAPS = 5
_LANES = 16  # a row of a window is 15 bytes, which one vector register holds
_MAX_SIGMA_PX = 1.25  # the widest Gaussian that five taps hold
_MIN_SIGMA_PX = 0.4  # narrower fields would fall between pixels


@kernel
def gaussian_fields(image: Array, cells: Array, corners: Array, taps: Array, bgr: Array) -> None:
    """Equation 2 without the cosine: bgr[cell] = sum of taps_y * taps_x * image.

    `image` is (h, w, 3) uint8. For each of `cells`, `corners` has its window's left and top,
    and `taps` (2, TAPS) weights along x and y, each summing to one.
    """
    flat, stride = image.reshape(-1), np.uint64(3 * image.shape[1])
    columns, last = np.empty(_LANES, np.float32), len(flat) - (TAPS - 1) * np.int64(stride) - _LANES
    for i in range(len(cells)):
        corner = corners[i, 1] * np.int64(stride) + 3 * corners[i, 0]
        start = min(corner, last)  # the spare lane must not lie past the image's end
        down = taps[i, 1, 0], taps[i, 1, 1], taps[i, 1, 2], taps[i, 1, 3], taps[i, 1, 4]
        for lane in range(_LANES):
            total = np.float32(0)
            for y in range(TAPS):
                total += down[y] * np.float32(flat[np.uint64(start + y * np.int64(stride) + lane)])
            columns[lane] = total
        for c in range(3):
            total = np.float32(0.5)
            for x in range(TAPS):
                total += taps[i, 0, x] * columns[np.uint64(corner - start + 3 * x + c)]
            bgr[cells[i], c] = total


class GaussianFields:
    """Samples one layer, each field from the pyramid level where five taps cover it."""

    def __init__(self, camera: Camera, rings: Rings) -> None:
        self._count = len(rings)
        self._groups: list[tuple[int, Array, Array, Array]] = []
        sigma_px = SIGMA_CYCLES * rings.period_deg[:, None] * rings.px_per_deg
        waiting = np.arange(len(rings))
        level = 0
        while len(waiting):
            variance = (sigma_px[waiting] / 2**level) ** 2 - level_variance(level)
            fits = variance.mean(axis=1) <= _MAX_SIGMA_PX**2
            fits |= min(level_size(camera, level + 1)) <= TAPS
            cells, waiting = waiting[fits], waiting[~fits]
            centres = to_level(rings.pixels[cells], level)
            last = np.subtract(level_size(camera, level), TAPS)
            corners = np.clip(np.rint(centres) - TAPS // 2, 0, last).astype(np.int32)
            offsets = (corners - centres)[..., None] + np.arange(TAPS)
            taps = np.exp(
                -0.5 * offsets**2 / np.maximum(variance[fits], _MIN_SIGMA_PX**2)[..., None]
            )
            taps /= taps.sum(axis=2, keepdims=True)
            if len(cells):
                self._groups.append((level, cells, corners, taps.astype(np.float32)))
            level += 1

    def __call__(self, pyramid: Pyramid) -> Array:
        """Return each field's response, (n, 3) BGR uint8."""
        bgr = np.empty((self._count, 3), np.uint8)
        for level, cells, corners, taps in self._groups:
            gaussian_fields(pyramid[level], cells, corners, taps, bgr)
        return bgr
