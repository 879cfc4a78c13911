"""Generated pictures of people and of a partition, as BGRA cut-outs."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from ..model.records import Array

Colour = tuple[int, int, int]
WIDE_M, HIGH_M = 0.7, 1.75
"""Of a figure's picture."""
BODY_M = 0.5
"""The width of a figure that stands."""
STRIDES = 12
_PX_A_M = 320  # drawn at this, and halved
_SHAPE = round(HIGH_M * _PX_A_M), round(WIDE_M * _PX_A_M)


@dataclass(frozen=True)
class Outfit:
    """What a figure looks like. Colours are BGR."""

    shirt: Colour
    weave: str
    """checks, hoops, stripes or spots."""
    trousers: Colour = (120, 72, 48)
    hair: Colour = (30, 38, 52)
    skin: Colour = (140, 172, 214)


def _grain(shape: tuple[int, int], seed: int) -> Array:
    """Return factors near 1, as of folds in cloth."""
    rng = np.random.default_rng(seed)
    coarse = (rng.normal(0, 0.05, (shape[0] // n, shape[1] // n)) for n in (28, 7))
    return np.asarray(1 + sum(cv2.resize(part, shape[::-1]) for part in coarse))


def _woven(weave: str) -> Array:
    rows, columns = np.indices(_SHAPE) / _PX_A_M
    across, down = (np.sin(math.tau * metres / 0.15) for metres in (columns, rows))
    return {
        "checks": 1.1 - 0.3 * (across > 0) - 0.3 * (down > 0),
        "hoops": 1.1 - 0.55 * (down > 0),
        "stripes": 1.1 - 0.55 * (across > 0),
        "spots": 0.75 + 0.6 * (across * down > 0.45),
    }[weave]


def _limb(points_m: list[tuple[float, float]], thick_m: float) -> Array:
    """Return the mask of a thick line through points right of the middle and above the floor."""
    pixels = np.rint((np.array(points_m) * (1, -1) + (WIDE_M / 2, HIGH_M)) * _PX_A_M)
    mask = np.zeros(_SHAPE, np.uint8)
    return cv2.polylines(mask, [pixels.astype(np.int32)], False, 1, round(thick_m * _PX_A_M)) > 0


@cache
def figure(outfit: Outfit, stride: int = 0) -> Array:
    """Return a figure at one of the `STRIDES` stages of a pace; at 0 it stands."""
    swing = math.sin(math.pi * stride / STRIDES)
    picture = np.zeros((*_SHAPE, 4), np.uint8)
    grain = _grain(_SHAPE, sum(outfit.shirt))
    shirt = grain * _woven(outfit.weave)

    def paint(
        points_m: list[tuple[float, float]], thick_m: float, colour: Colour, shade: Array = grain
    ) -> None:
        mask = _limb(points_m, thick_m)
        picture[mask, :3], picture[mask, 3] = np.clip(shade[mask, None] * colour, 0, 255), 255

    for side in (-1, 1):
        foot, hand = side * (0.09 + 0.13 * swing), side * (0.235 + 0.05 * swing)
        paint([(foot, 0.045), (foot + side * 0.04, 0.045)], 0.085, (35, 35, 38))
        paint([(side * 0.085, 0.9), (foot, 0.15)], 0.15, outfit.trousers)
        paint([(hand, 0.9), (hand, 0.83)], 0.07, outfit.skin)
        paint([(side * 0.17, 1.38), (hand, 0.96)], 0.1, outfit.shirt, 0.8 * shirt)
        paint([(0, 1.52), (0, 1.42)], 0.09, outfit.skin, 0.85 * grain)
    paint([(-0.1, 1.36), (0.1, 1.36), (0.1, 0.97), (-0.1, 0.97)], 0.17, outfit.shirt, shirt)
    paint([(0, 1.36), (0, 1.0)], 0.2, outfit.shirt, shirt)
    paint([(0, 1.64), (0, 1.63)], 0.21, outfit.hair)
    paint([(0, 1.6), (0, 1.57)], 0.17, outfit.skin)
    for side in (-1, 1):
        paint([(side * 0.035, 1.615), (side * 0.035, 1.61)], 0.02, (40, 35, 35))
    paint([(-0.025, 1.54), (0.025, 1.54)], 0.01, (80, 85, 150))
    return cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


@cache
def partition(wide_m: float, high_m: float) -> Array:
    """Return a screen of upright boards."""
    shape = round(high_m * _PX_A_M / 2), round(wide_m * _PX_A_M / 2)
    boards = np.arange(shape[1]) // 26
    shade = np.random.default_rng(2).uniform(0.8, 1.1, boards.max() + 1)[boards]
    shade[::26] = 0.5
    colours = (shade * _grain(shape, 3))[..., None] * (135, 160, 172)
    return cv2.cvtColor(np.clip(colours, 0, 255).astype(np.uint8), cv2.COLOR_BGR2BGRA)
