"""Colour clustering over the Voronoi cells, after Forssén's hierarchical blob detector."""

import math

import numpy as np

from ...core.jit import Index, kernel
from ..config import StaticConfig
from ..disjoint import find, number_sets, unite
from ..records import Array
from .mosaic import Mosaic

_UNLABELLED = -1
_SLOPE = 0.1  # of d_max squared: the product of the steps before and after a cell on a border
_VIVID_GREY = 10.0  # the distance from grey at which a difference in saturation counts half
_BLEND_PURE_SHARE = 0.45  # a region with fewer unmixed cells may be a blend of its neighbours
_BLEND_COSINE = 0.9  # if the way from one's colour through its own to the other's bends less
MIXED_WEIGHT = 0.02
"""How much a border cell, which shows its neighbour too, counts in a region's colour."""


@kernel
def _distance2(one: Array, i: Index, other: Array, j: Index) -> float:
    blue, green, red = one[i, 0] - other[j, 0], one[i, 1] - other[j, 1], one[i, 2] - other[j, 2]
    return blue * blue + green * green + red * red


@kernel
def stretch_chroma(bgr: Array, gain: float, colours: Array) -> None:
    """Ours: move each colour `gain` times as far from the grey of its own brightness.

    In plain RGB a dull green lies closer to grey than a white wall does to its own shadow.
    """
    for cell in range(len(bgr)):
        grey = np.float32(bgr[cell, 0] + bgr[cell, 1] + bgr[cell, 2]) / np.float32(3)
        for c in range(3):
            colours[cell, c] = grey + np.float32(gain) * (np.float32(bgr[cell, c]) - grey)


@kernel
def mark_pure(colours: Array, opposite: Array, d_max: float, pure: Array) -> None:
    """Mark the cells that are not on a slope from one colour to another.

    Overlapping fields mix colours along each border; as seeds, such cells would make halos.
    """
    for cell in range(len(opposite)):
        radial = lateral = np.float32(0)
        for c in range(3):
            own = colours[cell, c]
            radial += (colours[opposite[cell, 0], c] - own) * (own - colours[opposite[cell, 1], c])
            lateral += (colours[opposite[cell, 2], c] - own) * (own - colours[opposite[cell, 3], c])
        pure[cell] = max(radial, lateral, radial + lateral) < _SLOPE * d_max * d_max


@kernel
def robust_means(
    colours: Array,
    valid: Array,
    first_child: Array,
    children: Array,
    cells: int,
    d_max: float,
    c_min: float,
    m_iter: int,
) -> None:
    """Fill the (nodes, 3) pyramid upwards: a parent is the mean of its children within d_max.

    The mean is refined for m_iter rounds, and valid if a share c_min of the children agree.
    """
    for node in range(cells, len(colours)):
        start, stop = first_child[node], first_child[node + 1]
        agreed = -1
        for round_ in range(m_iter + 1):
            blue = green = red = np.float32(0)
            count = 0
            for at in range(start, stop):
                child = children[at]
                if valid[child] and (
                    round_ == 0 or _distance2(colours, child, colours, node) < d_max * d_max
                ):
                    blue += colours[child, 0]
                    green += colours[child, 1]
                    red += colours[child, 2]
                    count += 1
            if count == agreed or count == 0:
                agreed = count
                break
            agreed = count
            colours[node, 0], colours[node, 1] = blue / count, green / count
            colours[node, 2] = red / count
        valid[node] = agreed > 0 and agreed >= c_min * (stop - start)


@kernel
def label_downwards(
    colours: Array, valid: Array, parents: Array, d_max: float, labels: Array
) -> None:
    """Give each valid node the nearest seed within d_max among its parents', or make it one.

    A label is the node that seeded the region.
    """
    for node in range(len(colours) - 1, -1, -1):
        if valid[node]:
            best, least = node, d_max * d_max
            for i in range(parents.shape[1]):
                seed = labels[parents[node, i]]
                if seed != _UNLABELLED and seed != best:
                    distance = _distance2(colours, node, colours, seed)
                    if distance < least:
                        best, least = seed, distance
            labels[node] = best


