"""What the virtual head sees: a panorama, and things in front of it.

Bearings are degrees, to the right and up.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache

import cv2
import numpy as np

from ..model.records import Array
from .cards import Card

RED, GREEN, BLUE, YELLOW = (35, 35, 215), (50, 175, 50), (210, 80, 30), (40, 210, 225)


@dataclass(frozen=True)
class Thing:
    """A disc that swings about a bearing."""

    right_deg: float
    up_deg: float
    colour: tuple[int, int, int] = RED
    radius_deg: float = 2.0
    swing_deg: tuple[float, float] = (0.0, 0.0)
    period_s: float = 6.3
    appears_s: float = -math.inf
    vanishes_s: float = math.inf

    def bearing(self, time_s: float) -> Array:
        """Return where it is."""
        swing = math.sin(math.tau * time_s / self.period_s)
        return np.array([self.right_deg, self.up_deg]) + np.multiply(self.swing_deg, swing)


@dataclass(frozen=True)
class Passer:
    """A textured figure, taller than the view, that walks past in front of everything."""

    right_deg: float
    """Of its middle, at time zero."""
    speed_deg_s: float
    width_deg: float = 35.0


@cache
def cloth() -> Array:
    """Return a passer's texture, in dull colours that no colour word matches."""
    rng = np.random.default_rng(1)
    patches = rng.integers(40, 190, (96, 32, 1)) + rng.integers(-5, 6, (96, 32, 3))
    return cv2.resize(patches.astype(np.uint8), None, fx=8, fy=8, interpolation=cv2.INTER_CUBIC)


@cache
def generated_panorama(seed: int = 0) -> Array:
    """Return a room of muted panels and small marks, equirectangular."""
    rng = np.random.default_rng(seed)
    rows = np.linspace(0, 1, 2048)[:, None, None]
    image = np.where(rows < 0.57, (200, 192, 185) - 70 * rows, (70, 85, 100) + 50 * rows)
    image = np.repeat(image.astype(np.uint8), 4096, axis=1)
    for size in np.sort(5 / rng.uniform(0.0015, 1, 9000) ** 0.5)[::-1]:
        x, y = rng.integers((0, 300), (4096, 1750))
        wide, high = (size * rng.uniform(0.6, 1.8, 2)).astype(int)
        panel = image[y : y + high, x : x + wide]
        panel[:] = np.clip(panel * rng.uniform(0.7, 1.25) + rng.uniform(-7, 7, 3), 0, 235)
    return cv2.GaussianBlur(image, (0, 0), 0.8)


@dataclass(frozen=True)
class World:
    """A scene over time."""

    things: tuple[Thing, ...] = ()
    panorama: Array = field(default_factory=generated_panorama)
    light: Callable[[float], float] = lambda _: 1.0
    base_turn_deg: Callable[[float], float] = lambda _: 0.0
    """How far the robot's base has turned to the right."""
    passers: tuple[Passer, ...] = ()
    cards: Callable[[float], Iterable[Card]] = lambda _: ()
    """The flat pictures at a time, the farthest first."""


DEMO = {
    "red mover": Thing(16, 3, RED, swing_deg=(15, 4)),
    "still red twin": Thing(8, 1, RED),
    "green mover": Thing(-8, -9, GREEN, swing_deg=(8, -3), period_s=4.0),
    "blue disc": Thing(-17, 9, BLUE, radius_deg=3.5),
    "yellow disc": Thing(40, -11, YELLOW, radius_deg=1.5),
}
"""A red ball that swings past a still red twin, among other things."""
DEMO_THINGS = tuple(DEMO.values())
