"""The appearance of one thing: its pattern, its colours, and the views that they are learnt from.

It is held twice. The recent appearance keeps up with a change of pose or light. The lasting one
is the mean of the recent one at moments without doubt, and says whether this is still the thing.
"""

import math
import random
from typing import NamedTuple

import numpy as np

from ..records import Array
from .palette import GROUND, blend, colour_answers, colour_odds, count_colours, overlap
from .pattern import Lesson, answers, centred, descend, height_at
from .peaks import bell, peak, runner_up, summits, vertex
from .window import CHANNELS, COLOUR_BINS, Window, glance, look

_CELLS = 90  # in the thing's box
_LONGEST = 5  # a box that is longer than this many widths gets oblong cells
_REACH = 8  # cells that a window extends beyond the box
_SIGMA_CELLS = 0.9
_COLOUR_SHARE = 0.4
_FIRST_STEPS = 12
_VIEWS, _OTHERS = 24, 12
_RATE, _COLOUR_RATE = 0.15, 0.04
_FIRST_SHARE = 0.3
_SCALE_STEP = 1.06
_GLANCE_CELLS = 2000
_LEAST_SIDE_PX = 16  # a smaller thing is learnt with some of its surroundings
_SHUNNED_CELLS = 2.0  # the sigma of the hollow around a place that is taken
ANYWHERE = 1.0
"""The `spread` that favours no part of a window."""


class Sighting(NamedTuple):
    """The place in a window that looks most like the thing."""

    window: Window
    centre: Array
    size: Array
    recent: float
    """How like the recent appearance it is, 0..1: the mean of pattern and colours."""
    likeness: float
    """The same for the lasting appearance."""
    ground: float
    """How like its recent surroundings these are, 0..1."""
    palette: Array
    rival: Array
    """The centre of the window's next best place."""
    rival_pattern: float


def _bell_at(window: Window, centre: Array, sigma_cells: float) -> Array:
    x, y = _REACH + (centre - window.centre) / window.cell_px
    return bell(2 * _REACH + 1, 2 * _REACH + 1, x, y, sigma_cells)


