"""Boxes in the image, and the proto-objects that they stand for."""

import math
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.jit import kernel
from ..core.schema import as_number
from .camera import Box, Camera
from .ellipses import locate
from .records import RECORD, Array, join
from .static.appearance import SUMS, add_cell, set_appearance

SAME_THING = 0.4
"""The intersection over union from which two boxes are taken to hold one thing."""
_SAME_OUTLINE = 0.55
_SAMPLES = 7  # across and down
_VIVID = 6.0
_BLANK_GRADIENT = 20.0  # summed over three colours


def clipped(box: Box, camera: Camera) -> Box | None:
    """Return the part of a box that is in the image, if that is at least a pixel."""
    left, top = max(box[0], 0.0), max(box[1], 0.0)
    wide = min(box[0] + box[2], camera.width) - left
    high = min(box[1] + box[3], camera.height) - top
    return (left, top, wide, high) if min(wide, high) >= 1 else None


def checked_box(box: Any, camera: Camera) -> Box:
    """Return the part of a user's box that is in the image, or say what is wrong with it."""
    if isinstance(box, str | dict) or not hasattr(box, "__len__") or len(box) != 4:
        raise InputError("a box is four numbers: left, top, width, height")
    x, y, width, height = (as_number("the box", value) for value in box)
    if min(width, height) < 1:
        raise InputError(f"the box is empty: it is {width:g} by {height:g} pixels")
    if (inside := clipped((x, y, width, height), camera)) is None:
        raise InputError(f"the box lies outside the {camera.width}x{camera.height} image")
    return inside


def centre_and_size(box: Box | Array) -> tuple[Array, Array]:
    """Return a box's centre, and its width and height."""
    x, y, wide, high = box
    return np.array([x + wide / 2, y + high / 2], float), np.array([wide, high], float)


def box_around(centre: Array, size: Array) -> Box:
    """Return the box of a width and height around a centre."""
    (x, y), (wide, high) = centre.tolist(), size.tolist()
    return x - wide / 2, y - high / 2, wide, high


@kernel
def bounding_boxes(objects: Array) -> Array:
    """Return the (n, 4) boxes around the objects' ellipses."""
    boxes = np.empty((len(objects), 4))
    for i in range(len(objects)):
        one = objects[i]
        cos, sin = math.cos(math.radians(one.axis)), math.sin(math.radians(one.axis))
        wide = math.hypot(one.major * cos, one.minor * sin)
        high = math.hypot(one.major * sin, one.minor * cos)
        boxes[i, 0], boxes[i, 1] = one.x - wide, one.y - high
        boxes[i, 2], boxes[i, 3] = 2 * wide, 2 * high
    return boxes


@kernel
def overlaps(ones: Array, others: Array) -> Array:
    """Return the intersection over union of each of (n, 4) boxes with each of (m, 4)."""
    result = np.empty((len(ones), len(others)))
    for i in range(len(ones)):
        x, y, wide, high = ones[i, 0], ones[i, 1], ones[i, 2], ones[i, 3]
        for j in range(len(others)):
            across = min(x + wide, others[j, 0] + others[j, 2]) - max(x, others[j, 0])
            down = min(y + high, others[j, 1] + others[j, 3]) - max(y, others[j, 1])
            both = max(across, 0.0) * max(down, 0.0)
            result[i, j] = both / (wide * high + others[j, 2] * others[j, 3] - both + 1e-9)
    return result


@kernel
def _inscribe(boxes: Array, objects: Array) -> None:
    for i in range(len(boxes)):
        one, wide, high = objects[i], boxes[i, 2], boxes[i, 3]
        one.x, one.y = boxes[i, 0] + wide / 2, boxes[i, 1] + high / 2
        one.major, one.minor = max(wide, high) / 2, min(wide, high) / 2
        one.axis, one.shape = 90 * (high > wide), one.minor / one.major


def inscribe(boxes: Array, objects: Array, camera: Camera) -> None:
    """Give `objects` the ellipses that fit into `boxes`, with their location, size and shape."""
    _inscribe(boxes, objects)
    locate(objects, camera)


@kernel
def _sample(image: Array, boxes: Array, sums: Array) -> None:
    """Sum a grid of pixels in each box's ellipse, as if they were the retina's cells."""
    bgr, texture = np.empty((1, 3), np.uint8), np.empty((1, 2), np.int8)
    for i in range(len(boxes)):
        for k in range(_SAMPLES * _SAMPLES):
            u, v = (k % _SAMPLES + 0.5) / _SAMPLES, (k // _SAMPLES + 0.5) / _SAMPLES
            inside = 1 - (2 * u - 1) ** 2 - (2 * v - 1) ** 2
            if inside < 0.3:
                continue
            x = min(max(int(boxes[i, 0] + u * boxes[i, 2]), 1), image.shape[1] - 2)
            y = min(max(int(boxes[i, 1] + v * boxes[i, 3]), 1), image.shape[0] - 2)
            dx = dy = 0.0
            for c in range(3):
                bgr[0, c] = image[y, x, c]
                dx += np.float64(image[y, x + 1, c]) - np.float64(image[y, x - 1, c])
                dy += np.float64(image[y + 1, x, c]) - np.float64(image[y - 1, x, c])
            scale = 64 / (dx * dx + dy * dy + _BLANK_GRADIENT**2)
            texture[0, 0], texture[0, 1] = (dy * dy - dx * dx) * scale, 2 * dx * dy * scale
            add_cell(sums, i, bgr, texture, 0, inside**2, _VIVID)


@kernel
def _borrow(objects: Array, neighbours: Array, looks_too: bool) -> None:
    """Take the retina's density from the nearest neighbour, and motion from a mover that fits."""
    shared = overlaps(bounding_boxes(objects), bounding_boxes(neighbours))
    for i in range(len(objects)):
        one, nearest, least, most = objects[i], -1, np.inf, 0.1
        for j in range(len(neighbours)):
            other = neighbours[j]
            apart = (other.x - one.x) ** 2 + (other.y - one.y) ** 2
            if apart < least:
                nearest, least = j, apart
            if other.dynamic and shared[i, j] > most and apart < max(one.major, other.major) ** 2:
                most, one.dynamic = shared[i, j], True
                one.energy, one.direction = other.energy, other.direction
        if nearest >= 0:
            other = neighbours[nearest]
            one.cells = max(other.cells * one.size / max(other.size, 1e-3), 1)
            if looks_too:
                one.color[0], one.color[1] = other.color[0], other.color[1]
                one.intensity = other.intensity


def measure(boxes: Array, camera: Camera, image: Array | None, neighbours: Array) -> Array:
    """Return a proto-object with all nine features for each of (n, 4) boxes.

    Colour and texture come from the frozen BGR `image`; without one, colour is the nearest
    of `neighbours`', the frame's own proto-objects.
    """
    objects = np.zeros(len(boxes), RECORD)
    objects["cells"] = 1
    inscribe(boxes, objects, camera)
    if image is not None:
        sums = np.zeros((len(boxes), SUMS))
        _sample(image, boxes, sums)
        set_appearance(sums, objects)
    _borrow(objects, neighbours, image is None)
    return objects


def stand_in(box: Box, camera: Camera, image: Array | None, objects: Array) -> tuple[Array, int]:
    """Return `objects` and the row of the one in `box`; if none fits it, one is added."""
    boxes = np.array([box], float)
    fits = overlaps(boxes, bounding_boxes(objects))[0]
    if len(fits) and fits.max() >= _SAME_OUTLINE:
        return objects, int(fits.argmax())
    return join(objects, measure(boxes, camera, image, objects)), len(objects)
