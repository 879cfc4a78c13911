"""Colour clustering over the Voronoi cells, after Forssén's hierarchical blob detector."""

import numpy as np

from ..config import StaticConfig
from ..disjoint import number_sets
from ..records import Array
from .labelling import (
    UNLABELLED,
    drop_doubtful,
    label_downwards,
    label_slopes,
    mark_pure,
    robust_means,
    stretch_chroma,
)
from .merging import connect, count_borders, dissolve_blends, merge_regions, region_means
from .mosaic import Mosaic


def cluster(bgr: Array, mosaic: Mosaic, config: StaticConfig) -> tuple[Array, int, Array]:
    """Return each cell's region or -1, the number of regions, and which cells are unmixed."""
    cells, nodes = len(bgr), len(mosaic.parents)
    d_max, c_min, gain = 255 * config.d_max, config.c_min, config.chroma_gain
    colours, valid = np.empty((nodes, 3), np.float32), np.empty(nodes, bool)
    labels, regions = np.full(nodes, UNLABELLED, np.int32), np.arange(cells, dtype=np.int32)
    stretch_chroma(bgr, gain, colours)
    mark_pure(colours, mosaic.opposite, d_max, valid)
    robust_means(
        colours, valid, mosaic.first_child, mosaic.children, cells, d_max, c_min, config.m_iter
    )
    label_downwards(colours, valid, mosaic.parents, d_max, labels)
    label_slopes(colours, mosaic.opposite, labels)
    count, between = connect(labels, mosaic.edges, regions)
    borders = count_borders(regions, count, mosaic.edges, between)
    means, links = region_means(colours, regions, count, valid), np.arange(count, dtype=np.int32)
    merge_regions(means, links, borders, d_max / 2, config.m_thr, gain)  # the most alike first
    dissolve_blends(means, links, borders)
    merge_regions(means, links, borders, d_max, config.m_thr, gain)
    count = number_sets(links)
    regions = links.take(regions)
    if c_min > 0.5:  # the larger of two shares is at least a half
        drop_doubtful(colours, mosaic.opposite, labels, valid, c_min, regions)
    return regions, count, valid[:cells]
