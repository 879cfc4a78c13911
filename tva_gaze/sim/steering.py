"""Footage as the virtual head sees it, while the gaze steers that head. Repeatable, without ROS."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from ..gaze.detection import Detection
from ..gaze.selection import Decision
from ..gaze.view import View
from ..head.config import CommandConfig, HeadConfig
from ..media.cues import Cue, taught_decision
from ..media.frames import Frame
from ..model import Scene, Task
from ..model.boxes import clipped
from ..model.lookahead import LookAhead
from ..model.records import Array, centres
from ..settings import CameraConfig, Settings, TopicsConfig
from .cards import Card, carried, carried_box
from .head import Build
from .loop import Log, Loop
from .screen import SURROUND, Screen, facing, shots_a_frame
from .world import World


@dataclass(frozen=True, eq=False)
class Glance:
    """The head's look at one frame of the footage."""

    frame: Frame
    scene: Scene
    decision: Decision
    """In the pixels of the head's image."""
    bearing: Array
    to_footage: Array
    """The homography from the head's image to the frame."""

    @property
    def image(self) -> Array:
        """Return the head's image."""
        assert self.scene.image is not None
        return self.scene.image

    @property
    def fovea(self) -> Array:
        """Return the frame's pixel on the optical axis."""
        camera = self.scene.camera
        return carried(self.to_footage, np.array([[camera.cx, camera.cy]]))[0]

    def _placed(self, objects: Array) -> Array:
        objects, before = objects.copy(), centres(objects)
        after, right, below = (
            carried(self.to_footage, before + step) for step in np.array([[0, 0], [1, 0], [0, 1]])
        )
        scale = np.sqrt(np.abs((right - after)[:, 0] * (below - after)[:, 1]))
        objects["x"], objects["y"] = after.T
        objects["major"] *= scale
        objects["minor"] *= scale
        return objects

    def in_footage(self) -> Decision:
        """Return the decision in the frame's pixels. The features stay as the head saw them."""
        decision = self.decision
        box = decision.box and carried_box(self.to_footage, decision.box)
        return replace(
            decision,
            objects=self._placed(decision.objects),
            target=None if decision.target is None else self._placed(decision.target),
            box=box and clipped(box, self.frame.camera),
        )


def _for_screen(settings: Settings, screen: Screen) -> Settings:
    """Describe a head that reaches the whole screen, and no more."""
    own = settings.head
    pan, tilt = (np.radians(screen.half_deg) + HeadConfig.limit_margin).tolist()
    head = HeadConfig(
        pan_limits=(-pan, pan),
        tilt_limits=(-tilt, tilt),
        max_speed=own.max_speed,
        max_acceleration=own.max_acceleration,
    )
    return replace(
        settings, head=head, command=CommandConfig(), camera=CameraConfig(), topics=TopicsConfig()
    )


class Steering(Loop):
    """Iterate over it for a glance at each frame. The frames are shown evenly, at `rate_hz`.

    With a `cue`, the head waits on that box until its frame comes. `detect` gives a frame's
    detections. Both are in the footage's pixels.
    """

    def __init__(
        self,
        frames: Iterable[Frame],
        rate_hz: float,
        task: Task,
        settings: Settings,
        cue: Cue | None = None,
        detect: Callable[[int], list[Detection] | None] = lambda _: None,
    ) -> None:
        screens = map(Screen, frames)
        self._screen = next(screens)
        self._screens, self._shots = chain([self._screen], screens), shots_a_frame(rate_hz)
        build = Build(frame_rate_hz=rate_hz * self._shots)
        if cue:
            build = facing(build, self._screen.rays, cue.checked(self._screen.frame.camera))
        world = World(panorama=SURROUND, cards=self._show)
        super().__init__(world, task, build, _for_screen(settings, self._screen))
        self._cue, self._detect, self._ended, self._count = cue, detect, False, 0
        self._filmed: deque[tuple[float, Screen | None]] = deque()
        self._ahead: LookAhead[tuple[float, Screen | None]] = LookAhead()
        self._glances: deque[Glance] = deque()
        self.epoch_s = 1.0  # a stamp of zero would mean none
        self.enable(cue is None)

    def _show(self, time_s: float) -> list[Card]:
        """Put up the next frame, if it is due. Only a frame's first shot gives a result."""
        fresh = None
        if self._count % self._shots == 0:
            fresh = next(self._screens, None)
            self._screen, self._ended = fresh or self._screen, fresh is None
        self._count += 1
        self._filmed.append((time_s, fresh))
        return [self._screen.card]

    def _decide(self, scene: Scene, view: View) -> Decision:
        time_s, screen = self._ahead.step(self._filmed.popleft(), scene.motion.delay)
        if screen is None or not self._ahead.fresh:
            return super()._decide(scene, view)
        gaze, frame, bearing = self.observer.gaze, screen.frame, self.head.bearing_at(time_s)
        to_head = self.head.build.lens.projection(bearing) @ screen.rays
        if (found := self._detect(frame.index)) is not None:
            moved = [replace(one, box=carried_box(to_head, one.box)) for one in found]
            gaze.detect([one for one in moved if clipped(one.box, self.camera)], view.stamp_s)
        shown = decision = super()._decide(scene, view)
        if self._cue and self._cue.frame == frame.index:
            cue = replace(self._cue, box=carried_box(to_head, self._cue.checked(frame.camera)))
            shown = taught_decision(gaze, cue, self.camera, decision)
            decision = replace(decision, goal=None)
            self.enable(True)
        self._glances.append(Glance(frame, scene, shown, bearing, np.linalg.inv(to_head)))
        return decision

    def __iter__(self) -> Iterator[Glance]:
        period_s = 1 / self._settings.command.rate_hz
        step_s = period_s / math.ceil(period_s * self.head.build.frame_rate_hz)
        while not self._ended:
            self.log = Log()  # or it would grow with the footage
            self.tick(step_s)
            while self._glances:
                yield self._glances.popleft()
