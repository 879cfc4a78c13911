"""`tva-gaze launch`: starts a graph's processes, restarts them, and ends them all."""

import ctypes
import importlib.util
import multiprocessing
import os
import signal
import sys
import tempfile
import time
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from setproctitle import setproctitle

from ..bringup.graph import describe
from ..bringup.processes import Process
from ..core.errors import InputError
from ..nodes import main as nodes
from ..nodes.main import BAD_INPUT
from ..ros.arguments import ALIASES, listed, split_pairs

_PR_SET_PDEATHSIG = 1
_GRACE_S = 4.0
_MAX_QUICK_DEATHS = 5
_QUICK_S = 3.0


def _require_ros() -> None:
    """Refuse on a machine that has only the model."""
    if not (importlib.util.find_spec("rclpy") and importlib.util.find_spec("tva_gaze.msg")):
        raise InputError(
            "this needs ROS 2: build the package with colcon, "
            "or use pip on x86_64 Linux with Python 3.14 or older"
        )


def _become(process: Process) -> None:
    """Turn a fork of the launch into `process`, in its own session, ending with the launch."""
    os.setsid()
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    if not process.node_argv:
        os.execv(process.argv[0], process.argv)
    setproctitle(" ".join(process.argv))
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    sys.exit(nodes.main(process.node_argv))


class _Child:
    """A running process. Nodes are forks, so that the libraries load once and not five times."""

    def __init__(self, process: Process) -> None:
        self.process, self._quick_deaths = process, 0
        self._start()

    def _start(self) -> None:
        self._started_s = time.monotonic()
        self.running = multiprocessing.get_context("fork").Process(
            target=_become, args=(self.process,)
        )
        self.running.start()

    def restart(self, status: int) -> bool:
        """Start it again if that can help."""
        self._quick_deaths = (
            self._quick_deaths + 1 if time.monotonic() - self._started_s < _QUICK_S else 0
        )
        if (
            not self.process.respawn
            or status == BAD_INPUT
            or self._quick_deaths > _MAX_QUICK_DEATHS
        ):
            return False
        print(
            f"tva-gaze: {self.process.name} ended with status {status}; restarting it",
            file=sys.stderr,
        )
        self._start()
        return True

    def signal(self, number: int) -> None:
        """Signal it, and whatever it started."""
        if self.running.pid:
            with suppress(ProcessLookupError):
                os.killpg(self.running.pid, number)


def _supervise(children: list[_Child], signals: list[int]) -> int:
    while not signals:
        time.sleep(0.1)
        for child in children:
            status = child.running.exitcode
            if status is not None and not child.restart(status):
                if status not in (0, BAD_INPUT):
                    print(
                        f"tva-gaze: {child.process.name} ended with status {status}",
                        file=sys.stderr,
                    )
                return int(status != 0)
    return 0


def _end(children: list[_Child]) -> None:
    """End the nodes first, so that a simulator still hears the last command."""
    for respawn in (True, False):
        group = [child for child in children if child.process.respawn == respawn]
        deadline_s = time.monotonic() + _GRACE_S
        for child in group:
            child.signal(signal.SIGINT)
        for child in group:
            child.running.join(max(deadline_s - time.monotonic(), 0))
            child.signal(signal.SIGKILL)
            child.running.kill()  # in case it had no session yet
            child.running.join()


def launch(arguments: Namespace) -> int:
    """Run a graph until Ctrl-C, or until its player or simulator ends."""
    if arguments.show_args:
        for name, default, text in listed(arguments.kind):
            print(f"{name}:={default}".ljust(24), text)
        for name, parameter in ALIASES.items():
            print(f"{name}:=".ljust(24), f"Short for {parameter}")
        return 0
    _require_ros()
    children: list[_Child] = []
    with tempfile.TemporaryDirectory(prefix="tva_gaze-") as folder:
        graph = describe(arguments.kind, split_pairs(arguments.pairs), Path(folder))
        os.environ.update(graph.environment)
        if not os.access(Path(os.environ.get("HOME", "/nonexistent")), os.W_OK):
            os.environ.setdefault("ROS_LOG_DIR", folder)
        # From here a signal is only noted: an import can swallow an exception.
        signals: list[int] = []
        for kind in (signal.SIGINT, signal.SIGTERM):
            signal.signal(kind, lambda number, _: signals.append(number))
        nodes.preload(one.node_argv[0] for one in graph.processes if one.node_argv)
        try:
            children.extend(_Child(one) for one in graph.processes if not signals)
            return _supervise(children, signals)
        finally:
            _end(children)