@kernel
def label_slopes(colours: Array, opposite: Array, labels: Array) -> None:
    """Hand each mixed cell to the region nearby that has the largest share in its colour.

    A cell that sees only one region chooses again once its neighbours have, which puts a border
    at half height.
    """
    waiting, chosen = np.flatnonzero(labels[: len(opposite)] == _UNLABELLED), labels.copy()
    count = len(waiting)
    for _ in range(3):
        remaining = 0
        for cell in waiting[:count]:
            best, least, most = _UNLABELLED, np.inf, 0.0
            for side in range(4):
                near = opposite[cell, side]
                for label in (labels[near], labels[opposite[near, side]]):
                    if label != _UNLABELLED and label != best:
                        distance = _distance2(colours, cell, colours, label)
                        most = max(most, distance)
                        if distance < least:
                            best, least = label, distance
            chosen[cell], waiting[remaining] = best, cell
            remaining += int(most <= least)
        for cell in range(len(opposite)):
            labels[cell] = chosen[cell]
        count = remaining


@kernel
def drop_doubtful(
    colours: Array, opposite: Array, labels: Array, pure: Array, c_min: float, regions: Array
) -> None:
    """Take from its region each mixed cell in whose colour that region's share is below c_min."""
    for cell in range(len(opposite)):
        if pure[cell] or labels[cell] == _UNLABELLED:
            continue
        own = most = _distance2(colours, cell, colours, labels[cell])
        for side in range(4):
            other = np.uint32(cell)
            for _ in range(3):
                other = opposite[other, side]
                if labels[other] != _UNLABELLED:
                    most = max(most, _distance2(colours, cell, colours, labels[other]))
        if own < most and math.sqrt(most) < c_min * (math.sqrt(most) + math.sqrt(own)):
            regions[cell] = -1


@kernel
def connect(labels: Array, edges: Array, regions: Array, borders: Array) -> tuple[int, int]:
    """Split labels into connected `regions`; list the region pairs of all edges between them.

    Returns the number of regions and of rows written to `borders`.
    """
    count = 0
    for i in range(len(edges)):
        one, other = np.int32(edges[i, 0]), np.int32(edges[i, 1])
        if labels[one] != labels[other]:
            borders[count, 0], borders[count, 1] = one, other
            count += 1
        elif regions[other] == other:
            regions[other] = regions[one]
        elif regions[one] != regions[other]:
            unite(regions, one, other)
    total = number_sets(regions)
    for i in range(count):
        one, other = regions[borders[i, 0]], regions[borders[i, 1]]
        borders[i, 0], borders[i, 1] = min(one, other), max(one, other)
    return total, count


@kernel
def _region_means(colours: Array, regions: Array, pure: Array, means: Array) -> None:
    """Fill rows of blue, green, red, cells, and cells with the mixed ones discounted."""
    for cell in range(len(regions)):
        region = np.uint32(regions[cell])
        weight = np.float32(1 if pure[cell] else MIXED_WEIGHT)
        for c in range(3):
            means[region, c] += weight * colours[cell, c]
        means[region, 3] += 1
        means[region, 4] += weight
    for row in range(len(means)):
        for c in range(3):
            means[row, c] /= means[row, 4]


@kernel
def _merge(means: Array, links: Array, one: Index, other: Index) -> None:
    one, other = find(links, one), find(links, other)
    one, other = min(one, other), max(one, other)
    if one != other:
        means[one, 3] += means[other, 3]
        means[one, 4] += means[other, 4]
        for c in range(3):
            means[one, c] += (means[other, c] - means[one, c]) * means[other, 4] / means[one, 4]
        links[other] = one


