"""`tva-gaze run`: the model on footage."""

import os
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from ..core.yaml_io import user_path
from ..gaze.observer import Observer
from ..gaze.selection import Decision
from ..gaze.view import View
from ..media.frames import Frame, Source
from ..media.images import is_grey
from ..media.overlay import MAX_WIDTH, canvas, draw_priority, draw_stages
from ..media.results import Scanpath, json_line
from ..media.sources import files_of, is_device_or_url, open_source, without_password
from ..media.writing import write_file, write_picture
from ..model import InputError, Scene, Task
from ..model.records import Array
from ..settings import Settings
from .artist import Artist
from .footage import files_given, observe, read_ahead, settings_from
from .output import SCANPATH, TABLE, Job, Output, folders_for

_OPTIONS = ("fps", "topic", "behaviour", "stills", "stages", "no_overlay")
"""The options that shape the results, beside the task and the configuration."""


@dataclass(frozen=True, eq=False)
class _Result:
    """What a run makes of one frame."""

    frame: Frame
    scene: Scene
    view: View
    decision: Decision | None
    """None without a behaviour."""

    @property
    def ranking(self) -> tuple[Array, int]:
        """Return the objects, and the winner's index among them."""
        if self.decision:
            return self.decision.objects, self.decision.winner_index
        return self.scene.objects.records, self.scene.winner_index

    def line(self) -> str:
        target_id = self.decision.target_id if self.decision else None
        return json_line(self.frame.index, self.frame.stamp_s, *self.ranking, target_id)

    def picture(self, stages: bool) -> Array:
        if stages:
            return draw_stages(self.frame.image, self.scene)
        target_id = self.decision.target_id if self.decision else 0
        width = self.frame.camera.width
        while width > MAX_WIDTH:  # halving is OpenCV's fast case
            width //= 2
        picture = canvas(self.frame.image, width)
        return draw_priority(picture, self.frame.camera, *self.ranking, target_id)


def _results(
    source: Source, task: Task, settings: Settings, arguments: Namespace
) -> Iterator[_Result]:
    """Yield each frame's result. Nothing here writes."""
    observer = Observer(task, settings, settings.gaze, settings.head)
    frames = source if source.live else read_ahead(source)  # a live frame must not wait
    result = None
    for frame, scene, view in observe(frames, observer, arguments.stills):
        if result and scene is result.scene:  # the frame only pads the rate
            result = replace(result, frame=frame)
        else:
            objects = scene.objects.records
            decision = observer.gaze.step(objects, view) if arguments.behaviour else None
            result = _Result(frame, scene, view, decision)
        yield result


def _save(scanpath: Scanpath, folder: Path) -> None:
    write_file(folder / TABLE, scanpath.table().encode())
    if (picture := scanpath.picture()) is not None:
        write_picture(folder / SCANPATH, picture)


def _write(
    results: Iterator[_Result], source: Source, output: Output, arguments: Namespace
) -> None:
    first = next(results, None)  # a bad input fails here, before anything is written
    if first is None:
        raise InputError("it has fewer frames than motion.look_ahead_frames")
    if is_grey(first.frame.image) and first.scene.task.needs_colour:
        source.note("the images are grey, so the task's colour cannot be seen")
    scanpath, artist = Scanpath(), None if arguments.no_overlay else Artist(output.folder, source)
    files = [artist.result] if artist else []
    if first.decision:
        source.note("a recording's fovea stays at the image's centre, wherever the target is")
        files += [TABLE, SCANPATH]
    started_s, frames, winners = time.perf_counter(), 0, 0
    with output.writing(files, not source.live, source.notes) as add_line, ExitStack() as stack:
        if artist:
            stack.callback(artist.close)
        if first.decision:
            stack.callback(_save, scanpath, output.folder)
        for result in tqdm(chain([first], results), total=source.length, disable=None, leave=False):
            add_line(result.line())
            if result.decision:
                scanpath.add(result.frame, result.decision, posed=result.view.angles is not None)
            if artist:
                artist.add(result.frame.index, partial(result.picture, arguments.stages))
            frames, winners = frames + 1, winners + (result.ranking[1] >= 0)
        if source.damage:
            source.note(f"{source.damage}; what could be read is kept")
    stays = f", {len(scanpath)} fixations" if first.decision else ""
    speed = frames / (time.perf_counter() - started_s)
    for note in source.notes:
        print(f"  {note}")
    print(f"  a winner in {winners} of {frames} frames{stays}, at {speed:.0f} frames a second")
    print(f"  written to {output.folder}")


def _distinct(inputs: list[str]) -> list[str]:
    """Return each input once, however it is spelt."""
    return list({n if is_device_or_url(n) else os.path.abspath(n): n for n in inputs}.values())


def run(arguments: Namespace) -> int:
    """Process each input; go on past a bad one."""
    task, settings = Task.parse(arguments.task), settings_from(arguments)
    options = {name: getattr(arguments, name) for name in _OPTIONS}
    texts = {"task.yaml": task.to_yaml(), "config.yaml": settings.to_yaml()}
    side_files = [user_path(name) for name in (settings.camera.calibration,) if name]
    inputs, failures = _distinct(arguments.inputs), 0
    read = files_given(arguments, settings) + side_files
    for name in inputs:
        with suppress(OSError):  # it is said below, in its turn
            read += files_of(name)
    for name, folder in zip(inputs, folders_for(inputs, user_path(arguments.out)), strict=True):
        shown = without_password(name)
        try:
            job = Job(name, options, texts, side_files)
            output = Output(folder, job, read, arguments.overwrite)
            if len(inputs) > 1 and output.finished:
                print(f"{shown}: already done")
                continue
            output.check_free()
            source = open_source(name, settings, arguments.fps, arguments.topic)
            source.stills = arguments.stills
            print(f"{shown}:", flush=True)
            _write(_results(source, task, settings, arguments), source, output, arguments)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            print(f"tva-gaze: {shown}: {error}", file=sys.stderr)
            failures += 1
        except KeyboardInterrupt:
            print(
                f"tva-gaze: interrupted; what was written is kept in {folder}, marked unfinished",
                file=sys.stderr,
            )
            raise
    return int(failures > 0)
