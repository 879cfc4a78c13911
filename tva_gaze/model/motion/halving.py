"""The step from one motion band to the next."""

import numpy as np

from ...core.jit import kernel
from ..records import Array


@kernel
def _binomial(a: float, b: float, c: float, d: float, e: float) -> np.float32:
    outer, inner = np.float32(a) + np.float32(e), np.float32(b) + np.float32(d)
    return (outer + np.float32(4) * inner + np.float32(6) * np.float32(c)) / np.float32(16)


@kernel
def halve(maps: Array) -> Array:
    """Return `cv2.pyrDown` of each of (n, h, w) maps with even sides, in one call."""
    count, height, width = maps.shape
    half = np.empty((count, height // 2, width // 2), np.float32)
    rows = np.empty((height // 2, width), np.float32)
    flat, results = rows.reshape(-1), half.reshape(count, -1)
    for i in range(count):
        for y in range(height // 2):
            a, b, c = np.uint32(abs(2 * y - 2)), np.uint32(abs(2 * y - 1)), np.uint32(2 * y)
            d, e = np.uint32(2 * y + 1), np.uint32(min(2 * y + 2, height - 2))
            for x in range(width):
                rows[y, x] = _binomial(
                    maps[i, a, x], maps[i, b, x], maps[i, c, x], maps[i, d, x], maps[i, e, x]
                )
        # All rows as one, since short loops run slowly; then their ends again, mirrored.
        inner, shifted = results[i, 1:], flat[2:]
        for x in range(len(inner) - 1):
            inner[x] = _binomial(
                flat[2 * x], flat[2 * x + 1], shifted[2 * x], shifted[2 * x + 1], shifted[2 * x + 2]
            )
        for y in range(height // 2):
            row = rows[y]
            half[i, y, 0] = _binomial(row[2], row[1], row[0], row[1], row[2])
            half[i, y, -1] = _binomial(row[-4], row[-3], row[-2], row[-1], row[-2])
    return half
