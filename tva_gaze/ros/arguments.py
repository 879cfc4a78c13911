"""The launches' arguments. The launchers, the nodes and the manual all read these fields."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from ..core.errors import InputError, unknown
from ..core.schema import Section, parameter
from ..settings import Settings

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


@dataclass(frozen=True)
class Arguments(Section):
    """What every launch takes."""

    task: str = parameter("moving", "", "Words, a task file's path, or its content")
    config: str = parameter("", "", "A configuration file, or a shipped one's name")
    namespace: str = parameter("tva_gaze", "", "Namespace of the nodes")
    single_process: bool = parameter(
        False, "", "Run the nodes in one process, which decodes each frame once"
    )
    view: bool = parameter(False, "", "Serve the live page")
    view_port: int = parameter(8765, "", "Port of the live page; 0 takes a free one", (0, 65535))

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(r"/?([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", self.namespace, re.ASCII):
            raise InputError(f"{self.namespace!r} is not a valid namespace")

    @property
    def ros_options(self) -> list[str]:
        """Return the options that put a node into the namespace."""
        return ["--ros-args", "-r", f"__ns:=/{self.namespace.lstrip('/')}"]


@dataclass(frozen=True)
class HeadArguments(Arguments):
    """What every launch with a head takes."""

    enabled: bool = parameter(
        True, "", "Start in control of the head; later, use the service `enable`"
    )


@dataclass(frozen=True)
class RobotArguments(HeadArguments):
    """Of `launch robot`."""

    use_sim_time: bool = parameter(False, "", "Follow /clock")
    nodes: str = parameter(
        "all",
        "",
        "Across two hosts, start perception on one and head on the other",
        choices=("all", "perception", "head"),
    )


@dataclass(frozen=True)
class ReplayArguments(Arguments):
    """Of `launch replay`."""

    bag: str = parameter(
        "", "", "A bag, a video, a folder, a webcam's number or a URL; empty for another player"
    )
    topic: str = parameter("", "", "The bag's image topic")
    rate: float = parameter(1.0, "", "Speed of playing", (0.01, 100))
    loop: bool = parameter(False, "", "Start again at the end")


@dataclass(frozen=True)
class SimArguments(HeadArguments):
    """Of `launch sim`."""

    scene: str = parameter(
        "discs",
        "",
        "Coloured discs; figures, of which one is boxed unless a task is given; or nothing",
        choices=("discs", "crowd", "empty"),
    )
    footage: str = parameter(
        "", "", "A picture, a video, a URL or a webcam's number, in place of the scene"
    )
    follow: str = parameter(
        "", "", "FRAME:X,Y,W,H: start the footage at that frame, and follow the thing in that box"
    )
    fps: float = parameter(0.0, "Hz", "The footage's frame rate; 0 takes its own", (0, 240))
    panorama: str = parameter("", "", "An equirectangular picture; if empty, a generated room")
    delay: float = parameter(0.1, "s", "Time by which images are late", (0, 2))
    duration: float = parameter(
        0.0,
        "s",
        "Time to run after the first command, or the start of a crowd or footage; 0 is for ever",
        (0, 1e9),
    )
    video: str = parameter("", "", "An MP4 file of what the head sees")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.footage and self.scene == "crowd":
            raise InputError("give footage:= or scene:=crowd, not both")
        if (self.follow or self.fps) and not self.footage:
            raise InputError("follow:= and fps:= describe footage: give footage:= too")


@dataclass(frozen=True)
class GazeboArguments(HeadArguments):
    """Of `launch gazebo`."""

    gui: bool = parameter(False, "", "Open Gazebo's window")
    world: str = parameter("", "", "An SDF world named `gaze`; if empty, the room")
    scene: str = parameter(
        "room",
        "",
        "Coloured things; or figures, of which one is boxed unless a task is given",
        choices=("room", "crowd"),
    )
    duration: float = parameter(0.0, "s", "Time for which the crowd plays; 0 is for ever", (0, 1e9))
    video: str = parameter("", "", "An MP4 file of the crowd, beside what the head sees")
    bridge: str = parameter(
        "auto",
        "",
        "The bridge to ROS; auto takes ros_gz where it is installed",
        choices=("auto", "ros_gz", "python"),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.scene == "crowd" and (self.world or self.bridge == "ros_gz"):
            raise InputError("scene:=crowd has its own world, and needs the Python bridge")
        if self.scene != "crowd" and (self.duration or self.video):
            raise InputError("duration:= and video:= need scene:=crowd")


LAUNCHES: dict[str, type[Arguments]] = {
    "robot": RobotArguments,
    "replay": ReplayArguments,
    "sim": SimArguments,
    "gazebo": GazeboArguments,
}
Kind = TypeVar("Kind", bound=Arguments)


def listed(launch: str) -> Iterator[tuple[str, str, str]]:
    """Yield the name of each of a launch's arguments, its default as typed, and its summary."""
    for name, declared, default in LAUNCHES[launch]().walk():
        yield name, str(default).lower(), declared.summary


def split_pairs(pairs: list[str]) -> dict[str, str]:
    """Read `name:=value` arguments."""
    if bad := [pair for pair in pairs if ":=" not in pair]:
        raise InputError(f"arguments take the form name:=value, not {bad[0]!r}")
    return dict(pair.split(":=", 1) for pair in pairs)


def resolve(kind: type[Kind], given: Mapping[str, str]) -> tuple[Kind, Settings]:
    """Check what a launch was given; return its arguments, and the settings that the rest make."""
    known = [name for name, _, _ in kind().walk()]
    overrides = {ALIASES.get(n, n): value for n, value in given.items() if n not in known}
    if strays := [name for name in overrides if "." not in name]:
        raise unknown("argument", strays[0], [*known, *ALIASES])
    arguments = kind.from_dict({name: given[name] for name in known if name in given})
    return arguments, Settings.load(arguments.config, overrides)
