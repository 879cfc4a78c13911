"""CPU time of following and of detections, interleaved with the model alone and with CSRT."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from tva_gaze.gaze import Detection, GazeConfig, Observer
from tva_gaze.model import AttentionModel, Camera, Task
from tva_gaze.model.records import Array

from .clips import FOV_DEG, RATE_HZ, footage
from .follow import HOLD, OpenCv, runs
from .report import table
from .speed import VGA, cpu_ms

_TAUGHT_ON, _FRAMES = 10, 40
_SHORT_RECALL = GazeConfig(recall_s=0.5)  # full after a few frames, as it is in any longer use
_DETECTIONS = 100


def _race(frames: list[Array], box: Array, fps: int) -> Array:
    """Return the median ms of the model, of `Observer.step` while following, and of CSRT."""
    camera = Camera.from_fov(*frames[0].shape[1::-1], FOV_DEG)
    observer = Observer(Task.from_words("moving"), gaze=_SHORT_RECALL)
    model, csrt, laps = AttentionModel(camera), OpenCv("CSRT"), []
    for index, frame in enumerate(frames):
        steps = (
            partial(model.step, frame, index / fps),
            partial(observer.step, frame, index / fps, camera),
        )
        laps.append([*map(cpu_ms, steps), cpu_ms(csrt.step, index, frame)])
        if index == _TAUGHT_ON:
            observer.follow(box)
            csrt.teach(frame, box)
    return np.median(laps[_TAUGHT_ON + 1 :], axis=0)


def _row(name: str, times_ms: Array) -> list[object]:
    model, whole, csrt = times_ms.tolist()
    return [name, model, whole, csrt, (whole - model) / csrt, whole / csrt]


def _following(data: Path) -> Iterator[list[object]]:
    races = []
    for one in runs(data)[::4]:
        frames = [image for _, image, _ in islice(one.frames(HOLD), _FRAMES)]
        races.append(_race(frames, one.truth()[one.taught], one.fps))
    yield _row("Every fourth run, at its own size and rate", np.mean(races, axis=0))
    for size, side in ((VGA, 10), (VGA, 100), (VGA, 400), ((1920, 1080), 1000)):
        box = np.array([*np.subtract(size, side) / 2, side, side])
        times_ms = _race(footage(data, size, count=_FRAMES), box, RATE_HZ)
        yield _row("A box of {} pixels in {}x{}".format(side, *size), times_ms)


def _detections(data: Path) -> Iterator[list[object]]:
    camera, rng, laps = Camera.from_fov(*VGA, FOV_DEG), np.random.default_rng(0), []
    boxes = rng.uniform((0, 0, 15, 30), (600, 400, 40, 80), (_DETECTIONS, 4))
    observers = [Observer(Task.from_words("moving"), gaze=_SHORT_RECALL) for _ in range(2)]
    for index, frame in enumerate(footage(data, VGA)):
        found = [Detection(tuple(box), "person", 0.9) for box in boxes.tolist()]
        turn = 1 if index % 2 else -1  # whichever goes second finds the code in the cache
        pairs = list(zip(observers, (None, found), strict=True))[::turn]
        laps.append(
            [cpu_ms(o.step, frame, index / RATE_HZ, camera, None, d) for o, d in pairs][::turn]
        )
    without, given = np.median([laps[20::2], laps[21::2]], axis=1).mean(axis=0).tolist()
    yield [without, given, given - without]


def run(data: Path) -> None:
    """Print the times. Those of following need opencv-contrib."""
    table(
        f"Observer.step with {_DETECTIONS} detections, ms",
        ["Without", "With", "More"],
        _detections(data),
    )
    if OpenCv.available():
        head = [
            "Scene",
            "Model, ms",
            "Following too, ms",
            "CSRT, ms",
            "Added, of CSRT",
            "Whole, of CSRT",
        ]
        table("CPU time of following", head, _following(data))
