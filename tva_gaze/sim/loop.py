"""The closed loop without ROS: the same stages as the nodes, on simulated time."""

import math
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ..gaze.observer import Observer
from ..gaze.selection import Decision
from ..gaze.view import View
from ..head.control import Controller
from ..head.gate import Command
from ..head.goal import Glimpse
from ..media.timing import CaptureClock
from ..model import Camera, Scene, Task
from ..model.records import Array
from ..settings import Settings
from .head import Build, VirtualHead
from .optics import separation_deg
from .world import Thing, World


@dataclass
class Log:
    """What happened, with true bearings in degrees."""

    times_s: list[float] = field(default_factory=list)
    bearings: list[Array] = field(default_factory=list)
    commands: list[Command] = field(default_factory=list)
    decisions: list[tuple[float, Decision]] = field(default_factory=list)
    faults: dict[str, float] = field(default_factory=dict)
    """Each that was named, with the last time that it held."""

    def errors_deg(self, thing: Thing, since_s: float = 0.0) -> Array:
        """Return the angle between the gaze and a thing at each step from `since_s` on."""
        steps = zip(self.times_s, self.bearings, strict=True)
        return np.array([separation_deg(b, thing.bearing(t)) for t, b in steps if t >= since_s])


class Loop:
    """A virtual head under the control of the model."""

    def __init__(
        self,
        world: World,
        task: str | Task,
        build: Build | None = None,
        settings: Settings | None = None,
    ) -> None:
        self.head = VirtualHead(world, build or Build())
        self._settings = settings = settings or Settings()
        lens = self.head.build.lens
        lens = replace(lens, fov_deg=self.head.build.stated_fov_deg or lens.fov_deg)
        (fx, _, cx), (_, fy, cy), _ = lens.matrix
        self.camera = Camera(lens.width, lens.height, fx, fy, cx, cy, tuple(lens.distortion))
        self.controller = Controller(settings.head, settings.command, settings.gaze.dead_band_deg)
        task = Task.parse(task) if isinstance(task, str) else task
        self.observer = Observer(task, settings, settings.gaze, settings.head)
        self.log = Log()
        self.epoch_s = 0.0
        """What the robot's clock adds to the simulation's time. It may be stepped."""
        self._clock = CaptureClock(settings.camera.stamp_offset_s)

    def send(self, command: Command) -> None:
        """Hand a command to the servos."""
        self.log.commands.append(command)
        plan, to_joints = command.plan, self.controller.kinematics.to_joints
        if self._settings.command.streamed:
            self.head.deliver(partial(self.head.servos.hold, to_joints(plan.angles[-1])))
            return
        times_s = np.subtract(plan.stamps_s, command.stamp_s)
        points = zip(
            times_s, to_joints(plan.angles), plan.rates * self._settings.head.signs, strict=True
        )
        names = self._settings.head.joints
        self.head.deliver(partial(self.head.servos.follow, names, list(points)[1:]))

    @property
    def now_s(self) -> float:
        """Return the time on the robot's clock."""
        return self.head.time_s + self.epoch_s

    def enable(self, on: bool) -> None:
        """Do as the service `enable` does."""
        if on:
            self.controller.enable()
        elif stop := self.controller.disable(self.now_s):
            self.send(stop)

    def _decide(self, scene: Scene, view: View) -> Decision:
        return self.observer.gaze.step(scene.objects.records, view, self.controller.enabled)

    def _see(self, stamp_s: float, image: Array) -> None:
        controller, stamp_s = self.controller, self._clock(stamp_s, self.now_s)
        angles = controller.joints.angles(stamp_s)
        scene, view = self.observer.see_for_gaze(image, stamp_s, self.camera, angles)
        decision = self._decide(scene, view)
        self.log.decisions.append((self.head.time_s, decision))
        if decision.goal is not None and view.angles is not None:
            controller.look(self.now_s, decision.goal, Glimpse.of(view.odometry, decision.target))

    def tick(self, step_s: float) -> None:
        """Let some time pass, then run every stage once. A long step is a stall."""
        head, controller, log = self.head, self.controller, self.log
        head.advance(head.time_s + step_s)
        while head.joint_states:
            stamp_s, positions = head.joint_states.popleft()
            controller.joints.add(stamp_s + self.epoch_s, head.build.joints, positions.tolist())
        if self._settings.topics.odometry:
            left = math.radians(-head.world.base_turn_deg(head.time_s))
            about_z = np.array([0, 0, math.sin(left / 2), math.cos(left / 2)])
            self.observer.gaze.heading.add_orientation(self.now_s, about_z)
        while head.frames:
            stamp_s, image = head.frames.popleft()
            self._see(stamp_s + self.epoch_s, image)
        if command := controller.step(self.now_s):
            self.send(command)
        log.times_s.append(head.time_s)
        log.bearings.append(head.bearing)
        if controller.fault:
            log.faults[controller.fault] = head.time_s

    def run(self, duration_s: float) -> Log:
        """Go on for a while."""
        for _ in range(round(duration_s * self._settings.command.rate_hz)):
            self.tick(1 / self._settings.command.rate_hz)
        return self.log
