"""Footage on a flat screen in front of the virtual head."""

import math
from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from ..media.frames import Frame
from ..model.camera import Box
from ..model.records import Array
from ..settings import CameraConfig, Settings
from .cards import Card, bearing_of, upright
from .head import Build
from .optics import Lens

SURROUND = np.full((1, 1, 3), 118, np.uint8)
"""A plain panorama, in which nothing competes with the footage."""
WIDTH_DEG = 80.0
_MAX_SIDE_DEG = 120.0
_LEAST_RATE_HZ = 10.0


def widened(settings: Settings) -> Settings:
    """Let footage fill `WIDTH_DEG`, unless the settings have a field of view of their own."""
    usual = settings.camera.fov_deg == CameraConfig.fov_deg
    return settings.updated({"camera.fov_deg": WIDTH_DEG}) if usual else settings


class Screen:
    """One frame, as large as its own camera saw it, up to 120 degrees a side."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        size = frame.camera.width, frame.camera.height
        least_px = max(size) / 2 / math.tan(math.radians(_MAX_SIDE_DEG / 2))
        self._focal_px = max(frame.camera.fx, least_px)
        self.half_deg = np.degrees(np.arctan(np.divide(size, 2 * self._focal_px)))
        """From its middle to its right edge, and to its top."""
        self.rays = upright(size, size[0] / self._focal_px, (0, 0, 1))
        """From the frame's pixels to directions."""

    @cached_property
    def card(self) -> Card:
        """Return it as the head's camera can resolve it."""
        image, scale = self.frame.image, Lens().matrix[0, 0] / self._focal_px
        if scale < 0.7:
            size = np.ceil(np.multiply(image.shape[1::-1], scale)).astype(int).tolist()
            image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        image = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image
        width = self.frame.camera.width / self._focal_px
        return Card(image, upright(image.shape[1::-1], width, (0, 0, 1)))


def facing(build: Build, rays: Array, box: Box) -> Build:
    """Return a head that starts by looking at a box of a card."""
    pan, tilt = -np.radians(bearing_of(rays, np.add(box[:2], np.divide(box[2:], 2))))
    return replace(build, start=(pan, tilt))


def shots_a_frame(rate_hz: float) -> int:
    """Return how often the head must film each frame of footage, to have enough to steer by."""
    return math.ceil(_LEAST_RATE_HZ / rate_hz - 0.01)
