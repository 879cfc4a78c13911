"""Taught from one box, does the winner stay inside the target's box?"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from tva_gaze.model import InputError, Task

from . import peers
from .clips import RATE_HZ, Clip, clips
from .report import table

_TAUGHT_ON, _FIRST_FRAME = 10, 15
Points = Iterator[tuple[float, float] | None]


def _model(clip: Clip) -> Points:
    model, taught = clip.model(), False
    for index, frame in enumerate(clip.frames):
        scene = model.step(frame, index / RATE_HZ)
        if index == _TAUGHT_ON:
            with suppress(InputError):  # a refusal misses every frame
                model.task, taught = Task.from_example(scene, clip.boxes[index]), True
        yield (scene.winner.x, scene.winner.y) if taught and scene.winner else None


def _back_projection(clip: Clip) -> Points:
    return map(peers.back_projection(clip.frames[_TAUGHT_ON], clip.boxes[_TAUGHT_ON]), clip.frames)


def _centre(clip: Clip) -> Points:
    return ((frame.shape[1] / 2, frame.shape[0] / 2) for frame in clip.frames)


def _hits(clip: Clip, method: Callable[[Clip], Points]) -> float:
    judged = [
        (clip.boxes[i], p)
        for i, p in enumerate(method(clip))
        if i >= _FIRST_FRAME and i in clip.boxes
    ]
    return float(
        np.mean(
            [p is not None and all((box[:2] <= p) & (p <= box[:2] + box[2:])) for box, p in judged]
        )
    )


def run(data: Path) -> None:
    """Print the share of hits."""
    sets = [clips(data / "motion", "davis_*"), clips(data / "search", "*")]
    rows = []
    for name, method in {
        "tva_gaze": _model,
        "Colour back-projection": _back_projection,
        "The image's centre": _centre,
    }.items():
        scored = [[(clip.held_out, _hits(clip, method)) for clip in group] for group in sets]
        parts = {
            name: (False, True),
            "... clips used in tuning": (False,),
            "... clips held out": (True,),
        }
        for label, kept in list(parts.items())[: 3 if method is _model else 1]:
            means = [np.mean([hits for held, hits in group if held in kept]) for group in scored]
            rows.append([label, *(f"{value:.3f}" for value in (*means, np.mean(means)))])
    table("Search by example: hit", ["Method", "DAVIS", "OTB and VOT", "Mean"], rows)
