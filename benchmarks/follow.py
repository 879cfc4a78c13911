"""Given one box, does the reported box stay on the thing, come back to it, and not invent it?"""

import csv
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import cv2
import numpy as np

from tva_gaze.gaze import Detection, Observer
from tva_gaze.model import Camera, InputError, Task
from tva_gaze.model.boxes import clipped
from tva_gaze.model.camera import Box
from tva_gaze.model.records import Array

from .clips import FOV_DEG, Clip, clips
from .report import table

_LEAD_IN = 10
_DARK_GREY = 20
_SLOW_HZ, _LATE_S = 2, 0.3
GROUPS = ("things", "people")
TRIALS = ("Hold", "Return", "Absent", "With detections", "... at 2 Hz, 300 ms late")
HOLD, RETURN, ABSENT, DETECTED, LATE = TRIALS


@lru_cache(2)
def _clip(path: Path) -> Clip:
    return Clip(path, False)


@dataclass(frozen=True)
class Run:
    """One target in one clip. A third of the people, and of the things' clips, are held out."""

    path: Path
    id: int
    taught: int
    last: int
    fps: int
    group: str
    held_out: bool

    def truth(self) -> dict[int, Array]:
        """Return the target's box, by frame."""
        rows = np.loadtxt(self.path / "boxes.csv", delimiter=",", skiprows=1)
        return {int(row[0]): row[2:] for row in rows if row[1] == self.id}

    def detections(self) -> dict[int, list[Detection]]:
        """Return the clip's own detections, by frame."""
        found: dict[int, list[Detection]] = {}
        with (self.path / "detections.csv").open() as file:
            for frame, *box, score, label in list(csv.reader(file))[1:]:
                detection = Detection(tuple(map(float, box)), label, float(score))
                found.setdefault(int(frame), []).append(detection)
        return found

    def frames(self, trial: str) -> Iterator[tuple[int, Array, bool]]:
        """Yield each frame's number and image in a trial, and whether it is scored."""
        frames, fps = _clip(self.path).frames, self.fps
        seconds = {RETURN: 7, ABSENT: 4}.get(trial)
        last = self.taught + seconds * fps - 1 if seconds else self.last
        last = last if trial == ABSENT else min(last, self.last)
        if trial == RETURN and last < self.taught + 5 * fps - 1:
            return
        for index in range(max(self.taught - _LEAD_IN, 0), last + 1):
            since = index - self.taught
            if trial == ABSENT and since >= fps:
                other = _clip(self.path.parents[1] / "motion/davis_breakdance").frames
                image = cv2.resize(other[(since - fps) % len(other)], frames[0].shape[1::-1])
            elif trial == RETURN and fps <= since < 3 * fps:
                image = np.full_like(frames[0], _DARK_GREY)
            else:
                image = frames[index]
            yield index, image, since >= {RETURN: 4 * fps, ABSENT: 2 * fps}.get(trial, 1)


def runs(data: Path) -> list[Run]:
    """Return the runs of follow/runs.csv."""
    kept = {
        c.path: c.held_out for c in clips(data / "follow", "otb_*") + clips(data / "search", "*")
    }
    with (data / "follow/runs.csv").open() as file:
        rows = list(csv.reader(file))[1:]
    return [
        Run(data / clip, *map(int, numbers), group, kept.get(data / clip, index % 3 == 1))
        for index, (clip, *numbers, group) in enumerate(rows)
    ]


class Ours:
    """`Observer`, with the default task."""

    def __init__(self, run: Run, trial: str) -> None:
        self._observer, self._fps, self._trial = Observer(Task.from_words("moving")), run.fps, trial
        self._detections = run.detections() if trial in (DETECTED, LATE) else {}
        self._taught = False

    def step(self, index: int, image: Array) -> Box | None:
        """Return the target's box in the next frame."""
        shown = index - round(_LATE_S * self._fps)
        if self._trial == LATE and shown % round(self._fps / _SLOW_HZ) == 0:
            self._observer.gaze.detect(self._detections.get(shown, []), shown / self._fps)
        now = self._detections.get(index, []) if self._trial == DETECTED else None
        camera = Camera.from_fov(*image.shape[1::-1], FOV_DEG)
        box = self._observer.step(image, index / self._fps, camera, detections=now).box
        return box if self._taught else None

    def teach(self, image: Array, box: Array) -> None:
        """Take the box of the last frame. A refusal misses every frame."""
        with suppress(InputError):
            self._observer.follow(box)
            self._taught = True