@kernel
def dissolve_blends(means: Array, links: Array, borders: Array) -> None:
    """Merge each mostly mixed region whose colour lies between two neighbours' into the nearer.

    `borders` rows hold two regions and the length of their border.
    """
    nearest = links.copy()
    for i in range(2 * len(borders)):
        own, other = find(links, borders[i // 2, i % 2]), find(links, borders[i // 2, 1 - i % 2])
        closer = _distance2(means, own, means, other) < _distance2(means, own, means, nearest[own])
        if own != other and (closer or nearest[own] == own):
            nearest[own] = other
    blend = np.zeros(len(links), np.bool_)
    for i in range(2 * len(borders)):
        own, other = find(links, borders[i // 2, i % 2]), find(links, borders[i // 2, 1 - i % 2])
        if own != other and means[own, 4] <= _BLEND_PURE_SHARE * means[own, 3]:
            near = _distance2(means, own, means, nearest[own])
            far = _distance2(means, own, means, other)
            straight = near + far + 2 * _BLEND_COSINE * math.sqrt(near * far)
            blend[own] |= _distance2(means, other, means, nearest[own]) > straight
    for region in range(len(links)):
        if blend[region]:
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
    return _distance2(means, one, means, other) - (first - second) ** 2 * (1 - undone**-2)


@kernel
def merge_regions(
    means: Array, links: Array, borders: Array, d_max: float, m_thr: float, gain: float
) -> None:
    """Merge neighbours if |RGB1 - RGB2| < d_max and border > m_thr * sqrt(smaller size)."""
    for i in range(len(borders)):
        one, other = find(links, borders[i, 0]), find(links, borders[i, 1])
        alike = region_distance2(means, one, other, gain) < d_max * d_max
        if alike and borders[i, 2] > m_thr * math.sqrt(min(means[one, 3], means[other, 3])):
            _merge(means, links, np.int32(one), np.int32(other))


@kernel
def _count_borders(keys: Array, regions: int) -> Array:
    """Turn sorted keys, low * regions + high, into rows of low, high and how often it occurs."""
    borders = np.zeros((len(keys), 3), np.int32)
    count = 0
    for i in range(len(keys)):
        if i == 0 or keys[i] != keys[i - 1]:
            borders[count, 0], borders[count, 1] = keys[i] // regions, keys[i] % regions
            count += 1
        borders[count - 1, 2] += 1
    return borders[:count]


def cluster(bgr: Array, mosaic: Mosaic, config: StaticConfig) -> tuple[Array, int, Array]:
    """Return each cell's region or -1, the number of regions, and which cells are unmixed."""
    cells, nodes = len(bgr), len(mosaic.parents)
    d_max = 255 * config.d_max
    colours = np.empty((nodes, 3), np.float32)
    stretch_chroma(bgr, config.chroma_gain, colours)
    valid = np.empty(nodes, bool)
    mark_pure(colours, mosaic.opposite, d_max, valid)
    robust_means(
        colours,
        valid,
        mosaic.first_child,
        mosaic.children,
        cells,
        d_max,
        config.c_min,
        config.m_iter,
    )
    labels = np.full(nodes, _UNLABELLED, np.int32)
    label_downwards(colours, valid, mosaic.parents, d_max, labels)
    label_slopes(colours, mosaic.opposite, labels)
    regions = np.arange(cells, dtype=np.int32)
    pairs = np.empty(mosaic.edges.shape, np.int32)
    count, length = connect(labels, mosaic.edges, regions, pairs)
    keys = np.sort(pairs[:length, 0].astype(np.int64) * count + pairs[:length, 1])
    borders = _count_borders(keys, count)
    means, links = np.zeros((count, 5), np.float32), np.arange(count, dtype=np.int32)
    _region_means(colours, regions, valid, means)
    merge_regions(
        means, links, borders, d_max / 2, config.m_thr, config.chroma_gain
    )  # the most alike first
    dissolve_blends(means, links, borders)
    merge_regions(means, links, borders, d_max, config.m_thr, config.chroma_gain)
    count = number_sets(links)
    regions = links.take(regions)
    if config.c_min > 0.5:  # the larger of two shares is at least a half
        drop_doubtful(colours, mosaic.opposite, labels, valid, config.c_min, regions)
    return regions, count, valid[:cells]
