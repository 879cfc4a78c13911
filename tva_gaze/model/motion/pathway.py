"""The dorsal pathway: from a stream of frames to dynamic proto-objects."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from ..camera import Camera
from ..config import Config, MotionConfig
from ..ellipses import locate
from ..pyramid import Pyramid, level_origin, level_size
from ..records import RECORD, Array
from .energy import BANDS, band_energy, spatial_taps, temporal_taps
from .salience import salience, saliency_map
from .segmentation import segment
from .window import Window

_MIN_WIDTH_PX = 96
_MAX_PIXELS = 640 * 480
_BINOMIAL = np.array([1, 4, 6, 4, 1], np.float32) / 16


class MotionResult(NamedTuple):
    """The dynamic proto-objects of a frame."""

    objects: Array
    saliency: Array
    """The magnitude of salient motion over the whole image, at low resolution."""
    delay: int
    """How many frames before the newest the described one is: 0 without a look-ahead."""
    turn: Array | None
    """The newest frame's optical frame in the previous one's, if the images show it."""


@lru_cache(maxsize=64)
def _taps(config: MotionConfig, frames: int, described: int) -> list[Array]:
    ages = np.arange(frames) - described
    return [temporal_taps(config, ages, scale) for scale in config.temporal_scales]


def _fit(image: Array, size: tuple[int, int]) -> Array:
    return image if image.shape[1::-1] == size else cv2.resize(image, size)


def _halve(window: Array) -> Array:
    frames, height, width = window.shape
    half = np.empty((frames, height // 2, width // 2), np.float32)
    for source, target in zip(window, half, strict=True):
        cv2.pyrDown(source, target)
    return half


class MotionPathway:
    """Filters a registered window of frames and segments the energy that stands out."""

    def __init__(self, camera: Camera, config: Config) -> None:
        self._camera, self._config = camera, config.motion
        width = min(camera.fov_deg[0] * self._config.px_per_deg, camera.width)
        scale = max(width, _MIN_WIDTH_PX) / camera.width
        scale = min(scale, (_MAX_PIXELS / camera.width / camera.height) ** 0.5)
        wide, high = (
            max(32, round(side * scale / 8) * 8) for side in (camera.width, camera.height)
        )
        self._size = wide, high
        self._fine_size = 2 * wide, 2 * high
        self._level = 0
        while level_size(camera, self._level + 1)[0] >= 1.6 * wide:
            self._level += 1
        # Where the window's points lie in the input.
        stretch = np.divide(level_size(camera, self._level), self._fine_size)
        pitch = 2 * stretch * 2**self._level
        origin = (stretch - 1) / 2 * 2**self._level + level_origin(self._level)
        self._grid = np.concatenate([2 * pitch, origin])
        self._window = Window(camera.resampled(self._size, pitch, origin), self._config)
        self._in_space = spatial_taps(self._config)
        self._shift_step = max(1, round(self._config.mean_shift_deg * wide / camera.fov_deg[0] / 4))

    def reset(self) -> None:
        """Forget the frames seen so far."""
        self._window.clear()

    def _planes(self, pyramid: Pyramid) -> list[Array]:
        grey = _fit(cv2.cvtColor(pyramid[self._level], cv2.COLOR_BGR2GRAY), self._fine_size)
        planes = [grey]
        if self._config.colour:
            blue, green, red = cv2.split(_fit(pyramid[self._level + 1], self._size))
            planes.append(cv2.addWeighted(red, 0.5, green, -0.5, 0, dtype=cv2.CV_32F))
            planes.append(cv2.addWeighted(blue, 0.35, green, -0.35, 0, dtype=cv2.CV_32F))
        return [cv2.sepFilter2D(plane, cv2.CV_32F, _BINOMIAL, _BINOMIAL) for plane in planes]

    def step(self, pyramid: Pyramid, stamp_s: float, pose: Array | None = None) -> MotionResult:
        """Take the next frame. `pose` is the 3x3 rotation from its optical frame to the base."""
        turn = self._window.push(self._planes(pyramid), stamp_s, pose)
        chosen, described, delay = self._window.select()
        if len(chosen) < 3:  # two frames cannot tell a direction from flicker
            blank = np.zeros((self._size[1] // 2, self._size[0] // 2), np.float32)
            return MotionResult(np.zeros(0, RECORD), blank, delay, turn)
        (window, *colours), doubt = self._window.register(chosen, described)
        planes = [stack[described] for stack in (window, *colours)]
        bands = []
        for band, in_time in enumerate(_taps(self._config, len(chosen), described)):
            bands.append(band_energy([window, *colours * (band == 1)], in_time, self._in_space))
            if band + 1 < BANDS:
                window = _halve(window)
        maps = salience(bands, planes, doubt, self._config)
        objects = segment(maps, self._grid, self._shift_step, self._config)
        locate(objects, self._camera)
        return MotionResult(objects, saliency_map(maps), delay, turn)
