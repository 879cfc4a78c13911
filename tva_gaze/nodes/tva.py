"""The node `tva`."""

from dataclasses import replace
from typing import Any

import numpy as np
from rclpy.parameter import Parameter

from .. import msg
from ..gaze.arbiter import Arbiter
from ..gaze.selection import Decision, Gaze
from ..gaze.warmup import warm_gaze
from ..model import InputError, Task
from ..model.warmup import warm_tva, warm_up
from ..ros import wire
from ..ros.actions import Actions
from ..ros.arguments import Arguments
from ..ros.base import LATCHED, GazeNode
from ..ros.detections import follow_detections
from ..ros.displays import Displays
from ..ros.messages import saccade_message
from ..ros.pulse import Pulse
from ..ros.robot import follow_base, follow_limits
from ..ros.runtime import Hub
from ..ros.stage_images import StageImages
from ..ros.stages import Outlet
from ..ros.targets import Targets
from ..ros.teaching import Teaching

_SECTIONS = "tva", "gaze", "head", "camera", "topics", "command", "motion"
_GREY_FRAMES = 60
_TICK_S = 0.1


def _read_task(value: Any) -> Task:
    if not isinstance(value, str):
        raise InputError("the task must be text: words, a file's path or its content")
    task = Task.parse(value)
    return replace(task, name=wire.plain(task.name))


class TvaNode(GazeNode):
    """Weighs the proto-objects for the task, follows the target, and chooses where to look."""

    def __init__(self, hub: Hub | None) -> None:
        super().__init__("tva", hub, _SECTIONS, live=("gaze.behaviour",))
        task = _read_task(self.declare_arguments(Arguments, "task", live=True).task)
        self._gaze = gaze = Gaze(task, self.settings.gaze, self.settings.head, self.settings.tva)
        self._arbiter = arbiter = Arbiter(gaze, self.settings.head)
        follow_detections(self, arbiter)
        warm_up(self.inform, warm_tva, warm_gaze)
        self._colourless, self._pulse = 0, Pulse()
        self._shown: tuple[Any, ...] = ()
        self._outlet = Outlet(self, "priority_map")
        self._saccades = self.create_publisher(msg.Saccade, "saccade", 10)
        self._targets, self._displays = Targets(self, gaze), Displays(self)
        self.create_subscription(
            msg.HeadState,
            "head_state",
            lambda head: arbiter.hear(head.enabled, head.fault),
            LATCHED,
        )
        follow_limits(self, arbiter.limit)
        self._base = follow_base(self, lambda: gaze.heading)
        images = StageImages(self, "proto_objects", self._on_objects)
        self._teaching = Teaching(self, gaze, self._pulse, self._adopt)
        self._actions = Actions(self, arbiter, images, self._pulse)
        self.every(_TICK_S, self._tick)
        self._status = self.create_publisher(msg.Status, "status", LATCHED)
        behaviour = {
            "gaze.behaviour": lambda value: self.settings.gaze.updated({"behaviour": value})
        }
        self.accept_changes({"task": _read_task, **behaviour}, self._change)
        self._publish_status("searching", 0)

    def _change(self, name: str, value: Any) -> None:
        before = self._gaze.active_task, self._gaze.config
        if isinstance(value, Task):
            self._gaze.task, text = value, value.to_yaml()
        else:
            self._gaze.config, text = value, value.behaviour
        same = self._shown and before == (self._gaze.active_task, self._gaze.config)
        self._publish_status(*(self._shown[:2] if same else ("searching", 0)))
        self.remember(name, text)

    def _adopt(self, task: Task) -> None:
        """Make a box's task the parameter's value, so that it is shown and remembered."""
        if not self._arbiter.errand:
            self._publish_status("fixating", self._gaze.followed_id)
        self.set_parameters([Parameter("task", value=task.to_yaml())])

    def _publish_status(self, state: str, target_id: int) -> None:
        task, behaviour = self._gaze.active_task, self._gaze.config.behaviour
        if (state, target_id, behaviour, task, task.name) != self._shown:
            text = task.to_yaml()
            self._shown = state, target_id, behaviour, task, task.name
            self._status.publish(
                msg.Status(
                    header=self.header(),
                    state=state,
                    behaviour=behaviour,
                    target_id=target_id,
                    task=task.name,
                    task_yaml=text,
                )
            )

    def _tick(self) -> None:
        self._arbiter.tick(self.now_s())
        self._pulse.beat()

    def _on_objects(self, stage: wire.Stage) -> None:
        if self._base:
            self._base.drain()
        decision = self._arbiter.step(stage.objects, stage.view)
        if decision.goal is not None:
            self._saccades.publish(
                saccade_message(
                    stage.header, stage.view, decision.target, decision.goal, decision.turn
                )
            )
        ranked = wire.Stage(stage.header, stage.view, decision.objects, decision.winner_index)
        self._outlet.send(ranked)
        self._targets.publish(stage, decision)
        self._publish_status(decision.state, decision.target_id)
        self._teaching.note(stage, self.now_s())
        self._pulse.beat()
        self._report(decision)
        self._displays.show(ranked, decision)

    def _report(self, decision: Decision) -> None:
        notes = self._gaze.notes
        for kind in ("detector", "label"):
            self.report(kind, notes.pop(kind, ""))
        self.note(notes)
        self.counts["skipped_detections"] = self._gaze.detections.skipped
        late = "the head did not reach the target in time; going on"
        self.report("arrival", late, decision.timed_out)
        grey = len(decision.objects) and np.abs(decision.objects["color"]).max() < 0.02
        self._colourless = self._colourless + 1 if grey else 0
        blind = self._colourless > _GREY_FRAMES and self._gaze.active_task.needs_colour
        self.report("grey", "the images are grey, so the task's colour cannot be seen", blind)

    def destroy_node(self) -> None:
        """Destroy the action servers too, which rclpy leaves."""
        self._actions.destroy()
        super().destroy_node()
