"""The ROS graph while it follows a thing in closed loop, beside the yardstick node."""

import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
from geometry_msgs.msg import PointStamped

from tva_gaze.ros.runtime import ros_context
from tva_gaze.sim.head import Build
from tva_gaze.sim.optics import Lens

from .report import table
from .stand_in import LAUNCH, MEASURED_S, Robot, Show, used_s

_YARDSTICK = [sys.executable, "-m", "benchmarks.yardstick_node"]
_SINGLE = [*LAUNCH, "single_process:=true"]
_SLICE_S = 0.005
_COLUMNS = [
    "CPU, of one core",
    "Image to saccade, ms: median",
    "p95",
    "Frames answered",
    "Off the thing, degrees: median",
    "Memory (PSS), MB",
]


class Figures(NamedTuple):
    """One run's, in the order of `_COLUMNS`."""

    cpu: float
    median_ms: float
    p95_ms: float
    answered: float
    error_deg: float
    megabytes: float

    def cells(self) -> list[str]:
        """Return them as text."""
        return list(map(format, self, (".1%", ".1f", ".1f", ".1%", ".1f", ".0f")))


def _hold_back(pids: list[int], done: Any) -> None:
    processes = list(map(psutil.Process, pids))
    while not done.is_set():
        start_s = time.monotonic()
        time.sleep(_SLICE_S)
        for process in processes:
            process.suspend()
        time.sleep(3 * (time.monotonic() - start_s))  # a slice may have overrun
        for process in processes:
            process.resume()


@contextmanager
def _on_a_quarter_core(processes: list[psutil.Process]) -> Iterator[None]:
    """Pin processes to one core, and let them run for one slice of time in four."""
    core = {max(os.sched_getaffinity(0))}
    for thread in (thread for process in processes for thread in process.threads()):
        os.sched_setaffinity(thread.id, core)
    context = multiprocessing.get_context("fork")
    done = context.Event()
    warden = context.Process(target=_hold_back, args=([one.pid for one in processes], done))
    warden.start()
    try:
        yield
    finally:
        done.set()
        warden.join()
        for process in processes:  # Ctrl-C can end the warden in a pause
            process.resume()


def _measure(
    argv: list[str], show: Show, build: Build | None = None, throttled: bool = False
) -> Figures:
    """Measure a program with all its processes. The yardstick's head stands still."""
    answer = {"answer": (PointStamped, "/point")} if argv is _YARDSTICK else {}
    robot = Robot(show, build, jpeg="compressed:=true" in argv, **answer)
    with robot.serving(argv) as process:
        if argv is not _YARDSTICK:
            robot.teach_show()
        robot.wait(lambda: robot.answered)
        robot.loop.spin(2)
        processes = [process, *process.children()]
        with _on_a_quarter_core(processes) if throttled else nullcontext():
            robot.start_show()
            first, before_s = len(robot.sent), used_s(processes)
            robot.loop.spin(MEASURED_S)
            last, cpu_s = len(robot.sent), used_s(processes) - before_s
            robot.loop.spin(0.5)
        megabytes = sum(one.memory_full_info().pss for one in processes) / 1e6
    sent = list(robot.sent.items())[first:last]
    delays_ms = [1000 * (robot.answered[k] - at_s) for k, at_s in sent if k in robot.answered]
    return Figures(
        cpu_s / MEASURED_S,
        *np.percentile(delays_ms or [np.nan], (50, 95)),
        len(delays_ms) / len(sent),
        np.median(robot.errors_deg[first:last]),
        megabytes,
    )


def run(data: Path | None) -> None:
    """Print the cost of following through ROS, at 640x480 and 30 Hz."""
    show, yardstick = Show.of(data), []

    def row(name: str, argv: list[str]) -> list[object]:
        figures = _measure(argv, show)
        yardstick.append(figures)
        ratios = figures.cpu / yardstick[0].cpu, float(figures.p95_ms / yardstick[0].p95_ms)
        return [name, *figures.cells(), *ratios]

    with ros_context([]):
        names = "Yardstick node", "Five processes", "One process"
        head = ["640x480 at 30 Hz", *_COLUMNS, "CPU, of the yardstick's", "p95, of the yardstick's"]
        table("Following through ROS", head, map(row, names, (_YARDSTICK, LAUNCH, _SINGLE)))


def run_loads(data: Path | None) -> None:
    """Print the same for other cameras."""
    show, large = Show.of(data), Build(Lens(1280, 720, noise_grey=0), frame_rate_hz=60)
    cases = {
        "Five processes, JPEG": ([*LAUNCH, "compressed:=true"], None),
        "Five processes, 1280x720 at 60 Hz": (LAUNCH, large),
        "One process, 1280x720 at 60 Hz": (_SINGLE, large),
    }
    with ros_context([]):
        rows = ([name, *_measure(a, show, build).cells()] for name, (a, build) in cases.items())
        table("Other cameras", ["", *_COLUMNS], rows)


def run_quarter(data: Path | None) -> None:
    """Print what is left when all nodes share a quarter of one core, as on a small board."""
    show, small = Show.of(data), Build(Lens(320, 240), frame_rate_hz=15)
    cases = {
        "Five processes, 640x480 at 30 Hz": (LAUNCH, None),
        "One process, 640x480 at 30 Hz": (_SINGLE, None),
        "One process, 320x240 at 15 Hz": (_SINGLE, small),
    }
    with ros_context([]):
        rows = (
            [name, *_measure(argv, show, build, throttled=True).cells()]
            for name, (argv, build) in cases.items()
        )
        table("On a quarter of one core", ["", *_COLUMNS], rows)


def _first_saccade_s(argv: list[str], **environment: str) -> float:
    robot, start_s = Robot(None), time.monotonic()
    with robot.serving(argv, **environment):
        robot.wait(lambda: robot.answered)
        return time.monotonic() - start_s


def run_start(_: Path | None) -> None:
    """Print how long a launch takes."""
    with ros_context([]), tempfile.TemporaryDirectory() as empty:
        starts = [_first_saccade_s(LAUNCH), _first_saccade_s(_SINGLE)]
        starts.append(_first_saccade_s(LAUNCH, NUMBA_CACHE_DIR=empty))
        head = ["Five processes", "One process", "First start"]
        table("Launch to first saccade, seconds", head, [starts])
