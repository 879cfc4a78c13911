"""One frame's priority map with ids: from the model's objects, detections and the follower."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import InputError
from ..model.boxes import SAME_THING, bounding_boxes, box_around, checked_box, clipped, overlaps
from ..model.camera import Box
from ..model.config import TvaConfig
from ..model.records import Array, join
from ..model.tasks.labels import Labels
from ..model.tasks.task import Task
from ..model.tasks.teaching import describe_box
from ..model.tva import appraise, ranking, single_out
from .config import GazeConfig
from .detections import Detections
from .following.follower import Follower
from .following.keeper import Claim, Keeper
from .following.shots import Shot, Shots
from .ground import Footing
from .tracking import Pin, Tracker
from .view import View

_POSE_ERROR_S = 0.008  # of the capture time, and from motion blur
_ASTRAY = 0.6  # overlap, below which a carried detection has left the followed thing
_BLIND_FRAMES = 90  # without an image, after which a taught task has only its entries


class Sight(NamedTuple):
    """A frame's priority map."""

    objects: Array
    labels: Labels
    winner_index: int
    measured: Array
    """The same rows, with the followed thing whole and in its own box."""
    parts: Array
    """The tracks of the followed thing's other pieces."""


class Identities:
    """Short-term memory: which thing is which, and what the chosen one looks like."""

    def __init__(self, tva: TvaConfig) -> None:
        self._tva, self._shots = tva, Shots()
        self.tracker, self.keeper, self.detections = Tracker(), Keeper(), Detections()
        self._last: tuple[View, Footing] | None = None
        self._trail: object = None
        self._imageless = _BLIND_FRAMES

    def cut(self) -> None:
        """Take the next frame as unrelated to the last; a taught thing is looked for anew."""
        self._last = None
        self._shots.clear()
        self.detections.clear()
        self.keeper.release()
        if self.keeper.follower:
            self.keeper.follower.misplace()

    def teach(self, box: Any, stamp_s: float | None) -> tuple[Task, Box, list[Shot]]:
        """Return the task for a box, its part in the image, and the frames from that one on."""
        shots = self._shots.since(stamp_s)
        first = shots[0].restored()
        described = describe_box(first.objects, first.camera, first.image, box)
        return Task.from_dict(described, "example"), checked_box(box, first.camera), shots

    def follow(self, box: Any, stamp_s: float | None, patience_s: float) -> Task:
        """Follow the thing in a box up to the newest frame; return the task that finds it."""
        task, box, shots = self.teach(box, stamp_s)
        follower = Follower.caught_up(shots, box, patience_s)
        self.keeper.keep(follower, self.tracker.new_id(), task.example, boxed=True)
        return task

    def take_up(self, target: Array, patience_s: float) -> None:
        """Begin to follow an object of the newest frame that words have chosen."""
        shot, detections = self._shots.newest, self.detections
        if shot is None:
            return
        if not (len(detections.boxes) and detections.source_s < shot.stamp_s):
            self.keeper.take_up(shot, target)
            return
        fits = overlaps(bounding_boxes(target), detections.boxes)[0]
        if fits.max() < SAME_THING:
            self.keeper.take_up(shot, target)
            return
        # A carried box is only a guess, so the thing is learnt where the detector saw it.
        with suppress(InputError):  # that image is gone
            shots, box = self._shots.since(detections.source_s), detections.sources[fits.argmax()]
            follower = Follower.caught_up(shots, tuple(box.tolist()), patience_s)
            self.keeper.keep(follower, int(target["id"][0]))

    def _shot(self, objects: Array, view: View, footing: Footing, keep_s: float) -> Shot:
        """Keep the frame, with the camera's turn as the images show it, or else the joints."""
        if self._last and footing.view.stamp_s <= self._last[1].view.stamp_s:
            self.cut()
        orientation = np.eye(3)
        if self._last and self._shots.newest:
            before, turn = self._last[1], view.odometry.turn_since(self._last[0].odometry)
            if turn is None and not footing.restarted:
                turn = before.pose.T @ footing.drift.T @ footing.pose
            orientation = self._shots.newest.orientation @ (orientation if turn is None else turn)
        self._last = view, footing
        shot = Shot(footing.view.stamp_s, view.camera, view.image, join(objects), orientation)
        return self._shots.add(shot, keep_s)

    def _weighed(self, shot: Shot, task: Task, config: GazeConfig) -> tuple[Claim, Labels]:
        """Weigh the frame's objects and detections, and let the follower say which is its own."""
        keeper, fresh = self.keeper, self.detections.step(shot, self._shots)
        detections, follower = self.detections, keeper.follower
        late = detections.source_s < shot.stamp_s
        if late and follower and (own := follower.own(detections.sources, detections.source_s)):
            followed = np.array([follower.trail.box])  # a frame old, but it knows of every turn
            if overlaps(followed, detections.boxes)[0, own[0]] < _ASTRAY:
                detections.boxes[own[0]] = followed[0]
        objects, labels = self.detections.merged(shot.objects, shot.camera, shot.image)
        appraise(objects, task, self._tva, labels=labels)
        self._imageless = 0 if shot.image is not None else self._imageless + 1
        example = task.example if self._imageless < _BLIND_FRAMES else None
        if example != keeper.example:
            follower = Follower.of_example(shot, example) if example else None
            keeper.keep(follower, self.tracker.new_id() if follower else 0, example)
        shot = replace(shot, objects=objects)
        keeper.step(shot, self.detections.boxes, fresh, config.patience_s)
        claim = keeper.claim(shot, task.min_match)
        if len(claim.objects) > len(objects):
            labels = labels.padded(len(claim.objects))
        if len(claim.objects) > len(objects) or (claim.row is not None and task.places):
            appraise(claim.objects, task, self._tva, claim.parts, labels)
        if example:
            single_out(claim.objects, claim.row)
        return claim, labels

    def _pin(self, row: int | None, shot: Shot) -> Pin | None:
        """Tell the tracker what the follower knows better."""
        keeper, follower = self.keeper, self.keeper.follower
        if follower is None or (keeper.example is None and (follower.lost or shot.image is None)):
            return None
        jumped, self._trail = follower.trail is not self._trail, follower.trail
        return Pin(keeper.id, -1 if row is None else row, jumped and follower.found_again)

    def step(
        self,
        objects: Array,
        view: View,
        footing: Footing,
        task: Task,
        config: GazeConfig,
        target_id: int,
    ) -> Sight:
        """Return the priority map with ids, and bring the tracks up to date."""
        tracker, keeper, camera = self.tracker, self.keeper, footing.view.camera
        shot = self._shot(objects, view, footing, config.recall_s)
        claim, labels = self._weighed(shot, task, config)
        order, winner = ranking(claim.objects, task.min_match)
        objects, labels = claim.objects.take(order), labels.take(order)
        measured = keeper.measured(claim, shot).take(order)
        pin = self._pin(None if claim.row is None else order.tolist().index(claim.row), shot)
        blur = footing.speed * _POSE_ERROR_S
        tracker.update(measured, camera, footing.pose, blur, shot.stamp_s, target_id, pin)
        objects["id"] = measured["id"]
        pieces = objects["id"][claim.parts[order] & (claim.row is not None)]
        if target_id and not pin and task.places:
            appraise(objects, task, self._tva, objects["id"] == target_id, labels)
            order, winner = ranking(objects, task.min_match)
            measured = objects = objects.take(order)
            labels = labels.take(order)
            tracker.find_rows(objects)
        tracker.score(measured, task.min_match, shot.stamp_s)
        rays = tracker.tracks["direction"] @ footing.pose
        in_view = camera.contains(camera.pixels(rays), 0.03 * camera.width) & (rays[:, 2] > 0)
        spared = keeper.id if keeper.holds else 0
        tracker.forget(in_view, footing.step_s, shot.stamp_s, config.patience_s, spared)
        return Sight(objects, labels, winner, measured, tracker.with_ids(pieces))

    def box(self, target: Array, track: np.void | None, footing: Footing) -> Box | None:
        """Return where the target is, or should be, in the newest frame."""
        camera, follower = footing.view.camera, self.keeper.follower
        if follower and self.keeper.holds and self.keeper.id == target["id"][0]:
            return clipped(follower.trail.box, camera) if follower.trail.in_view else None
        if track is None:
            return None
        x, y, wide, high = bounding_boxes(target)[0].tolist()
        if track["row"] >= 0:
            return clipped((x, y, wide, high), camera)
        ray = track["direction"] @ footing.pose
        box = box_around(camera.pixels(ray[None])[0], np.array([wide, high]))
        return clipped(box, camera) if ray[2] > 0 else None