class Appearance:
    """Learns the thing of `size` pixels around `centre`. Images are BGR and frozen.

    `true_size` is its size in the images to come, if it is learnt from an enlarged picture.
    """

    def __init__(
        self, image: Array, centre: Array, size: Array, true_size: Array | None = None
    ) -> None:
        side = math.sqrt((size if true_size is None else true_size).prod())
        aspect = math.sqrt(min(max(size[0] / size[1], 1 / _LONGEST), _LONGEST))
        self._wide, self._high = (round(_CELLS**0.5 * share) for share in (aspect, 1 / aspect))
        self._cells = np.array([self._wide, self._high]) * min(side / _LEAST_SIDE_PX, 1)
        columns = self._wide + 2 * _REACH
        self._mean = np.zeros(columns * CHANNELS, np.float32)
        window = self._look(image, centre, size)
        self._mean = np.tile(window.features.reshape(-1, CHANNELS).mean(axis=0), columns)
        self._palette = count_colours(
            window.colours, 1.0 * _REACH, 1.0 * _REACH, self._wide, self._high
        )
        self._odds = colour_odds(self._palette, self._palette[GROUND])
        self._first = [
            self._lesson(self._look(image, centre + shift * window.cell_px, size), centre)
            for shift in (0, 0.5, -0.5)
        ]
        self._weights = np.zeros((self._high, self._wide * CHANNELS), np.float32)
        for _ in range(_FIRST_STEPS):
            descend(self._weights, self._first)
        self._lasting_weights, self._lasting_palette = self._weights.copy(), self._palette.copy()
        self._views: list[Lesson] = []
        self._others: list[Lesson] = []
        self._random = random.Random(0)

    def _look(self, image: Array, centre: Array, size: Array, reach: int = _REACH) -> Window:
        columns, rows = self._wide + 2 * reach, self._high + 2 * reach
        window = look(image, centre, size / self._cells, columns, rows)
        centred(window.features, self._mean)
        return window

    def _lesson(self, window: Window, centre: Array) -> Lesson:
        return Lesson(window.features, _bell_at(window, centre, _SIGMA_CELLS))

    def find(
        self, image: Array, centre: Array, size: Array, spread: float, taken: Array | None = None
    ) -> Sighting:
        """Return the best place near `centre`, where it is expected within `spread` of its size.

        A place that is `taken` by something else is passed over.
        """
        window, wide, high = self._look(image, centre, size), self._wide, self._high
        pattern = answers(window.features, self._weights)
        merit = colour_answers(window.colours, self._odds, wide, high) * _COLOUR_SHARE
        merit += np.maximum(pattern, 0) * (1 - _COLOUR_SHARE)
        if taken is not None:
            merit *= 1 - _bell_at(window, taken, _SHUNNED_CELLS)
        x, y = peak(merit, spread * _CELLS**0.5)
        palette = count_colours(window.colours, x, y, wide, high)
        *rival, rival_pattern = runner_up(pattern, x, y)
        found, other = centre + (np.array([(x, y), rival]) - _REACH) * window.cell_px
        recent = (
            height_at(window.features, self._weights, x, y) + overlap(self._palette, palette)
        ) / 2
        likeness = (
            height_at(window.features, self._lasting_weights, x, y)
            + overlap(self._lasting_palette, palette)
        ) / 2
        ground = float(np.sqrt(self._palette[GROUND]) @ np.sqrt(palette[GROUND])) ** 2
        return Sighting(
            window, found, size, recent, likeness, ground, palette, other, rival_pattern
        )

    def resemblances(self, image: Array, size: Array, count: int) -> Array:
        """Return the centres of up to `count` places in the whole image that have its colours."""
        whole = np.array(image.shape[1::-1], float)
        grid = 3 * whole / size
        grid = np.ceil(grid * min((_GLANCE_CELLS / grid.prod()) ** 0.5, 1)).astype(int)
        grid = np.minimum(grid, _GLANCE_CELLS // 10)
        box = np.clip(np.rint(size / whole * grid), 1, grid).astype(int)
        colours = glance(image, *grid.tolist())
        everywhere = np.bincount(colours.ravel(), minlength=COLOUR_BINS) * (4 / colours.size)
        odds = colour_odds(self._lasting_palette, everywhere.astype(np.float32))
        merit = colour_answers(colours, odds, *box.tolist())
        return (summits(merit, box[0], box[1], count) + box / 2) * whole / grid

    def growth(self, image: Array, centre: Array, size: Array, step: float = _SCALE_STEP) -> float:
        """Return the factor by which the thing at `centre` seems larger than `size`."""
        windows = (self._look(image, centre, size * step**k, 0) for k in (-1, 0, 1))
        scores = [float(np.vdot(window.features, self._weights)) for window in windows]
        return float(step ** vertex(*scores)[0])

    def learn(self, sighting: Sighting, centre: Array, pace: float) -> None:
        """Bring the recent appearance nearer to a window in which the thing is at `centre`."""
        pick = self._random
        recalled = self._views if self._views and pick.random() > _FIRST_SHARE else self._first
        lessons = [self._lesson(sighting.window, centre), pick.choice(recalled)]
        lessons += [pick.choice(self._others)] if self._others else []
        descend(self._weights, lessons, _RATE * pace)
        blend(self._palette, sighting.palette, _COLOUR_RATE * pace)
        self._odds = colour_odds(self._palette, self._palette[GROUND])

    def consolidate(self, sighting: Sighting, centre: Array, share: float) -> None:
        """Keep a view that is without doubt; let the recent appearance into the lasting one."""
        self._store(self._views, self._lesson(sighting.window, centre), _VIEWS)
        blend(self._lasting_weights, self._weights, share)
        blend(self._lasting_palette, self._palette, share)

    def revert(self) -> None:
        """Forget the recent appearance, which may be another thing's."""
        self._weights, self._palette = self._lasting_weights.copy(), self._lasting_palette.copy()
        self._odds = colour_odds(self._palette, self._palette[GROUND])

    def reject(self, sighting: Sighting, centre: Array) -> None:
        """Remember a window as showing something else, while the thing is at `centre`."""
        self._store(self._others, self._lesson(sighting.window, centre), _OTHERS)

    def _store(self, lessons: list[Lesson], lesson: Lesson, most: int) -> None:
        if len(lessons) == most:
            del lessons[self._random.randrange(most)]
        lessons.append(lesson)
