"""Everything that a configuration file holds: the model, the head, the gaze and the topics."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from textwrap import indent
from typing import Any

import yaml

from .core.errors import InputError
from .core.paths import config_file
from .core.schema import Parameter, Section, as_flag, parameter
from .core.yaml_io import parse_yaml, user_path
from .gaze.config import GazeConfig
from .head.config import CommandConfig, HeadConfig
from .model.config import Config


class _FlagOrNone(Parameter):
    def parse(self, name: str, value: Any) -> bool | None:
        return None if value is None else as_flag(name, value)


_RECTIFIED = _FlagOrNone(
    None,
    "",
    "The images are rectified, so P applies and not K and D; null goes by the topic's name",
    None,
    (),
    None,
)
_RECTIFIED_TOPIC = re.compile(r"image_rect|(^|/)rect(ified)?/")


@dataclass(frozen=True)
class CameraConfig(Section):
    """The camera."""

    fov_deg: float = parameter(
        60.0, "degrees", "Horizontal field of view, used without a calibration", (1, 170)
    )
    calibration: str = parameter("", "", "A camera_info YAML file, used in place of the topic")
    rectified: bool | None = field(default=None, metadata={"parameter": _RECTIFIED})
    bit_depth: int = parameter(
        0, "", "Bits used of 16; if 0, the fewest so far needed", choices=(0, 8, 10, 12, 14, 16)
    )
    compressed: bool = parameter(False, "", "Subscribe to the image topic's /compressed")
    stamp_offset_s: float = parameter(
        0.0, "s", "Added to the images' stamps to put them on the joint states' clock", (-4e9, 4e9)
    )

    def for_topic(self, topic: str) -> "CameraConfig":
        """Settle `rectified`, unless the user has: by convention, a name like image_rect tells."""
        if self.rectified is not None:
            return self
        return replace(self, rectified=bool(_RECTIFIED_TOPIC.search(topic)))


@dataclass(frozen=True)
class TopicsConfig(Section):
    """The robot's topics."""

    image: str = parameter("/camera/image_raw", "", "The camera's images")
    camera_info: str = parameter(
        "", "", "Its calibration; if empty, camera_info beside the image topic"
    )
    joint_states: str = parameter("/joint_states", "", "The head's joint states")
    command: str = parameter(
        "/head_controller/joint_trajectory", "", "The head's commands; pan's for type `float`"
    )
    tilt_command: str = parameter("/head_controller/tilt", "", "Tilt's commands for type `float`")
    odometry: str = parameter("", "", "A moving base's nav_msgs/Odometry, if it has one")
    imu: str = parameter("", "", "Or else a sensor_msgs/Imu on the base")
    detections: str = parameter("", "", "A detector's vision_msgs/Detection2DArray, if any")
    robot_description: str = parameter(
        "/robot_description", "", "The URDF, whose joint limits apply where stricter"
    )


@dataclass(frozen=True)
class Settings(Config):
    """A `Config` with the sections that a robot adds."""

    camera: CameraConfig = CameraConfig()
    head: HeadConfig = HeadConfig()
    gaze: GazeConfig = GazeConfig()
    command: CommandConfig = CommandConfig()
    topics: TopicsConfig = TopicsConfig()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.head.encoders or self.command.streamed):
            raise InputError(
                "a trajectory controller has joint states: with head.encoders false, "
                "set command.type to another type"
            )
        if self.topics.odometry and self.topics.imu:
            raise InputError("set topics.odometry or topics.imu, not both")

    @classmethod
    def load(cls, config: str = "", overrides: Mapping[str, str] | None = None) -> "Settings":
        """Read a file or a shipped configuration, then apply values as users type them."""
        settings = cls.from_yaml(config_file(config)) if config else cls()
        if calibration := settings.camera.calibration:  # relative to the file that names it
            path = config_file(config).absolute().parent / user_path(calibration)
            settings = settings.updated({"camera.calibration": str(path)})
        texts = {name for name, _, value in settings.walk() if isinstance(value, str)}
        return settings.updated(
            {k: v if k in texts else parse_yaml(v, k) for k, v in (overrides or {}).items()}
        )

    @property
    def image_topic(self) -> str:
        """Return the topic to subscribe to."""
        topic = self.topics.image
        return f"{topic.removesuffix('/compressed')}/compressed" if self.compressed else topic

    @property
    def compressed(self) -> bool:
        """Tell whether the image topic carries compressed images."""
        return self.camera.compressed or self.topics.image.endswith("/compressed")

    @property
    def info_topic(self) -> str:
        """Return the topic of the calibration."""
        return self.topics.camera_info or info_topic_beside(self.topics.image)

    @property
    def joint_topic(self) -> str:
        """Return the topic of the joint states, or of `pan_tilt`'s estimate of them."""
        return self.topics.joint_states if self.head.encoders else "estimated_joint_states"

    @property
    def command_topics(self) -> dict[str, str]:
        """Return the topics of the commands, by the name of their parameter."""
        topics = {"topics.command": self.topics.command}
        if self.command.type == "float":
            topics["topics.tilt_command"] = self.topics.tilt_command
        return topics

    def to_yaml(self) -> str:
        """Return a configuration file with every parameter and its description."""
        sections: dict[str, str] = {}
        for name, declared, value in self.walk():
            section, key = name.split(".")
            line = f"# {declared.summary}\n{key}: {inline_yaml(value)}\n"
            sections[section] = sections.get(section, "") + indent(line, "  ")
        return "".join(f"{name}:\n{text}" for name, text in sections.items())


def info_topic_beside(image_topic: str) -> str:
    """Return where ROS convention puts an image topic's camera_info."""
    folder, slash, _ = image_topic.removesuffix("/compressed").rpartition("/")
    return f"{folder}{slash}camera_info"


def inline_yaml(value: Any) -> str:
    """Return a value as it stands on one line of a YAML file."""
    return str(yaml.safe_dump([value], default_flow_style=True, width=10**6)).strip()[1:-1]
