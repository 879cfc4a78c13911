"""`tva-gaze task`, `teach` and `explain`."""

import sys
from argparse import Namespace
from itertools import count
from pathlib import Path

import numpy as np

from ..core.yaml_io import user_path
from ..gaze.observer import Observer
from ..media.cues import numbers
from ..media.frames import Frame
from ..media.overlay import canvas, draw_priority, label, with_legend
from ..media.sources import files_of, open_source, without_password
from ..media.writing import check_replaceable, write_signed
from ..model import InputError, Scene, Task
from ..model.records import centres
from ..model.tasks.explanation import Reason, explain
from .footage import files_given, scenes, settings_from

_RUN_UP_FRAMES = 300  # enough for the longest window, at the highest rate


def _scene_at(arguments: Namespace, task: Task) -> tuple[Frame, Scene]:
    settings, wanted, last = settings_from(arguments), arguments.frame, -1
    try:
        source = open_source(arguments.input, settings, arguments.fps, arguments.topic)
        run_up = min(
            int((settings.motion.history_frames + 10) * max(source.rate_hz / 30, 1)), _RUN_UP_FRAMES
        )
        frames = (frame for frame in source if (last := frame.index) >= wanted - run_up)
        for frame, scene in scenes(frames, Observer(task, settings, head=settings.head)):
            if frame.index == wanted:
                print(*(f"{note}\n" for note in source.notes), sep="", end="", file=sys.stderr)
                return frame, scene
            if frame.index > wanted:
                raise InputError(f"frame {wanted} is missing or cannot be decoded")
        raise InputError(f"frame {wanted} cannot be described: the last is {last}")
    except InputError as error:
        raise InputError(f"{without_password(arguments.input)}: {error}") from None


def print_task(arguments: Namespace) -> int:
    """Print the file that words expand to."""
    print(Task.parse(" ".join(arguments.words)).to_yaml(), end="", flush=True)
    return 0


def teach(arguments: Namespace) -> int:
    """Print a task for the thing in a box."""
    x, y, width, height = numbers("--box", arguments.box, "X,Y,W,H")
    _, scene = _scene_at(arguments, Task.from_words("moving"))
    print(Task.from_example(scene, (x, y, width, height)).to_yaml(), end="", flush=True)
    return 0


def _print_reasons(reasons: list[Reason]) -> None:
    print(f"  {'feature':12}{'value':>15}{'evidence':>10}{'share':>7}")
    for r in reasons:
        asked = "" if r.evidence is None else f"{r.evidence:10.2f}{r.share:7.0%}"
        print(f"  {r.feature:12}{r.value:>15}{asked}{'  fails' if r.failed else ''}")


def explain_frame(arguments: Namespace) -> int:
    """Print and draw why some objects of a frame won or lost."""
    if arguments.out:
        inputs = files_of(arguments.input) + files_given(arguments, settings_from(arguments))
        check_replaceable(user_path(arguments.out), inputs)
    frame, scene = _scene_at(arguments, Task.parse(arguments.task))
    objects, winner = scene.objects.records, scene.winner_index
    chosen = {*range(min(arguments.top, len(objects))), winner} - {-1}
    if arguments.at and len(objects):
        point = numbers("--at", arguments.at, "X,Y")
        chosen.add(int(np.linalg.norm(centres(objects) - point, axis=1).argmin()))
    picture = draw_priority(canvas(frame.image), scene.camera, objects, winner)
    scale, legend = picture.shape[1] / scene.camera.width, []
    outcome = ", no winner" if winner < 0 else ""
    print(f"Frame {frame.index}, task {scene.task.name!r}: {len(objects)} objects{outcome}")
    for index in sorted(chosen):
        one, (verdict, reasons) = scene.objects[index], explain(objects, index, winner, scene.task)
        place = f"#{index + 1} at ({one.x:.0f}, {one.y:.0f})"
        print(f"\n{place}, weight {one.weight:.2f}, match {one.match:.2f}: {verdict}")
        _print_reasons(reasons)
        label(picture, f"#{index + 1}", (int(one.x * scale), int(one.y * scale)))
        shares = ", ".join(f"{r.feature} {r.share:.0%}" for r in reasons if r.evidence is not None)
        legend += [f"#{index + 1} {verdict}", f"    weight {one.weight:.2f}: {shares}"]
    unused = (path for n in count(1) if not (path := Path(f"explain-{n}.png")).exists())
    path = user_path(arguments.out) if arguments.out else next(unused)
    write_signed(path, with_legend(picture, legend))
    print(f"\nDrawn in {path}")
    return 0
