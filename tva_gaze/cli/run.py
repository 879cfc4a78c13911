"""`tva-gaze run`: the model on footage."""

import os
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from ..core.yaml_io import user_path
from ..media.frames import Source
from ..media.images import is_grey
from ..media.results import Scanpath
from ..media.sources import PICTURES, files_of, is_device_or_url, open_source, without_password
from ..media.writing import write_file, write_picture
from ..model import InputError
from ..settings import Settings
from ..sim.screen import widened
from .artist import Artist
from .footage import files_given, settings_from
from .output import SCANPATH, TABLE, Job, Output, folders_for
from .watching import Brief, Result, results_of

_OPTIONS = ("fps", "topic", "behaviour", "stills", "stages", "no_overlay")
"""The options that shape the results, beside the task and the configuration."""
_LATER_OPTIONS = ("follow", "steer", "duration")
"""Recorded only where given, so that results from before they existed can be resumed."""


def _save(scanpath: Scanpath, folder: Path) -> None:
    write_file(folder / TABLE, scanpath.table().encode())
    if (picture := scanpath.picture()) is not None:
        write_picture(folder / SCANPATH, picture)


def _write(results: Iterator[Result], source: Source, output: Output, arguments: Namespace) -> None:
    first = next(results, None)  # a bad input fails here, before anything is written
    if first is None:
        raise InputError("it has fewer frames than motion.look_ahead_frames")
    if is_grey(first.frame.image) and first.scene.task.needs_colour:
        source.note("the images are grey, so the task's colour cannot be seen")
    scanpath, artist = (
        Scanpath(steered=arguments.steer),
        None if arguments.no_overlay else Artist(output.folder, source),
    )
    files = [artist.result] if artist else []
    files += [TABLE, SCANPATH] if first.decision else []
    started_s, frames, winners = time.perf_counter(), 0, 0
    with output.writing(files, not source.live, source.notes) as add_line, ExitStack() as stack:
        if artist:
            stack.callback(artist.close)
        if first.decision:
            stack.callback(_save, scanpath, output.folder)
        for result in tqdm(chain([first], results), total=source.length, disable=None, leave=False):
            add_line(result.line())
            if result.decision:
                scanpath.add(result.frame, result.decision, result.posed)
            if artist:
                artist.add(result.frame.index, partial(result.picture, arguments.stages))
            frames, winners = frames + 1, winners + (result.ranking[1] >= 0)
        if source.damage:
            source.note(f"{source.damage}; what could be read is kept")
    stays = f", {len(scanpath)} fixation{'s' * (len(scanpath) != 1)}" if first.decision else ""
    speed = frames / (time.perf_counter() - started_s)
    for note in source.notes:
        print(f"  {note}")
    print(f"  a winner in {winners} of {frames} frames{stays}, at {speed:.0f} frames a second")
    print(f"  written to {output.folder}")


def _distinct(inputs: list[str]) -> list[str]:
    """Return each input once, however it is spelt."""
    return list({n if is_device_or_url(n) else os.path.abspath(n): n for n in inputs}.values())


def _settings_for(name: str, settings: Settings, arguments: Namespace) -> Settings:
    """On one picture, `hold` would give a scanpath of one fixation: scan, unless told otherwise."""
    files = files_of(name) if arguments.steer and not arguments.behaviour else []
    still = len(files) == 1 and files[0].suffix.lower() in PICTURES
    usual = settings.gaze.behaviour == "hold" and not arguments.follow
    return settings.updated({"gaze.behaviour": "scan"}) if still and usual else settings


def run(arguments: Namespace) -> int:
    """Process each input; go on past a bad one."""
    brief, settings = Brief.of(arguments), settings_from(arguments)
    if arguments.steer and arguments.fov is None:
        settings = widened(settings)
    options = {name: getattr(arguments, name) for name in _OPTIONS}
    options |= {name: value for name in _LATER_OPTIONS if (value := getattr(arguments, name))}
    side_files = [user_path(n) for n in (settings.camera.calibration, arguments.detections) if n]
    inputs, failures = _distinct(arguments.inputs), 0
    read = files_given(arguments, settings) + side_files
    for name in inputs:
        with suppress(OSError):  # it is said below, in its turn
            read += files_of(name)
    for name, folder in zip(inputs, folders_for(inputs, user_path(arguments.out)), strict=True):
        shown = without_password(name)
        try:
            own = _settings_for(name, settings, arguments)
            texts = {"task.yaml": brief.task.to_yaml(), "config.yaml": own.to_yaml()}
            job = Job(name, options, texts, side_files)
            output = Output(folder, job, read, arguments.overwrite)
            if len(inputs) > 1 and output.finished:
                print(f"{shown}: already done")
                continue
            output.check_free()
            source = open_source(name, own, arguments.fps, arguments.topic)
            source.stills = arguments.stills
            print(f"{shown}:", flush=True)
            _write(results_of(source, brief, own), source, output, arguments)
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
