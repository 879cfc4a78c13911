"""Clustering's first half: a pyramid of robust means, whose nodes label the cells below them."""

import math
from typing import Any

import numpy as np

from ...core.jit import Index, kernel
from ..records import Array
from .mosaic import PARENTS

UNLABELLED = -1
_SLOPE = 0.1  # of d_max squared: the product of the steps before and after a cell on a border


@kernel
def distance2(one: Array, i: Index, other: Array, j: Index) -> Any:
    """Return the squared distance between two rows' colours."""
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
    """Ours: mark the cells that are not on a slope from one colour to another.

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
                    round_ == 0 or distance2(colours, child, colours, node) < d_max * d_max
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
    for step in range(len(colours)):
        node = np.uint32(len(colours) - 1 - step)
        best, least = node, np.float32(d_max * d_max)
        for i in range(PARENTS):  # without branches, which could not be predicted
            label = labels[parents[node, i]]
            seed = np.uint32(max(label, 0))
            distance = distance2(colours, node, colours, seed)
            nearer = (distance < least) & (label != UNLABELLED)
            best, least = seed if nearer else best, distance if nearer else least
        labels[node] = best if valid[node] else UNLABELLED


@kernel
def label_slopes(colours: Array, opposite: Array, labels: Array) -> None:
    """Ours: hand each mixed cell to the region nearby that has the largest share in its colour.

    A cell that sees only one region chooses again once its neighbours have, which puts a border
    at half height.
    """
    waiting, count = np.empty(len(opposite), np.uint32), np.uint32(0)
    for cell in range(len(opposite)):
        waiting[count] = cell
        count += np.uint32(labels[cell] == UNLABELLED)
    chosen, seen = labels.copy(), np.empty(8, np.int32)
    for _ in range(3):
        remaining = np.uint32(0)
        for cell in waiting[:count]:
            lowest, best = np.uint32(UNLABELLED), np.int32(UNLABELLED)  # the last, if unsigned
            for side in range(4):
                near = opposite[cell, side]
                seen[side], seen[4 + side] = labels[near], labels[opposite[near, side]]
                lowest = min(lowest, np.uint32(seen[side]), np.uint32(seen[4 + side]))
                best = max(best, seen[side], seen[4 + side])
            several = np.int32(lowest) != best
            if several:
                highest, least = best, np.float32(np.inf)
                for i in range(8):  # without branches, which could not be predicted
                    label = highest if seen[i] == UNLABELLED else seen[i]
                    distance = distance2(colours, cell, colours, np.uint32(label))
                    best, least = label if distance < least else best, min(distance, least)
            chosen[cell], waiting[remaining] = best, cell
            remaining += np.uint32(not several)
        for node in range(len(opposite)):
            labels[node] = chosen[node]
        count = remaining


@kernel
def drop_doubtful(
    colours: Array, opposite: Array, labels: Array, pure: Array, c_min: float, regions: Array
) -> None:
    """Take from its region each mixed cell in whose colour that region's share is below c_min."""
    for cell in range(len(opposite)):
        if pure[cell] or labels[cell] == UNLABELLED:
            continue
        own = most = distance2(colours, cell, colours, labels[cell])
        for side in range(4):
            other = np.uint32(cell)
            for _ in range(3):
                other = opposite[other, side]
                if labels[other] != UNLABELLED:
                    most = max(most, distance2(colours, cell, colours, labels[other]))
        if own < most and math.sqrt(most) < c_min * (math.sqrt(most) + math.sqrt(own)):
            regions[cell] = -1
