"""The Voronoi cells of a retinal layer: their moments, neighbours and coarser ancestors."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.spatial import Delaunay, cKDTree

from ...core.errors import InputError
from ..camera import Camera
from ..records import Array
from .rings import SPACING_CYCLES, Rings, place_rings

_MIN_CELLS = 5
_TOP_CELLS = 100
PARENTS = 3


class Mosaic(NamedTuple):
    """Tables that depend only on the camera. Nodes are the cells, then each coarser level."""

    patches: Array
    """(4, cells) float32: x, y, area in pixels, area in square degrees."""
    edges: Array
    """(edges, 2): the cells that share a border, each pair once."""
    opposite: Array
    """(cells, 4): the neighbours outward, inward, and to either side along the ring."""
    parents: Array
    """(nodes, 3): the nearest nodes one level up; at the top, the node itself."""
    first_child: Array
    """(nodes + 1,): where each node's run in `children` begins."""
    children: Array


def _edges(rings: Rings, spacing: Array) -> Array:
    triangles = Delaunay(rings.place_deg, qhull_options="QJ").simplices.astype(np.int64)
    pairs = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    edges = np.column_stack(np.divmod(np.unique(pairs @ [len(rings), 1]), len(rings)))
    length = np.linalg.norm(np.diff(rings.place_deg[edges], axis=1)[:, 0], axis=1)
    return edges[length < 1.6 * spacing[edges].max(axis=1)]  # not the hull's long slivers


def _opposite(rings: Rings, spacing: Array) -> Array:
    azimuth = np.arctan2(rings.place_deg[:, 1], rings.place_deg[:, 0])
    azimuth = azimuth[:, None] + np.radians([0, 180, 90, 270])
    steps = spacing[:, None, None] * np.stack([np.cos(azimuth), np.sin(azimuth)], axis=2)
    return np.asarray(cKDTree(rings.place_deg).query(rings.place_deg[:, None] + steps)[1])


def _parents(camera: Camera, layer: int, k: float) -> Array:
    level = place_rings(camera, layer, k)
    tables, start = [], 0
    while len(level) > _TOP_CELLS:
        layer -= 1
        above = place_rings(camera, layer, k)
        if len(above) < PARENTS:
            break
        start += len(level)
        tables.append(cKDTree(above.place_deg).query(level.place_deg, PARENTS)[1] + start)
        level = above
    tables.append(np.repeat(start + np.arange(len(level))[:, None], PARENTS, axis=1))
    return np.concatenate(tables)


@lru_cache(maxsize=4)
def build_mosaic(camera: Camera, layer: int, k: float) -> Mosaic:
    """Compute the tables of one layer."""
    rings = place_rings(camera, layer, k)
    if len(rings) < _MIN_CELLS:
        raise InputError(
            f"retina layer {layer} with k = {k:g} has only {len(rings)} cells in this "
            "camera's view: take a higher layer or a lower k"
        )
    spacing = SPACING_CYCLES * rings.period_deg
    area_px = rings.area_deg2 * rings.px_per_deg.prod(axis=1)
    patches = np.array([*rings.pixels.T, area_px, rings.area_deg2])
    parents = _parents(camera, layer, k)
    below_top = np.flatnonzero(parents[:, 0] != np.arange(len(parents)))
    counts = np.bincount(parents[below_top, 0], minlength=len(parents))
    tables = (
        _edges(rings, spacing),
        _opposite(rings, spacing),
        parents,
        np.concatenate([[0], np.cumsum(counts)]),
        below_top[np.argsort(parents[below_top, 0], kind="stable")],
    )
    return Mosaic(
        np.ascontiguousarray(patches, np.float32),
        *(np.ascontiguousarray(table, np.uint32) for table in tables),
    )
