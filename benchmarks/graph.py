"""The ROS graph beside the yardstick node: CPU, latency, frames, memory and start-up."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import cv2
import numpy as np
import psutil
from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import CompressedImage, Image, JointState

from tva_gaze.model.records import Array
from tva_gaze.msg import ProtoObjectArray, Saccade
from tva_gaze.ros.base import GazeNode
from tva_gaze.ros.runtime import Loop, ros_context
from tva_gaze.ros.wire import Header, pack_image

from .clips import footage
from .report import table

_LAUNCH = [sys.executable, "-m", "tva_gaze.cli", "launch", "robot"]
_YARDSTICK = [sys.executable, "-m", "benchmarks.yardstick_node"]
_MEASURED_S = 12
_PAGE_PERIOD_S = 0.08  # as in page.js


class Robot(GazeNode):
    """Publishes footage and joint states at 100 Hz, and times the answers."""

    def __init__(
        self, frames: list[Array], rate_hz: float, answer: tuple[type, str], jpeg: bool
    ) -> None:
        super().__init__("benchmark", None, ())
        self._frames, self._jpeg = frames + frames[::-1], jpeg
        if jpeg:
            self._frames = [cv2.imencode(".jpg", frame)[1].tobytes() for frame in self._frames]
        topic = (
            (CompressedImage, "/camera/image_raw/compressed")
            if jpeg
            else (Image, "/camera/image_raw")
        )
        self._images = self.create_publisher(*topic, 5)
        self._joints = self.create_publisher(JointState, "/joint_states", 10)
        self.sent: dict[bytes, float] = {}
        self.answered: dict[bytes, float] = {}
        # A message's first bytes hold its stamp.
        self.listen(
            *answer,
            10,
            lambda data: self.answered.setdefault(data[4:12], time.perf_counter()),
            raw=True,
        )
        self.every(1 / rate_hz, self._send_image)
        self.every(0.01, self._send_joints)
        self.loop = Loop([self])

    def _send_image(self) -> None:
        frame, header = self._frames[len(self.sent) % len(self._frames)], Header.at(self.now_s())
        message = (
            CompressedImage(header=header.message(), format="jpeg", data=frame)
            if self._jpeg
            else pack_image(header, frame)
        )
        self.sent[np.array(header[:2], "<u4").tobytes()] = time.perf_counter()
        self._images.publish(message)

    def _send_joints(self) -> None:
        self._joints.publish(
            JointState(header=self.header(), name=self.settings.head.joints, position=[0.0, 0.0])
        )


@contextmanager
def _started(argv: list[str], robot: Robot, **environment: str) -> Iterator[psutil.Process]:
    process = psutil.Popen(
        argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=os.environ | environment
    )
    try:
        robot.loop.spin(90, until=lambda: robot.answered)
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        process.wait()
        robot.loop.close()


def _used_s(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def _measure(name: str, argv: list[str], frames: list[Array], rate_hz: float = 30) -> list[object]:
    answer = (PointStamped, "/point") if argv is _YARDSTICK else (ProtoObjectArray, "priority_map")
    robot = Robot(frames, rate_hz, answer, "compressed:=true" in argv)
    with _started(argv, robot) as process:
        robot.loop.spin(2)
        nodes = process.children() or [process]
        first, used_s = len(robot.sent), _used_s(nodes)
        robot.loop.spin(_MEASURED_S)
        last, used_s = len(robot.sent), _used_s(nodes) - used_s
        robot.loop.spin(0.3)
        megabytes = sum(node.memory_info().rss for node in nodes) / 1e6
    delays = [
        1000 * (robot.answered[k] - sent)
        for k, sent in list(robot.sent.items())[first:last]
        if k in robot.answered
    ]
    shares = f"{used_s / _MEASURED_S:.1%}", f"{len(delays) / (last - first):.1%}"
    return [
        name,
        shares[0],
        *(f"{v:.1f}" for v in np.percentile(delays, (50, 95))),
        shares[1],
        round(megabytes),
    ]


def _first_saccade_s(frames: list[Array], *arguments: str, **environment: str) -> float:
    robot, start_s = Robot(frames, 30, (Saccade, "saccade"), jpeg=False), time.monotonic()
    with _started([*_LAUNCH, *arguments], robot, **environment):
        return time.monotonic() - start_s


def _rows(data: Path | None) -> Iterator[list[object]]:
    frames, single = footage(data, (640, 480)), [*_LAUNCH, "single_process:=true"]
    yield _measure("Yardstick node", _YARDSTICK, frames)
    yield _measure("Five processes", _LAUNCH, frames)
    yield _measure("One process", single, frames)
    yield _measure("Five processes, JPEG", [*_LAUNCH, "compressed:=true"], frames)
    yield _measure(
        "Five processes, 1280x720 at 60 Hz", _LAUNCH, footage(data, (1280, 720), count=60), 60
    )
    yield _measure(
        "One process, 1280x720 at 60 Hz", single, footage(data, (1280, 720), count=60), 60
    )


def run(data: Path | None) -> None:
    """Print the graph's figures."""
    with ros_context([]), tempfile.TemporaryDirectory() as empty:
        head = [
            "640x480 at 30 Hz unless stated",
            "CPU, of one core",
            "Latency ms, median",
            "p95",
            "Frames",
            "Resident MB",
        ]
        table("Through ROS", head, _rows(data))
        frames = footage(data, (640, 480))
        starts = [_first_saccade_s(frames), _first_saccade_s(frames, "single_process:=true")]
        starts.append(_first_saccade_s(frames, NUMBA_CACHE_DIR=empty))
        table(
            "Launch to first saccade, seconds",
            ["Five processes", "One process", "First start"],
            [starts],
        )


def _view(port: int, done: threading.Event) -> list[int]:
    """Ask for frames as the page does, and return the size of each answer."""
    link, sizes, due_s = HTTPConnection("127.0.0.1", port), [], 0.0
    while not done.wait(due_s - time.monotonic()):
        due_s = time.monotonic() + _PAGE_PERIOD_S
        link.request("GET", "/frame")
        sizes.append(len(link.getresponse().read()))
    link.close()
    return sizes


def _page_rows(frames: list[Array]) -> Iterator[list[object]]:
    robot = Robot(frames, 30, (ProtoObjectArray, "priority_map"), jpeg=False)
    with _started([*_LAUNCH, "view:=true", "view_port:=0"], robot) as process:
        [page] = [node for node in process.children() if "view" in " ".join(node.cmdline()).split()]
        groups = [page], [node for node in process.children() if node != page]
        robot.loop.spin(90, until=lambda: page.net_connections("tcp"))
        port = page.net_connections("tcp")[0].laddr.port
        for count in range(3):
            done = threading.Event()
            with ThreadPoolExecutor() as pool:
                viewers = [pool.submit(_view, port, done) for _ in range(count)]
                robot.loop.spin(2)
                before_s = np.array([*map(_used_s, groups)])
                robot.loop.spin(_MEASURED_S)
                shares = ([*map(_used_s, groups)] - before_s) / _MEASURED_S
                done.set()
            sizes = [size for viewer in viewers for size in viewer.result()]
            per_s = np.array([len(sizes), sum(sizes) / 1000]) / (2 + _MEASURED_S)
            yield [count, *(f"{share:.1%}" for share in shares), *map(round, per_s)]


def run_page(data: Path | None) -> None:
    """Print what the live page costs the robot."""
    with ros_context([]):
        head = ["Viewers", "Its node's CPU, of one core", "The other nodes'", "Pictures/s", "kB/s"]
        table("The live page, 640x480 at 30 Hz", head, _page_rows(footage(data, (640, 480))))
