"""The whole model, frame by frame."""

from collections import deque
from typing import TYPE_CHECKING

import numpy as np

from ..core.errors import InputError
from ..core.schema import as_number
from .camera import Camera
from .config import Config
from .fusion import Fusion
from .motion.pathway import MotionPathway
from .objects import ProtoObjects
from .pyramid import Pyramid
from .records import Array, StaticResult
from .scene import Scene
from .static.pathway import StaticPathway
from .tasks.task import Task
from .tva import priority_map

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation


def _matrix(pose: "Rotation | None") -> Array | None:
    if pose is None:
        return None
    if not hasattr(pose, "as_matrix") or not pose.single:
        raise InputError("pose must be one scipy Rotation, from the optical frame to the base")
    return np.asarray(pose.as_matrix())


class AttentionModel:
    """Wischnewski et al.'s model: two pathways, their fusion, and TVA. `task` may be replaced."""

    def __init__(
        self, camera: Camera, task: Task | None = None, config: Config | None = None
    ) -> None:
        self.camera = camera
        self.task = task or Task.from_words("moving")
        self.config = config or Config()
        self._static = StaticPathway(camera, self.config)
        self._motion = MotionPathway(camera, self.config)
        self._fusion = Fusion(camera, self.config)
        self._waiting: deque[tuple[float, StaticResult]] = deque()

    def reset(self) -> None:
        """Forget the frames seen so far, so that the next is unrelated to them."""
        self._motion.reset()

    def step(self, frame: Array, stamp: float, pose: "Rotation | None" = None) -> Scene:
        """Describe a BGR or grey uint8 frame, taken at `stamp` seconds from `pose`."""
        if not isinstance(self.task, Task):
            raise InputError("the task must be a Task, such as Task.from_words('red moving')")
        stamp = as_number("stamp", stamp)
        pyramid = Pyramid(frame, self.camera)
        motion = self._motion.step(pyramid, stamp, _matrix(pose))
        self._waiting.append((stamp, self._static.step(pyramid)))
        while len(self._waiting) > motion.delay + 1:
            self._waiting.popleft()
        stamp, static = self._waiting[0]
        objects, winner = priority_map(
            self._fusion(static, motion.objects), self.task, self.config.tva
        )
        percept = ProtoObjects(objects), self.camera, self.config, static
        return Scene(*percept, stamp, winner, self.task, motion)
