"""Dynamic proto-objects from the salient motion: threshold, mean shift, ellipses."""

import math

import numpy as np

from ...core.jit import kernel
from ..config import MotionConfig
from ..disjoint import find, unite
from ..ellipses import add_patch, fit_ellipses
from ..records import RECORD, Array
from .salience import Salience

_SADDLE = 0.5  # of the lower peak: a deeper valley keeps two clusters apart
_COMMON_FATE = 0.3  # the least cosine between the directions of clusters that join
_OUTLINE = 0.2  # of a cluster's own peak
_TRAIL = 3.0  # in points of the map: how far a fast mover is ahead of its energy
_LOUD = 0.2  # the magnitude that is energy 1; beyond half of it, the threshold rises no further


@kernel
def mean_shift(magnitude: Array, flow: Array, floor: float, step: int, links: Array) -> None:
    """Link each point above `floor` to where one shift takes it, so that sets share a mode.

    The window has 5x5 samples, `step` apart. A sample counts by its nearness in place, by its
    energy squared, and by ((1 + cosine) / 2)^2 of the angle between the two directions.
    """
    height, width = magnitude.shape
    unit = np.empty_like(flow)
    for y in range(height):
        for x in range(width):
            length = math.sqrt(flow[y, x, 0] ** 2 + flow[y, x, 1] ** 2) + np.float32(1e-12)
            unit[y, x, 0], unit[y, x, 1] = flow[y, x, 0] / length, flow[y, x, 1] / length
    for y in range(height):
        for x in range(width):
            if magnitude[y, x] < floor:
                continue
            across = down = total = 0.0
            for v in range(y - step * min(2, y // step), min(y + 2 * step + 1, height), step):
                for u in range(x - step * min(2, x // step), min(x + 2 * step + 1, width), step):
                    if magnitude[v, u] >= floor:
                        alike = 1 + unit[y, x, 0] * unit[v, u, 0] + unit[y, x, 1] * unit[v, u, 1]
                        near = 1 - ((u - x) ** 2 + (v - y) ** 2) / (8.5 * step * step)
                        weight = (near * alike * magnitude[v, u]) ** 2
                        across += weight * (u - x)
                        down += weight * (v - y)
                        total += weight
            u, v = x + round(across / total), y + round(down / total)
            if magnitude[v, u] >= floor:
                unite(links, np.int32(y * width + x), np.int32(v * width + u))


@kernel
def _summarise(energy: Array, raw: Array, flow: Array, floor: float, links: Array) -> Array:
    """Return, in the row of each set's lowest point: peak, raw peak, summed E_h and E_v."""
    modes = np.zeros((len(links), 4))
    for i in range(len(links)):
        if energy[i] >= floor:
            mode = modes[find(links, np.int32(i))]
            mode[0], mode[1] = max(mode[0], energy[i]), max(mode[1], raw[i])
            mode[2] += energy[i] * flow[i, 0]
            mode[3] += energy[i] * flow[i, 1]
    return modes


@kernel
def join_modes(energy: Array, width: int, floor: float, modes: Array, links: Array) -> None:
    """Join adjacent clusters that move alike and have no deep valley between them."""
    for level in (0.9, 0.7, _SADDLE):
        for i in range(len(links) - 1):
            if energy[i] < floor:
                continue
            for j in (i + 1 if (i + 1) % width else i, i + width if i + width < len(links) else i):
                saddle = min(energy[i], energy[j])
                if saddle < floor:
                    continue
                one, other = find(links, np.int32(i)), find(links, np.int32(j))
                a, b = modes[min(one, other)], modes[max(one, other)]
                if one == other or saddle < level * min(a[0], b[0]):
                    continue
                lengths = math.sqrt((a[2] ** 2 + a[3] ** 2) * (b[2] ** 2 + b[3] ** 2))
                alike = a[2] * b[2] + a[3] * b[3] > _COMMON_FATE * lengths
                if alike or saddle > 0.9 * min(a[0], b[0]):
                    a[0], a[1] = max(a[0], b[0]), max(a[1], b[1])
                    a[2], a[3] = a[2] + b[2], a[3] + b[3]
                    unite(links, one, other)


@kernel
def _keep(modes: Array, floor: float, min_energy: float, links: Array) -> Array:
    """Return the modes strong enough to be objects; set `links` to each point's row, or -1."""
    count = 0
    for i in range(len(links)):
        if links[i] != i:
            links[i] = links[links[i]]
        elif modes[i, 0] >= floor and modes[i, 1] >= min_energy:
            for column in range(modes.shape[1]):
                modes[count, column] = modes[i, column]
            links[i], count = count, count + 1
        else:
            links[i] = -1
    return modes[:count]


@kernel
def _measure(
    maps: Salience, floors: Array, rows: Array, grid: Array, moments: Array, sums: Array
) -> None:
    """Sum the points above their object's floor. `grid` is scale and offset to input pixels."""
    height, width = maps.magnitude.shape
    for y in range(height):
        for x in range(width):
            row, energy = rows[y * width + x], float(maps.magnitude[y, x])
            if row >= 0 and energy >= floors[row]:
                left, top = x * grid[0] + grid[2], y * grid[1] + grid[3]
                add_patch(moments, row, left, top, grid[0] * grid[1], energy)
                sums[row, 0] += energy * energy
                sums[row, 1] += energy * maps.fine[y, x]
                sums[row, 2] += (
                    energy * maps.coarse[min(y + 2, height - 1) // 4, min(x + 2, width - 1) // 4]
                )


@kernel
def _describe(modes: Array, moments: Array, sums: Array, trail_px: float, objects: Array) -> None:
    """Set energy and direction, and move each ellipse up to where its object is now.

    A one-sided window leaves the ellipse behind, by more the faster the object moves.
    """
    for i in range(len(objects)):
        one, heading = objects[i], math.atan2(modes[i, 3], modes[i, 2])
        one.dynamic, one.direction = True, math.degrees(heading) % 360
        one.energy = min(sums[i, 0] / moments[i, 0] / _LOUD, 1.0)
        off_axis = heading - math.radians(one.axis)
        along = math.hypot(one.major * math.cos(off_axis), one.minor * math.sin(off_axis))
        lead = min(trail_px * min(max(sums[i, 2] / sums[i, 1] - 0.1, 0.0), 1.0), 0.4 * along)
        one.x += lead * math.cos(heading)
        one.y -= lead * math.sin(heading)


def segment(maps: Salience, grid: Array, step: int, config: MotionConfig) -> Array:
    """Return the dynamic proto-objects, with their ellipses, energy and direction."""
    if maps.raw.max() < max(config.min_energy, 1e-9):
        return np.zeros(0, RECORD)
    energy, width = maps.magnitude.ravel(), maps.magnitude.shape[1]
    floor = config.threshold * min(float(energy.max()), _LOUD / 2)
    links = np.arange(len(energy), dtype=np.int32)
    mean_shift(maps.magnitude, maps.flow, floor, step, links)
    modes = _summarise(energy, maps.raw.ravel(), maps.flow.reshape(-1, 2), floor, links)
    join_modes(energy, width, floor, modes, links)
    modes = _keep(modes, floor, config.min_energy, links)
    objects = np.zeros(len(modes), RECORD)
    moments, sums = np.zeros((len(modes), 6)), np.zeros((len(modes), 3))
    _measure(maps, _OUTLINE * modes[:, 0], links, grid, moments, sums)
    fit_ellipses(moments, objects)
    _describe(modes, moments, sums, _TRAIL * grid[0] * (config.look_ahead_frames == 0), objects)
    return objects
