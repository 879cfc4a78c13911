"""A node that listens to a robot for `check` and `calibrate`. By itself it commands nothing."""

import math
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from rcl_interfaces.srv import GetParameters

from ..core.environment import prepare_transport
from ..head.estimate import Estimate
from ..head.joints import JointHistory
from ..ros.arguments import RobotArguments, resolve, split_pairs
from ..ros.base import GazeNode
from ..ros.feed import CameraFeed, Shot
from ..ros.robot import follow_joints, follow_limits
from ..ros.runtime import Loop, ros_context

_ANSWER_S = 1.0
_LISTEN_S = 4.5  # a peer may be found only at its next announcement, up to 3 s later


class Probe(GazeNode):
    """Keeps what it has heard of the camera and the joints."""

    def __init__(self) -> None:
        super().__init__("probe", None, ())
        self.head = self.settings.head
        """With the limits of the robot's description."""
        self.joints = JointHistory(self.head, self.settings.command)
        self.shot: Shot | None = None
        self.leads_s: list[float] = []
        """For each image, its capture time less the newest joint state's."""
        self.notes: list[str] = []
        self.feed = CameraFeed(self, report=self.notes.append)
        self.feed.listeners.append(self._on_shot)
        self._joint_states = follow_joints(self, self.joints, wake=True)
        self.estimate = None if self.head.encoders else Estimate(self.head, self.joints)
        """Of a head without encoders that is left alone."""
        self.every(
            0.02, lambda: self.estimate.advance(self.now_s(), None) if self.estimate else None
        )
        follow_limits(self, lambda head: setattr(self, "head", head))
        self.loop = Loop([self])

    def warn(self, text: str, kind: str = "") -> None:
        """Keep a skipped message's cause for the report, and log nothing."""
        if text.startswith("skipped"):
            self.problems["skipped"] = text

    def joints_age_s(self) -> float:
        """Return the age of the newest joint state, however long ago the loop last ran."""
        self._joint_states.drain()
        return self.now_s() - self.joints.newest_s

    def parameters_of(self, endpoint: Any, *names: str) -> list[Any]:
        """Ask the node behind a topic's endpoint for parameters; none if it does not answer."""
        node = f"{endpoint.node_namespace.rstrip('/')}/{endpoint.node_name}"
        if "UNKNOWN_" in node:
            return []
        client = self.create_client(GetParameters, f"{node}/get_parameters")
        self.loop.spin(_ANSWER_S, until=client.service_is_ready)
        answer = client.call_async(GetParameters.Request(names=names))
        self.loop.spin(_ANSWER_S, until=answer.done)
        return list(answer.result().values) if answer.done() else []

    def _on_shot(self, shot: Shot) -> None:
        self.shot = shot
        if math.isfinite(lead_s := shot.stamp_s - self.joints.newest_s):
            self.leads_s.append(lead_s)


@contextmanager
def probing(pairs: list[str]) -> Iterator[Probe]:
    """Start a probe with the arguments of `launch robot`, and let it listen for a while."""
    arguments, settings = resolve(RobotArguments, split_pairs(pairs))
    prepare_transport()
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.yaml")
        config.write_text(settings.to_yaml(), "utf-8")
        options = ["-p", f"config:={config}", "-p", f"use_sim_time:={arguments.use_sim_time}"]
        with ros_context(["probe", *arguments.ros_options, *options]):
            probe = Probe()
            with closing(probe.loop):
                probe.loop.spin(_LISTEN_S)
                yield probe
