"""What the commands that read footage share."""

import sys
from argparse import Namespace
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from ..core.yaml_io import user_path
from ..gaze.observer import Observer
from ..gaze.view import View
from ..media.frames import Frame
from ..model import InputError, Scene
from ..model.warmup import warm_up
from ..settings import Settings

_READ_AHEAD = 4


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
    """Yield each frame once with its scene, also when the model looks ahead."""
    waiting: deque[Frame] = deque()
    for count, frame in enumerate(frames):
        if count == 0:  # not before: a bad input must fail at once
            warm_up(lambda text: print(text, file=sys.stderr))
        if stills:
            observer.reset()
        waiting.append(frame)
        scene, view = observer.see(frame.image, frame.stamp_s, frame.camera, frame.angles)
        while len(waiting) > scene.motion.delay:
            described = waiting.popleft()
            if len(waiting) == scene.motion.delay:
                yield described, scene, view
