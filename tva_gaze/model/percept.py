"""A frame's proto-objects, with what is needed to measure any other part of it."""

from dataclasses import dataclass, field

from .camera import Camera
from .config import Config
from .objects import ProtoObjects
from .records import Array, StaticResult


@dataclass(frozen=True, eq=False)
class Percept:
    """What was seen, whatever the task. A task can be taught from it."""

    objects: ProtoObjects
    camera: Camera
    config: Config
    static: StaticResult
    image: Array | None = field(default=None, kw_only=True)
    """The frame, BGR and read-only. It is not a copy: teach from it before drawing on it."""
