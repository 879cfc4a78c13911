"""The virtual head's camera. World axes: x right, y down, z ahead."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..model.records import Array
from .cards import bearing_of
from .world import Passer, Thing, World, cloth

NEAR_DEG = 2.0
"""From a thing's box, within which the gaze counts as being on it."""
_MESH_PX = 16
_OUTLINE = np.linspace(0, math.tau, 40, endpoint=False)


def _rotation(right_deg: float, up_deg: float, roll_deg: float = 0.0) -> Array:
    turns = np.radians([[0, right_deg, 0], [up_deg, 0, 0], [0, 0, roll_deg]])
    return np.asarray(np.linalg.multi_dot([cv2.Rodrigues(turn)[0] for turn in turns]))


def separation_deg(one: Array, other: Array) -> float:
    """Return the angle between two bearings."""
    return math.degrees(math.acos(min(float(_rotation(*one)[:, 2] @ _rotation(*other)[:, 2]), 1)))


def degrees_off(rays: Array, bearing: Array, box: Sequence[float]) -> float:
    """Return the angle from a bearing to the nearest pixel of a box in a card with these rays."""
    x, y, z = np.linalg.solve(rays, _rotation(*bearing)[:, 2])
    nearest = np.clip(np.array([x, y]) / max(z, 1e-9), box[:2], np.add(box[:2], box[2:]))
    return separation_deg(bearing, bearing_of(rays, nearest))


@dataclass(frozen=True)
class Lens:
    """The camera's true properties."""

    width: int = 640
    height: int = 480
    fov_deg: float = 60.0
    radial_distortion: float = 0.0
    roll_deg: float = 0.0
    """Clockwise, seen from behind."""
    exposure_s: float = 0.008
    noise_grey: float = 2.0
    marks: tuple[Thing, ...] = ()
    """Things that stick to it, by their bearings from the optical axis."""

    @property
    def matrix(self) -> Array:
        """Return K."""
        focal = self.width / 2 / math.tan(math.radians(self.fov_deg / 2))
        return np.array(
            [[focal, 0, (self.width - 1) / 2], [0, focal, (self.height - 1) / 2], [0, 0, 1]]
        )

    @property
    def distortion(self) -> Array:
        """Return D, in the plumb_bob model."""
        return np.array([self.radial_distortion, 0, 0, 0, 0], float)

    def projection(self, bearing: Array) -> Array:
        """Return the matrix from directions to pixels, without distortion."""
        return np.asarray(self.matrix @ _rotation(bearing[0], bearing[1], self.roll_deg).T)


class Renderer:
    """Draws a world through a lens, with motion blur and noise."""

    def __init__(self, world: World, lens: Lens) -> None:
        self._world, self._lens = world, lens
        # One node beyond each edge, so that enlarging the mesh interpolates everywhere.
        counts = [-(-side // _MESH_PX) + 2 for side in (lens.width, lens.height)]
        nodes = np.stack(
            np.meshgrid(*((np.arange(n) - 0.5) * _MESH_PX - 0.5 for n in counts)), axis=2
        )
        plane = cv2.undistortPoints(nodes.reshape(-1, 1, 2), lens.matrix, lens.distortion)
        self._rays = np.dstack([plane.reshape(nodes.shape), np.ones(nodes.shape[:2])])
        self._random = np.random.default_rng(0)
        noise = self._random.normal(0, lens.noise_grey, 2 * lens.width * lens.height * 3)
        self._noise = np.rint(noise).astype(np.int8)

    def _background(self, right_deg: float, rotation: Array) -> Array:
        if self._world.panorama.shape[:2] == (1, 1):
            return cv2.repeat(self._world.panorama, self._lens.height, self._lens.width)
        x, y, z = np.moveaxis(self._rays @ rotation.T, 2, 0)
        around = (np.degrees(np.arctan2(x, z)) - right_deg + 180) % 360 - 180 + right_deg
        down = np.degrees(np.arctan2(y, np.hypot(x, z)))
        high, wide = self._world.panorama.shape[:2]
        crop = np.s_[
            _MESH_PX : _MESH_PX + self._lens.height, _MESH_PX : _MESH_PX + self._lens.width
        ]
        columns, rows = (
            cv2.resize(mesh.astype(np.float32), None, fx=_MESH_PX, fy=_MESH_PX)[crop]
            for mesh in ((around / 360 + 0.5) * wide - 0.5, (down / 180 + 0.5) * high - 0.5)
        )
        return cv2.remap(
            self._world.panorama, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP
        )

    def _draw_disc(self, image: Array, thing: Thing, time_s: float, rotation: Array) -> None:
        lens, radius = self._lens, math.tan(math.radians(thing.radius_deg))
        outline = np.column_stack(
            [radius * np.cos(_OUTLINE), radius * np.sin(_OUTLINE), np.ones(40)]
        )
        outline = outline @ _rotation(*thing.bearing(time_s)).T @ rotation
        in_front = outline[:, 2].min() > math.cos(math.radians(min(lens.fov_deg * 0.7 + 10, 85)))
        if in_front and thing.appears_s <= time_s < thing.vanishes_s:
            pixels = cv2.projectPoints(
                outline, np.zeros(3), np.zeros(3), lens.matrix, lens.distortion
            )[0]
            cv2.fillConvexPoly(
                image, np.rint(16 * pixels).astype(np.int32), thing.colour, cv2.LINE_AA, 4
            )

    def _draw_passer(self, image: Array, passer: Passer, time_s: float, rotation: Array) -> None:
        texture = cloth()
        high, wide = texture.shape[:2]
        pitch = 2 * math.tan(math.radians(passer.width_deg / 2)) / wide
        upright = [[pitch, 0, -pitch * wide / 2], [0, pitch, -pitch * high / 2], [0, 0, 1]]
        facing = rotation.T @ _rotation(passer.right_deg + passer.speed_deg_s * time_s, 0)
        if facing[2, 2] > math.cos(math.radians((self._lens.fov_deg + passer.width_deg) / 2 + 5)):
            onto, size = self._lens.matrix @ facing @ upright, image.shape[1::-1]
            cv2.warpPerspective(texture, onto, size, image, borderMode=cv2.BORDER_TRANSPARENT)

    def __call__(self, time_s: float, bearing: Array, rates_deg: Array) -> Array:
        """Return the BGR image of a camera that points along `bearing` and turns at `rates_deg`."""
        lens = self._lens
        rotation = _rotation(bearing[0], bearing[1], lens.roll_deg)
        image = self._background(bearing[0], rotation)
        for card in self._world.cards(time_s):
            card.draw(image, lens.matrix @ rotation.T)
        for thing in self._world.things:
            self._draw_disc(image, thing, time_s, rotation)
        for passer in self._world.passers:
            self._draw_passer(image, passer, time_s, rotation)
        smear = (_rotation(0, 0, lens.roll_deg)[:2, :2] @ rates_deg) * lens.exposure_s
        wide, high = (1 + 2 * (np.abs(np.radians(smear)) * lens.matrix[0, 0] // 2)).astype(int)
        if wide * high > 1:
            image = cv2.blur(image, (wide, high))
        for mark in lens.marks:
            self._draw_disc(image, mark, time_s, np.eye(3))
        if (light := self._world.light(time_s)) != 1:
            image = cv2.convertScaleAbs(image, alpha=light)
        start = self._random.integers(image.size)
        return cv2.add(
            image, self._noise[start : start + image.size].reshape(image.shape), dtype=cv2.CV_8U
        )
