"""CPU time of the model for one frame, on one thread, interleaved with the yardstick."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from tva_gaze.model import AttentionModel, Camera, Config, Task
from tva_gaze.model.fusion import Fusion
from tva_gaze.model.motion.pathway import MotionPathway
from tva_gaze.model.pyramid import Pyramid
from tva_gaze.model.records import Array
from tva_gaze.model.static.pathway import StaticPathway
from tva_gaze.model.tva import priority_map

from .clips import FOV_DEG, RATE_HZ, footage
from .peers import Yardstick
from .report import table

VGA = (640, 480)
TASK = Task.from_words("big red moving")
_WARM_UP = 10


def cpu_ms(call: Callable[..., object], *arguments: object) -> float:
    """Return the CPU time of one call."""
    start = time.process_time()
    call(*arguments)
    return (time.process_time() - start) * 1000


def _poses(frames: list[Array], camera: Camera) -> list[Rotation]:
    """Stand in for joint states with the rotation that a first pass finds."""
    pathway, poses = MotionPathway(camera, Config()), [np.eye(3)]
    for index, frame in enumerate(frames):
        turn = pathway.step(Pyramid(frame, camera), index / RATE_HZ).turn
        poses.append(poses[-1] if turn is None else poses[-1] @ turn)
    return [Rotation.from_matrix(pose) for pose in poses[1:]]


def _race(
    name: str, frames: list[Array], posed: bool = False, config: Config | None = None
) -> list[object]:
    camera = Camera.from_fov(*frames[0].shape[1::-1], FOV_DEG)
    poses = _poses(frames, camera) if posed else [None] * len(frames)
    times = []
    for _ in range(3):
        model, yardstick = AttentionModel(camera, TASK, config), Yardstick()
        lap = [
            (cpu_ms(model.step, f, i / RATE_HZ, poses[i]), cpu_ms(yardstick, f))
            for i, f in enumerate(frames)
        ]
        times += lap[_WARM_UP:]
    own, theirs = np.median(times, axis=0)
    objects = len(model.step(frames[0], 0).objects)
    return [name, own, np.percentile(times, 99, axis=0)[0], theirs, own / theirs, objects]


def _crowd(count: int) -> list[Array]:
    rng = np.random.default_rng(0)
    places = rng.uniform(0, VGA, (count, 2))
    steps = rng.normal(0, 3, (count, 2))
    colours = rng.integers(0, 256, (count, 3))
    frames = [np.full((*VGA[::-1], 3), 120, np.uint8) for _ in range(50)]
    for index, frame in enumerate(frames):
        for place, colour in zip((places + index * steps) % VGA, colours.tolist(), strict=True):
            cv2.circle(frame, place.astype(int).tolist(), 10, colour, -1)
    return frames


def _scenes(data: Path | None) -> Iterator[list[object]]:
    still, moving = footage(data, VGA), footage(data, VGA, moving_camera=True)
    for name, frames in (("Still camera", still), ("Moving camera", moving)):
        yield _race(name, frames)
        yield _race(f"{name}, with a pose", frames, posed=True)
    for size in ((320, 240), (1280, 720), (1920, 1080), (3840, 2160)):
        yield _race("{}x{}".format(*size), footage(data, size, count=60 if size[0] < 2000 else 20))
    for layer in (4, 5, 7, 8):
        yield _race(
            f"Retina layer {layer}", still[:40], config=Config.from_dict({"retina.layer": layer})
        )
    rng = np.random.default_rng(0)
    texture = cv2.resize(
        rng.integers(0, 256, (60, 100, 3), np.uint8),
        None,
        fx=8,
        fy=8,
        interpolation=cv2.INTER_NEAREST,
    )
    yield _race(
        "Dense texture, panning", [texture[:, 3 * i : 3 * i + VGA[0]].copy() for i in range(50)]
    )
    yield _race("Pure noise", list(rng.integers(0, 256, (50, *VGA[::-1], 3), np.uint8)))
    for count in (3, 30, 300):
        yield _race(f"Crowd of {count}", _crowd(count))


def _stages(frames: list[Array]) -> Iterator[list[object]]:
    camera, config = Camera.from_fov(*VGA, FOV_DEG), Config()
    static = StaticPathway(camera, config)
    motion = MotionPathway(camera, config)
    fusion = Fusion(camera, config)
    marks, reads = [], []
    for index, frame in enumerate(frames):
        start_s = time.process_time()
        pyramid = Pyramid(frame, camera)
        pyramid[3]  # builds the levels that the pathways read
        laps = [start_s, time.process_time()]
        seen = static.step(pyramid)
        laps.append(time.process_time())
        moved = motion.step(pyramid, index / RATE_HZ)
        laps.append(time.process_time())
        fused = fusion(seen, moved.objects)
        laps.append(time.process_time())
        priority_map(fused, TASK, config.tva)
        marks.append(np.diff([*laps, time.process_time()]) * 1000)
        inputs = (
            [frame],
            [pyramid[1]],
            [pyramid[1], pyramid[2]],
            [*seen.cells, seen.objects],
            [fused],
        )
        reads.append([cpu_ms(lambda own=own: [array.tobytes() for array in own]) for own in inputs])
    names = "Pyramid", "Static pathway", "Motion pathway", "Fusion", "TVA"
    for name, own, read in zip(names, *np.median([marks, reads], axis=1), strict=True):
        yield [name, f"{own:.3f}", f"{read:.3f}", f"{own / read:.0f}"]


def run(data: Path | None) -> None:
    """Print the whole model's time in many scenes, and each stage's."""
    head = [
        "Scene (640x480 unless stated)",
        "Median ms",
        "p99 ms",
        "Yardstick ms",
        "Ratio",
        "Objects",
    ]
    table("AttentionModel.step", head, _scenes(data))
    table(
        "Stages",
        ["Stage", "ms", "Copying its input, ms", "Times that"],
        _stages(footage(data, VGA)),
    )
