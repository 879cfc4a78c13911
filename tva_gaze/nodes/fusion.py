"""The node `fusion`."""

from functools import lru_cache
from typing import Any

from rcl_interfaces.srv import SetParameters

from ..gaze.pairing import Pairing
from ..model import InputError, Task
from ..model.fusion import Fusion
from ..model.objects import ProtoObjects
from ..model.percept import Percept
from ..model.warmup import warm_fusion, warm_up
from ..ros.base import GazeNode
from ..ros.parameters import set_request
from ..ros.runtime import Hub
from ..ros.stages import Outlet, receive
from ..ros.wire import Stage
from ..srv import Teach

_FRESH_S = 2.0


class FusionNode(GazeNode):
    """Merges the two pathways' arrays, and makes tasks from examples."""

    def __init__(self, hub: Hub | None) -> None:
        super().__init__("fusion", hub, ("retina", "fusion", "head"))
        warm_up(self.inform, warm_fusion)
        self._fusion = lru_cache(maxsize=1)(lambda camera: Fusion(camera, self.settings))
        self._pairing = Pairing[Stage](self.settings.head)
        self._latest: tuple[float, Stage, Stage] | None = None
        self._outlet = Outlet(self, "proto_objects")
        self._set_task = self.create_client(SetParameters, "tva/set_parameters")
        self.create_service(Teach, "teach", self._teach)
        receive(self, "static_proto_objects", self._on_static)
        receive(self, "dynamic_proto_objects", self._on_dynamic)

    def _on_static(self, stage: Stage) -> None:
        self._pairing.add_static(stage.view, stage)
        self._fuse()

    def _on_dynamic(self, stage: Stage) -> None:
        self._pairing.add_dynamic(stage.view, stage.objects)
        self._fuse()

    def _fuse(self) -> None:
        for static, view, dynamic in self._pairing.ready():
            objects = self._fusion(view.camera)(static.static, dynamic)
            fused = Stage(static.header, view, objects)
            self._outlet.send(fused)
            self._latest = self.now_s(), static, fused

    def _teach(self, request: Any, response: Any) -> Any:
        try:
            if self._latest is None or self.now_s() - self._latest[0] > _FRESH_S:
                raise InputError("there is no recent image to learn from")
            _, static, fused = self._latest
            box = request.x, request.y, request.width, request.height
            seen = ProtoObjects(fused.objects), fused.view.camera, self.settings, static.static
            task = Task.from_example(Percept(*seen), box)
            response.task_yaml = task.to_yaml()
            if request.apply:
                if not self._set_task.service_is_ready():
                    raise InputError("the task was made, but no tva node is there to take it")
                self._set_task.call_async(set_request("task", response.task_yaml))
            response.success = True
        except InputError as error:
            response.message = str(error)
        return response
