"""The dorsal pathway: from a stream of frames to dynamic proto-objects."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial

import cv2
import numpy as np

from ...core.jit import frozen, kernel
from ..camera import Camera
from ..config import Config, MotionConfig
from ..ellipses import locate
from ..pyramid import Pyramid, level_origin, level_size
from ..records import RECORD, Array
from .divisive import divisive_salience
from .energy import oriented_energy, pooled_energy, spatial_taps, temporal_taps
from .halving import halve
from .salience import Salience, salience
from .saliency_map import saliency_map
from .segmentation import Grid, segment
from .window import Doubt, Window

_MIN_WIDTH_PX = 96
_MAX_PIXELS = 640 * 480
_RED_GAIN, _BLUE_GAIN = np.float32(0.5), np.float32(0.35)  # less green, on intensity's scale


@dataclass(frozen=True, eq=False)
class MotionResult:
    """The dynamic proto-objects of a frame."""

    objects: Array
    draw: Callable[[], Array] = field(repr=False)
    """Makes `saliency`, which few callers want."""
    delay: int
    """How many frames before the newest the described one is: 0 without a look-ahead."""
    turn: Array | None
    """The newest frame's optical frame in the previous one's, if the images show it."""

    @cached_property
    def saliency(self) -> Array:
        """Return the magnitude of salient motion over the whole image, at low resolution."""
        return self.draw()


@lru_cache(maxsize=64)
def _taps(config: MotionConfig, frames: int, described: int) -> list[Array]:
    ages = np.arange(frames) - described
    return [temporal_taps(config, ages, scale) for scale in config.temporal_scales]


def _fit(image: Array, size: tuple[int, int]) -> Array:
    return image if image.shape[1::-1] == size else cv2.resize(image, size)


@kernel
def _colour_differences(bgr: Array) -> Array:
    flat, planes = bgr.reshape(-1), np.empty((2, *bgr.shape[:2]), np.float32)
    red, blue = planes[0].reshape(-1), planes[1].reshape(-1)
    for i in range(len(red)):
        green = np.float32(flat[3 * i + 1])
        red[i] = _RED_GAIN * (np.float32(flat[3 * i + 2]) - green)
        blue[i] = _BLUE_GAIN * (np.float32(flat[3 * i]) - green)
    return planes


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
        self._grid = Grid._make([*2 * pitch, *origin, wide / 2 / camera.fov_deg[0]])
        self._window = Window(camera.resampled(self._size, pitch, origin), self._config)
        self._in_space = spatial_taps(self._config)

    def reset(self) -> None:
        """Forget the frames seen so far."""
        self._window.clear()

    def _planes(self, pyramid: Pyramid) -> list[Array]:
        grey = _fit(cv2.cvtColor(pyramid[self._level], cv2.COLOR_BGR2GRAY), self._fine_size)
        if not self._config.colour:
            return [grey[None]]
        return [grey[None], _colour_differences(frozen(_fit(pyramid[self._level + 1], self._size)))]

    def _salience(self, stacks: list[Array], described: int, doubt: Doubt) -> Salience:
        config, (fine, *colours) = self._config, stacks
        middle = halve(fine)
        bands = zip(
            ([fine], [middle, *colours], [halve(middle)]),
            _taps(config, len(fine), described),
            strict=True,
        )
        if config.normalisation == "iterated":
            return salience([oriented_energy(*band, self._in_space) for band in bands], config)
        energies = [pooled_energy(*band, self._in_space) for band in bands]
        return divisive_salience(energies, [stack[described] for stack in stacks], doubt, config)

    def step(self, pyramid: Pyramid, stamp_s: float, pose: Array | None = None) -> MotionResult:
        """Take the next frame. `pose` is the 3x3 rotation from its optical frame to the base."""
        turn = self._window.push(self._planes(pyramid), stamp_s, pose)
        chosen, described, delay = self._window.select()
        if len(chosen) < 3:  # two frames cannot tell a direction from flicker
            blank = partial(np.zeros, (self._size[1] // 2, self._size[0] // 2), np.float32)
            return MotionResult(np.zeros(0, RECORD), blank, delay, turn)
        stacks, doubt = self._window.register(chosen, described)
        maps = self._salience(stacks, described, doubt)
        objects = segment(maps, self._grid, self._config)
        locate(objects, self._camera)
        plain = self._config.normalisation == "iterated"
        now, before = stacks[0][described], stacks[0][(described + 1) % len(chosen)]
        draw = maps.magnitude.copy if plain else partial(saliency_map, maps, now, before)
        return MotionResult(objects, draw, delay, turn)
