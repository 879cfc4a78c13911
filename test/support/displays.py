"""Stimuli with known answers, drawn without any of the package's geometry."""

import math
import os
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest

from tva_gaze.model import AttentionModel, Camera, Task

WIDTH, HEIGHT = 640, 480
FOCAL = WIDTH / 2 / math.tan(math.radians(30))
PX_PER_DEG = math.radians(FOCAL)
CAMERA = Camera.from_fov(WIDTH, HEIGHT, 60.0)
RED, GREEN, BLUE, YELLOW = (30, 30, 220), (40, 180, 40), (220, 60, 30), (30, 220, 230)
WHITE = (240, 240, 240)

DATA = Path(os.environ["TVA_GAZE_DATA"]) if "TVA_GAZE_DATA" in os.environ else None
needs_data = pytest.mark.skipif(DATA is None, reason="TVA_GAZE_DATA names no data folder")
PANORAMAS = sorted((DATA / "panoramas").iterdir()) if DATA else []


def place(eccentricity_deg, azimuth_deg):
    radius = FOCAL * math.tan(math.radians(eccentricity_deg))
    return np.array([319.5, 239.5]) + radius * heading(azimuth_deg)


def heading(angle_deg):
    return np.array([math.cos(math.radians(angle_deg)), -math.sin(math.radians(angle_deg))])


def blank(grey=128):
    return np.full((HEIGHT, WIDTH, 3), grey, np.uint8)


def draw(image, centre, colour, radius_deg=2.0, shape=1.0, axis_deg=0.0):
    axes = radius_deg * PX_PER_DEG * np.array([shape**-0.5, shape**0.5])
    fixed = [tuple(np.rint(16 * np.asarray(v)).astype(int).tolist()) for v in (centre, axes)]
    cv2.ellipse(image, *fixed, -axis_deg, 0, 360, colour, -1, cv2.LINE_AA, 4)
    return image


def noisy(image, seed, sigma=3.0):
    cv2.setRNGSeed(seed + 1)
    noise = np.empty(image.shape, np.int16)
    cv2.randn(noise.reshape(len(image), -1), 0, sigma)
    return cv2.add(image, noise, dtype=cv2.CV_8U)


@cache
def leaves(brightness=1.0, seed=0):
    """Overlapping patches of every size, which have the statistics of a photograph."""
    rng = np.random.default_rng(seed)
    image = blank()
    for radius in np.sort(0.3 / rng.uniform(0.002, 1, 6000) ** 0.5)[::-1]:
        colour = rng.uniform(40, 200) * rng.uniform((0.7, 0.9, 0.75), (0.9, 1.0, 0.95)) * brightness
        draw(
            image,
            rng.uniform(0, (WIDTH, HEIGHT)),
            colour.tolist(),
            radius,
            0.5,
            rng.uniform(0, 180),
        )
    return image


@cache
def photograph(path):
    panorama = cv2.imread(str(path))
    high, wide = panorama.shape[:2]
    view = panorama[high * 3 // 8 : high * 5 // 8, wide * 5 // 12 : wide * 7 // 12]
    return cv2.resize(view, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)


def backgrounds():
    return {"leaves": leaves(), **{path.stem: photograph(path) for path in PANORAMAS}}


def watch(render, task="moving", frames=8, rate_hz=30, config=None, noise=3.0):
    """Show `render(seconds before the last frame, as a negative time)`; return every scene."""
    model = AttentionModel(CAMERA, Task.from_words(task) if isinstance(task, str) else task, config)
    return [
        model.step(noisy(render((i - frames + 1) / rate_hz), i, noise), i / rate_hz)
        for i in range(frames)
    ]


def miss_deg(found, centre):
    return math.inf if found is None else math.dist((found.x, found.y), centre) / PX_PER_DEG


def angle_between(one, other, period=360):
    return abs((one - other + period / 2) % period - period / 2)
