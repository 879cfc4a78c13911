"""A third pathway, ours: any detector's boxes as proto-objects with a class."""

import math
from collections import deque
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.jit import kernel
from ..model.boxes import SAME_THING, bounding_boxes, measure, overlaps
from ..model.camera import Camera
from ..model.records import Array, join
from ..model.tasks.entries import Criteria
from ..model.tasks.labels import MAX_LABEL_CHARS, Labels, fold
from .detection import Detection
from .following.shots import SAME_STAMP_S, Shot, Shots

MAX_DETECTIONS = 200
"""Of one image; the surest are kept."""
_MAX_LABELS = 1000
_CARRIED_S = 1.2  # after its arrival, unless a newer result comes
_NEAR_STAMP_S = 0.15
_SILENT_S = 3.0
NO_BOXES = np.zeros((0, 4))


@lru_cache(_MAX_LABELS)
def _name(label: str) -> str:
    return fold(label[:MAX_LABEL_CHARS])


class Result(NamedTuple):
    """One image's usable detections."""

    shot: Shot
    boxes: Array
    labels: Labels


@kernel
def _usable(rows: Array, width: int, height: int) -> Array:
    """Clip rows of box and score to the image in place; return the finite ones with an area."""
    usable = np.ones(len(rows), np.bool_)
    for i in range(len(rows)):
        row = rows[i]
        for value in row:
            usable[i] &= math.isfinite(value)
        for c, side in enumerate((width, height)):
            end = min(row[c] + row[c + 2], side)
            row[c] = max(row[c], 0.0)
            row[c + 2] = end - row[c]
            usable[i] &= row[c + 2] >= 1
        row[4] = min(max(row[4], 0.0), 1.0)
    return np.flatnonzero(usable)


@kernel
def _lend(found: Array, objects: Array, fits: Array) -> Array:
    """Give each detection the looks and motion of the object that it covers; tell which remain."""
    remain, best = np.ones(len(objects), np.bool_), np.full(len(found), -1)
    for j in range(len(objects)):
        i = fits[:, j].argmax()
        if fits[i, j] >= SAME_THING and (best[i] < 0 or fits[i, j] > fits[i, best[i]]):
            best[i] = j
    for i in np.flatnonzero(best >= 0):
        one, host, remain[best[i]] = found[i], objects[best[i]], False
        one.color[0], one.color[1], one.intensity = host.color[0], host.color[1], host.intensity
        one.orientation, one.coherence = host.orientation, host.coherence
        if host.dynamic:
            one.dynamic, one.energy, one.direction = True, host.energy, host.direction
    return remain


def _directions(result: Result) -> Array:
    centres = result.boxes[:, :2] + result.boxes[:, 2:] / 2
    return result.shot.camera.rays(centres) @ result.shot.orientation.T


def _velocities(result: Result, before: Result | None) -> Array:
    """Return how each box's direction changes per second, by the box before that is its own."""
    directions = _directions(result)
    step_s = result.shot.stamp_s - before.shot.stamp_s if before else 0.0
    if before is None or not len(before.boxes) or not 0 < step_s <= _CARRIED_S:
        return np.zeros_like(directions)
    steps = directions[:, None] - _directions(before)
    sizes = result.boxes[:, 2:].max(axis=1) / result.shot.camera.fx
    apart = np.linalg.norm(steps, axis=2) / sizes[:, None]
    apart += np.abs(np.log(result.boxes[:, 3:] / before.boxes[:, 3]))
    apart[result.labels.names[:, None] != before.labels.names] = np.inf
    rows, nearest = np.arange(len(apart)), apart.argmin(axis=1)
    own = (apart.argmin(axis=0)[nearest] == rows) & (apart[rows, nearest] < 0.5 + 2 * step_s)
    return np.asarray(steps[rows, nearest] * own[:, None] / step_s)


