"""The processes of each launch: the one description behind `ros2 launch` and `tva-gaze launch`."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import yaml

from ..model.errors import InputError, unknown
from ..model.schema import as_flag, as_number
from ..settings import Settings
from .main import PERCEPTION

ALIASES = {
    "behaviour": "gaze.behaviour",
    "image": "topics.image",
    "camera_info": "topics.camera_info",
    "joint_states": "topics.joint_states",
    "command": "topics.command",
    "compressed": "camera.compressed",
    "fov": "camera.fov_deg",
    "calibration": "camera.calibration",
}
"""Short names for parameters. Any parameter can also be given by its dotted name."""
_COMMON = {
    "task": ("moving", "Words, or a task file"),
    "config": ("", "A configuration file, or a shipped one's name"),
    "namespace": ("tva_gaze", "Namespace of the nodes"),
    "single_process": ("false", "Run the nodes in one process, which decodes each frame once"),
    "view": ("false", "Serve the live page"),
    "view_port": ("8765", "Its port; 0 takes a free one"),
}
_HEAD = {"enabled": ("true", "Start in control of the head")}
ARGUMENTS = {
    "robot": {
        **_COMMON,
        **_HEAD,
        "use_sim_time": ("false", "Follow /clock"),
        "nodes": ("all", "all; or, across two hosts, perception on one and head on the other"),
    },
    "replay": {
        **_COMMON,
        "bag": (
            "",
            "A bag, a video, a folder, a webcam's number or a URL; empty for another player",
        ),
        "topic": ("", "The bag's image topic"),
        "rate": ("1.0", "Speed of playing"),
        "loop": ("false", "Start again at the end"),
    },
    "sim": {
        **_COMMON,
        **_HEAD,
        "panorama": ("", "An equirectangular picture; if empty, a generated room"),
        "delay": ("0.1", "Seconds by which images are late"),
        "duration": ("0", "Seconds to run after the first command; 0 is for ever"),
        "video": ("", "An MP4 file for the overlay"),
    },
    "gazebo": {
        **_COMMON,
        **_HEAD,
        "gui": ("false", "Open Gazebo's window"),
        "world": ("", "An SDF world named `gaze`; if empty, the room"),
        "bridge": ("auto", "ros_gz, python, or auto for ros_gz where it is installed"),
    },
}
"""Each launch's arguments, with default and description."""
_NODE = [sys.executable, "-m", "tva_gaze.nodes"]


@dataclass(frozen=True)
class Process:
    """A program to start. One that does not `respawn` ends the launch when it ends."""

    name: str
    argv: list[str]
    respawn: bool = False

    @property
    def node_argv(self) -> list[str]:
        """Return the arguments of `nodes.main` if this is one of this package's nodes."""
        return self.argv[len(_NODE) :] if self.argv[: len(_NODE)] == _NODE else []


@dataclass
class Graph:
    """What a launch starts."""

    processes: list[Process] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)


def split_pairs(pairs: list[str]) -> dict[str, str]:
    """Read `name:=value` arguments."""
    if bad := [pair for pair in pairs if ":=" not in pair]:
        raise InputError(f"arguments take the form name:=value, not {bad[0]!r}")
    return dict(pair.split(":=", 1) for pair in pairs)


def resolve(kind: str, given: Mapping[str, str]) -> tuple[dict[str, str], Settings]:
    """Return a launch's arguments with their defaults, and the settings that they amount to."""
    known = ARGUMENTS[kind]
    for name in given:
        if name not in known and name not in ALIASES and "." not in name:
            raise unknown("argument", name, [*known, *ALIASES])
    arguments = {name: given.get(name, default) for name, (default, _) in known.items()}
    if not re.fullmatch(r"/?([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", arguments["namespace"], re.ASCII):
        raise InputError(f"{arguments['namespace']!r} is not a valid namespace")
    arguments["namespace"] = "/" + arguments["namespace"].lstrip("/")
    overrides = {
        ALIASES.get(name, name): value for name, value in given.items() if name not in known
    }
    return arguments, Settings.load(arguments["config"], overrides)


