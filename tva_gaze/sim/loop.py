"""The closed loop without ROS: the same stages as the nodes, on simulated time."""

from dataclasses import dataclass, field

import numpy as np

from ..gaze.observer import Observer
from ..gaze.selection import Decision
from ..head.control import Command, Controller
from ..model import Camera, Task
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
    faults: list[str] = field(default_factory=list)

    def errors_deg(self, thing: Thing, since_s: float = 0.0) -> Array:
        """Return the angle between the gaze and a thing at each step from `since_s` on."""
        steps = zip(self.times_s, self.bearings, strict=True)
        return np.array([separation_deg(b, thing.bearing(t)) for t, b in steps if t >= since_s])


class Loop:
    """A virtual head under the control of the model."""

    def __init__(
        self, world: World, task: str, build: Build | None = None, settings: Settings | None = None
    ) -> None:
        self.head = VirtualHead(world, build or Build())
        self._settings = settings = settings or Settings()
        lens = self.head.build.lens
        (fx, _, cx), (_, fy, cy), _ = lens.matrix
        self.camera = Camera(lens.width, lens.height, fx, fy, cx, cy, tuple(lens.distortion))
        self.controller = Controller(settings.head, settings.command, settings.gaze.dead_band_deg)
        self.observer = Observer(Task.parse(task), settings, settings.gaze, settings.head)
        self.log = Log()

    def send(self, command: Command) -> None:
        """Hand a command to the servos."""
        self.log.commands.append(command)
        plan, to_joints = command.plan, self.controller.kinematics.to_joints
        if self._settings.command.streamed:
            self.head.servos.hold(to_joints(plan.at(command.stamp_s)[0]))
            return
        times_s = np.subtract(plan.stamps_s, command.stamp_s)
        points = zip(
            times_s, to_joints(plan.angles), plan.rates * self._settings.head.signs, strict=True
        )
        self.head.servos.follow(self._settings.head.joints, list(points)[1:])

    def run(self, duration_s: float) -> Log:
        """Go on for a while."""
        head, controller, log = self.head, self.controller, self.log
        for _ in range(round(duration_s * self._settings.command.rate_hz)):
            now_s = head.time_s + 1 / self._settings.command.rate_hz
            head.advance(now_s)
            while head.joint_states:
                stamp_s, positions = head.joint_states.popleft()
                controller.joints.add(stamp_s, head.build.joints, positions.tolist())
            while head.frames:
                stamp_s, image = head.frames.popleft()
                stamp_s += self._settings.camera.stamp_offset_s
                scene, view = self.observer.see(
                    image, stamp_s, self.camera, controller.joints.angles(stamp_s)
                )
                decision = self.observer.gaze.step(scene.objects.records, view)
                log.decisions.append((now_s, decision))
                if decision.goal is not None and view.angles is not None:
                    controller.look(now_s, decision.goal, view.odometry)
            if command := controller.step(now_s):
                self.send(command)
            log.times_s.append(now_s)
            log.bearings.append(head.bearing)
            if controller.fault and controller.fault not in log.faults:
                log.faults.append(controller.fault)
        return log
