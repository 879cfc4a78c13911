"""The nodes of each launch: the one description behind `ros2 launch` and `tva-gaze launch`."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..core.errors import InputError
from ..model.tasks.task import Task
from ..nodes.main import PERCEPTION
from ..ros.arguments import (
    ALIASES,
    LAUNCHES,
    GazeboArguments,
    ReplayArguments,
    RobotArguments,
    SimArguments,
    resolve,
)
from ..ros.topics import REPLAYED, SIMULATED
from ..settings import Settings
from .gazebo import add_gazebo
from .processes import Graph

_APART = {"all": [*PERCEPTION, "pan_tilt"], "perception": [*PERCEPTION], "head": ["pan_tilt"]}
_TOGETHER = {"all": ["all_in_one"], "perception": ["perception"], "head": ["pan_tilt"]}


def _checked_task(text: str) -> str:
    """Refuse a bad task before anything starts; fix a file's content, since it may change later."""
    task = Task.parse(text)
    return task.to_yaml() if re.search("[./]", text) else text


def _add_virtual_head(
    graph: Graph, arguments: SimArguments, settings: Settings, fov_given: bool
) -> Settings:
    """Add the virtual head; return the settings under which the nodes drive it."""
    from ..sim.screen import widened  # noqa: PLC0415 (it loads numba)

    settings = settings.updated(
        {"topics": SIMULATED, "command.type": "trajectory", "camera.compressed": False}
    )
    graph.add_node("virtual_head", settings if fov_given else widened(settings), respawn=False)
    # A calibration is then the footage's, and not the head's.
    return settings.updated({"camera.calibration": ""}) if arguments.footage else settings


def _add_player(graph: Graph, arguments: ReplayArguments, settings: Settings) -> Settings:
    """Add the player; return the settings under which the nodes read what it has decoded."""
    from ..media.sources import is_device_or_url, open_source  # noqa: PLC0415 (it loads numba)

    if not is_device_or_url(arguments.bag):  # a camera can be opened only once
        try:
            next(iter(open_source(arguments.bag, settings, topic=arguments.topic)))
        except InputError as error:
            raise InputError(f"{arguments.bag}: {error}".replace("--topic ", "topic:=")) from None
    graph.add_node("player", settings, respawn=False)
    plain = {"calibration": "", "rectified": False, "compressed": False, "stamp_offset_s": 0}
    return settings.updated({"topics": REPLAYED, "camera": plain})


def describe(launch: str, given: Mapping[str, str], folder: Path) -> Graph:
    """Check a launch's arguments, write its files into `folder`, and list its processes."""
    arguments, settings = resolve(LAUNCHES[launch], given)
    graph = Graph(replace(arguments, task=_checked_task(arguments.task)), folder)
    part, sim_time = "all", True
    match arguments:
        case RobotArguments():
            part, sim_time = arguments.nodes, arguments.use_sim_time
        case SimArguments():
            fov_given = bool({"fov", ALIASES["fov"]} & given.keys())
            settings, sim_time = _add_virtual_head(graph, arguments, settings, fov_given), False
        case GazeboArguments():
            settings = add_gazebo(graph, arguments, settings)
        case ReplayArguments():
            part = "perception"
            settings = _add_player(graph, arguments, settings) if arguments.bag else settings
    for name in (_TOGETHER if arguments.single_process else _APART)[part]:
        graph.add_node(name, settings, sim_time=sim_time)
    if arguments.view:
        graph.add_node("view", settings, sim_time=sim_time)
    return graph
