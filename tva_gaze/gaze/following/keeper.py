"""The followed thing's place in the priority map: its id, its proto-object and its parts."""

import math
from typing import NamedTuple

import numpy as np

from ...core.jit import kernel
from ...model.appearance.pictures import is_flat
from ...model.boxes import bounding_boxes, clipped, inscribe, stand_in
from ...model.ellipses import locate
from ...model.records import Array, join
from ...model.tasks.example import Example
from ..detections import Result
from .follower import Follower
from .shots import Shot

_DETECTION_GAIN, _OUTLINE_GAIN = 0.15, 0.1
_OUTLINE_FIT = 0.3
_LARGEST_PART = 2.5  # in areas of the box
_ALIKE = 0.2  # in RG, BY and intensity
_GAP = 0.25  # between pieces of one thing, in their lesser width
_MOVING = math.radians(2)  # per second


@kernel
def _parts(objects: Array, boxes: Array, box: Array) -> Array:
    """Tell which objects are the thing in `box`: those in it, and still pieces that adjoin them.

    The retina cuts a long plain thing, such as a post, into pieces that change with each saccade.
    """
    parts = np.zeros(len(objects), np.bool_)
    queue = []
    for i in range(len(objects)):
        inside = 0 <= objects[i].x - box[0] <= box[2] and 0 <= objects[i].y - box[1] <= box[3]
        if inside and boxes[i, 2] * boxes[i, 3] < _LARGEST_PART * box[2] * box[3]:
            parts[i] = True
            queue.append(i)
    for i in queue:
        one = objects[i]
        for j in range(len(objects)):
            other = objects[j]
            if parts[j] or one.dynamic or other.dynamic or min(one.match, other.match) < 0.1:
                continue
            unlike = (one.color[0] - other.color[0]) ** 2 + (one.color[1] - other.color[1]) ** 2
            gap = max(
                abs(one.x - other.x) - (boxes[i, 2] + boxes[j, 2]) / 2,
                abs(one.y - other.y) - (boxes[i, 3] + boxes[j, 3]) / 2,
            )
            alike = unlike + (one.intensity - other.intensity) ** 2 < _ALIKE**2
            if alike and gap < _GAP * 2 * min(one.minor, other.minor):
                parts[j] = True
                queue.append(j)
    return parts


class Claim(NamedTuple):
    """What the follower says of a frame's objects."""

    objects: Array
    """The same, with one more at the end if none stood for the thing."""
    row: int | None
    """The thing's own; None unless it is seen."""
    parts: Array
    """Which rows are the thing, or may prove to be it."""


class Keeper:
    """Holds at most one follower, and the `id` of what it follows."""

    def __init__(self) -> None:
        self.follower: Follower | None = None
        self.id = 0
        self.example: Example | None = None
        """The taught picture of what is followed; None if words chose it."""
        self.boxed = False
        """Someone has said that this very thing is the target."""

    def keep(
        self,
        follower: Follower | None = None,
        known_id: int = 0,
        example: Example | None = None,
        boxed: bool = False,
    ) -> None:
        """Follow something else, or nothing."""
        self.follower, self.id, self.example, self.boxed = follower, known_id, example, boxed

    def release(self) -> None:
        """Let go of a thing that words chose. A taught one is kept."""
        if self.example is None:
            self.keep()

    def take_up(self, shot: Shot, target: Array) -> None:
        """Follow the proto-object that words have chosen, if there is anything to know it by."""
        x, y, wide, high = bounding_boxes(target)[0].tolist()
        box = clipped((x, y, wide, high), shot.camera)
        if box and shot.image is not None and not is_flat(shot.image, box):
            self.keep(Follower.of_box(shot, shot.image, box), int(target["id"][0]))

    @property
    def holds(self) -> bool:
        """Tell whether a thing is followed, and seen or coasting."""
        return self.follower is not None and not self.follower.lost

    def step(self, shot: Shot, detected: Array, fresh: Result | None, patience_s: float) -> None:
        """Follow into the next frame. `fresh` is a detector's result that has just come."""
        if follower := self.follower:
            follower.patience_s = patience_s
            follower.step(shot, detected)
            if fresh:
                follower.correct(fresh.boxes, fresh.shot.stamp_s, _DETECTION_GAIN)

    def claim(self, shot: Shot, min_match: float) -> Claim:
        """Say which of a shot's weighed objects are the thing."""
        objects, follower = shot.objects, self.follower
        parts = np.zeros(len(objects), bool)
        if follower is None:
            return Claim(objects, None, parts)
        if not follower.seen:
            boxes = bounding_boxes(objects)
            for one in follower.lookalikes.known:
                if one.promising:
                    parts |= _parts(objects, boxes, np.array(one.trail.box))
            return Claim(objects, None, parts)
        objects, row = stand_in(follower.trail.box, shot.camera, shot.image, objects)
        boxes = bounding_boxes(objects)
        parts = _parts(objects, boxes, np.array(follower.trail.box))
        # The first outline was only a guess; but in a crossing, an outline may hold two things.
        if self.example is None and follower.sure:
            rows = np.flatnonzero((parts & (objects["match"] >= min_match))[: len(shot.objects)])
            follower.correct(boxes[rows], shot.stamp_s, _OUTLINE_GAIN, _OUTLINE_FIT)
        parts[row], own = True, objects[row : row + 1]
        own["x"], own["y"] = follower.trail.centre
        locate(own, shot.camera)
        return Claim(objects, row, parts)

    def measured(self, claim: Claim, shot: Shot) -> Array:
        """Return the objects as identities should see them: the thing whole, and in its box."""
        objects, row, parts = claim
        if not parts.any():
            return objects
        objects = join(objects)
        whole = objects.compress(parts)
        objects["match"][parts] = 0
        if row is not None and self.follower:
            trail, own = self.follower.trail, objects[row : row + 1]
            inscribe(np.array([trail.box]), own, shot.camera)
            own["match"], own["weight"] = whole["match"].max(), whole["weight"].max()
            own["dynamic"] |= math.hypot(*trail.velocity) > _MOVING * shot.camera.fx
        return objects
