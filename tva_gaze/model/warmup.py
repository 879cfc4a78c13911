"""Runs each stage on a made-up scene, so that its kernels are compiled before the first frame."""

import threading
from collections.abc import Callable

import cv2
import numpy as np

from .camera import Camera
from .config import Config
from .fusion import Fusion
from .motion.pathway import MotionPathway
from .pyramid import Pyramid
from .records import RECORD, Array, Cells, StaticResult
from .static.pathway import StaticPathway
from .static.rings import place_rings
from .tasks.task import Task
from .tva import priority_map

CAMERA = Camera.from_fov(128, 96, 40.0)
_CONFIG = Config.from_dict({"retina": {"layer": 4, "orientation_layers": [3]}})
_SLOW_START_S = 2.5


def _frames() -> list[Pyramid]:
    wall = cv2.resize(np.random.default_rng(0).integers(60, 200, (24, 36, 3), np.uint8), (144, 96))
    frames = [
        cv2.circle(wall[:, i : i + 128].copy(), (50 + i, 48), 9, (0, 0, 255), -1) for i in range(4)
    ]
    return [Pyramid(frame, CAMERA) for frame in frames]


def some_objects() -> Array:
    """Return two overlapping movers."""
    objects = np.zeros(2, RECORD)
    for name in ("x", "y", "major", "minor", "size", "energy", "cells", "dynamic"):
        objects[name] = 9, 10
    return objects


def warm_static() -> None:
    """Compile the static pathway."""
    StaticPathway(CAMERA, _CONFIG).step(_frames()[0])


def warm_motion() -> None:
    """Compile the motion pathway."""
    pathway = MotionPathway(CAMERA, _CONFIG)
    for index, frame in enumerate(_frames()):
        pathway.step(frame, index / 30).draw()


def warm_tva() -> None:
    """Compile the weighting."""
    priority_map(some_objects(), Task.from_words("moving"), _CONFIG.tva)


def warm_fusion() -> None:
    """Compile the fusion."""
    count = len(place_rings(CAMERA, _CONFIG.retina.layer, _CONFIG.retina.k))
    cells = Cells(
        np.zeros((count, 3), np.uint8), np.zeros((count, 2), np.int8), np.zeros(count, np.int32)
    )
    Fusion(CAMERA, _CONFIG)(StaticResult(some_objects(), cells), some_objects())


def warm_up(say: Callable[[str], object], *stages: Callable[[], None]) -> None:
    """Compile some stages, by default all, and `say` why if that takes long."""
    text = "compiling kernels; only the first start after an install takes this long"
    notice = threading.Timer(_SLOW_START_S, say, [text])
    notice.start()
    try:
        for warm in stages or (warm_static, warm_motion, warm_fusion, warm_tva):
            warm()
    finally:
        notice.cancel()
