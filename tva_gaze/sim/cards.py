"""Flat pictures that stand in the world: a screen with footage, or a cut-out figure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..model.camera import Box
from ..model.records import Array

_NEAR = 0.05


@dataclass(frozen=True, eq=False)
class Card:
    """A BGR picture, or a BGRA one whose colours are multiplied by its alpha."""

    picture: Array
    rays: Array
    """3x3: from a pixel (x, y, 1) of the picture to its direction in the world."""

    def draw(self, image: Array, projection: Array) -> None:
        """Paint it into an image, given the 3x3 matrix from directions to that image's pixels."""
        onto, (high, wide) = projection @ self.rays, self.picture.shape[:2]
        corners = onto @ [[0, wide, wide, 0], [0, 0, high, high], [1, 1, 1, 1]]
        ahead, size = corners[2] > _NEAR, np.array(image.shape[1::-1])
        low, end = 0 * size, size
        if ahead.all():
            pixels = corners[:2] / corners[2]
            low, end = np.clip([pixels.min(1) - 1, pixels.max(1) + 2], 0, size).astype(int)
        opaque = self.picture.shape[2] == 3
        if not (ahead.all() or (opaque and ahead.any())) or (end <= low).any():
            return
        part = image[low[1] : end[1], low[0] : end[0]]
        onto = np.array([[1, 0, -low[0]], [0, 1, -low[1]], [0, 0, 1]]) @ onto
        if opaque:
            part[:] = cv2.warpPerspective(
                self.picture,
                onto,
                part.shape[1::-1],
                part.copy(),
                borderMode=cv2.BORDER_TRANSPARENT,
            )
            return
        warped = cv2.warpPerspective(self.picture, onto, part.shape[1::-1])
        clear = cv2.cvtColor(255 - warped[..., 3], cv2.COLOR_GRAY2BGR)
        behind = cv2.multiply(part, clear, scale=1 / 255)
        part[:] = cv2.add(behind, cv2.cvtColor(warped, cv2.COLOR_BGRA2BGR))


def upright(size_px: Sequence[int], width: float, centre: Sequence[float]) -> Array:
    """Return `Card.rays` for a picture that faces the origin's plane, in any unit of length."""
    pitch = width / size_px[0]
    left, top = np.subtract(centre[:2], pitch * np.subtract(size_px, 1) / 2)
    return np.array([[pitch, 0, left], [0, pitch, top], [0, 0, centre[2]]])


def carried(homography: Array, points: Array) -> Array:
    """Return (n, 2) pixels of one picture in another. What lies behind it lands far outside."""
    mapped = np.column_stack([points, np.ones(len(points))]) @ homography.T
    return np.asarray(mapped[:, :2] / np.maximum(mapped[:, 2:], 1e-3))


def carried_box(homography: Array, box: Sequence[float]) -> Box:
    """Return a box of one picture in another, by the middles of its sides."""
    middles = box[:2] + np.array([[0, 0.5], [0.5, 0], [1, 0.5], [0.5, 1]]) * box[2:]
    (left, _), (_, top), (right, _), (_, bottom) = carried(homography, middles).tolist()
    return left, top, right - left, bottom - top


def outline(homography: Array, size_px: Sequence[int]) -> Array:
    """Return the corners of one picture in another."""
    return carried(homography, np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size_px)


def bearing_of(rays: Array, pixel: Sequence[float] | Array) -> Array:
    """Return the bearing of a card's pixel: degrees to the right and up."""
    x, y, z = rays @ (*pixel, 1)
    return np.degrees([math.atan2(x, z), math.atan2(-y, math.hypot(x, z))])
