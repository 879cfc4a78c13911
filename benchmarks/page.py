"""What the live page costs while the head follows a thing."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import numpy as np

from tva_gaze.ros.runtime import ros_context

from .report import table
from .stand_in import LAUNCH, MEASURED_S, Robot, Show, used_s

_PAGE_PERIOD_S = 0.08  # as in page.js


def _view(port: int, done: threading.Event) -> list[int]:
    """Ask for frames as the page does, and return the size of each answer."""
    link, sizes, due_s = HTTPConnection("127.0.0.1", port), [], 0.0
    while not done.wait(due_s - time.monotonic()):
        due_s = time.monotonic() + _PAGE_PERIOD_S
        link.request("GET", "/frame")
        sizes.append(len(link.getresponse().read()))
    link.close()
    return sizes


def _rows(show: Show) -> Iterator[list[object]]:
    robot = Robot(show)
    with robot.serving([*LAUNCH, "view:=true", "view_port:=0"]) as process:
        robot.teach_show()
        robot.start_show()
        [page] = [node for node in process.children() if "view" in " ".join(node.cmdline()).split()]
        groups = [page], [node for node in process.children() if node != page]
        robot.wait(lambda: page.net_connections("tcp"))
        port = page.net_connections("tcp")[0].laddr.port
        for count in range(3):
            done = threading.Event()
            with ThreadPoolExecutor() as pool:
                viewers = [pool.submit(_view, port, done) for _ in range(count)]
                robot.loop.spin(2)
                before_s = np.array([*map(used_s, groups)])
                robot.loop.spin(MEASURED_S)
                shares = ([*map(used_s, groups)] - before_s) / MEASURED_S
                done.set()
            sizes = [size for viewer in viewers for size in viewer.result()]
            per_s = np.array([len(sizes), sum(sizes) / 1000]) / (2 + MEASURED_S)
            yield [count, *(f"{share:.1%}" for share in shares), *map(round, per_s)]


def run(data: Path | None) -> None:
    """Print what the live page costs the robot."""
    with ros_context([]):
        head = ["Viewers", "Its node's CPU, of one core", "The other nodes'", "Pictures/s", "kB/s"]
        table("The live page, 640x480 at 30 Hz", head, _rows(Show.of(data)))
