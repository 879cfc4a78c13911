"""A node that listens to a robot for `check` and `calibrate`. By itself it commands nothing."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sensor_msgs.msg import JointState

from ..environment import prepare_transport
from ..gaze.joints import JointHistory
from ..model.schema import as_flag
from .base import GazeNode, best_effort
from .feed import CameraFeed, Shot
from .graph import resolve, split_pairs
from .runtime import Loop, ros_context
from .wire import unpack_joint_state


class Probe(GazeNode):
    """Keeps what it has heard of the camera and the joints."""

    def __init__(self) -> None:
        super().__init__("probe", None, ())
        self.head = self.settings.head
        """With the limits of the robot's description."""
        self.joints = JointHistory(self.head)
        self.joint_names: set[str] = set()
        self.shot: Shot | None = None
        self.leads_s: list[float] = []
        """For each image, its capture time less the newest joint state's."""
        self.notes: list[str] = []
        self.feed = CameraFeed(self, report=self.notes.append)
        self.feed.listeners.append(self._on_shot)
        self.listen(
            JointState,
            self.settings.topics.joint_states,
            best_effort(50),
            self._on_joints,
            raw=True,
        )
        self.follow_limits(lambda head: setattr(self, "head", head))
        self._loop = Loop([self])

    def warn(self, text: str, kind: str = "") -> None:
        """Keep a skipped message's cause for the report, and log nothing."""
        if text.startswith("skipped"):
            self.problems["skipped"] = text

    def _on_shot(self, shot: Shot) -> None:
        self.shot = shot
        if abs(lead_s := shot.stamp_s - self.joints.newest_s) < float("inf"):
            self.leads_s.append(lead_s)

    def _on_joints(self, data: bytes) -> None:
        stamp_s, names, positions = unpack_joint_state(data)
        self.joint_names.update(names)
        self.joints.add(stamp_s or self.now_s(), names, positions)

    def spin(self, duration_s: float, until: Callable[[], object] = lambda: False) -> None:
        """Listen for a while."""
        end_s = time.monotonic() + duration_s
        while time.monotonic() < end_s and not until():
            self._loop.once()


@contextmanager
def probing(pairs: list[str]) -> Iterator[Probe]:
    """Start a probe with the arguments of `launch robot`."""
    arguments, settings = resolve("robot", split_pairs(pairs))
    prepare_transport()
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.yaml")
        config.write_text(settings.to_yaml(), "utf-8")
        options = ["-r", f"__ns:={arguments['namespace']}", "-p", f"config:={config}"]
        simulated = as_flag("use_sim_time", arguments["use_sim_time"])
        with ros_context(["probe", "--ros-args", *options, "-p", f"use_sim_time:={simulated}"]):
            probe = Probe()
            try:
                yield probe
            finally:
                probe.destroy_node()
