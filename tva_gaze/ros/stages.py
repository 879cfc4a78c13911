"""The topics between the stages. Within one process they pass objects, not bytes."""

from collections.abc import Callable

from ..msg import ProtoObjectArray
from .base import GazeNode
from .fast_path import Inbox
from .wire import Stage, pack_stage, unpack_stage

_QUEUE = 3  # rides out a hiccup, and is never a backlog


class Outlet:
    """Publishes one stage's arrays."""

    def __init__(self, node: GazeNode, topic: str) -> None:
        self._node = node
        self._publisher = node.create_publisher(ProtoObjectArray, topic, 10)
        self._local = node.hub.listeners.setdefault(topic, []) if node.hub else []

    def send(self, stage: Stage) -> None:
        """Pass a frame on."""
        self._node.counts["frames"] += 1
        if self._publisher.get_subscription_count():
            self._publisher.publish(pack_stage(stage))
        for listener in self._local:
            listener(stage)


def receive(
    node: GazeNode, topic: str, callback: Callable[[Stage], None], depth: int = _QUEUE
) -> Inbox | None:
    """Call back with each array of a stage."""
    if node.hub:
        node.hub.listeners.setdefault(topic, []).append(node.guarded(callback))
        return None
    return node.listen(
        ProtoObjectArray, topic, depth, lambda data: callback(unpack_stage(data)), raw=True
    )
