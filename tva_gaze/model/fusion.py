"""Fusion of static and dynamic proto-objects (equations 12 to 14)."""

import math

import numpy as np

from ..core.errors import InputError
from ..core.jit import kernel
from .camera import Camera
from .config import Config
from .disjoint import number_sets, unite
from .ellipses import add_ellipse, fit_ellipses, locate, quadratic_forms, radius2
from .records import RECORD, Array, Cells, StaticResult, join
from .static.appearance import SUMS, add_cell, set_appearance
from .static.mosaic import build_mosaic

_X, _Y, _AREA = 0, 1, 5
_SOLID = 0.85  # the share of its ellipse that a body fills, and the ground between bodies does not
_VIVID = 6.0  # a red car is red, whatever its windows and tyres add to the mean
_SMALL_PART = 0.2
_EXPLAINED = 0.06  # static parts that fill this share of a dynamic ellipse replace its outline


@kernel
def _touch(ones: Array, i: int, others: Array, j: int) -> bool:
    """Tell whether two ellipses together cover the line between their centres."""
    covered = radius2(ones, i, others[j, _X], others[j, _Y]) ** -0.5
    return bool(covered + radius2(others, j, ones[i, _X], ones[i, _Y]) ** -0.5 > 1)


@kernel
def bridge(
    static: Array, filled: Array, dynamic: Array, movers: Array, max_growth: float, links: Array
) -> None:
    """Link dynamic objects that move alike at the front and the back of one solid static one.

    A plain surface has motion energy only at its leading and trailing edges.
    """
    for s in range(len(static)):
        for i in range(len(dynamic)):
            if filled[s] < _SOLID * static[s, _AREA] or not _touch(static, s, dynamic, i):
                continue
            heading = math.radians(movers[i].direction)
            dx, dy = math.cos(heading), -math.sin(heading)
            ahead = (dynamic[i, _X] - static[s, _X]) * dx + (dynamic[i, _Y] - static[s, _Y]) * dy
            for j in range(len(dynamic)):
                behind = (static[s, _X] - dynamic[j, _X]) * dx + (
                    static[s, _Y] - dynamic[j, _Y]
                ) * dy
                x, y = (dynamic[i, _X] + dynamic[j, _X]) / 2, (dynamic[i, _Y] + dynamic[j, _Y]) / 2
                if (
                    abs(ahead - behind) < 0.5 * (ahead + behind)
                    and radius2(static, s, x, y) < 1.7
                    and _touch(static, s, dynamic, j)
                    and math.cos(math.radians(movers[j].direction) - heading) > 0.7
                    and static[s, _AREA] < max_growth * (dynamic[i, _AREA] + dynamic[j, _AREA])
                ):
                    unite(links, np.int32(i), np.int32(j))


@kernel
def _gather(movers: Array, forms: Array, groups: Array, moments: Array, merged: Array) -> None:
    """Sum each group's ellipses, and set its mean energy and direction."""
    sums = np.zeros((len(merged), 3))
    for i in range(len(movers)):
        row, mass = np.int64(groups[i]), forms[i, _AREA] * movers[i].energy
        add_ellipse(moments, row, forms, i, mass)
        sums[row, 0] += mass * movers[i].energy
        sums[row, 1] += mass * math.cos(math.radians(movers[i].direction))
        sums[row, 2] += mass * math.sin(math.radians(movers[i].direction))
    for i in range(len(merged)):
        one = merged[i]
        one.energy, one.dynamic = sums[i, 0] / moments[i, 0], True
        one.direction = math.degrees(math.atan2(sums[i, 2], sums[i, 1])) % 360


@kernel
def stage_one(
    static: Array,
    dynamic: Array,
    filled: Array,
    th_1: float,
    max_growth: float,
    moments: Array,
    hosts: Array,
) -> None:
    """Merge each static object into the dynamic one that it overlaps best, if any.

    They overlap if either holds the other's centre or, by equation 12, if one is much smaller
    and the larger holds their midpoint. A part counts less the farther out and larger it is,
    and the less of its ellipse is `filled` by its cells: straggling regions are background.
    """
    for s in range(len(static)):
        best, least = -1, np.inf
        for d in range(len(dynamic)):
            ratio = static[s, _AREA] / dynamic[d, _AREA]
            in_dynamic = radius2(dynamic, d, static[s, _X], static[s, _Y])
            in_static = radius2(static, s, dynamic[d, _X], dynamic[d, _Y])
            # The midpoint is at half the distance, so a quarter of the squared radius.
            midpoint = (ratio < th_1 and in_dynamic < 4) or (1 / ratio < th_1 and in_static < 4)
            overlap = in_dynamic < 1 or in_static < 1 or midpoint
            if overlap and ratio <= max_growth and in_dynamic < least:
                best, least = d, in_dynamic
        hosts[s] = best
        if best >= 0:
            fit = math.exp(-2.5 * least) * min(1.0, dynamic[best, _AREA] / static[s, _AREA]) ** 3
            # Motion at the rim of a larger body is that body's, unless a better part is found.
            at_rim = math.exp(-radius2(static, s, dynamic[best, _X], dynamic[best, _Y]))
            fit = max(
                fit, 2 * _EXPLAINED * at_rim * min(1.0, dynamic[best, _AREA] / static[s, _AREA])
            )
            fit *= min(1.0, filled[s] / static[s, _AREA]) ** 6
            add_ellipse(moments, best, static, s, fit * static[s, _AREA])
    for d in range(len(dynamic)):
        add_ellipse(moments, d, dynamic, d, max(_EXPLAINED * dynamic[d, _AREA] - moments[d, 0], 0))


