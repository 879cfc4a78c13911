"""A simulator's part as the user: it boxes the chosen thing, starts the play, and films it."""

import math
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from .. import msg, srv
from ..core.errors import InputError
from ..core.yaml_io import user_path
from ..media.overlay import beside, canvas, draw_target
from ..media.timing import seconds
from ..media.video_writer import VideoWriter
from ..model.camera import Camera
from ..model.records import Array
from ..ros.base import GazeNode
from ..sim.cards import bearing_of, carried_box, outline
from ..sim.crowd import Score
from ..sim.optics import Lens
from ..sim.plays import CrowdPlay, Play

_READY_FRAMES = 5
_ATTEMPTS = 5  # a slow start can lose the box's image
_MAX_PENDING = 30
_SAME_STAMP_S = 1e-3


def open_video(name: str, rate_hz: float) -> VideoWriter | None:
    """Return the writer for `video:=`, if one was asked for."""
    if not name:
        return None
    user_path(name).parent.mkdir(parents=True, exist_ok=True)
    return VideoWriter(user_path(name), rate_hz)


def close_video(video: VideoWriter | None, name: str) -> None:
    """Finish it, and say where it is."""
    if video:
        video.close()
        if user_path(name).is_file():
            print(f"Video: {user_path(name)}")


class Shot(NamedTuple):
    """One image of the head."""

    stamp_s: float
    time_s: float
    """The simulator's."""
    image: Array
    bearing: Array


class Presenter:
    """Give it each of the head's `shots`, and call `step` with the simulator's time."""

    def __init__(self, node: GazeNode, play: Play, lens: Lens, video: VideoWriter | None) -> None:
        self._node, self._play, self._lens, self._video = node, play, lens, video
        self._camera = Camera.from_fov(lens.width, lens.height, lens.fov_deg)
        self.shots: deque[Shot] = deque(maxlen=45)
        self.score = Score() if isinstance(play, CrowdPlay) and play.chosen else None
        self._follow = node.create_client(srv.Follow, "follow")
        self._answer: Any = None
        self._seen = self._attempts = 0
        self._ready = False
        self._pool = ThreadPoolExecutor(1)
        self._pending: deque[Future[None]] = deque()
        self._targets = node.listen(msg.Target, "target", 30, self._on_target, wake=False)

    def _ask(self, shot: Shot, stamp: Any) -> None:
        if self._play.chosen is None:
            self._ready = True
        elif self._answer is None and self._follow.service_is_ready():
            rays, box = self._play.chosen
            x, y, width, height = carried_box(self._lens.projection(shot.bearing) @ rays, box)
            request = srv.Follow.Request(
                stamp=stamp, box=msg.Box(x=x, y=y, width=width, height=height)
            )
            self._answer, self._attempts = self._follow.call_async(request), self._attempts + 1

    def _on_target(self, target: Any) -> None:
        stamp_s, self._seen = seconds(target.header.stamp), self._seen + 1
        shot = next(
            (s for s in tuple(self.shots) if abs(s.stamp_s - stamp_s) < _SAME_STAMP_S), None
        )
        if shot and not self._ready and self._seen >= _READY_FRAMES:
            self._ask(shot, target.header.stamp)
        if shot is None or shot.time_s < self._play.start_s:
            return
        if self.score:
            box, to_rays = target.box, np.linalg.inv(self._lens.projection(shot.bearing))
            boxed = bearing_of(to_rays, (box.x + box.width / 2, box.y + box.height / 2))
            play_s = self._play.elapsed_s(shot.time_s)
            self.score.add(play_s, shot.bearing, target.id, boxed if box.width else None)
        if self._video and len(self._pending) < _MAX_PENDING:
            self._pending.append(self._pool.submit(self._film, self._video, shot, target))

    def _film(self, video: VideoWriter, shot: Shot, target: Any) -> None:
        box, (wide, projection) = target.box, self._play.wide(shot.time_s)
        shown = (box.x, box.y, box.width, box.height) if box.width else None
        seen = draw_target(
            canvas(shot.image), self._camera, shown, target.state, target.id, target.label
        )
        to_wide = projection @ np.linalg.inv(self._lens.projection(shot.bearing))
        view = outline(to_wide, shot.image.shape[1::-1])
        video.write(beside(wide, view, seen, self._play.caption(shot.time_s)), shot.time_s)

    def step(self, time_s: float) -> bool:
        """Start the play once the nodes see it and have taken the box; tell if that is now."""
        self._targets.drain()  # one for each step would fall behind on a busy machine
        if not self._ready and self._answer is not None and self._answer.done():
            answer, self._answer = self._answer.result(), None
            self._ready = answer.success
            if not answer.success and self._attempts >= _ATTEMPTS:
                self._node.failure = InputError(f"the box was refused: {answer.message}")
        if starts := self._ready and math.isinf(self._play.start_s):
            self._play.start(time_s)
        while self._pending and self._pending[0].done():
            if error := self._pending.popleft().exception():
                self._node.failure = InputError(str(error))
        if self._play.error:
            self._node.failure = InputError(f"the footage broke off: {self._play.error}")
        return starts

    def close(self) -> None:
        """Finish the pictures, and print how the chosen figure was followed."""
        self._play.close()
        self._pool.shutdown()
        if self.score and (summary := self.score.summary()):
            print(summary)
