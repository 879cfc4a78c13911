"""The image pyramid that both pathways read, so that a frame is traversed once."""

import cv2
import numpy as np

from ..core.errors import InputError
from ..core.jit import frozen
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
            last = self._levels[-1]
            if len(self._levels) <= _MEANS:
                high, wide = len(last) // 2, last.shape[1] // 2
                smaller = cv2.resize(
                    last[: 2 * high, : 2 * wide], (wide, high), interpolation=cv2.INTER_AREA
                )
            else:
                smaller = cv2.pyrDown(last)
            self._levels.append(frozen(smaller))
        return self._levels[level]
