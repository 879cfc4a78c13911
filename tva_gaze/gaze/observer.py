"""The model and the gaze together, for programs that run them in one place."""

from scipy.spatial.transform import Rotation

from ..head.config import HeadConfig
from ..head.kinematics import Kinematics, Vector
from ..model import AttentionModel, Camera, Config, Scene, Task
from ..model.records import Array
from .config import GazeConfig
from .selection import Gaze
from .view import View, ViewLog


class Observer:
    """Sees frames, whose camera may change, for `gaze` to decide on."""

    def __init__(
        self,
        task: Task,
        config: Config | None = None,
        gaze: GazeConfig | None = None,
        head: HeadConfig | None = None,
    ) -> None:
        self._config = config or Config()
        self.gaze = Gaze(task, gaze, head, self._config.tva)
        self._kinematics = Kinematics(head or HeadConfig())
        self._model: AttentionModel | None = None
        self._views = ViewLog()

    def reset(self) -> None:
        """Treat the next frame as unrelated to the last."""
        if self._model:
            self._model.reset()

    def see(
        self, image: Array, stamp_s: float, camera: Camera, angles: Vector | None = None
    ) -> tuple[Scene, View]:
        """Run the model on a frame taken at the given pan and tilt; return the frame described."""
        if self._model is None or self._model.camera != camera:
            self._model = AttentionModel(camera, self.gaze.task, self._config)
        self._model.task = self.gaze.task
        pose = None if angles is None else Rotation.from_matrix(self._kinematics.pose(angles))
        scene = self._model.step(image, stamp_s, pose)
        return scene, self._views.add(stamp_s, camera, angles, scene.motion)
