"""The image pyramid that both pathways read, so that a frame is traversed once."""

import cv2
import numpy as np

from ..core.errors import InputError
from ..core.jit import frozen, kernel
from .camera import Camera
from .records import Array

_MEANS = 2  # levels made by 2x2 means, four times faster than the binomial filter of later ones


def level_size(camera: Camera, level: int) -> tuple[int, int]:
    """Return the width and height of a level."""
    means = min(level, _MEANS)
    wide, high = (-(-(side >> means) >> (level - means)) for side in (camera.width, camera.height))
    return wide, high


def level_origin(level: int) -> float:
    """Return where a level's first pixel lies in the input."""
    return (2 ** min(level, _MEANS) - 1) / 2


def to_level(pixels: Array, level: int) -> Array:
    """Convert input pixel coordinates to a level's."""
    return (pixels - level_origin(level)) / 2**level


def level_variance(level: int) -> float:
    """Return the variance of the blur that a level already has, in its own pixels squared."""
    averaged = 4 ** min(level, _MEANS)
    return ((averaged - 1) / 12 + (4**level - averaged) / 3) / 4**level


@kernel
def block_means(image: Array) -> Array:
    """Return the rounded means of a BGR image's 2x2 blocks, as `cv2.INTER_AREA` does, sooner."""
    high, wide, rows = len(image) // 2, image.shape[1] // 2, image.reshape(len(image), -1)
    half, means = np.empty((high, 3 * wide), np.uint8), np.empty(6 * wide, np.uint8)
    for y in range(high):
        a, b, c, d, row = (
            rows[2 * y],
            rows[2 * y + 1],
            rows[2 * y, 3:],
            rows[2 * y + 1, 3:],
            half[y],
        )
        for x in range(6 * wide - 3):  # at every pixel, so that it runs in vector registers
            means[x] = (a[x] + b[x] + c[x] + d[x] + np.uint8(2)) >> np.uint8(2)
        for x in range(wide):
            row[3 * x], row[3 * x + 1] = means[6 * x], means[6 * x + 1]
            row[3 * x + 2] = means[6 * x + 2]
    return half.reshape(high, wide, 3)


class Pyramid:
    """BGR levels of one frame, each half the last, made on demand."""

    def __init__(self, frame: Array, camera: Camera) -> None:
        if not isinstance(frame, np.ndarray) or frame.dtype != np.uint8:
            found = frame.dtype if isinstance(frame, np.ndarray) else type(frame).__name__
            raise InputError(f"a frame must be a uint8 NumPy array, not {found}")
        if frame.ndim not in (2, 3) or frame.shape[2:] not in ((), (1,), (3,)):
            raise InputError(f"a frame must be grey or BGR, not of shape {frame.shape}")
        if frame.shape[:2] != (camera.height, camera.width):
            raise InputError(
                f"the frame is {frame.shape[1]}x{frame.shape[0]}, "
                f"but the camera is {camera.width}x{camera.height}"
            )
        if frame.shape[2:] != (3,):
            frame = cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR)
        self._levels = [frozen(frame)]

    def __getitem__(self, level: int) -> Array:
        while len(self._levels) <= level:
            reduce = block_means if len(self._levels) <= _MEANS else cv2.pyrDown
            self._levels.append(frozen(reduce(self._levels[-1])))
        return self._levels[level]