@kernel
def common_fate(forms: Array, movers: Array, links: Array) -> bool:
    """Link objects that lie side by side, overlapping, and move alike. Tell if there are any."""
    found = False
    for i in range(len(forms)):
        for j in range(i):
            if (
                _touch(forms, i, forms, j)
                and math.cos(math.radians(movers[i].direction - movers[j].direction)) > 0.9
            ):
                unite(links, np.int32(i), np.int32(j))
                found = True
    return found


@kernel
def stage_two(forms: Array, th_2: float, kept: Array) -> None:
    """Equation 13: drop a dynamic object whose centre lies in a much larger one."""
    for i in range(len(forms)):
        kept[i] = True
        for j in range(len(forms)):
            inside = radius2(forms, j, forms[i, _X], forms[i, _Y]) < 1
            if inside and forms[i, _AREA] < th_2 * forms[j, _AREA]:
                kept[i] = False


@kernel
def measure_ellipses(forms: Array, patches: Array, cells: Cells, sums: Array) -> None:
    """Sum the cells in each ellipse, less towards its rim, or take the nearest if it holds none."""
    radii = np.empty(patches.shape[1])
    for row in range(len(forms)):
        for cell in range(len(radii)):
            radii[cell] = radius2(forms, row, float(patches[0, cell]), float(patches[1, cell]))
        for cell in range(len(radii)):
            if radii[cell] < 1:
                weight = patches[2, cell] * (1 - radii[cell]) ** 2
                add_cell(sums, row, cells.bgr, cells.texture, cell, weight, _VIVID)
        if sums[row, 0] == 0:
            add_cell(sums, row, cells.bgr, cells.texture, radii.argmin(), 1.0, 0.0)


@kernel
def _distinct(parts: Array, hosts: Array, groups: Array, merged: Array, contrast: float) -> Array:
    """Tell which static objects stay: those not merged, and small ones of a colour of their own.

    Otherwise a ball could not be found while a person carries it.
    """
    stays = hosts < 0
    for i in range(len(parts)):
        if not stays[i]:
            part, host = parts[i], merged[groups[hosts[i]]]
            apart = math.hypot(part.color[0] - host.color[0], part.color[1] - host.color[1])
            stays[i] = apart > contrast and part.size < _SMALL_PART * host.size
    return stays


def _regroup(movers: Array, forms: Array, links: Array) -> tuple[Array, Array]:
    """Return one object for each linked set of movers, and its moments."""
    merged = np.zeros(number_sets(links), RECORD)
    moments = np.zeros((len(merged), 6))
    _gather(movers, forms, links, moments, merged)
    fit_ellipses(moments, merged)
    return merged, moments


class Fusion:
    """Makes one map of the two pathways' proto-objects."""

    def __init__(self, camera: Camera, config: Config) -> None:
        self._camera, self._config = camera, config.fusion
        self._patches = build_mosaic(camera, config.retina.layer, config.retina.k).patches

    def __call__(self, static: StaticResult, dynamic: Array) -> Array:
        """Return the merged dynamic objects, measured anew, then the remaining static ones."""
        if len(static.cells.owner) != self._patches.shape[1]:
            raise InputError("the static pathway and the fusion differ in retina.layer or retina.k")
        if not len(dynamic):
            return static.objects.copy()
        config = self._config
        parts, movers = quadratic_forms(static.objects), quadratic_forms(dynamic)
        groups = np.arange(len(dynamic), dtype=np.int32)
        filled = np.bincount(static.cells.owner + 1, self._patches[2], len(parts) + 1)[1:]
        bridge(parts, filled, movers, dynamic, config.max_growth, groups)
        merged, moments = _regroup(dynamic, movers, groups)

        moments[:] = 0
        hosts = np.empty(len(parts), np.int32)
        stage_one(
            parts, quadratic_forms(merged), filled, config.th_1, config.max_growth, moments, hosts
        )
        fit_ellipses(moments, merged)

        forms, groups = quadratic_forms(merged), np.arange(len(merged), dtype=np.int32)
        if common_fate(forms, merged, groups):
            merged, _ = _regroup(merged, forms, groups)
            forms = quadratic_forms(merged)
        kept = np.empty(len(merged), bool)
        stage_two(forms, config.th_2, kept)

        sums = np.zeros((len(merged), SUMS))
        measure_ellipses(forms, self._patches, static.cells, sums)
        set_appearance(sums, merged)
        locate(merged, self._camera)
        stays = _distinct(static.objects, hosts, groups, merged, config.part_contrast)
        return join(merged.compress(kept), static.objects.compress(stays))
