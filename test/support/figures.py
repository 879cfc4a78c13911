"""Textured figures that walk before a textured wall, and an observer that watches them."""

from functools import cache

import cv2
import numpy as np
from displays import leaves, noisy

from tva_gaze.gaze import GazeConfig, Observer
from tva_gaze.model import Camera, Task

SMALL = Camera.from_fov(320, 240, 60.0)
RATE_HZ = 15
WIDE, HIGH = 24, 56
SHIRTS = {"red": (40, 40, 200), "blue": (200, 80, 40), "grey": (110, 110, 110)}


@cache
def wall(seed=0):
    return cv2.resize(leaves(seed=seed), (320, 240), interpolation=cv2.INTER_AREA)


@cache
def figure(shirt, pattern=0):
    marks = np.random.default_rng(pattern).uniform(0.55, 1.25, (14, 6, 1))
    clothes = np.repeat([(140, 170, 220), SHIRTS[shirt], (70, 50, 40)], (2, 6, 6), axis=0)
    cells = np.clip(clothes[:, None] * marks, 0, 255).astype(np.uint8)
    return cv2.resize(cells, (WIDE, HIGH), interpolation=cv2.INTER_NEAREST)


def box_at(x, y=120, scale=1.0):
    return x - WIDE * scale / 2, y - HIGH * scale / 2, WIDE * scale, HIGH * scale


def stage(*people, seed=0):
    """Draw (figure, box) pairs, the last in front."""
    image = wall(seed).copy()
    for picture, (x, y, wide, _) in people:
        move = np.array([[wide / WIDE, 0, x], [0, wide / WIDE, y]], float)
        cv2.warpAffine(picture, move, (320, 240), image, cv2.INTER_LINEAR, cv2.BORDER_TRANSPARENT)
    return image


def off_px(box, truth):
    if box is None:
        return np.inf
    return np.hypot(*(np.subtract(box[:2], truth[:2]) + np.subtract(box[2:], truth[2:]) / 2))


class Watcher:
    """Shows `render(seconds)` to an observer."""

    def __init__(self, render, task="moving", **config):
        task = Task.from_words(task) if isinstance(task, str) else task
        self.observer = Observer(task, gaze=GazeConfig(**config))
        self.gaze, self.render, self.frame, self.log = self.observer.gaze, render, -1, []

    @property
    def now_s(self):
        return self.frame / RATE_HZ

    def until(self, end_s, detect=lambda t: None):
        """Go on; return this stretch's times and decisions."""
        start = len(self.log)
        while self.frame < round(end_s * RATE_HZ):
            self.frame += 1
            image, found = noisy(self.render(self.now_s), self.frame, 2), detect(self.now_s)
            decision = self.observer.step(image, self.now_s, SMALL, detections=found)
            self.log.append((self.now_s, decision))
        return self.log[start:]

    @property
    def last(self):
        return self.log[-1][1]
