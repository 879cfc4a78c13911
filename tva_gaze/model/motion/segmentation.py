"""Dynamic proto-objects from clusters of salient motion (equation 11)."""

import math
from typing import NamedTuple

import numpy as np

from ...core.jit import kernel
from ..config import MotionConfig
from ..disjoint import find
from ..ellipses import MOMENTS, add_patch, fit_ellipses
from ..records import RECORD, Array
from .mean_shift import mean_shift
from .peaks import cluster_peaks
from .salience import Salience

_FULL_ENERGY = 0.2  # the mean magnitude that is energy 1
_TRAIL_PX = 3.0  # on the map: how far a fast mover is ahead of its energy
_MAX_LEAD = 0.4  # of the ellipse's radius, so that its centre stays on the mover
_SUMS = np.dtype(
    [("mass", "f8"), ("energy", "f8"), ("flow", "c16"), ("fine", "f8"), ("coarse", "f8")]
)
"""Sums over a cluster's points, each weighted by its magnitude."""


class Grid(NamedTuple):
    """Where the maps' points lie in the input image, in its pixels."""

    pitch_x: float
    pitch_y: float
    left: float
    top: float
    points_per_deg: float


@kernel
def number_clusters(raw: Array, kept: Array, links: Array, min_energy: float) -> tuple[Array, int]:
    """Return each point's cluster or -1, and their count. One point of each has `min_energy`."""
    numbers, rows, count = np.full(len(links), -1, np.int32), np.full(len(links), -1, np.int32), 0
    points = np.flatnonzero(kept)
    for i in points:
        if raw[i] >= min_energy and numbers[find(links, np.int32(i))] < 0:
            numbers[find(links, np.int32(i))], count = count, count + 1
    for i in points:
        rows[i] = numbers[find(links, np.int32(i))]
    return rows, count


@kernel
def _sum_points(maps: Salience, rows: Array, grid: Grid, moments: Array, sums: Array) -> None:
    height, width = maps.magnitude.shape
    for y in range(height):
        for x in range(width):
            row, energy = rows[y * width + x], float(maps.magnitude[y, x])
            if row >= 0:
                left, top = grid.left + x * grid.pitch_x, grid.top + y * grid.pitch_y
                add_patch(moments, np.int64(row), left, top, grid.pitch_x * grid.pitch_y, energy)
                flow, own = complex(maps.flow[y, x, 0], maps.flow[y, x, 1]), sums[row]
                own.mass += energy
                own.energy += energy * energy
                own.flow += energy * flow
                own.fine += energy * maps.fine[y, x]
                v, u = min(y + 2, height - 1) // 4, min(x + 2, width - 1) // 4
                own.coarse += energy * maps.coarse[v, u]


@kernel
def _set_motion(sums: Array, objects: Array) -> None:
    """Set each object's mean energy and its direction, weighted by the magnitude."""
    for i in range(len(objects)):
        one, own = objects[i], sums[i]
        one.dynamic, one.energy = True, min(own.energy / own.mass / _FULL_ENERGY, 1.0)
        one.direction = math.degrees(math.atan2(own.flow.imag, own.flow.real)) % 360


@kernel
def _catch_up(sums: Array, trail_px: float, objects: Array) -> None:
    """Ours: a one-sided window leaves an ellipse behind, by more the faster its object moves."""
    for i in range(len(objects)):
        one, speed = objects[i], min(sums[i].coarse / (sums[i].fine + 1e-12), 1.0)
        heading, off_axis = math.radians(one.direction), math.radians(one.direction - one.axis)
        radius = math.hypot(one.major * math.cos(off_axis), one.minor * math.sin(off_axis))
        lead = min(trail_px * speed, _MAX_LEAD * radius)
        one.x += lead * math.cos(heading)
        one.y -= lead * math.sin(heading)


def segment(maps: Salience, grid: Grid, config: MotionConfig) -> Array:
    """Return the dynamic proto-objects, with their ellipses, energy and direction."""
    if maps.raw.max() < max(config.min_energy, 1e-9):
        return np.zeros(0, RECORD)
    if config.segmentation == "mean_shift":
        kept, links = mean_shift(
            maps, config.threshold, config.mean_shift_deg * grid.points_per_deg
        )
    else:
        kept, links = cluster_peaks(maps, config.threshold)
    rows, count = number_clusters(maps.raw.ravel(), kept, links, config.min_energy)
    objects = np.zeros(count, RECORD)
    moments, sums = np.zeros((count, MOMENTS)), np.zeros(count, _SUMS)
    _sum_points(maps, rows, grid, moments, sums)
    fit_ellipses(moments, objects)
    _set_motion(sums, objects)
    if not config.look_ahead_frames:
        _catch_up(sums, _TRAIL_PX * grid.pitch_x, objects)
    return objects
