"""Things that turn with the camera, such as a smudge on its lens. No move brings them nearer."""

import math

import numpy as np

from ..head.kinematics import Vector, angle_between
from ..model.records import Array, centres
from .ground import Footing

_RESTING, _RESTED_S = math.radians(2), 0.3
_LEAST_TRAVEL, _MOST_TRAVEL = math.radians(6), math.radians(8)  # the first exceeds backlash
_PURSUIT_ERROR = math.radians(5)  # a real thing that is being followed can stay this far off
_JITTER = math.radians(0.4)
_LATE_S = 0.65  # for which a real thing keeps its place too, if the stamps are that wrong
_FORGET_S = 2.0
_MAX_MARKS = 64
_MARK = np.dtype([("x", "f8"), ("y", "f8"), ("major", "f8"), ("seen_s", "f8")])


def _coincide(objects: Array, others: Array, slack_px: float) -> Array:
    """Tell, as (objects, others), which are alike in place and size."""
    apart = np.linalg.norm(centres(objects)[:, None] - centres(others), axis=2)
    ratio = objects["major"][:, None] / others["major"]
    return np.asarray((apart < slack_px + 0.4 * others["major"]) & (ratio < 2.5) & (ratio > 0.4))


class Marks:
    """Notices a target that keeps its place in the image while the head turns towards it."""

    def __init__(self) -> None:
        self._marks = np.zeros(0, _MARK)
        self._trial: tuple[Vector, Array, Array] | None = None  # axis, target, all objects
        self._moved_s = self._since_s = -math.inf
        self._missed = self._target_id = 0
        self.in_doubt = False
        """The target may be a mark, so the head should go no farther."""

    def __len__(self) -> int:
        return len(self._marks)

    def without(self, objects: Array, footing: Footing) -> Array:
        """Return the objects that are not marks."""
        if not len(self._marks):
            return objects
        view, marks = footing.view, self._marks
        same = _coincide(objects, marks, 2 * _JITTER * view.camera.fx)
        marks["seen_s"][same.any(axis=0)] = view.stamp_s
        self._marks = marks[np.abs(view.stamp_s - marks["seen_s"]) < _FORGET_S]
        return objects.compress(~same.any(axis=1))

    def watch(self, objects: Array, target: Array | None, footing: Footing) -> bool:
        """Take a frame's objects and the target's record; tell whether that proves a mark."""
        view, axis, self.in_doubt = footing.view, footing.pose[:, 2], False
        self._moved_s = view.stamp_s if footing.speed > _RESTING else self._moved_s
        if target is None or not target["major"][0] or view.angles is None:
            self._trial = None
            return False
        camera, rested = view.camera, view.stamp_s - self._moved_s > _RESTED_S
        offset = math.hypot(target["x"][0] - camera.cx, target["y"][0] - camera.cy) / camera.fx
        new, self._target_id = target["id"][0] != self._target_id, target["id"][0]
        if rested or (new and self._trial is None and offset > _PURSUIT_ERROR):
            self._trial, self._missed, self._since_s = (axis, target, objects), 0, view.stamp_s
        if rested and target["dynamic"][0]:
            self._trial = None
        if rested or self._trial is None:
            return False
        start, first, company = self._trial
        apart = np.hypot(objects["x"] - first["x"], objects["y"] - first["y"]) / camera.fx
        stays = apart.min(initial=np.inf) < max(min(_JITTER, 0.4 * offset), 0.1 * offset)
        self._missed = 0 if stays else self._missed + 1
        if self._missed > 1 or footing.restarted:
            self._trial = None
        # A whole picture that stands still is the watchdog's to name.
        needed = min(max(1.5 * offset, _LEAST_TRAVEL), _MOST_TRAVEL)
        self.in_doubt = stays and not footing.stuck and angle_between(start, axis) > needed
        if not self.in_doubt or view.stamp_s - self._since_s < _LATE_S:
            return False
        # Whatever else has kept its place, at the same size, is spared a move of its own.
        kept = _coincide(company, objects, 0).any(axis=1) & (company["major"] < camera.width / 10)
        found = [*first, *company[kept]]
        rows = [(one["x"], one["y"], one["major"], view.stamp_s) for one in found]
        self._marks = np.concatenate([np.array(rows, _MARK), self._marks])[:_MAX_MARKS]
        self._trial = None
        return True
