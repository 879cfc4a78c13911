"""A frame's proto-objects, with what is needed to measure any other part of it."""

from dataclasses import dataclass

from .camera import Camera
from .config import Config
from .objects import ProtoObjects
from .records import StaticResult


@dataclass(frozen=True, eq=False)
class Percept:
    """What was seen, whatever the task. A task can be taught from it."""

    objects: ProtoObjects
    camera: Camera
    config: Config
    static: StaticResult
