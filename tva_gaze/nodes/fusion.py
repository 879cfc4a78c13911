"""The node `fusion`."""

from functools import lru_cache

from ..gaze.pairing import Pairing
from ..model.fusion import Fusion
from ..model.warmup import warm_fusion, warm_up
from ..ros.base import GazeNode
from ..ros.runtime import Hub
from ..ros.stages import Outlet, receive
from ..ros.wire import Stage


class FusionNode(GazeNode):
    """Merges the two pathways' arrays."""

    def __init__(self, hub: Hub | None) -> None:
        super().__init__("fusion", hub, ("retina", "fusion", "head"))
        warm_up(self.inform, warm_fusion)
        self._fusion = lru_cache(maxsize=1)(lambda camera: Fusion(camera, self.settings))
        self._pairing = Pairing[Stage](self.settings.head)
        self._outlet = Outlet(self, "proto_objects")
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
            self._outlet.send(Stage(static.header, view, objects))
