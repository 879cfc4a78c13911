"""Camera intrinsics: pixels to rays and back. Optical frame: x right, y down, z forward."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from ..core.errors import InputError, unknown
from ..core.jit import kernel
from ..core.schema import as_number
from .records import Array

MIN_SIDE_PX = 32
MAX_SIDE_PX = 8192
MAX_PIXELS = 4096 * 3072
DISTORTION_MODELS = ("plumb_bob", "rational_polynomial", "equidistant")
_UNTIL_CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-4)
_undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # OpenCV 5 made them one
_UNIT_LENS = np.array([1.0, 1.0, 0.0, 0.0])
Box = tuple[float, float, float, float]
"""Left, top, width and height in pixels."""


def check_size(width: int, height: int) -> None:
    """Refuse an image size that is outside the limits."""
    sides = (width, height)
    if min(sides) < MIN_SIDE_PX or max(sides) > MAX_SIDE_PX or width * height > MAX_PIXELS:
        raise InputError(
            f"an image of {width}x{height} is outside the limits: {MIN_SIDE_PX} to "
            f"{MAX_SIDE_PX} pixels a side, and at most 4096x3072 in area"
        )


@kernel
def project_rays(lens: Array, rays: Array, pixels: Array) -> None:
    """Project (n, 3) rays to (n, 2) pixels by OpenCV's pinhole or fisheye model.

    `lens` is `Camera.lens`. Rays behind a pinhole camera land far outside the image.
    """
    fx, fy, cx, cy, d = lens[0], lens[1], lens[2], lens[3], lens[5:]
    for i in range(len(rays)):
        x, y, z = rays[i, 0], rays[i, 1], rays[i, 2]
        if lens[4]:
            r = math.sqrt(x * x + y * y) + 1e-12
            theta = math.atan2(r, z)
            t = theta * theta
            scale = theta * (1 + t * (d[0] + t * (d[1] + t * (d[2] + t * d[3])))) / r
            u, v = x * scale, y * scale
        else:
            x, y = x / max(z, 1e-3), y / max(z, 1e-3)
            t = x * x + y * y
            scale = 1 + t * (d[0] + t * (d[1] + t * d[4]))
            scale /= 1 + t * (d[5] + t * (d[6] + t * d[7]))
            u = x * scale + 2 * d[2] * x * y + d[3] * (t + 2 * x * x)
            v = y * scale + 2 * d[3] * x * y + d[2] * (t + 2 * y * y)
        pixels[i, 0], pixels[i, 1] = fx * u + cx, fy * v + cy


@kernel
def _unit_rays(points: Array, lens: Array) -> Array:
    rays, fx, fy, cx, cy = np.empty((len(points), 3)), lens[0], lens[1], lens[2], lens[3]
    for i in range(len(points)):
        x, y = (points[i, 0, 0] - cx) / fx, (points[i, 0, 1] - cy) / fy
        z = 1 / math.sqrt(x * x + y * y + 1)
        rays[i, 0], rays[i, 1], rays[i, 2] = x * z, y * z, z
    return rays


@dataclass(frozen=True)
class Camera:
    """An image size with its intrinsics, in the terms of `sensor_msgs/CameraInfo`."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    distortion_model: str = "plumb_bob"

    def __post_init__(self) -> None:
        check_size(self.width, self.height)
        for name in ("fx", "fy"):
            as_number(f"the focal length {name}", getattr(self, name), 1, 1e6)
        for value in (self.cx, self.cy, *self.distortion):
            as_number("a calibration value", value, -1e5, 1e5)
        if self.distortion_model not in DISTORTION_MODELS:
            raise unknown("distortion model", self.distortion_model, DISTORTION_MODELS)
        count = 4 if self.fisheye else 8
        if any(self.distortion[count:]):
            raise InputError(f"{self.distortion_model} takes at most {count} coefficients")
        padded = (*map(float, self.distortion[:count]), *[0.0] * 8)
        object.__setattr__(self, "distortion", padded[:8])

    @classmethod
    def from_fov(cls, width: int, height: int, fov_deg: float) -> "Camera":
        """Build an ideal pinhole camera from its horizontal field of view."""
        fov_deg = as_number("the field of view in degrees", fov_deg, 1, 170)
        focal = width / 2 / math.tan(math.radians(fov_deg) / 2)
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    def resampled(
        self, size: tuple[int, int], pitch: Iterable[float], origin: Iterable[float]
    ) -> "Camera":
        """Return the camera of an image whose pixels lie `pitch` apart here, from `origin` on."""
        (across, down), (left, top) = pitch, origin
        fx, fy = self.fx / across, self.fy / down
        cx, cy = (self.cx - left) / across, (self.cy - top) / down
        return replace(self, width=size[0], height=size[1], fx=fx, fy=fy, cx=cx, cy=cy)

    def resized(self, width: int, height: int, part: Box | None = None) -> "Camera":
        """Return the camera that sees the same view, or a `part` of it, at another resolution."""
        left, top, wide, high = part or (0, 0, self.width, self.height)
        across, down = wide / width, high / height
        origin = left + (across - 1) / 2, top + (down - 1) / 2
        return self.resampled((width, height), (across, down), origin)

    @property
    def fisheye(self) -> bool:
        """Tell whether the lens follows the equidistant model."""
        return self.distortion_model == "equidistant"

    @cached_property
    def lens(self) -> Array:
        """Return fx, fy, cx, cy, a fisheye flag and eight coefficients, for kernels."""
        return np.array([self.fx, self.fy, self.cx, self.cy, self.fisheye, *self.distortion], float)

    @cached_property
    def _distorts(self) -> bool:
        return any(self.distortion) or self.fisheye

    @cached_property
    def matrix(self) -> Array:
        """Return the 3x3 matrix K."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], float)

    @cached_property
    def fov_deg(self) -> tuple[float, float]:
        """Return the horizontal and vertical fields of view."""
        edges = [[-0.5, self.cy], [self.width - 0.5, self.cy]]
        edges += [[self.cx, -0.5], [self.cx, self.height - 0.5]]
        left, right, top, bottom = self.rays(np.array(edges))
        wide, high = np.degrees(np.arccos([left @ right, top @ bottom]))
        return float(wide), float(high)

    def rays(self, pixels: Array) -> Array:
        """Turn (n, 2) pixels into (n, 3) unit rays."""
        points = np.array(pixels, float, order="C").reshape(-1, 1, 2)
        if not (self._distorts and len(points)):
            return _unit_rays(points, self.lens)
        if self.fisheye:
            plane = cv2.fisheye.undistortPoints(points, self.matrix, self.lens[5:9])
        else:
            plane = _undistort(
                points, self.matrix, self.lens[5:], R=None, P=None, criteria=_UNTIL_CONVERGED
            )
        return _unit_rays(np.ascontiguousarray(plane), _UNIT_LENS)

    def pixels(self, rays: Array) -> Array:
        """Turn (n, 3) rays into (n, 2) pixels."""
        pixels = np.empty((len(rays), 2))
        project_rays(self.lens, np.array(rays, float, order="C"), pixels)
        return pixels

    def contains(self, pixels: Array, margin_px: float = 0.0) -> Array:
        """Tell which of (n, 2) pixels lie in the image, at least `margin_px` from its edge."""
        low = margin_px - 0.5
        high = (self.width - 1 - low, self.height - 1 - low)
        return np.asarray(((pixels >= low) & (pixels <= high)).all(axis=1))
