"""Fusion of static and dynamic proto-objects (equations 12 to 14)."""

from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.jit import kernel
from .binding import bodies, bridged, figure_ground, keep_parts, solidities
from .camera import Camera
from .config import Config
from .ellipses import MOMENTS, add_ellipse, fit_ellipses, locate, quadratic_forms, radius2
from .records import Array, Cells, StaticResult, join
from .static.appearance import SUMS, add_cell, set_appearance
from .static.mosaic import build_mosaic

_VIVID = 6.0  # weight of a saturated cell, less a grey one's: a red car has windows and tyres


@kernel
def overlap(one: Any, other: Any, th_1: float) -> bool:
    """Tell if `one` holds the other's centre or, by equation 12, its midpoint to a much smaller."""
    holds_midpoint = radius2(one, (one.x + other.x) / 2, (one.y + other.y) / 2) < 1
    return radius2(one, other.x, other.y) < 1 or (holds_midpoint and other.area < th_1 * one.area)


@kernel
def stage_one(static: Array, dynamic: Array, th_1: float, max_growth: float) -> Array:
    """Return the dynamic object that each static one merges into: the nearest, or -1."""
    hosts = np.full(len(static), -1)
    for s in range(len(static)):
        region, least = static[s], np.inf
        for d in range(len(dynamic)):
            mover = dynamic[d]
            merges = overlap(mover, region, th_1) or overlap(region, mover, th_1)
            distance2 = radius2(mover, region.x, region.y)
            if merges and region.area <= max_growth * mover.area and distance2 < least:
                hosts[s], least = d, distance2
    return hosts


@kernel
def joint_outlines(static: Array, hosts: Array, dynamic: Array) -> Array:
    """Return the moments of each dynamic ellipse together with the static ones merged into it."""
    moments = np.zeros((len(dynamic), MOMENTS))
    for d in range(len(dynamic)):
        add_ellipse(moments, d, dynamic[d], dynamic[d].area)
    for s in np.flatnonzero(hosts >= 0):
        add_ellipse(moments, hosts[s], static[s], static[s].area)
    return moments


@kernel
def stage_two(dynamic: Array, th_2: float) -> Array:
    """Equation 13: tell which dynamic objects stay, their centre not lying in a much larger one."""
    kept = np.ones(len(dynamic), np.bool_)
    for i in range(len(dynamic)):
        for other in dynamic:
            if radius2(other, dynamic[i].x, dynamic[i].y) < 1:
                kept[i] &= dynamic[i].area >= th_2 * other.area
    return kept


@kernel
def _sum_cells(forms: Array, patches: Array, cells: Cells, sums: Array, plain: bool) -> None:
    xs, ys, areas = patches[0], patches[1], patches[2]
    radii = np.empty(len(xs))
    for row in range(len(forms)):
        form, empty = forms[row], True
        for cell in range(len(radii)):
            radii[cell] = radius2(form, float(xs[cell]), float(ys[cell]))
        for cell in range(len(radii)):
            if radii[cell] < 1:
                taper, vivid = (1.0, 0.0) if plain else ((1 - radii[cell]) ** 2, _VIVID)
                add_cell(sums, row, cells.bgr, cells.texture, cell, areas[cell] * taper, vivid)
                empty = False
        if empty:
            add_cell(sums, row, cells.bgr, cells.texture, radii.argmin(), 1.0, 0.0)


def measure_ellipses(
    forms: Array, patches: Array, cells: Cells, sums: Array, plain: bool = False
) -> None:
    """Equation 14: sum the cells in each ellipse, or take the nearest if it holds none.

    The paper's mean is `plain`. Ours counts the rim less, and saturated cells more.
    """
    _sum_cells(forms, patches, cells, sums, plain)


class Fusion:
    """Makes one map of the two pathways' proto-objects."""

    def __init__(self, camera: Camera, config: Config) -> None:
        self._camera, self._config = camera, config.fusion
        self._patches = build_mosaic(camera, config.retina.layer, config.retina.k).patches

    def __call__(self, static: StaticResult, dynamic: Array) -> Array:
        """Return the merged dynamic objects, measured anew, then the remaining static ones."""
        if len(static.cells.owner) != self._patches.shape[1]:
            raise InputError("the static pathway and the fusion differ in retina.layer or retina.k")
        config, parts = self._config, join(static.objects)
        if not len(dynamic):
            return parts
        regions, movers = quadratic_forms(parts), dynamic
        if config.bodies:
            solidity = solidities(regions, static.cells.owner, self._patches[2])
            movers = bridged(movers, regions, solidity, config.max_growth)
        forms = quadratic_forms(movers)
        hosts = stage_one(regions, forms, config.th_1, config.max_growth)
        figure = figure_ground(parts, hosts, forms, self._patches, static.cells.bgr)
        if config.bodies:
            movers = bodies(movers, regions, hosts, figure)
        else:
            movers = movers.copy()
            fit_ellipses(joint_outlines(regions, hosts, forms), movers)
        forms, sums = quadratic_forms(movers), np.zeros((len(movers), SUMS))
        kept = stage_two(forms, config.th_2)
        measure_ellipses(forms, self._patches, static.cells, sums, not config.bodies)
        set_appearance(sums, movers)
        locate(movers, self._camera)
        stays = keep_parts(parts, figure, hosts, movers, forms, config.part_contrast)
        return join(movers.compress(kept), parts.compress(stays))
