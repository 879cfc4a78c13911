"""What the commands that read footage share."""

import atexit
import gc
import os
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from ..core.paths import config_file
from ..core.yaml_io import user_path
from ..gaze.observer import Observer
from ..media.frames import Frame
from ..model import InputError, Scene
from ..model.lookahead import LookAhead
from ..model.warmup import warm_up
from ..settings import Settings
from .loading import loading

_READ_AHEAD = 4
Seen = TypeVar("Seen")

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


def warmed(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Compile the model once a frame has been read, and not before: bad input must fail at once."""
    for count, frame in enumerate(frames):
        if not count:
            with loading():
                warm_up(lambda text: print(text, file=sys.stderr))
        yield frame


def observe(
    frames: Iterable[Frame], observer: Observer, see: Callable[[Frame], Seen]
) -> Iterator[tuple[Frame, Seen]]:
    """Yield each frame once with what was seen in it, also when the model looks ahead.

    `see` shows a frame to `observer`. One that only pads the rate is kept from it, and gets the
    result of its original.
    """
    ahead: LookAhead[list[Frame]] = LookAhead()
    newest: list[Frame] = []  # a frame with its copies
    delay = 0
    for frame in warmed(frames):
        if not (frame.padding and newest):
            newest, seen = [frame], see(frame)
            assert observer.scene is not None
            delay = observer.scene.motion.delay
            described = ahead.step(newest, delay)
            yield from ((each, seen) for each in described * ahead.fresh)
        elif delay:
            newest.append(frame)
        else:
            yield frame, seen


def scenes(
    frames: Iterable[Frame], observer: Observer, stills: bool = False
) -> Iterator[tuple[Frame, Scene]]:
    """Yield each frame with the model's scene. No target is chosen."""

    def see(frame: Frame) -> Scene:
        if stills:
            observer.reset()
        return observer.see(frame.image, frame.stamp_s, frame.camera, frame.angles)[0]

    return observe(frames, observer, see)
