"""Between a box in an image and the small picture that a task keeps of it."""

import math

import cv2
import numpy as np

from ...core.errors import InputError
from ...core.jit import frozen
from ..boxes import centre_and_size
from ..camera import Box, Camera
from ..records import Array
from ..tasks.example import MAX_SIDE_PX, Example
from .memory import Appearance
from .window import resample

_BOX_PX = 56  # the side of a square box in the picture
_MARGIN = 0.95  # of that side, all round: what a window takes in
_QUALITY = 95
_FLAT_GREY_LEVELS = 8
_LEAST_DEPTH = 0.5  # beyond 60 degrees from the axis, a pinhole's stretch is not kept up


def pixels_per_radian(ray: Array, camera: Camera) -> Array:
    """Return the image's scale across and down, which grows towards a pinhole's edge."""
    if camera.fisheye or ray[2] < _LEAST_DEPTH:
        return np.array([camera.fx, camera.fy])
    x, y, z = ray.tolist()
    return np.array([camera.fx * math.hypot(x, z) / z**2, camera.fy * math.hypot(y, z) / z**2])


def _cut_out(image: Array, centre: Array, extent: Array, size: Array) -> Array:
    """Return `extent` pixels of the image as a picture of `size`, from four samples a pixel."""
    planes = resample(image, centre, extent / size / 2, *(2 * size).tolist())
    return cv2.resize(cv2.merge(list(planes)), size.tolist(), interpolation=cv2.INTER_AREA)


def is_flat(image: Array, box: Box) -> bool:
    """Tell whether a box and its near surroundings are of one colour, but for noise."""
    centre, size = centre_and_size(box)
    around = _cut_out(image, centre, 1.3 * size + 6, np.array([24, 24]))
    return bool(np.ptp(cv2.blur(around, (3, 3)), axis=(0, 1)).max() < _FLAT_GREY_LEVELS)


def take_picture(image: Array, camera: Camera, box: Box) -> Example:
    """Keep the thing in `box` of a frozen BGR image, unless there is nothing to know it by."""
    if is_flat(image, box):
        raise InputError("the box is empty: nothing in it stands out from its flat surroundings")
    centre, size = centre_and_size(box)
    side = math.sqrt(size.prod())
    extent = size + 2 * _MARGIN * max(side, size.max() / 2.2)
    zoom = min(_BOX_PX / side, MAX_SIDE_PX / extent.max())
    shape = np.floor(extent * zoom).astype(int)
    picture = np.rint(_cut_out(image, centre, shape / zoom, shape)).astype(np.uint8)
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].tobytes()
    inner = np.maximum(size * zoom, 1)
    size_deg = np.degrees(size / pixels_per_radian(camera.rays(centre)[0], camera))
    x, y, wide, high = np.round([*(shape - inner) / 2, *inner], 2).tolist()
    across, down = np.clip(size_deg, 1e-4, 179).round(4).tolist()
    return Example(jpeg, (x, y, wide, high), (across, down))


def recall(example: Example, camera: Camera) -> tuple[Appearance, Array]:
    """Learn a taught thing again; return it with its size at the centre of `camera`'s image."""
    size = np.radians(example.size_deg) * (camera.fx, camera.fy)
    return Appearance(frozen(example.picture), *centre_and_size(example.box), size), size
