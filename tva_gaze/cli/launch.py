"""`tva-gaze launch`: starts a graph's processes, restarts them, and ends them all."""

import ctypes
import importlib.util
import os
import signal
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from ..model.errors import InputError
from ..nodes.graph import ALIASES, ARGUMENTS, Process, describe, split_pairs
from ..nodes.main import BAD_INPUT

_PR_SET_PDEATHSIG = 1
_GRACE_S = 4.0
_MAX_QUICK_DEATHS = 5
_QUICK_S = 3.0


def require_ros() -> None:
    """Refuse on a machine that has only the model."""
    if not (importlib.util.find_spec("rclpy") and importlib.util.find_spec("tva_gaze.msg")):
        raise InputError(
            "this needs ROS 2: build the package with colcon, or use pip on x86_64 Linux"
        )


class _Child:
    """A process in a session of its own, which also ends if the launch is killed."""

    def __init__(self, process: Process, environment: dict[str, str]) -> None:
        self.process, self._environment, self._quick_deaths = process, environment, 0
        self._start()

    def _start(self) -> None:
        self._started_s, prctl = time.monotonic(), ctypes.CDLL(None).prctl
        self.running = subprocess.Popen(
            self.process.argv,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),  # noqa: PLW1509 (no threads here)
        )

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
        with suppress(ProcessLookupError):
            os.killpg(self.running.pid, number)


def _supervise(children: list[_Child]) -> int:
    while True:
        time.sleep(0.2)
        for child in children:
            status = child.running.poll()
            if status is not None and not child.restart(status):
                if status not in (0, BAD_INPUT):
                    print(
                        f"tva-gaze: {child.process.name} ended with status {status}",
                        file=sys.stderr,
                    )
                return int(status != 0)


def _end(children: list[_Child]) -> None:
    """End the nodes first, so that a simulator still hears the last command."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    for respawn in (True, False):
        group, deadline_s = (
            [c for c in children if c.process.respawn == respawn],
            time.monotonic() + _GRACE_S,
        )
        for child in group:
            child.signal(signal.SIGINT)
        for child in group:
            with suppress(subprocess.TimeoutExpired):
                child.running.wait(max(deadline_s - time.monotonic(), 0))
            child.signal(signal.SIGKILL)
            child.running.wait()


def launch(arguments: Namespace) -> int:
    """Run a graph until Ctrl-C, or until its player or simulator ends."""
    if arguments.show_args:
        for name, (default, text) in ARGUMENTS[arguments.kind].items():
            print(f"{name}:={default}".ljust(24), text)
        for name, parameter in ALIASES.items():
            print(f"{name}:=".ljust(24), f"Short for {parameter}")
        return 0
    require_ros()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    children: list[_Child] = []
    with tempfile.TemporaryDirectory(prefix="tva_gaze-") as folder:
        graph = describe(arguments.kind, split_pairs(arguments.pairs), Path(folder))
        environment = {
            "AMENT_PREFIX_PATH": sys.prefix,
            "PYTHONUNBUFFERED": "1",
            **os.environ,
            **graph.environment,
        }
        if not os.access(Path(os.environ.get("HOME", "/nonexistent")), os.W_OK):
            environment.setdefault("ROS_LOG_DIR", folder)
        try:
            for process in graph.processes:
                children.append(_Child(process, environment))
            return _supervise(children)
        except KeyboardInterrupt:
            return 0
        finally:
            _end(children)
