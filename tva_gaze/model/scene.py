"""What the model makes of one frame."""

from dataclasses import dataclass

from .camera import Camera
from .config import Config
from .motion import MotionResult
from .objects import ProtoObject, ProtoObjects
from .records import Array, StaticResult
from .task import Task


@dataclass(frozen=True, eq=False)
class Scene:
    """A frame's priority map, with the stages that led to it."""

    stamp: float
    """Of the frame described, in seconds."""
    objects: ProtoObjects
    """Highest weight first."""
    winner_index: int
    """The first of `objects` that matches the task, or -1."""
    task: Task
    camera: Camera
    config: Config
    static: StaticResult
    motion: MotionResult

    @property
    def winner(self) -> ProtoObject | None:
        """Return the heaviest object that matches the task."""
        return self.objects[self.winner_index] if self.winner_index >= 0 else None

    @property
    def motion_saliency(self) -> Array:
        """Return the magnitude of salient motion over the whole image, at low resolution."""
        return self.motion.saliency
