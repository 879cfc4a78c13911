"""The image pyramid that both pathways read, so that a frame is traversed once."""

import cv2
import numpy as np

from .camera import Camera
from .errors import InputError
from .jit import frozen
from .records import Array


def level_size(camera: Camera, level: int) -> tuple[int, int]:
    """Return the width and height of a level."""
    if level == 0:
        return camera.width, camera.height
    return -(-(camera.width // 2) >> (level - 1)), -(-(camera.height // 2) >> (level - 1))


def to_level(pixels: Array, level: int) -> Array:
    """Convert input pixel coordinates to a level's."""
    return pixels if level == 0 else (pixels - 0.5) / 2**level


def level_variance(level: int) -> float:
    """Return the variance of the blur that a level already has, in its own pixels squared."""
    return 0.0 if level == 0 else (0.25 + (4**level - 4) / 3) / 4**level


class Pyramid:
    """BGR levels of one frame, each half the last, made on demand.

    Level 1 is a 2x2 mean, the fastest way through the full frame; later ones are binomial.
    """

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
        self._half = level_size(camera, 1)

    def __getitem__(self, level: int) -> Array:
        while len(self._levels) <= level:
            last = self._levels[-1]
            if len(self._levels) == 1:
                even = last[: 2 * self._half[1], : 2 * self._half[0]]
                smaller = cv2.resize(even, self._half, interpolation=cv2.INTER_AREA)
            else:
                smaller = cv2.pyrDown(last)
            self._levels.append(frozen(smaller))
        return self._levels[level]
