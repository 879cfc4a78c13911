"""The node `pan_tilt`."""

import math
import time
from typing import Any

import numpy as np
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool, Trigger

from ..core.errors import InputError
from ..head.config import HeadConfig
from ..head.control import Controller
from ..msg import HeadState, Saccade
from ..ros.arguments import HeadArguments
from ..ros.base import LATCHED, GazeNode
from ..ros.claim import HeadClaim
from ..ros.messages import read_saccade
from ..ros.outputs import Output
from ..ros.robot import follow_joints, follow_limits
from ..ros.runtime import Hub

_IDLE_S = 0.1
_GRACE_S = 3.0  # before a missing robot is worth a warning
_LONGEST_STOP_S = 1.0


class PanTilt(GazeNode):
    """Turns saccades into commands within the limits, and holds still when in doubt."""

    def __init__(self, hub: Hub | None) -> None:
        super().__init__("pan_tilt", hub, ("head", "command", "gaze", "topics"))
        settings = self.settings
        enabled = self.declare_arguments(HeadArguments, "enabled").enabled
        self._controller = Controller(
            settings.head,
            settings.command,
            settings.gaze.dead_band_deg,
            self.remembered.get("enabled", enabled),
        )
        self._controller.watchdog.fault = self.remembered.get("stop", "")
        self._streaming = settings.command.streamed
        self._output = Output(self)
        self._shown: dict[str, Any] = {}
        self._started_s = time.monotonic()
        self._state = self.create_publisher(HeadState, "head_state", LATCHED)
        self._claim = HeadClaim(self)
        self._joint_states = self._estimates = None
        if estimate := self._controller.estimate:
            estimate.angles = np.array(self.remembered.get("angles", estimate.angles))
            self._estimates = self.create_publisher(JointState, settings.joint_topic, 10)
        else:
            self._joint_states = follow_joints(self, self._controller.joints)
        follow_limits(self, self._on_limits)
        self._description = self.resolve_topic_name(settings.topics.robot_description)
        self._awaits_limits = True
        self.listen(Saccade, "saccade", 4, self._on_saccade)
        self.create_service(SetBool, "enable", self._enable)
        self.create_service(Trigger, "home", self._home)
        self._tick = self.every(_IDLE_S, self._step)
        self.every(1.0, self._report)

    def _read_joints(self) -> None:
        if self._joint_states:
            self._joint_states.drain()

    def _on_limits(self, head: HeadConfig) -> None:
        self._awaits_limits = False
        self._controller.limit(head)

    def _veto(self) -> str:
        """Return why nothing may move: a rival, or limits that leave no room or are yet to come."""
        if self._claim.refusal or self._claim.pending:
            return self._claim.refusal or "making sure that no other pan_tilt has the head"
        self._awaits_limits &= time.monotonic() - self._started_s < _GRACE_S
        coming = self._awaits_limits and self.count_publishers(self._description)
        return self.problems.get("description", "waiting for the robot's limits" if coming else "")

    @property
    def _on_the_beat(self) -> bool:
        """Tell whether a stream of commands or of estimates is going out."""
        return self._streaming and bool(self._controller.moving or self._estimates)

    def _on_saccade(self, message: Any) -> None:
        goal, sight = read_saccade(message)
        self.counts["frames"] += 1
        if goal is not None:
            self._controller.look(self.now_s(), goal, sight)
        if not self._on_the_beat:
            self._step()
            if not self._streaming:
                self._tick.due_s = time.monotonic() + _IDLE_S

    def _step(self) -> None:
        controller = self._controller
        self._read_joints()
        controller.veto = self._veto()
        self._output.send(controller.step(self.now_s()))
        self._tick.restart(1 / self.settings.command.rate_hz if self._on_the_beat else _IDLE_S)
        self._share_estimate()
        if (stop := controller.watchdog.fault) != self.remembered.get("stop", ""):
            self.remember("stop", stop)
            if stop:
                self.get_logger().error(f"stopped until enabled again: {stop}")
        if self._claim.refusal and not controller.moving:
            self.failure = InputError(self._claim.refusal)
        state = {n: getattr(controller, n) for n in ("enabled", "moving", "settled", "fault")}
        if state != self._shown:
            self._shown = state
            self._state.publish(HeadState(header=self.header(), **state))

    def _share_estimate(self) -> None:
        controller = self._controller
        if self._estimates and controller.estimate:
            positions = controller.kinematics.to_joints(controller.estimate.angles).tolist()
            names = list(self.settings.head.joints)
            self._estimates.publish(
                JointState(header=self.header(), name=names, position=positions)
            )
            angles = controller.estimate.angles.round(2).tolist()
            if angles != self.remembered.get("angles"):  # or a restart would jump to the centre
                self.remember("angles", angles)

    def _report(self) -> None:
        if time.monotonic() - self._started_s < _GRACE_S:
            return
        fault, age_s = self._controller.fault, self.now_s() - self._controller.joints.newest_s
        if fault.startswith("no fresh"):
            newest = (
                f"the newest is {age_s:.2f} s old" if math.isfinite(age_s) else "see head.joints"
            )
            fault += f" on {self.settings.topics.joint_states} ({newest})"
        self.report("head", fault)
        self.note(self._controller.notes)
        deaf = [p.topic_name for p in self._output.publishers if not p.get_subscription_count()]
        self.report("deaf", f"nothing listens to the commands on {' and '.join(deaf)}", bool(deaf))

    def _enable(self, request: Any, response: Any) -> Any:
        self._read_joints()
        if request.data:
            self._controller.enable()
        else:
            self._output.send(self._controller.disable(self.now_s()))
        self.remember("enabled", request.data)
        self._step()
        response.success, response.message = True, "in control" if request.data else "handed over"
        return response

    def _home(self, _: Any, response: Any) -> Any:
        self._step()
        response.success = self._controller.home()
        response.message = (
            "centring" if response.success else self._controller.fault or "the head is not enabled"
        )
        self._step()
        return response

    def close(self) -> None:
        """Bring the head to rest, unless it has been handed over."""
        controller, period_s = self._controller, 1 / self.settings.command.rate_hz
        controller.release()
        start_s, now_s = time.monotonic(), self.now_s()
        # On real time, since a simulated clock may have stopped already.
        while controller.moving and (elapsed_s := time.monotonic() - start_s) < _LONGEST_STOP_S:
            self._read_joints()
            self._output.send(controller.step(now_s + elapsed_s))
            time.sleep(period_s)
