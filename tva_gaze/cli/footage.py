"""What the commands that read footage share."""

import atexit
import gc
import os
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..core.paths import config_file
from ..core.yaml_io import user_path
from ..gaze.observer import Observer
from ..gaze.view import View
from ..media.frames import Frame
from ..model import InputError, Scene
from ..model.warmup import warm_up
from ..settings import Settings

_READ_AHEAD = 4

atexit.register(gc.freeze)  # sweeping numba's objects on the way out is a quarter of a short run


def settings_from(arguments: Namespace) -> Settings:
    """Combine --config, --set and the options that stand for a parameter."""
    if bad := [pair for pair in arguments.set if "=" not in pair]:
        raise InputError(f"--set takes NAME=VALUE, not {bad[0]!r}")
    overrides = dict(pair.replace(":=", "=", 1).split("=", 1) for pair in arguments.set)
    options = {
        "camera.fov_deg": arguments.fov,
        "camera.calibration": arguments.camera_info
        and str(user_path(arguments.camera_info).absolute()),
        "gaze.behaviour": getattr(arguments, "behaviour", None),
    }
    return Settings.load(
        arguments.config, overrides | {k: v for k, v in options.items() if v is not None}
    )


def files_given(arguments: Namespace, settings: Settings) -> list[Path]:
    """Return the files that the options name. No result may replace them."""
    config = arguments.config and config_file(arguments.config)
    names = config, arguments.task, settings.camera.calibration
    return [path for name in names if os.path.isfile(path := user_path(name))]


def read_ahead(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Decode in another thread, a few frames ahead."""
    reader = iter(frames)
    pool = ThreadPoolExecutor(1)
    try:
        pending = deque(pool.submit(next, reader, None) for _ in range(_READ_AHEAD))
        while (frame := pending.popleft().result()) is not None:
            pending.append(pool.submit(next, reader, None))
            yield frame
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def observe(
    frames: Iterable[Frame], observer: Observer, stills: bool = False
) -> Iterator[tuple[Frame, Scene, View]]:
    """Yield each frame once with its scene, also when the model looks ahead.

    A frame that only pads the rate is kept from the model, and gets the scene of its original.
    """
    waiting: deque[list[Frame]] = deque()  # each frame with its copies
    seen: tuple[Scene, View] | None = None
    for frame in frames:
        if seen is None:  # not before: a bad input must fail at once
            warm_up(lambda text: print(text, file=sys.stderr))
        elif frame.padding:
            if waiting:
                waiting[-1].append(frame)
            else:
                yield frame, *seen
            continue
        if stills:
            observer.reset()
        waiting.append([frame])
        seen = scene, view = observer.see(frame.image, frame.stamp_s, frame.camera, frame.angles)
        while len(waiting) > scene.motion.delay:
            described = waiting.popleft()
            if len(waiting) == scene.motion.delay:
                yield from ((each, scene, view) for each in described)
