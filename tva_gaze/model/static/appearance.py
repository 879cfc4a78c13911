"""The static features of a region: means of the retina's responses over its cells."""

import math

from ...core.jit import Index, kernel
from ..records import Array
from .colour import opponent_colour

SUMS = 8
"""Columns of a row of sums: weight, RG, BY, intensity, two of texture, cells, colour's weight."""
cell_colour = kernel(opponent_colour)


@kernel
def add_cell(
    sums: Array, row: Index, bgr: Array, texture: Array, cell: Index, weight: float, vivid: float
) -> None:
    """Add one cell's responses to a row of sums. `vivid` lets saturation count in the colour."""
    rg, by, intensity = cell_colour(float(bgr[cell, 0]), float(bgr[cell, 1]), float(bgr[cell, 2]))
    sums[row, 0] += weight
    colour_weight = weight * (1 + vivid * max(abs(rg), abs(by)))
    sums[row, 1] += colour_weight * rg
    sums[row, 2] += colour_weight * by
    sums[row, 7] += colour_weight
    sums[row, 3] += weight * intensity
    sums[row, 4] += weight * texture[cell, 0]
    sums[row, 5] += weight * texture[cell, 1]
    sums[row, 6] += 1


@kernel
def set_appearance(sums: Array, objects: Array) -> None:
    """Set each object's colour, intensity, orientation and cell count from its sums."""
    for i in range(len(objects)):
        one, weight = objects[i], sums[i, 0]
        one.color[0], one.color[1] = sums[i, 1] / sums[i, 7], sums[i, 2] / sums[i, 7]
        one.intensity = sums[i, 3] / weight
        one.orientation = math.degrees(math.atan2(sums[i, 5], sums[i, 4]) / 2) % 180
        one.coherence = math.sqrt(sums[i, 4] ** 2 + sums[i, 5] ** 2) / (127 * weight)
        one.cells = sums[i, 6]
