"""Starts a node by name, and ends it cleanly."""

import gc
import signal
import sys
import threading
from collections.abc import Iterable
from importlib import import_module
from itertools import chain

from ..core.environment import prepare_transport, quiet_libraries, release_memory
from ..core.errors import InputError, unknown
from ..ros.shared_memory import note_segments, recover

PERCEPTION = ("static_features", "motion_energy", "fusion", "tva")
NODES = {
    "static_features": "nodes.pathways:StaticFeatures",
    "motion_energy": "nodes.pathways:MotionEnergy",
    "fusion": "nodes.fusion:FusionNode",
    "tva": "nodes.tva:TvaNode",
    "pan_tilt": "nodes.pan_tilt:PanTilt",
    "view": "page.node:ViewNode",
    "player": "nodes.player:Player",
    "virtual_head": "nodes.virtual_head:VirtualHeadNode",
    "gazebo_bridge": "nodes.gazebo_bridge:GazeboBridge",
}
GROUPS: dict[str, list[tuple[str, ...]]] = {
    "perception": [PERCEPTION],
    "all_in_one": [PERCEPTION, ("pan_tilt",)],
}
"""Nodes that share a process. Each tuple has a thread, so perception never delays the head."""
_CAMERAS = ("player", "virtual_head", "gazebo_bridge")
_RELEASE_S = 10.0
BAD_INPUT = 2
"""The exit status after which a restart would not help."""


def node_class(name: str) -> type:
    """Return the class of the node of that name."""
    if name not in NODES:
        raise unknown("node", name, [*NODES, *GROUPS])
    module, class_name = NODES[name].split(":")
    return getattr(import_module(f"tva_gaze.{module}"), class_name)


def preload(names: Iterable[str]) -> None:
    """Load what some nodes or groups need, and start nothing: later forks then share the memory."""
    nodes = {node for name in names for node in chain(*GROUPS.get(name, [(name,)]))}
    for node in sorted(nodes - {"gazebo_bridge"}):  # Gazebo's transport starts threads
        node_class(node)
    if "numba" in sys.modules:  # it loads the rest of itself with the first kernel
        import_module("numba.core.registry").cpu_target.target_context.refresh()
    gc.freeze()  # or a fork's collector writes to every object, which copies its page


def main(argv: list[str]) -> int:
    """Run the node or group `argv[0]` until a signal comes or it has finished."""
    quiet_libraries()
    name = argv[0] if argv else ""
    prepare_transport(sends_images=name in _CAMERAS)
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())
    runtime = import_module("..ros.runtime", __package__)
    groups = GROUPS.get(name, [(name,)])
    recover(name, chain(*groups))
    try:
        with runtime.ros_context(argv):
            threads = []
            for names in groups:
                hub = runtime.Hub() if len(names) > 1 else None
                threads.append([node_class(node)(hub) for node in names if not stop.is_set()])
            for node in threads[0][:1]:
                node.every(_RELEASE_S, release_memory)
            note_segments(name)
            gc.freeze()  # or each full collection walks through all of numba, and a frame is late
            runtime.spin_threads(threads, stop)
    except InputError as error:
        print(f"{name}: {error}", file=sys.stderr)
        return BAD_INPUT
    return 0
