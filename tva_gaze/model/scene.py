"""What the model makes of one frame."""

from dataclasses import dataclass

from .motion.pathway import MotionResult
from .objects import ProtoObject
from .percept import Percept
from .records import Array
from .tasks.task import Task


@dataclass(frozen=True, eq=False)
class Scene(Percept):
    """A frame's priority map, with the stages that led to it. `objects` come heaviest first."""

    stamp: float
    """Of the frame described, in seconds."""
    winner_index: int
    """The first of `objects` that matches the task, or -1."""
    task: Task
    motion: MotionResult

    @property
    def winner(self) -> ProtoObject | None:
        """Return the heaviest object that matches the task."""
        return self.objects[self.winner_index] if self.winner_index >= 0 else None

    @property
    def motion_saliency(self) -> Array:
        """Return the magnitude of salient motion over the whole image, at low resolution."""
        return self.motion.saliency
