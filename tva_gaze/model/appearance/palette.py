"""A thing's colours from top to bottom, against those around it.

After Bertinetto et al.'s Staple (2016). Colours outlast a change of pose that a pattern does not.
A palette has a row of shares of the colour bins for each band of the box, and one for the ground.
"""

import numpy as np

from ...core.jit import kernel
from ..records import Array
from .window import CELL_PX, COLOUR_AXES, COLOUR_BINS

BANDS = 6
GROUND = BANDS
_THIRDS = 3  # localising takes two bands at a time
_TINY = np.float32(1e-12)
_STRIDES = COLOUR_AXES[1] * COLOUR_AXES[2], COLOUR_AXES[2], 1
_LEAKS = np.array(  # of lightness, RG and BY: the share that each bin trades with the next, if any
    [
        share * (bins.ravel() < bins.max())
        for share, bins in zip((0.25, 0.12, 0.12), np.indices(COLOUR_AXES), strict=True)
    ],
    np.float32,
)


@kernel
def _soften(shares: Array, flow: Array) -> None:
    """Spread each colour to its neighbours, so that a small change of light is a small change."""
    for axis in range(3):
        later, leaks = shares[_STRIDES[axis] :], _LEAKS[axis]
        for i in range(len(later)):
            flow[i] = leaks[i] * (later[i] - shares[i])
        for i in range(len(later)):
            shares[i] += flow[i]
        for i in range(len(later)):
            later[i] -= flow[i]


@kernel
def count_colours(colours: Array, x: float, y: float, wide: int, high: int) -> Array:
    """Return the palette of a box of `wide` by `high` cells from cell (x, y) of a window.

    The box's rim, which is often background, counts less.
    """
    counts, totals = np.zeros((BANDS + 1, COLOUR_BINS), np.float32), np.full(BANDS + 1, 1e-6)
    left = max(round(x * CELL_PX), 0)
    right = min(left + wide * CELL_PX, colours.shape[1])
    for row in range(len(colours)):
        v = ((row + 0.5) / CELL_PX - y) / high
        inside = 0 <= v < 1
        for column in range(row % 3, colours.shape[1], 3):
            if not (inside and left <= column < right):
                counts[GROUND, colours[row, column]] += 1
                totals[GROUND] += 1
        for column in range(left, right if inside else left):
            u = ((column + 0.5) / CELL_PX - x) / wide
            weight = max(1 - (2 * u - 1) ** 2 - (2 * v - 1) ** 4, 0.0) ** 2
            counts[int(v * BANDS), colours[row, column]] += weight
            totals[int(v * BANDS)] += weight
    flow = np.empty(COLOUR_BINS, np.float32)
    for band in range(BANDS + 1):
        shares, scale = counts[band], np.float32(1 / totals[band])
        for i in range(COLOUR_BINS):
            shares[i] *= scale
        _soften(shares, flow)
    return counts


@kernel
def blend(own: Array, new: Array, rate: float) -> None:
    """Move `own` by `rate` of the way to `new`, never into slow denormal numbers."""
    old, target = own.ravel(), new.ravel()
    for i in range(len(old)):
        old[i] += np.float32(rate) * (target[i] + _TINY - old[i])


@kernel
def _whole(palette: Array) -> Array:
    total = np.zeros(COLOUR_BINS, np.float32)
    for band in range(BANDS):
        for i in range(COLOUR_BINS):
            total[i] += palette[band, i] * np.float32(1 / BANDS)
    return total


@kernel
def colour_odds(palette: Array, ground: Array) -> Array:
    """Return, for each third of the box, the chance that a colour is the thing's."""
    odds, anywhere = np.empty((_THIRDS, COLOUR_BINS), np.float32), _whole(palette)
    for third in range(_THIRDS):
        upper, lower, chance = palette[2 * third], palette[2 * third + 1], odds[third]
        for i in range(COLOUR_BINS):
            figure = np.float32(0.35) * (upper[i] + lower[i]) + np.float32(0.3) * anywhere[i]
            chance[i] = figure / (figure + ground[i] + np.float32(5e-4))
    return odds


@kernel
def colour_answers(colours: Array, odds: Array, wide: int, high: int) -> Array:
    """Return the mean odds in a box of `wide` by `high` cells, at each place where it fits."""
    rows, columns = len(colours) // CELL_PX, colours.shape[1] // CELL_PX
    sums = np.zeros((len(colours) + 1, columns + 1), np.float32)
    result = np.zeros((rows - high + 1, columns - wide + 1), np.float32)
    for third in range(_THIRDS):
        for y in range(len(colours)):
            running = np.float32(0)
            for x in range(columns):
                for i in range(CELL_PX):
                    running += odds[third, np.uint16(colours[y, x * CELL_PX + i])]
                sums[y + 1, x + 1] = sums[y, x + 1] + running
        for y in range(len(result)):
            top = y * CELL_PX + third * high * CELL_PX // _THIRDS
            upper, lower = sums[top], sums[top + high * CELL_PX // _THIRDS]
            for x in range(result.shape[1]):
                result[y, x] += lower[x + wide] - lower[x] - upper[x + wide] + upper[x]
    return result / np.float32(wide * high * CELL_PX**2)


@kernel
def overlap(palette: Array, counts: Array) -> float:
    """Return the bands' mean Bhattacharyya coefficient, squared; ground colours count less."""
    telling, total = _whole(palette), 0.0
    for i in range(COLOUR_BINS):
        figure = telling[i] + np.float32(1e-3)
        telling[i] = figure / (figure + palette[GROUND, i])
    for band in range(BANDS):
        both = own = seen = _TINY
        for i in range(COLOUR_BINS):
            both += telling[i] * np.sqrt(palette[band, i] * counts[band, i])
            own += telling[i] * palette[band, i]
            seen += telling[i] * counts[band, i]
        total += both / np.sqrt(own * seen + np.float32(1e-6))
    return (total / BANDS) ** 2
