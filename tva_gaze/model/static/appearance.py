"""The static features of a region: means of the retina's responses over its cells."""

import math

from ...core.jit import Index, kernel
from ..records import Array
from .colour import opponent_colour

SUMS = 8
"""The length of a row of sums. Texture is a vector at twice its angle."""
_WEIGHT, _COLOUR_WEIGHT, _RG, _BY, _INTENSITY, _COSINE, _SINE, _CELLS = range(SUMS)
cell_colour = kernel(opponent_colour)


@kernel
def add_cell(
    sums: Array, row: Index, bgr: Array, texture: Array, cell: Index, weight: float, vivid: float
) -> None:
    """Add one cell's responses to a row of sums. `vivid` lets saturation count in the colour."""
    rg, by, intensity = cell_colour(float(bgr[cell, 0]), float(bgr[cell, 1]), float(bgr[cell, 2]))
    sums[row, _WEIGHT] += weight
    colour_weight = weight * (1 + vivid * max(abs(rg), abs(by)))
    sums[row, _RG] += colour_weight * rg
    sums[row, _BY] += colour_weight * by
    sums[row, _COLOUR_WEIGHT] += colour_weight
    sums[row, _INTENSITY] += weight * intensity
    sums[row, _COSINE] += weight * texture[cell, 0]
    sums[row, _SINE] += weight * texture[cell, 1]
    sums[row, _CELLS] += 1


@kernel
def set_appearance(sums: Array, objects: Array) -> None:
    """Set each object's colour, intensity, orientation and cell count from its sums."""
    for i in range(len(objects)):
        one, weight = objects[i], sums[i, _WEIGHT]
        one.color[0], one.color[1] = (
            sums[i, _RG] / sums[i, _COLOUR_WEIGHT],
            sums[i, _BY] / sums[i, _COLOUR_WEIGHT],
        )
        one.intensity = sums[i, _INTENSITY] / weight
        one.orientation = math.degrees(math.atan2(sums[i, _SINE], sums[i, _COSINE]) / 2) % 180
        one.coherence = math.sqrt(sums[i, _COSINE] ** 2 + sums[i, _SINE] ** 2) / (127 * weight)
        one.cells = sums[i, _CELLS]
