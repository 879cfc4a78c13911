"""Ours: the picture of salient motion that users get. No proto-object depends on it."""

import cv2
import numpy as np

from ...core.jit import kernel
from ..records import Array
from .divisive import CROWDING
from .salience import Salience

_NEARBY = (15, 15)  # points of the map within which directed energy vouches for undirected
_REACH_PX = 20.0  # of the finest band: how far energy spreads over a plain surface
_EDGE_GREY = 16.0  # the step in intensity that stops as much of it as that distance does
_GAP = np.ones((9, 9), np.uint8)  # points of the map between a body's moving edges
_POWERS = (0.6, 0.4, 0.13)  # of the spread energy, the closed energy and the change
_LEAST_CHANGE = 1e-3  # of the largest


@kernel
def _spread_rows(values: Array, passed: Array) -> None:
    for y in range(values.shape[0]):
        for x in range(1, values.shape[1]):
            values[y, x] += passed[y, x - 1] * (values[y, x - 1] - values[y, x])
        for x in range(values.shape[1] - 2, -1, -1):
            values[y, x] += passed[y, x] * (values[y, x + 1] - values[y, x])


def spread(values: Array, intensity: Array) -> Array:
    """Smooth `values` up to the edges of `intensity` (Gastal and Oliveira's recursive filter)."""
    for sharpness in (1, 1, 2, 2):  # rows and columns in turn
        distance = 1 / _REACH_PX + np.abs(np.diff(intensity)) / _EDGE_GREY
        _spread_rows(values, np.exp(-sharpness * distance))
        values, intensity = values.T.copy(), intensity.T.copy()
    return values


def saliency_map(maps: Salience, now: Array, before: Array) -> Array:
    """Spread the magnitude over whole bodies, given the registered intensity of two frames.

    Limbs and very fast things have energy without a clear direction; it counts where there is
    directed energy nearby.
    """
    undirected = maps.fine / (maps.fine + (CROWDING * cv2.mean(maps.fine)[0] + 1))
    nearby = cv2.blur(cv2.blur(maps.raw, _NEARBY), _NEARBY)
    support = np.sqrt(np.maximum(nearby * maps.magnitude / (maps.raw + 1e-6), 0))
    root = np.sqrt(maps.magnitude + undirected * support)
    closed = cv2.pyrUp(cv2.GaussianBlur(cv2.morphologyEx(root, cv2.MORPH_CLOSE, _GAP), (5, 5), 0))
    change = cv2.GaussianBlur(cv2.absdiff(now, before), (5, 5), 0)
    change = change / (change.max() + 1e-6) + _LEAST_CHANGE
    factors = spread(cv2.resize(root, now.shape[::-1]), now) ** 2, closed**2, change
    return np.asarray(np.prod([f**power for f, power in zip(factors, _POWERS, strict=True)], 0))
