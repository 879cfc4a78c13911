"""What goes on in front of a live simulated head. A play stands still until it is started."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import dropwhile

import numpy as np

from ..core.errors import InputError
from ..media.cues import Cue
from ..media.frames import Frame
from ..media.sources import open_source
from ..model.camera import Box
from ..model.records import Array
from ..settings import Settings
from . import crowd
from .cards import Card
from .optics import Lens, Renderer
from .screen import Screen
from .world import World

WIDE_LENS = Lens(880, 480, 90.0, noise_grey=0)
_AHEAD_S = 0.1  # by which footage is decoded before it is shown


class Play:
    """Times are the simulator's."""

    def __init__(self) -> None:
        self.start_s = math.inf
        self.error = ""
        """Why it cannot go on, if so."""
        self.chosen: tuple[Array, Box] | None = None
        """The thing to follow, before the start: a card's `rays`, and a box in that card."""

    def start(self, time_s: float) -> None:
        """Let it begin now."""
        self.start_s = time_s

    def elapsed_s(self, time_s: float) -> float:
        """Return the play's own time."""
        return max(time_s - self.start_s, 0.0)

    def cards(self, time_s: float) -> list[Card]:
        """Return the scene, as `World.cards`."""
        raise NotImplementedError

    def wide(self, time_s: float) -> tuple[Array, Array]:
        """Return a picture of the whole scene, and the matrix from directions to its pixels."""
        raise NotImplementedError

    def caption(self, time_s: float) -> str:
        """Return what is happening, if that is known."""
        return ""

    def close(self) -> None:
        """Let go of what it reads."""


class CrowdPlay(Play):
    """The figures of `crowd`, in whichever simulator."""

    def __init__(self, boxed: bool) -> None:
        super().__init__()
        self.chosen = crowd.CHOSEN.body(0) if boxed else None

    def cards(self, time_s: float) -> list[Card]:
        """Return the figures and the partition."""
        return crowd.cards(self.elapsed_s(time_s))

    def caption(self, time_s: float) -> str:
        """Return what the chosen figure does."""
        return crowd.caption(self.elapsed_s(time_s)) if self.chosen else ""


class DrawnCrowd(CrowdPlay):
    """The figures before a panorama."""

    def __init__(self, boxed: bool, panorama: Array) -> None:
        super().__init__(boxed)
        self._room = Renderer(World(panorama=panorama), WIDE_LENS)(0, np.zeros(2), np.zeros(2))
        for time_s in np.arange(0, crowd.PERIOD_S, 0.1):  # or the first paces would stutter
            crowd.cards(time_s)

    def wide(self, time_s: float) -> tuple[Array, Array]:
        """Return the view of a wide camera that stands where the head does."""
        image = self._room.copy()
        for card in self.cards(time_s):
            card.draw(image, WIDE_LENS.matrix)
        return image, WIDE_LENS.matrix


class FootagePlay(Play):
    """Footage on a screen, from the cue's frame on and then again. It is read in a thread."""

    def __init__(
        self, name: str, settings: Settings, rate_hz: float | None, cue: Cue | None, kept_s: float
    ) -> None:
        super().__init__()
        self._open = partial(open_source, name, settings, rate_hz)
        self.source = self._open()
        if cue and self.source.live:
            raise InputError("a live source has no frame to name: draw the box on the live page")
        self._frames: Iterator[Frame] = iter(self.source)
        if cue:
            self._frames = dropwhile(lambda f: f.index < cue.frame, cue.awaited(self._frames))
        first = Screen(next(self._frames))
        self.chosen = (first.rays, cue.checked(first.frame.camera)) if cue else None
        self._shown, self._kept_s = deque([(-math.inf, first)]), kept_s
        self._lock, self._closed = threading.Lock(), threading.Event()

    def start(self, time_s: float) -> None:
        """Let it begin now."""
        super().start(time_s)
        if self.source.length != 1:
            offset_s = time.monotonic() - time_s
            threading.Thread(target=self._read, args=(offset_s,), daemon=True).start()

    def _timed(self) -> Iterator[tuple[float, Frame]]:
        """Yield the frames after the first, for ever, with the time since the one before."""
        source, frames, last_s = self.source, self._frames, self._shown[0][1].frame.stamp_s
        while True:
            for frame in frames:
                step_s, last_s = frame.stamp_s - last_s, frame.stamp_s
                yield step_s if 0 < step_s < 2 else 1 / source.rate_hz, frame
            frames, last_s = iter(self._open()), math.inf

    def _read(self, offset_s: float) -> None:
        due_s = self.start_s
        try:
            for step_s, frame in self._timed():
                now_s = time.monotonic() - offset_s
                due_s = now_s if self.source.live else max(due_s + step_s, now_s - _AHEAD_S)
                if self._closed.wait(max(due_s - _AHEAD_S - now_s, 0)):
                    return
                with self._lock:
                    self._shown.append((due_s, Screen(frame)))
                    while self._shown[1][0] < now_s - self._kept_s:
                        self._shown.popleft()
        except (InputError, OSError) as error:
            self.error = str(error)

    def _screen(self, time_s: float) -> Screen:
        with self._lock:
            due = (screen for due_s, screen in reversed(self._shown) if due_s <= time_s)
            return next(due, self._shown[0][1])

    def cards(self, time_s: float) -> list[Card]:
        """Return the screen."""
        return [self._screen(time_s).card]

    def wide(self, time_s: float) -> tuple[Array, Array]:
        """Return the footage's own frame."""
        card = self._screen(time_s).card
        return card.picture, np.linalg.inv(card.rays)

    def close(self) -> None:
        """Stop reading."""
        self._closed.set()
