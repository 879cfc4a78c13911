"""Ours, in place of the threshold and mean shift: each peak of energy, outlined by its own height.

A faint mover then survives beside a strong one.
"""

import math

import numpy as np

from ...core.jit import kernel
from ..disjoint import find, unite
from ..records import Array
from .salience import Salience

_FLOOR = 0.02  # the magnitude below which a point belongs to no peak
_SADDLE = 0.5  # of two peaks' geometric mean: a deeper valley keeps them apart


@kernel
def climb(energy: Array, width: int, points: Array, links: Array) -> None:
    """Link each of the `points` to the highest of its eight neighbours, so sets share a peak."""
    for i in points:
        x, best = i % width, i
        for row in range(i - width if i >= width else i, min(i + width + 1, len(energy)), width):
            for j in range(row - (x > 0), row + 1 + (x < width - 1)):
                if energy[j] > energy[best]:
                    best = j
        unite(links, np.int32(i), np.int32(best))


@kernel
def join_peaks(energy: Array, width: int, points: Array, links: Array) -> Array:
    """Join adjacent sets with no deep valley between; return each one's height."""
    height = np.zeros(len(links), np.float32)
    for i in points:
        peak = find(links, np.int32(i))
        height[peak] = max(height[peak], energy[i])
    for i in points:
        for j in (i + 1 if (i + 1) % width else i, i + width if i + width < len(links) else i):
            one, other = find(links, np.int32(i)), find(links, np.int32(j))
            saddle, peaks = min(energy[i], energy[j]), height[one] * height[other]
            if one != other and peaks > 0 and saddle >= _SADDLE * math.sqrt(peaks):
                height[min(one, other)] = max(height[one], height[other])
                unite(links, one, other)
    return height


@kernel
def cluster_peaks(maps: Salience, threshold: float) -> tuple[Array, Array]:
    """Return which points reach a share of their cluster's peak, and the clusters' links."""
    energy, width = maps.magnitude.reshape(-1), maps.magnitude.shape[1]
    links, kept = np.arange(len(energy), dtype=np.int32), energy >= _FLOOR
    points = np.flatnonzero(kept)
    climb(energy, width, points, links)
    height = join_peaks(energy, width, points, links)
    for i in points:
        kept[i] = energy[i] >= threshold * height[find(links, np.int32(i))]
    return kept, links
