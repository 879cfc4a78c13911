"""`tva-gaze run`: the model on footage."""

import sys
import time
from argparse import Namespace
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

import cv2
from tqdm import tqdm

from ..core.yaml_io import user_path
from ..gaze.observer import Observer
from ..media.frames import Frame, Source
from ..media.images import is_grey
from ..media.overlay import canvas, draw_priority, draw_stages
from ..media.results import Scanpath, json_line
from ..media.sources import open_source
from ..media.video_writer import VideoWriter
from ..model import InputError, Scene, Task
from ..model.records import Array
from ..settings import Settings
from .footage import observe, read_ahead, settings_from
from .output import Output, folders_for

_MAX_PENDING = 8


class _Artist:
    """Draws and writes the overlay in another thread."""

    def __init__(self, folder: Path, source: Source, arguments: Namespace) -> None:
        self._folder, self._arguments, self._single = folder, arguments, source.length == 1
        self._video = VideoWriter(folder / "overlay.mp4", source.rate_hz)
        self._pool = ThreadPoolExecutor(1)
        self._pending: deque[Future[None]] = deque()

    def _draw(
        self, frame: Frame, scene: Scene, objects: Array, winner: int, target_id: int
    ) -> None:
        if self._arguments.stages:
            picture = draw_stages(frame.image, scene)
        else:
            picture = draw_priority(canvas(frame.image), frame.camera, objects, winner, target_id)
        if self._single:
            cv2.imwrite(str(self._folder / "overlay.png"), picture)
        elif self._arguments.stills:
            cv2.imwrite(str(self._folder / f"overlay-{frame.index:06d}.jpg"), picture)
        else:
            self._video.write(picture)

    def draw(self, frame: Frame, scene: Scene, objects: Array, winner: int, target_id: int) -> None:
        self._pending.append(
            self._pool.submit(self._draw, frame, scene, objects, winner, target_id)
        )
        if len(self._pending) > _MAX_PENDING:
            self._pending.popleft().result()

    def close(self) -> None:
        self._pool.shutdown()
        self._video.close()
        for drawn in self._pending:
            drawn.result()


def _process(
    source: Source, output: Output, task: Task, settings: Settings, arguments: Namespace
) -> None:
    observer = Observer(task, settings, settings.gaze, settings.head)
    scenes = observe(read_ahead(source), observer, arguments.stills)
    first = next(scenes, None)  # a bad input fails here, before anything is written
    if first is None:
        raise InputError("it has fewer frames than motion.look_ahead_frames")
    if is_grey(first[0].image) and task.needs_colour:
        source.note("the images are grey, so the task's colour cannot be seen")
    if arguments.behaviour:
        source.note("a recording's fovea stays at the image's centre, wherever the target is")
    scanpath, started_s, frames, winners = Scanpath(), time.perf_counter(), 0, 0
    with ExitStack() as stack:
        write = stack.enter_context(output.lines(resumable=not source.live))
        artist = _Artist(output.folder, source, arguments)
        stack.callback(artist.close)
        if arguments.behaviour:
            stack.callback(scanpath.save, output.folder)
        progress = tqdm(chain([first], scenes), total=source.length, disable=None, leave=False)
        for frame, scene, view in progress:
            objects, winner, target_id = scene.objects.records, scene.winner_index, None
            if arguments.behaviour:
                decision = observer.gaze.step(objects, view)
                objects, winner = decision.objects, decision.winner_index
                target_id = decision.target_id
                scanpath.add(frame, decision, posed=view.angles is not None)
            write(json_line(frame.index, frame.stamp_s, objects, winner, target_id))
            if not arguments.no_overlay:
                artist.draw(frame, scene, objects, winner, target_id or 0)
            frames, winners = frames + 1, winners + (winner >= 0)
    if source.damage:
        source.note(f"{source.damage}; what could be read is kept")
    output.finish(frames, source.notes)
    stays = f", {len(scanpath)} fixations" if arguments.behaviour else ""
    speed = frames / (time.perf_counter() - started_s)
    for note in source.notes:
        print(f"  {note}")
    print(f"  a winner in {winners} of {frames} frames{stays}, at {speed:.0f} frames a second")
    print(f"  written to {output.folder}")


def run(arguments: Namespace) -> int:
    """Process each input; go on past a bad one."""
    task, settings = Task.parse(arguments.task), settings_from(arguments)
    options = {
        name: getattr(arguments, name)
        for name in ("fps", "topic", "behaviour", "stills", "stages", "no_overlay")
    }
    inputs, failures = list(dict.fromkeys(arguments.inputs)), 0
    folders = folders_for(inputs, user_path(arguments.out))
    for name, folder in zip(inputs, folders, strict=True):
        try:
            output = Output(folder, name, task, settings, options, arguments.overwrite)
            if output.finished and len(inputs) > 1:
                print(f"{name}: already done")
                continue
            output.check_free()
            source = open_source(name, settings, arguments.fps, arguments.topic)
            print(f"{name}:", flush=True)
            _process(source, output, task, settings, arguments)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            print(f"tva-gaze: {name}: {error}", file=sys.stderr)
            failures += 1
        except KeyboardInterrupt:
            print(
                f"tva-gaze: interrupted; what was written is kept in {folder}, marked unfinished",
                file=sys.stderr,
            )
            raise
    return int(failures > 0)
