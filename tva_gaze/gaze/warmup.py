"""Runs the gaze on a made-up scene, so that its kernels are compiled before the first frame."""

import cv2
import numpy as np

from ..head.goal import Odometry
from ..model.tasks.task import Task
from ..model.warmup import CAMERA, some_objects
from .detection import Detection
from .selection import Gaze
from .view import View

_BOX = (30.0, 30.0, 20.0, 30.0)


def warm_gaze() -> None:
    """Compile identities, detections, teaching and following: a stage for `warm_up`."""
    noise = np.random.default_rng(0).integers(0, 255, (12, 16, 3), np.uint8)
    image = cv2.resize(noise, (CAMERA.width, CAMERA.height))
    gaze = Gaze(Task.from_words("label:thing moving"))
    for index in range(12):
        view = View(index / 10, CAMERA, np.zeros(2), Odometry(np.eye(3)), image)
        if index % 2:
            gaze.detect([Detection(_BOX, "thing"), Detection((0, 0, 19, 19), "thing")], index / 10)
        gaze.step(some_objects(), view)
        if index == 8:
            gaze.follow(_BOX)
