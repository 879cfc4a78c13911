"""The model and the gaze together, for programs that run them in one place."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ..head.config import HeadConfig
from ..head.kinematics import Kinematics, Vector
from ..model import AttentionModel, Camera, Config, Scene, Task
from ..model.records import Array
from .config import GazeConfig
from .detection import Detection
from .selection import Decision, Gaze
from .view import View, ViewLog

_ANY = Task.from_words("moving")


class Observer:
    """Sees frames, whose camera may change, and has `gaze` choose and follow a target in them."""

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
        self.scene: Scene | None = None
        """What the model made of the last frame."""

    def reset(self) -> None:
        """Treat the next frame as unrelated to the last."""
        self.gaze.cut()
        if self._model:
            self._model.reset()

    def see(
        self, image: Array, stamp_s: float, camera: Camera, angles: Vector | None = None
    ) -> tuple[Scene, View]:
        """Run the model on a frame taken at the given pan and tilt; return the frame described."""
        return self._see(self.gaze.task, image, stamp_s, camera, angles)

    def see_for_gaze(
        self, image: Array, stamp_s: float, camera: Camera, angles: Vector | None = None
    ) -> tuple[Scene, View]:
        """Do as `see`, for `gaze.step`: that looks for a taught thing, so the model need not."""
        task = _ANY if getattr(self.gaze.task, "example", None) else self.gaze.task
        return self._see(task, image, stamp_s, camera, angles)

    def _see(
        self, task: Task, image: Array, stamp_s: float, camera: Camera, angles: Vector | None
    ) -> tuple[Scene, View]:
        if self._model is None or self._model.camera != camera:
            self._model = AttentionModel(camera, task, self._config)
        self._model.task = task
        angles = None if angles is None else np.array(angles, float)
        pose = None if angles is None else self._kinematics.pose(angles)
        scene = self.scene = self._model.describe(image, stamp_s, pose)
        view = self._views.add(stamp_s, camera, angles, scene.motion)
        return scene, replace(view, image=scene.image)

    def step(
        self,
        frame: Array,
        stamp: float,
        camera: Camera,
        angles: Vector | None = None,
        detections: Iterable[Detection] | None = None,
        steerable: bool = True,
    ) -> Decision:
        """See a BGR or grey uint8 frame, taken at `stamp` seconds, and decide on it.

        `angles` are pan and tilt in radians, positive left and down. `detections` are all of this
        frame's, and None if the detector did not see it; `gaze.detect` takes late ones.
        """
        if detections is not None:
            self.gaze.detect(detections, stamp)
        scene, view = self.see_for_gaze(frame, stamp, camera, angles)
        return self.gaze.step(scene.objects.records, view, steerable)

    def follow(self, box: Any, stamp: float | None = None) -> Task:
        """Follow the thing in a box of the last frame, or that of `stamp`; see `Gaze.follow`."""
        return self.gaze.follow(box, stamp)
