"""What a user says about footage: which thing to follow, and what a detector found in it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..core.errors import InputError
from ..core.schema import as_number
from ..gaze.detection import Detection
from ..gaze.selection import Decision, Gaze
from ..model.boxes import checked_box, inscribe
from ..model.camera import Box, Camera
from ..model.tasks.labels import fold
from .detections import read_detections
from .frames import Frame


def numbers(option: str, text: str, names: str) -> list[float]:
    """Read as many numbers as there are `names`, such as "X,Y"."""
    values = text.replace(",", " ").split()
    if len(values) != len(names.split(",")):
        raise InputError(f"{option} takes {names}, not {text!r}")
    return [as_number(option, value) for value in values]


@dataclass(frozen=True)
class Cue:
    """The box of the thing to follow, in one frame."""

    frame: int
    box: Box

    @classmethod
    def parse(cls, option: str, text: str) -> "Cue":
        """Read FRAME:X,Y,W,H."""
        frame, _, box = (part.strip() for part in text.partition(":"))
        if not (frame.isdecimal() and len(frame) < 16 and box):
            raise InputError(f"{option} takes FRAME:X,Y,W,H with frames from 0, not {text!r}")
        x, y, wide, high = numbers(option, box, "X,Y,W,H")
        return cls(int(frame), (x, y, wide, high))

    def checked(self, camera: Camera) -> Box:
        """Return the part of the box that lies in the image; refuse it if there is none."""
        return checked_box(self.box, camera)

    def awaited(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """Pass frames on. Refuse a box that cannot be followed, as early as that shows."""
        last = -1
        for frame in frames:
            if last < 0:
                self.checked(frame.camera)
            if last < self.frame < frame.index:
                raise self.missed(frame.index)
            last = frame.index
            yield frame
        if last < self.frame:
            raise self.missed(last)

    def missed(self, last_frame: int) -> InputError:
        """Return the error for footage that has come to `last_frame` without this one."""
        why = f"the last is {last_frame}" if last_frame < self.frame else "it cannot be decoded"
        return InputError(f"there is no frame {self.frame} to follow from: {why}")


def taught_decision(gaze: Gaze, cue: Cue, camera: Camera, decision: Decision) -> Decision:
    """Follow a box of the frame just decided on; return that decision with the new target."""
    box, target = cue.checked(camera), np.zeros(1, decision.objects.dtype)
    gaze.follow(box)
    inscribe(np.array([box]), target, camera)
    target["id"] = gaze.followed_id
    return replace(
        decision,
        target=target,
        goal=None,
        acquired=False,
        state="fixating",
        box=box,
        target_label="",
    )


class RecordedDetector:
    """Answers from a table of detections, whose detector may have seen only every n-th frame."""

    def __init__(self, path: Path) -> None:
        self._by_frame, self.skipped = read_detections(path)
        self.frames = sorted(self._by_frame)
        self.labels = {fold(row[1]) for rows in self._by_frame.values() for row in rows} - {""}
        stride = np.median(np.diff(self.frames)) if len(self.frames) > 1 else 1
        self._overdue = int(1.5 * stride)

    def __call__(self, frame: int) -> list[Detection] | None:
        """Return a frame's detections; None if it lies between two that the detector saw."""
        if frame in self._by_frame:
            return [Detection(*row) for row in self._by_frame[frame]]
        earlier = bisect_left(self.frames, frame)
        return None if earlier and frame - self.frames[earlier - 1] < self._overdue else []
