"""A box that moves in the world while the camera turns."""

import math

import numpy as np

from ...model.appearance.pictures import pixels_per_radian
from ...model.boxes import box_around
from ...model.camera import Box, Camera
from ...model.records import Array

_LEAST_SIDE_PX = 1.0


class Trail:
    """A centre and size in the newest frame, and a velocity against the world, all in pixels."""

    def __init__(self, camera: Camera, centre: Array, size: Array, stamp_s: float) -> None:
        self.centre, self.size, self.velocity = centre, size, np.zeros(2)
        self.seen_s, self.sightings = stamp_s, 1
        self.in_view = self.placed = True
        self._camera, self._ray = camera, camera.rays(centre)[0]

    @property
    def box(self) -> Box:
        """Return the left, top, width and height."""
        return box_around(self.centre, self.size)

    def size_at(self, centre: Array) -> Array:
        """Return how large the box would look in another part of the image."""
        there = pixels_per_radian(self._camera.rays(centre)[0], self._camera)
        return self.size * there / pixels_per_radian(self._ray, self._camera)

    def resize(self, factor: Array | float) -> None:
        """Grow or shrink, but neither to nothing nor far beyond the image."""
        size = self.size * factor
        if size.min() >= _LEAST_SIDE_PX and size.max() <= 1.5 * max(
            self._camera.width, self._camera.height
        ):
            self.size = size

    def misplace(self) -> None:
        """Forget where the box is, and keep its size."""
        self.size = self.size_at(np.array([self._camera.cx, self._camera.cy]))
        self._ray, self.in_view, self.seen_s = np.array([0, 0, -1.0]), False, -math.inf
        self.placed, self.velocity = False, np.zeros(2)

    def apart(self, centre: Array) -> float:
        """Return how far a point is from the centre: 1 where an equal box would just touch."""
        (x, y), (wide, high) = self.centre.tolist(), self.size.tolist()
        return math.hypot((centre.item(0) - x) / wide, (centre.item(1) - y) / high)

    def sides_to(self, centre: Array) -> float:
        """Return how far a point is from the centre, in sides of a square of the box's area."""
        wide, high = self.size.tolist()
        return math.dist(centre.tolist(), self.centre.tolist()) / math.sqrt(wide * high)

    def advance(self, camera: Camera, turn: Array | None, step_s: float) -> None:
        """Move on to a frame `step_s` later, whose optical frame is `turn` in the last one's."""
        old = self._camera
        if self.in_view:
            self._ray = old.rays(self.centre + self.velocity * step_s)[0]
        ray = self._ray if turn is None else self._ray @ turn
        self.size = self.size * pixels_per_radian(ray, camera) / pixels_per_radian(self._ray, old)
        self._camera, self._ray, self.centre = camera, ray, camera.pixels(ray[None])[0]
        (x, y), (wide, high) = self.centre.tolist(), (self.size / 2).tolist()
        inside = -wide < x < camera.width + wide and -high < y < camera.height + high
        self.in_view = bool(inside and ray[2] > 0 and self.placed)

    def correct(self, centre: Array, stamp_s: float, settle_s: float) -> None:
        """Put the box at `centre`; the velocity takes `settle_s` to believe a change."""
        since_s = max(stamp_s - self.seen_s, 1e-3)
        share = max(1 - math.exp(-since_s / settle_s), 1 / (self.sightings + 1))
        self.velocity = self.velocity + (centre - self.centre) * (share / since_s)
        self.centre, self.seen_s, self.sightings = centre, stamp_s, self.sightings + 1
