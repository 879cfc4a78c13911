"""Ours: an older frame as the camera would have taken it now, in place and in exposure."""

from typing import Any

import numpy as np

from ...core.jit import kernel
from ..records import Array

MESH_PX = 8
"""The spacing of the points whose places are computed through the lens."""
_CLIPPED_GREY = 250.0


@kernel
def _exposed(older: float, reference: float, gain: Any) -> float:
    """Return a value times `gain`. Where clipping hides the truth, assume no change."""
    value = older * gain
    hidden = (older > _CLIPPED_GREY) & (reference > value)
    hidden |= (reference > _CLIPPED_GREY) & (value > reference)
    return reference if hidden else value


@kernel
def expose(older: Array, reference: Array, gain: float, result: Array) -> None:
    """Set `result` to a frame of the same view, with its exposure changed by `gain`."""
    older, reference, result = older.reshape(-1), reference.reshape(-1), result.reshape(-1)
    for i in range(len(older)):
        result[i] = _exposed(older[i], reference[i], np.float32(gain))


@kernel
def _mesh_rows(mesh: Array, width: int) -> Array:
    """Interpolate (rows, columns, 2) nodes along each row: (rows, 2, width) places in `fine`."""
    step = width // (mesh.shape[1] - 1)
    rows, scale = np.empty((len(mesh), 2, width), np.float32), 2 * step / MESH_PX
    for row in range(len(mesh)):
        for c in range(2):
            for column in range(mesh.shape[1] - 1):
                left, right = scale * mesh[row, column, c], scale * mesh[row, column + 1, c]
                for x in range(step):
                    rows[row, c, column * step + x] = left + (right - left) * x / step
    return rows


@kernel
def warp(fine: Array, mesh: Array, reference: Array, gain: float, result: Array) -> None:
    """Sample `fine`, of twice the resolution, where the `mesh` that spans `result` points.

    Outside the older view, assume no change. OpenCV's remap and its tables take half as long again.
    """
    (height, width), flat, stride = result.shape, fine.reshape(-1), np.uint32(fine.shape[1])
    rows, step = _mesh_rows(mesh, width), height // (len(mesh) - 1)
    last_x, last_y = np.float32(fine.shape[1] - 1), np.float32(len(fine) - 1)
    corners, shares = np.empty(width, np.uint32), np.empty((2, width), np.float32)
    values, inside = np.empty((4, width), np.float32), np.empty(width, np.bool_)
    for y in range(height):
        above, below, down = rows[y // step], rows[y // step + 1], np.float32(y % step / step)
        for x in range(width):
            u = above[0, x] + down * (below[0, x] - above[0, x])
            v = above[1, x] + down * (below[1, x] - above[1, x])
            inside[x] = within = (u >= 0) & (v >= 0) & (u < last_x) & (v < last_y)
            u, v = u if within else np.float32(0), v if within else np.float32(0)
            corners[x] = np.int32(v) * np.int32(stride) + np.int32(u)
            shares[0, x], shares[1, x] = u - np.floor(u), v - np.floor(v)
        for x in range(width):  # apart, so that the loops around it run in vector registers
            at, one = corners[x], np.uint32(1)
            values[0, x], values[1, x] = flat[at], flat[at + one]
            values[2, x], values[3, x] = flat[at + stride], flat[at + stride + one]
        for x in range(width):
            top = values[0, x] + shares[0, x] * (values[1, x] - values[0, x])
            bottom = values[2, x] + shares[0, x] * (values[3, x] - values[2, x])
            same = reference[y, x]
            value = _exposed(top + shares[1, x] * (bottom - top), same, np.float32(gain))
            result[y, x] = value if inside[x] else same
