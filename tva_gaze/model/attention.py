"""The whole model, frame by frame."""

from typing import TYPE_CHECKING

import numpy as np

from ..core.errors import InputError
from ..core.jit import frozen
from ..core.schema import as_number
from .appearance.search import Search
from .boxes import stand_in
from .camera import Camera
from .config import Config
from .fusion import Fusion
from .lookahead import LookAhead
from .motion.pathway import MotionPathway
from .objects import ProtoObjects
from .pyramid import Pyramid
from .records import Array, StaticResult
from .scene import Scene
from .static.pathway import StaticPathway
from .tasks.task import Task
from .tva import appraise, ranking, single_out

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
        self._waiting: LookAhead[tuple[float, StaticResult, Array]] = LookAhead()
        self._search: Search | None = None

    def reset(self) -> None:
        """Forget the frames seen so far, so that the next is unrelated to them."""
        self._motion.reset()

    def step(self, frame: Array, stamp: float, pose: "Rotation | None" = None) -> Scene:
        """Describe a BGR or grey uint8 frame, taken at `stamp` seconds from `pose`."""
        return self.describe(frame, stamp, _matrix(pose))

    def describe(self, frame: Array, stamp: float, pose: Array | None) -> Scene:
        """Do as `step`, with the pose as a 3x3 rotation matrix."""
        if not isinstance(self.task, Task):
            raise InputError("the task must be a Task, such as Task.from_words('red moving')")
        stamp = as_number("stamp", stamp)
        pyramid = Pyramid(frame, self.camera)
        motion = self._motion.step(pyramid, stamp, pose)
        image = frozen(pyramid[0].copy()) if self.config.motion.look_ahead_frames else pyramid[0]
        newest = stamp, self._static.step(pyramid), image
        stamp, static, image = self._waiting.step(newest, motion.delay)
        objects = self._fusion(static, motion.objects)
        appraise(objects, self.task, self.config.tva)
        objects = self._recognised(objects, image)
        order, winner = ranking(objects, self.task.min_match)
        percept = ProtoObjects(objects.take(order)), self.camera, self.config, static
        return Scene(*percept, stamp, winner, self.task, motion, image=image)

    def _recognised(self, objects: Array, image: Array) -> Array:
        """Ours: let a taught task's picture say which of the weighed objects is the thing."""
        if (example := self.task.example) is None:
            return objects
        if self._search is None or self._search.example != example:
            self._search = Search(example, self.camera)
        row = None
        if box := self._search(image, objects, self.task.min_match):
            objects, row = stand_in(box, self.camera, image, objects)
            appraise(objects, self.task, self.config.tva)
        single_out(objects, row)
        return objects
