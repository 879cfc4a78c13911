"""The time of each feature, on small and large inputs: decoding, teaching, drawing, `run`."""

import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import psutil

from tva_gaze.media.images import ENCODINGS, decode
from tva_gaze.media.overlay import canvas, draw_priority, draw_stages
from tva_gaze.media.results import json_line
from tva_gaze.media.sources import open_source
from tva_gaze.media.video_writer import VideoWriter
from tva_gaze.model import AttentionModel, Camera, Task
from tva_gaze.model.records import Array
from tva_gaze.model.tasks.explanation import explain
from tva_gaze.settings import Settings

from .clips import FOV_DEG, RATE_HZ, footage
from .report import table
from .speed import cpu_ms

_SIZES = ((320, 240), (640, 480), (1920, 1080))
_FRAMES, _REPEATS = 600, 3
_CUE = "--follow", "5:280,160,80,160"
_WRITERS = SimpleNamespace(
    **runpy.run_path(str(Path(__file__).parents[1] / "test" / "support" / "messages.py"))
)


def _calls(frames: list[Array]) -> dict[str, Callable[[], object]]:
    image = frames[-1]
    model = AttentionModel(Camera.from_fov(*image.shape[1::-1], FOV_DEG))
    scene = [model.step(frame, i / RATE_HZ) for i, frame in enumerate(frames)][-1]
    objects, winner = scene.objects.records, scene.winner_index
    messages = {name: _WRITERS.encoded(image, name, padding=8) for name in ENCODINGS}
    messages |= {
        name: SimpleNamespace(format=name, data=cv2.imencode(f".{name}", image)[1].tobytes())
        for name in ("jpeg", "png")
    }
    return {
        "Teach": lambda: Task.from_example(scene, scene.objects[0].box),
        "Explain": lambda: explain(objects, 0, winner, scene.task),
        "One line of attention.jsonl": lambda: json_line(0, 0, objects, winner, None),
        "Overlay": lambda: draw_priority(canvas(image), scene.camera, objects, winner),
        "All stages": lambda: draw_stages(image, scene),
        **{
            f"Decode {name}": lambda message=message: decode(message)
            for name, message in messages.items()
        },
    }


def _python(data: Path | None) -> Iterator[list[object]]:
    calls = [_calls(footage(data, size, count=10)) for size in _SIZES]
    for name in calls[0]:
        yield [name, *(float(np.median([cpu_ms(each[name]) for _ in range(9)])) for each in calls)]


def _command(*arguments: object) -> tuple[float, float]:
    """Return a command's seconds and its peak of resident megabytes."""
    start_s, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "tva_gaze.cli", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    if process.returncode:
        raise RuntimeError(f"tva-gaze {arguments} failed")
    return time.perf_counter() - start_s, peak / 1e6


def _write(path: Path, kind: str, frames: list[Array], count: int) -> Path:
    there_and_back = (frames + frames[::-1]) * count
    if kind == "video":
        video = VideoWriter(path, RATE_HZ)
        for frame in there_and_back[:count]:
            video.write(frame)
        video.close()
        return path
    with _WRITERS.BagWriter(path, kind) as bag:
        for index, frame in enumerate(there_and_back[:count]):
            bag.joints(np.zeros(2), 1 + index / RATE_HZ)
            bag.jpeg(cv2.imencode(".jpg", frame)[1], 1 + index / RATE_HZ)
    return path