class OpenCv:
    """One of opencv-contrib's trackers."""

    def __init__(self, name: str, *_: object) -> None:
        self._tracker, self._taught = getattr(cv2, f"Tracker{name}_create")(), False

    @staticmethod
    def available() -> bool:
        """Tell whether they are installed, and say so if not."""
        if not (found := hasattr(cv2, "TrackerCSRT_create")):
            print("\nThe peers for following need opencv-contrib; see docs/benchmarks.md.")
        return found

    def step(self, index: int, image: Array) -> Box | None:
        """Return the target's box in the next frame."""
        found, box = self._tracker.update(image) if self._taught else (False, None)
        return box if found else None

    def teach(self, image: Array, box: Array) -> None:
        """Take the box of the last frame."""
        self._tracker.init(image, np.rint(box).astype(int).tolist())
        self._taught = True


Method = Callable[[Run, str], Ours | OpenCv]


def is_right(box: Box | None, truth: Array) -> bool:
    """Tell whether the centre of a reported box lies in the true one."""
    if box is None:
        return False
    offset = np.add(box[:2], np.divide(box[2:], 2)) - truth[:2]
    return bool(((offset >= 0) & (offset <= truth[2:])).all())


def score(method: Method, run: Run, trial: str, costs_s: list[float]) -> float:
    """Return the share of right frames, or NaN if the run has none to score; note CPU times."""
    if trial in (DETECTED, LATE) and not (run.path / "detections.csv").exists():
        return np.nan
    follower, truth, right = method(run, trial), run.truth(), []
    for index, image, scored in run.frames(trial):
        started_s = time.thread_time()
        box = follower.step(index, image)
        costs_s += [time.thread_time() - started_s] * (scored and trial == HOLD)
        if index == run.taught:
            follower.teach(image, truth[index])
        if scored and trial == ABSENT:
            right.append(box is None)
        elif scored and index in truth:
            inside = clipped(truth[index], Camera.from_fov(*image.shape[1::-1], FOV_DEG))
            if inside and inside[2] * inside[3] > truth[index][2:].prod() / 2:
                right.append(is_right(box, truth[index]))
    return float(np.mean(right)) if right else np.nan


def _rows(name: str, method: Method, listed: list[Run], trials: tuple[str, ...]) -> Iterator[list]:
    costs_s: list[float] = []
    scores = np.array([[score(method, run, trial, costs_s) for trial in trials] for run in listed])
    parts = {name: (False, True), "... runs used in tuning": (False,), "... runs held out": (True,)}
    for label, kept in list(parts.items())[: 3 if method is Ours else 1]:
        groups = [scores[[r.group == g and r.held_out in kept for r in listed]] for g in GROUPS]
        cells = [
            " / ".join(f"{np.nanmean(g[:, i]):.2f}" for g in groups if np.isfinite(g[:, i]).any())
            for i in range(len(trials))
        ]
        cost = 1000 * float(np.median(costs_s)) if label == name else ""
        yield [label, *cells, *[""] * (len(TRIALS) - len(trials)), cost]


def _table(rows: Iterator[list]) -> None:
    table("Following: things / people", ["Method", *TRIALS, "ms a frame"], rows)


def run(data: Path) -> None:
    """Print the shares of right frames. The time includes the whole attention model."""
    _table(_rows("tva_gaze", Ours, runs(data), TRIALS))


def run_peers(data: Path) -> None:
    """Print the same for OpenCV's trackers, which need opencv-contrib."""
    if not OpenCv.available():
        return
    peers = ("KCF", "CSRT")
    _table(
        row
        for n in peers
        for row in _rows(f"OpenCV {n}", partial(OpenCv, n), runs(data), TRIALS[:3])
    )
