"""Clustering's second half: connected regions, merged where they are alike."""

import math

import numpy as np

from ...core.jit import Index, kernel
from ..disjoint import find, number_sets, unite
from ..records import Array
from .labelling import distance2

MIXED_WEIGHT = 0.02
"""How much a border cell, which shows its neighbour too, counts in a region's colour."""
_VIVID_GREY = 10.0  # the distance from grey at which a difference in saturation counts half
_BLEND_PURE_SHARE = 0.45  # a region with fewer unmixed cells may be a blend of its neighbours
_BLEND_COSINE = 0.9  # if the way from one's colour through its own to the other's bends less
_CELLS, _WEIGHT = 3, 4  # columns of `region_means`, after blue, green and red
BORDER = np.dtype([("one", "u4"), ("other", "u4"), ("length", "u4")])


@kernel
def connect(labels: Array, edges: Array, regions: Array) -> tuple[int, Array]:
    """Split labels into connected `regions`; return their number and the edges between them."""
    ordered = np.empty(len(edges), np.uint32)  # inner edges from the front, others from the back
    inner, outer = np.uint32(0), np.uint32(len(edges) - 1)
    for i in range(len(edges)):
        alike = labels[edges[i, 0]] == labels[edges[i, 1]]
        ordered[inner] = ordered[outer] = i
        inner, outer = np.uint32(inner + alike), np.uint32(outer - (not alike))
    for edge in ordered[:inner]:  # one lower neighbour each joins most cells, without a branch
        regions[edges[edge, 1]] = regions[edges[edge, 0]]
    for edge in ordered[:inner]:
        one, other = regions[edges[edge, 0]], regions[edges[edge, 1]]
        if one != other:
            unite(regions, one, other)
    return number_sets(regions), ordered[inner:]


@kernel
def count_borders(regions: Array, count: int, edges: Array, between: Array) -> Array:
    """Return a `BORDER` for each pair of adjacent regions, from the edges `between` them."""
    ends, others = np.zeros(count + 1, np.uint32), np.empty(len(between), np.uint32)
    for edge in between:  # a counting sort by the lower region
        ends[np.uint32(min(regions[edges[edge, 0]], regions[edges[edge, 1]]) + 1)] += 1
    for region in range(count):
        ends[region + 1] += ends[region]
    for edge in between:
        one, other = np.uint32(regions[edges[edge, 0]]), np.uint32(regions[edges[edge, 1]])
        others[ends[min(one, other)]] = max(one, other)
        ends[min(one, other)] += 1
    borders, lengths = np.empty(len(between) + 1, BORDER), np.zeros(count, np.uint32)
    start = total = 0
    for region in range(count):
        first = total
        for at in range(start, ends[region]):
            other = others[np.uint32(at)]
            borders[np.uint32(total)].other = other
            total += lengths[other] == 0
            lengths[other] += 1
        for row in range(first, total):
            border = borders[row]
            border.one, border.length, lengths[border.other] = region, lengths[border.other], 0
        start = ends[region]
    return borders[:total]


@kernel
def region_means(colours: Array, regions: Array, count: int, pure: Array) -> Array:
    """Return rows of blue, green, red, cells, and cells with the mixed ones discounted."""
    means = np.zeros((count, 5), np.float32)
    for cell in range(len(regions)):
        region = np.uint32(regions[cell])
        weight = np.float32(1 if pure[cell] else MIXED_WEIGHT)
        for c in range(3):
            means[region, c] += weight * colours[cell, c]
        means[region, _CELLS] += 1
        means[region, _WEIGHT] += weight
    for row in range(count):
        for c in range(3):
            means[row, c] /= means[row, _WEIGHT]
    return means


@kernel
def _merge(means: Array, links: Array, one: Index, other: Index) -> None:
    one, other = find(links, one), find(links, other)
    one, other = min(one, other), max(one, other)
    if one != other:
        means[one, _CELLS] += means[other, _CELLS]
        means[one, _WEIGHT] += means[other, _WEIGHT]
        share = means[other, _WEIGHT] / means[one, _WEIGHT]
        for c in range(3):
            means[one, c] += (means[other, c] - means[one, c]) * share
        links[other] = one


@kernel
def dissolve_blends(means: Array, links: Array, borders: Array) -> None:
    """Ours: a mostly mixed region whose colour lies between two neighbours' joins the nearer."""
    nearest, least = links.copy(), np.full(len(links), np.inf, np.float32)
    sides, count = np.empty((2 * len(borders) + 1, 2), np.uint32), 0
    for border in borders:
        one, other = find(links, np.int32(border.one)), find(links, np.int32(border.other))
        for side in range(2):
            own, beside = (other, one) if side else (one, other)
            sides[count, 0], sides[count, 1] = own, beside
            mixed = means[own, _WEIGHT] <= _BLEND_PURE_SHARE * means[own, _CELLS]
            count += mixed & (one != other)
    for i in range(count):
        own, beside = sides[i, 0], sides[i, 1]
        distance = distance2(means, own, means, beside)
        if distance < least[own]:
            nearest[own], least[own] = beside, distance
    blend = np.zeros(len(links), np.bool_)
    for i in range(count):
        own, beside = sides[i, 0], sides[i, 1]
        near, far = least[own], distance2(means, own, means, beside)
        straight = near + far + 2 * _BLEND_COSINE * math.sqrt(near * far)
        blend[own] |= distance2(means, beside, means, np.uint32(nearest[own])) > straight
    for region in np.flatnonzero(blend):
        _merge(means, links, np.int32(region), nearest[region])


@kernel
def _chroma(colours: Array, row: Index) -> float:
    grey = (colours[row, 0] + colours[row, 1] + colours[row, 2]) / 3
    blue, green, red = colours[row, 0] - grey, colours[row, 1] - grey, colours[row, 2] - grey
    return math.sqrt(blue * blue + green * green + red * red)


@kernel
def region_distance2(means: Array, one: Index, other: Index, gain: float) -> float:
    """Return |RGB1 - RGB2|^2 of stretched colours, less the stretch of two vivid ones' saturation.

    Shading and blur vary the saturation of a vivid thing, and hardly its hue.
    """
    first, second = _chroma(means, one), _chroma(means, other)
    undone = min(1 + min(first, second) / (gain * _VIVID_GREY), gain)
    return distance2(means, one, means, other) - (first - second) ** 2 * (1 - 1 / (undone * undone))


@kernel
def merge_regions(
    means: Array, links: Array, borders: Array, d_max: float, m_thr: float, gain: float
) -> None:
    """Merge neighbours if |RGB1 - RGB2| < d_max and border > m_thr * sqrt(smaller size)."""
    for border in borders:
        one, other = find(links, np.int32(border.one)), find(links, np.int32(border.other))
        long = border.length > m_thr * math.sqrt(min(means[one, _CELLS], means[other, _CELLS]))
        if long & (region_distance2(means, np.uint32(one), np.uint32(other), gain) < d_max * d_max):
            _merge(means, links, one, other)