def _checked_task(text: str) -> str:
    """Refuse a bad task before anything starts; fix a file's content, since it may change later."""
    task = import_module("tva_gaze.model.task").Task.parse(text)
    return task.to_yaml() if re.search("[./]", text) else text


def describe(kind: str, given: Mapping[str, str], folder: Path) -> Graph:
    """Check a launch's arguments, write its files into `folder`, and list its processes."""
    arguments, settings = resolve(kind, given)
    graph, namespace = Graph(), arguments["namespace"]
    graph.environment["PYTHONSAFEPATH"] = (
        "1"  # or a checkout in the working folder would shadow the install
    )
    single = as_flag("single_process", arguments["single_process"])
    simulated = kind in ("replay", "gazebo") or as_flag(
        "use_sim_time", arguments.get("use_sim_time", False)
    )
    shared = {
        "config": str(folder / "config.yaml"),
        "state_dir": str(folder),
        "use_sim_time": simulated,
    }
    shared |= {
        "task": _checked_task(arguments["task"]),
        "enabled": as_flag("enabled", arguments.get("enabled", False)),
    }

    def add(name: str, respawn: bool = True, **parameters: Any) -> None:
        path = folder / f"{name}.yaml"
        path.write_text(
            yaml.safe_dump(
                {"/**": {"ros__parameters": shared | parameters}}, default_style=None, width=10**6
            )
        )
        options = ["--ros-args", "-r", f"__ns:={namespace}", "--params-file", str(path)]
        graph.processes.append(Process(name, [*_NODE, name, *options], respawn))

    if kind == "sim":
        # Topics of its own, so that a real head on the same network never hears of it.
        own = {
            "image": "sim/image",
            "camera_info": "",
            "joint_states": "sim/joint_states",
            "command": "sim/joint_trajectory",
        }
        own["robot_description"] = "sim/robot_description"
        settings = settings.updated(
            {"topics": own, "command.type": "trajectory", "camera.compressed": False}
        )
        add(
            "virtual_head",
            respawn=False,
            **{n: arguments[n] for n in ("panorama", "delay", "duration", "video")},
        )
    elif kind == "gazebo":
        settings = import_module("tva_gaze.sim.gazebo").add_gazebo(
            graph, add, arguments, settings, folder
        )
    elif kind == "replay" and arguments["bag"]:
        if not re.search(r"^\d+$|^/dev/|://", arguments["bag"]):  # a camera can be opened only once
            sources = import_module("tva_gaze.media.sources")
            try:
                next(
                    iter(sources.open_source(arguments["bag"], settings, topic=arguments["topic"]))
                )
            except InputError as error:
                raise InputError(
                    f"{arguments['bag']}: {error}".replace("--topic ", "topic:=")
                ) from None
        (folder / "footage.yaml").write_text(settings.to_yaml(), "utf-8")
        own = {"image": "replay/image", "camera_info": "", "joint_states": "replay/joint_states"}
        plain = {"calibration": "", "rectified": False, "compressed": False, "stamp_offset_s": 0}
        settings = settings.updated({"topics": own, "camera": plain})
        playing: dict[str, Any] = {
            "rate": as_number("rate", arguments["rate"], 0.01, 100),
            "loop": as_flag("loop", arguments["loop"]),
        }
        playing |= {
            "bag": arguments["bag"],
            "topic": arguments["topic"],
            "readers": 1 if single else 2,
        }
        add(
            "player",
            respawn=False,
            config=str(folder / "footage.yaml"),
            use_sim_time=False,
            **playing,
        )
    (folder / "config.yaml").write_text(settings.to_yaml(), "utf-8")

    parts = {
        "all": ["all_in_one"] if single else [*PERCEPTION, "pan_tilt"],
        "perception": ["perception"] if single else [*PERCEPTION],
        "head": ["pan_tilt"],
    }
    part = "perception" if kind == "replay" else arguments.get("nodes", "all")
    if part not in parts:
        raise unknown("value of nodes", part, parts)
    for name in parts[part]:
        add(name)
    if as_flag("view", arguments["view"]):
        add("view", port=int(as_number("view_port", arguments["view_port"], 0, 65535)))
    return graph
