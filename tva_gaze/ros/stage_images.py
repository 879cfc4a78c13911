"""Gives each array of a stage the image that it describes."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from ..media.timing import MAX_RATE_HZ
from ..model.records import Array
from .base import GazeNode
from .feed import CameraFeed, Shot
from .stages import receive
from .wire import Header, Stage

_BACKLOG = 12  # frames by which the arrays may trail the images, besides the look-ahead
_QUEUE = 4
_WAIT_S = 0.1  # for an image that comes after its array
_ALIVE_S = 0.5
_NEVER_S = 3600.0


class StageImages:
    """Calls back with each array, in order, and with its `view.image` if that has come.

    An image sets out before the array made from it, so there is seldom a wait. There is none while
    no images come at all. Nodes in one process share the decoded frame.
    """

    def __init__(self, node: GazeNode, topic: str, callback: Callable[[Stage], None]) -> None:
        self._node, self._callback = node, node.guarded(callback)
        settings = node.settings
        self._shots: deque[Shot] = deque(maxlen=_BACKLOG + settings.motion.look_ahead_frames)
        self._waiting: deque[tuple[float, Stage]] = deque()
        self.passed: deque[tuple[Header, float]] = deque(
            maxlen=round(settings.gaze.recall_s * MAX_RATE_HZ)
        )
        """The header and capture time of the last arrays."""
        # A feed that starts inactive leaves the camera's troubles for the pathways to report.
        feed = CameraFeed.of(node) if node.hub else CameraFeed(node, active=False, depth=_QUEUE)
        feed.active, feed.drops_padding = True, bool(node.hub)
        feed.listeners.insert(0, self._on_shot)
        self._tick = node.every(_NEVER_S, self._pass_on)
        receive(node, topic, self._on_stage)

    def _on_shot(self, shot: Shot) -> None:
        self._shots.append(shot)
        self._pass_on()

    def _on_stage(self, stage: Stage) -> None:
        self._waiting.append((time.monotonic() + _WAIT_S, stage))
        self._pass_on()

    def _image_of(self, stage: Stage) -> Array | None:
        """Return the image with the stage's header; of several, the one taken nearest in time."""
        view = stage.view
        same = [shot for shot in self._shots if shot.header == stage.header]
        shot = min(same, key=lambda one: abs(one.stamp_s - view.stamp_s), default=None)
        fits = shot and shot.image.shape[:2] == (view.camera.height, view.camera.width)
        return shot.image if shot and fits else None

    def _pass_on(self) -> None:
        while self._waiting:
            due_s, stage = self._waiting[0]
            image = self._image_of(stage)
            coming = self._shots and 0 < stage.view.stamp_s - self._shots[-1].stamp_s < _ALIVE_S
            if image is None and coming and time.monotonic() < due_s:
                self._tick.due_s = due_s
                return
            self._waiting.popleft()
            while image is not None and self._shots[0].image is not image:
                self._shots.popleft()
            self._node.counts["without_image"] += image is None
            self.passed.append((stage.header, stage.view.stamp_s))
            self._callback(replace(stage, view=replace(stage.view, image=image)))
