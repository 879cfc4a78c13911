"""Ellipses from moments (equation 3), and the geometric features that follow from them.

Moments are six sums: m, m x, m y, m xx, m xy, m yy, with mass m in pixels of area.
"""

import math
from typing import Any

import numpy as np

from ..core.jit import Index, kernel
from .camera import Camera
from .records import Array

MOMENTS = 6
FORM = np.dtype([(name, "f8") for name in ("x", "y", "a", "b", "c", "area")])
"""An ellipse about (x, y), which holds a point if a dx^2 + b dx dy + c dy^2 < 1."""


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
def add_ellipse(moments: Array, row: Index, form: Any, mass: float) -> None:
    """Add an ellipse, one of `quadratic_forms`, with the given mass."""
    add_patch(moments, row, form.x, form.y, 0.0, mass)
    scale = mass / (4 * form.a * form.c - form.b**2)
    moments[row, 3] += scale * form.c
    moments[row, 4] -= scale * form.b / 2
    moments[row, 5] += scale * form.a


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
    """Return the objects' ellipses as `FORM` records."""
    forms = np.empty(len(objects), FORM)
    for i in range(len(objects)):
        one, form = objects[i], forms[i]
        cos, sin = math.cos(math.radians(one.axis)), -math.sin(math.radians(one.axis))
        along, across = 1 / one.major**2, 1 / one.minor**2
        form.x, form.y = one.x, one.y
        form.a = cos * cos * along + sin * sin * across
        form.b = 2 * cos * sin * (along - across)
        form.c = sin * sin * along + cos * cos * across
        form.area = math.pi * one.major * one.minor
    return forms


@kernel
def radius2(form: Any, x: float, y: float) -> float:
    """Return a point's squared distance from an ellipse's centre, 1 on its outline."""
    dx, dy = x - form.x, y - form.y
    return form.a * dx * dx + form.b * dx * dy + form.c * dy * dy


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


@kernel
def _probes(objects: Array) -> Array:
    """Return each centre, then the pixel to the right of each, then the one below each."""
    pixels = np.empty((3 * len(objects), 2))
    for i in range(len(pixels)):
        one, block = objects[i % len(objects)], i // len(objects)
        pixels[i, 0], pixels[i, 1] = float(one.x) + (block == 1), float(one.y) + (block == 2)
    return pixels


def locate(objects: Array, camera: Camera) -> None:
    """Set each object's location and size, in degrees, from its ellipse."""
    _locate(camera.rays(_probes(objects)), objects)