def _cli(data: Path | None, folder: Path) -> Iterator[list[object]]:
    def run(name: str, path: Path, count: int, *options: str) -> list[object]:
        start_s = time.perf_counter()
        for _ in open_source(str(path), Settings()):
            pass
        decoding_ms = (time.perf_counter() - start_s) * 1000 / count
        seconds, megabytes = _command("run", path, "--out", folder / "out", "--overwrite", *options)
        return [name, seconds, (seconds - idle_s) * 1000 / count, decoding_ms, round(megabytes)]

    frames = footage(data, (640, 480))
    video = _write(folder / "vga.mp4", "video", frames, _FRAMES)
    idle_s, _ = _command(
        "run", _write(folder / "short.mp4", "video", frames, 6), "--out", folder / "short"
    )
    yield ["`run`, 6 frames: the start-up", idle_s, "", "", ""]
    yield run("`run --no-overlay`, video", video, _FRAMES, "--no-overlay")
    yield run("`run`, video", video, _FRAMES)
    yield run("`run --behaviour`, video", video, _FRAMES, "--behaviour")
    found = folder / "found.csv"
    rows = (f"{i},{30 * n},{i % 300},40,100,0.9,person" for i in range(_FRAMES) for n in range(20))
    found.write_text("\n".join(["frame,x,y,w,h,score,label", *rows]))
    yield run("`run --follow`, video", video, _FRAMES, *_CUE)
    yield run("`run --detections`, 20 a frame", video, _FRAMES, "--detections", str(found))
    for kind, count in (
        ("sqlite3", _FRAMES),
        ("zstd", _FRAMES),
        ("ros1", _FRAMES),
        ("mcap", _FRAMES),
        ("mcap", 10 * _FRAMES),
    ):
        bag = _write(folder / f"{kind}{count}{'.bag' * (kind == 'ros1')}", kind, frames, count)
        yield run(f"`run --no-overlay`, {kind} bag of {count} JPEGs", bag, count, "--no-overlay")
    others = {
        "`teach`, frame 500": ("teach", video, "--frame", 500, "--box", "200,100,300,300"),
        "`explain`, frame 500": ("explain", video, "--frame", 500, "--out", folder / "why.png"),
        "`task`": ("task", "red"),
        "`--help`": ("--help",),
    }
    for name, arguments in others.items():
        yield [name, _command(*arguments)[0], "", "", ""]


def _repeated(data: Path | None, folder: Path) -> Iterator[list[object]]:
    def medians_s(*commands: tuple[object, ...]) -> list[float]:
        out = "--out", folder / "out", "--overwrite"
        rounds = [[_command("run", *one, *out)[0] for one in commands] for _ in range(_REPEATS)]
        return np.median(rounds, axis=0).tolist()

    frames, picture, plain = footage(data, (640, 480)), folder / "one.jpg", "--no-overlay"
    cv2.imwrite(str(picture), frames[0])
    for name, options in {"`run`": (), "`run --steer` for 10 s": ("--steer",)}.items():
        command = picture, "--task", "bright", *options
        drawn_s, plain_s = medians_s(command, (*command, plain))
        yield [f"{name}, one picture: s, start to end", drawn_s, plain_s, drawn_s / plain_s]
    videos = {
        "`run`, 1920x1080": (footage(data, (1920, 1080), count=40), ()),
        "`run --steer --follow`, 640x480": (frames, ("--steer", *_CUE)),
    }
    for name, (images, options) in videos.items():
        short = _write(folder / "short.mp4", "video", images, 10), *options
        long = _write(folder / "long.mp4", "video", images, 10 + _FRAMES), *options
        idle_s, *whole_s = medians_s(short, long, (*long, plain))
        drawn_ms, plain_ms = ((seconds - idle_s) * 1000 / _FRAMES for seconds in whole_s)
        yield [f"{name}: ms a frame after start-up", drawn_ms, plain_ms, drawn_ms / plain_ms]


def run_commands(data: Path | None) -> None:
    """Print the times of `run` with and without its overlay, taken in turns."""
    head = [f"Median of {_REPEATS}", "With the overlay", "Without", "Ratio"]
    with tempfile.TemporaryDirectory() as folder:
        table("`run` and its overlay, wall time", head, _repeated(data, Path(folder)))


def run(data: Path | None) -> None:
    """Print the times."""
    table(
        "Features in Python, CPU ms",
        ["Feature", *("{}x{}".format(*size) for size in _SIZES)],
        _python(data),
    )
    head = [
        f"Command ({_FRAMES} frames of 640x480 unless stated)",
        "Seconds",
        "ms a frame after start-up",
        "Decoding alone",
        "Peak MB",
    ]
    with tempfile.TemporaryDirectory() as folder:
        table("The command line, wall time", head, _cli(data, Path(folder)))