class Detections:
    """Takes results whenever they come, and carries the newest forward to each frame."""

    def __init__(self) -> None:
        self.skipped = 0
        """Detections without a size or a finite number, or whose image is gone."""
        self.labels_seen: set[str] = set()
        self.boxes = NO_BOXES
        """The newest result's (n, 4) boxes, in the newest frame."""
        self.sources, self.source_s = NO_BOXES, math.nan
        """The same, row for row, in the image that the detector saw; and that image's stamp."""
        self._labels = Labels.none(0)
        self._waiting: deque[tuple[float, Array, Array]] = deque(maxlen=16)
        self._result: Result | None = None
        self._before: Result | None = None
        self._motion: tuple[Array, Array] | None = None
        self._arrived_s: float | None = None
        self._began_s = self._now_s = math.nan

    def clear(self) -> None:
        """Forget the results that have been placed: the next frame is unrelated to them."""
        self._result, self._began_s = None, math.nan
        self._arrived_s = None

    def add(self, detections: Iterable[Detection], stamp_s: float) -> None:
        """Take all the detections, perhaps none, of the image with that stamp."""
        try:
            listed = list(detections)
            rows = np.array([(*one.box, one.score) for one in listed], float).reshape(
                len(listed), 5
            )
            names = np.array([_name(str(one.label)) for one in listed], object)
        except (AttributeError, TypeError, ValueError, OverflowError):
            raise InputError(
                "detections must be a list of Detection((x, y, w, h), label, score)"
            ) from None
        self._waiting.append((stamp_s, rows, names))

    def _checked(self, shot: Shot, rows: Array, names: Array) -> Result:
        kept = _usable(rows, shot.camera.width, shot.camera.height)
        self.skipped += len(rows) - len(kept)
        if len(kept) > MAX_DETECTIONS:
            kept = kept[np.argsort(-rows[kept, 4], kind="stable")[:MAX_DETECTIONS]]
        rows, names = rows.take(kept, axis=0), names.take(kept)
        if len(self.labels_seen) < _MAX_LABELS:
            self.labels_seen |= set(names.tolist()) - {""}
        return Result(shot, rows[:, :4].copy(), Labels(names, rows[:, 4].copy()))

    def step(self, shot: Shot, shots: Shots) -> Result | None:
        """Bring `boxes` to the newest frame; return the result that has just come, if one has."""
        fresh, self._now_s = None, shot.stamp_s
        self._began_s = shot.stamp_s if math.isnan(self._began_s) else self._began_s
        for _ in range(len(self._waiting)):
            stamp_s, rows, names = waiting = self._waiting.popleft()
            source = shots.nearest(stamp_s)
            if SAME_STAMP_S < stamp_s - shot.stamp_s < _SILENT_S:
                self._waiting.append(waiting)  # the detector was quicker than the model
            elif source is None or not abs(source.stamp_s - stamp_s) <= _NEAR_STAMP_S:
                self.skipped += len(rows)
            elif self._result is None or source.stamp_s >= self._result.shot.stamp_s:
                fresh = self._checked(source, rows, names)
                self._before, self._result, self._motion = self._result, fresh, None
                self._arrived_s = shot.stamp_s
        self._carry(shot)
        return fresh

    def _carry(self, shot: Shot) -> None:
        result = self._result
        if result is None or not len(result.boxes) or self._silent_s > _CARRIED_S:
            self.boxes = self.sources = NO_BOXES
            return
        self.sources, self.source_s = result.boxes, result.shot.stamp_s
        if result.shot is shot:
            self.boxes, self._labels = result.boxes, result.labels
        else:
            self._motion = self._motion or (_directions(result), _velocities(result, self._before))
            directions, velocities = self._motion
            camera, age_s = shot.camera, shot.stamp_s - result.shot.stamp_s
            rays = (directions + velocities * age_s) @ shot.orientation
            centres, sizes = (
                camera.pixels(rays),
                result.boxes[:, 2:] * camera.fx / result.shot.camera.fx,
            )
            rows = np.flatnonzero(camera.contains(centres) & (rays[:, 2] > 0))
            self.boxes, self._labels = (
                np.hstack([centres - sizes / 2, sizes])[rows],
                result.labels.take(rows),
            )
            self.sources = result.boxes[rows]

    @property
    def _silent_s(self) -> float:
        return self._now_s - (self._began_s if self._arrived_s is None else self._arrived_s)

    def merged(self, objects: Array, camera: Camera, image: Array | None) -> tuple[Array, Labels]:
        """Return a copy of `objects` with the detections among them, and the labels of all.

        A detection gives its class and outline to the proto-object that it covers, or is a new one.
        """
        if not len(self.boxes):
            return join(objects), Labels.none(len(objects))
        found = measure(self.boxes, camera, image, objects)
        remain = _lend(found, objects, overlaps(self.boxes, bounding_boxes(objects)))
        merged = join(found, objects.compress(remain))
        return merged, self._labels.padded(len(merged))

    def notes(self, task: Criteria) -> dict[str, str]:
        """Return, by kind, what is wrong with the detector or with the labels asked of it."""
        wanted = sorted({entry.label for entry in task.label_entries})
        if self._silent_s > _SILENT_S and self._arrived_s is not None:
            return {"detector": "the detector has fallen silent; going on without it"}
        if self._silent_s > _SILENT_S and wanted:
            return {"detector": f"label:{wanted[0]} needs a detector, and no detections have come"}
        missing = [label for label in wanted if label not in self.labels_seen]
        if missing and self._now_s - self._began_s > _SILENT_S:
            seen = ", ".join(sorted(self.labels_seen)[:20]) or "none"
            return {"label": f"no detection has had the label {', '.join(missing)}; so far: {seen}"}
        return {}
