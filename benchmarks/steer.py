"""The closed loop on real footage: does the virtual head's optical axis stay on the thing?"""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from tva_gaze.media.cues import Cue
from tva_gaze.media.frames import Frame
from tva_gaze.media.sources import open_source
from tva_gaze.model import Task
from tva_gaze.model.boxes import clipped
from tva_gaze.model.records import Array
from tva_gaze.settings import Settings
from tva_gaze.sim.cards import bearing_of
from tva_gaze.sim.optics import NEAR_DEG, degrees_off
from tva_gaze.sim.screen import Screen, widened
from tva_gaze.sim.steering import Steering

from .follow import Run, runs
from .report import table

_CLIPS = ("otb_coke", "mot_pets09_s2l1", "mot_tud_stadtmitte")  # their cameras stand still
_SETTINGS = widened(Settings())


def _footage(run: Run) -> Path:
    return next(path for name in ("video.avi", "frames") if (path := run.path / name).exists())


def _frames(run: Run) -> Iterator[Frame]:
    source = open_source(str(_footage(run)), _SETTINGS, run.fps)
    return islice(source, run.taught, run.last + 1)


def share_on_target(run: Run, bearings: dict[int, Array]) -> float:
    """Score the frames after the taught one that show over half of the thing."""
    screen, near = Screen(next(_frames(run))), []
    for index, box in run.truth().items():
        inside = clipped(box, screen.frame.camera)
        if run.taught < index <= run.last and inside and inside[2] * inside[3] > box[2:].prod() / 2:
            on = index in bearings and degrees_off(screen.rays, bearings[index], box) <= NEAR_DEG
            near.append(on)
    return float(np.mean(near))


def offline(run: Run, wait_s: int = 0) -> dict[int, Array]:
    """Return the bearings under `run --steer --follow`. Live, the taught frame would wait."""
    cue, task = Cue(run.taught, tuple(run.truth()[run.taught])), Task.from_words("moving")
    first = next(rest := _frames(run))
    frames = chain([first], [replace(first, index=-1)] * wait_s * run.fps, rest)
    glances = Steering(frames, run.fps, task, _SETTINGS, cue)
    return {glance.frame.index: glance.bearing for glance in glances}


def unmoved(run: Run) -> dict[int, Array]:
    """Return the bearings of a head that starts on the thing, and stays."""
    box = run.truth()[run.taught]
    start = bearing_of(Screen(next(_frames(run))).rays, box[:2] + box[2:] / 2)
    return dict.fromkeys(range(run.last + 1), start)


def through_ros(run: Run) -> dict[int, Array]:
    """Return the bearings under `launch sim footage:= follow:=`, from its joint states."""
    import rclpy  # noqa: PLC0415 (the offline benchmark needs no ROS)
    from sensor_msgs.msg import JointState  # noqa: PLC0415

    box = ",".join(map(str, run.truth()[run.taught]))
    pairs = {"footage": _footage(run), "fps": run.fps, "follow": f"{run.taught}:{box}"}
    pairs["duration"] = (run.last - run.taught + 2) / run.fps
    command = [sys.executable, "-m", "tva_gaze.cli", "launch", "sim"]
    command += [f"{name}:={value}" for name, value in pairs.items()]
    states: list[JointState] = []
    rclpy.init()
    node = rclpy.create_node("scorer")
    node.create_subscription(JointState, "/tva_gaze/sim/joint_states", states.append, 200)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as launch:
        while launch.poll() is None:
            rclpy.spin_once(node, timeout_sec=0.1)
        (start_s,) = map(float, re.findall(r"Playing from stamp ([\d.]+)", launch.stdout.read()))
    node.destroy_node()
    rclpy.shutdown()
    times_s = np.array([s.header.stamp.sec + s.header.stamp.nanosec / 1e9 for s in states])
    return {
        run.taught + step: -np.degrees(
            states[np.abs(times_s - start_s - step / run.fps).argmin()].position
        )
        for step in range(run.last - run.taught + 1)
    }


def _table(data: Path, methods: dict) -> None:
    listed = [one for one in runs(data) if one.path.name in _CLIPS]
    parts = {name: [one.path.name == name for one in listed] for name in _CLIPS}
    parts |= {"Runs held out": [one.held_out for one in listed], "All runs": [True] * len(listed)}

    def row(name: str) -> list:
        shares = np.array([share_on_target(one, methods[name](one)) for one in listed])
        return [name, *(float(shares[part].mean()) for part in parts.values())]

    table("On target in closed loop", ["Head", *parts], map(row, methods))


def run(data: Path) -> None:
    """Print the share of the time on target, as the mean over runs."""
    methods = {
        "Never moves": unmoved,
        "tva_gaze": offline,
        "... when the footage first waits for 1 s": lambda one: offline(one, 1),
    }
    _table(data, methods)


def run_ros(data: Path) -> None:
    """Print the same through the nodes, in real time."""
    _table(data, {"tva_gaze, through ROS": through_ros})
