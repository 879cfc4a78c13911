"""The node `tva`."""

from dataclasses import replace
from typing import Any

import numpy as np
from sensor_msgs.msg import RegionOfInterest

from .. import msg
from ..gaze.selection import Decision, Gaze
from ..gaze.view import View
from ..head.config import HeadConfig
from ..head.goal import Odometry
from ..model import InputError, ProtoObject, Task
from ..model.warmup import CAMERA, some_objects, warm_tva, warm_up
from ..ros import wire
from ..ros.arguments import Arguments
from ..ros.base import LATCHED, GazeNode
from ..ros.displays import Displays
from ..ros.messages import object_message, saccade_message
from ..ros.robot import follow_base, follow_limits
from ..ros.runtime import Hub
from ..ros.stages import Outlet, receive

_GREY_FRAMES = 60


def _read_task(value: Any) -> Task:
    if not isinstance(value, str):
        raise InputError("the task must be text: words, a file's path or its content")
    task = Task.parse(value)
    return replace(task, name=wire.plain(task.name))


def _warm_gaze() -> None:
    view = View(0.0, CAMERA, np.zeros(2), Odometry(np.eye(3)))
    gaze = Gaze(Task.from_words("moving"))
    for stamp_s in range(4):
        gaze.step(some_objects(), replace(view, stamp_s=stamp_s / 30))


class TvaNode(GazeNode):
    """Weighs the proto-objects for the task, and chooses where to look."""

    def __init__(self, hub: Hub | None) -> None:
        super().__init__(
            "tva", hub, ("tva", "gaze", "head", "camera", "topics"), live=("gaze.behaviour",)
        )
        task = _read_task(self.declare_arguments(Arguments, "task", live=True).task)
        self._gaze = Gaze(task, self.settings.gaze, self.settings.head, self.settings.tva)
        warm_up(self.inform, warm_tva, _warm_gaze)
        self._steerable, self._colourless = True, 0
        self._shown: tuple[Any, ...] = ()
        self._outlet = Outlet(self, "priority_map")
        self._saccades = self.create_publisher(msg.Saccade, "saccade", 10)
        self._fixations = self.create_publisher(msg.Fixation, "fixation", 10)
        self._displays = Displays(self)
        self.create_subscription(msg.HeadState, "head_state", self._on_head_state, LATCHED)
        follow_limits(self, self._on_limits)
        self._base = follow_base(self, lambda: self._gaze.heading)
        receive(self, "proto_objects", self._on_objects)
        self._status = self.create_publisher(msg.Status, "status", LATCHED)
        behaviour = {
            "gaze.behaviour": lambda value: self.settings.gaze.updated({"behaviour": value})
        }
        self.accept_changes({"task": _read_task, **behaviour}, self._change)
        self._publish_status("searching", 0)

    def _change(self, name: str, value: Any) -> None:
        if isinstance(value, Task):
            self._gaze.task, text = value, value.to_yaml()
        else:
            self._gaze.config, text = value, value.behaviour
        self._publish_status("searching", 0)
        self.remember(name, text)

    def _on_limits(self, head: HeadConfig) -> None:
        if head != self.settings.head:
            self._gaze = Gaze(self._gaze.task, self._gaze.config, head, self.settings.tva)

    def _on_head_state(self, message: Any) -> None:
        self._steerable = message.enabled

    def _publish_status(self, state: str, target_id: int) -> None:
        task, behaviour = self._gaze.task, self._gaze.config.behaviour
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

    def _publish_fixation(self, stage: wire.Stage, target: Any) -> None:
        left, top, wide, high = ProtoObject.from_record(target[0]).box
        size = stage.view.camera.width, stage.view.camera.height
        corners = np.clip(np.rint([(left, top), (left + wide, top + high)]), 0, size).astype(int)
        (x, y), (width, height) = corners[0].tolist(), (corners[1] - corners[0]).tolist()
        fixation = msg.Fixation(
            header=stage.header.message(),
            id=int(target["id"][0]),
            box=RegionOfInterest(x_offset=x, y_offset=y, width=width, height=height),
            target=object_message(target),
            task=self._gaze.task.name,
        )
        self._fixations.publish(fixation)

    def _on_objects(self, stage: wire.Stage) -> None:
        if self._base:
            self._base.drain()
        decision = self._gaze.step(stage.objects, stage.view, self._steerable)
        ranked = wire.Stage(stage.header, stage.view, decision.objects, decision.winner_index)
        self._outlet.send(ranked)
        if decision.goal is not None:
            self._saccades.publish(
                saccade_message(
                    stage.header, stage.view, decision.target, decision.goal, decision.turn
                )
            )
        if decision.acquired:
            self._publish_fixation(stage, decision.target)
        self._publish_status(decision.state, decision.target_id)
        self._report(decision)
        self._displays.show(ranked, decision.target_id)

    def _report(self, decision: Decision) -> None:
        self.note(self._gaze.notes)
        late = "the head did not reach the target in time; going on"
        self.report("arrival", late, decision.timed_out)
        grey = len(decision.objects) and np.abs(decision.objects["color"]).max() < 0.02
        self._colourless = self._colourless + 1 if grey else 0
        blind = self._colourless > _GREY_FRAMES and self._gaze.task.needs_colour
        self.report("grey", "the images are grey, so the task's colour cannot be seen", blind)
