"""Ellipses from moments (equation 3), and the geometric features that follow from them.

Moments are six sums: m, m x, m y, m xx, m xy, m yy, with mass m in pixels of area.
"""

import math

import numpy as np

from ..core.jit import Index, kernel
from .camera import Camera
from .records import Array, centres


@kernel
def add_patch(moments: Array, row: Index, x: float, y: float, area: float, mass: float) -> None:
    """Add a square patch of `area` pixels, centred on (x, y), with the given mass."""
    moments[row, 0] += mass
    moments[row, 1] += mass * x
    moments[row, 2] += mass * y
    moments[row, 3] += mass * (x * x + area / 12)
    moments[row, 4] += mass * x * y
    moments[row, 5] += mass * (y * y + area / 12)


@kernel
def add_ellipse(moments: Array, row: Index, forms: Array, source: int, mass: float) -> None:
    """Add the ellipse in row `source` of `quadratic_forms`, with the given mass."""
    a, b, c = float(forms[source, 2]), float(forms[source, 3]), float(forms[source, 4])
    add_patch(moments, row, float(forms[source, 0]), float(forms[source, 1]), 0.0, mass)
    scale = mass / (4 * a * c - b * b)
    moments[row, 3] += scale * c
    moments[row, 4] -= scale * b / 2
    moments[row, 5] += scale * a


@kernel
def fit_ellipses(moments: Array, objects: Array) -> None:
    """Set each object's ellipse: semi-axes are twice the roots of the inertia's eigenvalues."""
    for i in range(len(objects)):
        mass = moments[i, 0]
        x, y = moments[i, 1] / mass, moments[i, 2] / mass
        xx, xy = moments[i, 3] / mass - x * x, moments[i, 4] / mass - x * y
        yy = moments[i, 5] / mass - y * y
        spread = math.sqrt((xx - yy) ** 2 + 4 * xy * xy)
        one = objects[i]
        one.x, one.y = x, y
        one.major = math.sqrt(max(2 * (xx + yy + spread), 0.01))
        one.minor = math.sqrt(max(2 * (xx + yy - spread), 0.01))
        one.shape = one.minor / one.major
        one.axis = math.degrees(math.atan2(-2 * xy, xx - yy) / 2) % 180


@kernel
def quadratic_forms(objects: Array) -> Array:
    """Return rows x, y, a, b, c, area: a point is inside if a dx^2 + b dx dy + c dy^2 < 1."""
    forms = np.empty((len(objects), 6))
    for i in range(len(objects)):
        one = objects[i]
        cos, sin = math.cos(math.radians(one.axis)), -math.sin(math.radians(one.axis))
        along, across = 1 / one.major**2, 1 / one.minor**2
        forms[i, 0], forms[i, 1] = one.x, one.y
        forms[i, 2] = cos * cos * along + sin * sin * across
        forms[i, 3] = 2 * cos * sin * (along - across)
        forms[i, 4] = sin * sin * along + cos * cos * across
        forms[i, 5] = math.pi * one.major * one.minor
    return forms


@kernel
def radius2(forms: Array, row: Index, x: float, y: float) -> float:
    """Return a point's squared distance from an ellipse's centre, 1 on its outline."""
    dx, dy = x - forms[row, 0], y - forms[row, 1]
    return forms[row, 2] * dx * dx + forms[row, 3] * dx * dy + forms[row, 4] * dy * dy


@kernel
def _locate(rays: Array, objects: Array) -> None:
    count = len(objects)
    for i in range(count):
        x, y, z = rays[i, 0], rays[i, 1], rays[i, 2]
        wide = high = 0.0
        for c in range(3):
            wide += (rays[count + i, c] - rays[i, c]) ** 2
            high += (rays[2 * count + i, c] - rays[i, c]) ** 2
        one = objects[i]
        one.location[0] = math.degrees(math.atan2(x, z))
        one.location[1] = math.degrees(math.atan2(-y, math.sqrt(x * x + z * z)))
        one.size = math.pi * one.major * one.minor * math.sqrt(wide * high) * (180 / math.pi) ** 2


_AND_NEIGHBOURS = np.array([[[0, 0]], [[1, 0]], [[0, 1]]])


def locate(objects: Array, camera: Camera) -> None:
    """Set each object's location and size, in degrees, from its ellipse."""
    _locate(camera.rays((centres(objects) + _AND_NEIGHBOURS).reshape(-1, 2)), objects)
