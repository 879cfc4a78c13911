"""The virtual head as a robot on the default topics, and a client that times the nodes."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import psutil
from rclpy.action import ActionClient
from sensor_msgs.msg import CompressedImage, Image, JointState
from trajectory_msgs.msg import JointTrajectory

from tva_gaze.action import Find, LookAt
from tva_gaze.media.frames import Frame
from tva_gaze.media.timing import seconds
from tva_gaze.model import Camera
from tva_gaze.model.records import Array
from tva_gaze.msg import Box, Saccade
from tva_gaze.ros.base import GazeNode
from tva_gaze.ros.runtime import Loop
from tva_gaze.ros.wire import Header, pack_image
from tva_gaze.sim.cards import Card, carried_box
from tva_gaze.sim.head import Build, VirtualHead
from tva_gaze.sim.optics import Lens, degrees_off
from tva_gaze.sim.screen import SURROUND, WIDTH_DEG, Screen, facing
from tva_gaze.sim.world import DEMO_THINGS, World
from tva_gaze.srv import Follow

from .clips import RATE_HZ, Clip, footage

LAUNCH = [sys.executable, "-m", "tva_gaze.cli", "launch", "robot"]
MEASURED_S = 12
_START_S = 120  # a first start compiles the kernels
_SHOWN = range(10, 160)  # later the can is hidden, and the cost would be that of searching


def used_s(processes: list[psutil.Process]) -> float:
    """Return the CPU time that they have had."""
    return sum(sum(process.cpu_times()[:2]) for process in processes)


@dataclass
class Show:
    """Footage on a screen, with one thing's boxes. Once started, it runs forwards and backwards."""

    screens: list[Screen]
    boxes: list[Array]
    start_s: float = np.inf

    @classmethod
    def of(cls, data: Path | None) -> "Show":
        """Return a can that is carried about in 640x480 at 30 Hz; without data, the red mover."""
        if data:
            clip = Clip(data / "follow/otb_coke", False)
            images, boxes = [clip.frames[i] for i in _SHOWN], [clip.boxes[i] for i in _SHOWN]
        else:
            images, lens = footage(None, (640, 480), count=30), Lens()
            rays = [
                np.tan(np.radians(DEMO_THINGS[0].bearing(i / RATE_HZ) * (1, -1))) for i in range(30)
            ]
            boxes = [np.append((lens.matrix @ (*ray, 1))[:2] - 24, (48, 48)) for ray in rays]
        camera = Camera.from_fov(*images[0].shape[1::-1], WIDTH_DEG)
        return cls([Screen(Frame(0, 0, image, camera)) for image in images], boxes)

    def index(self, time_s: float) -> int:
        """Return which frame is up."""
        last = len(self.screens) - 1
        return abs((int(max(time_s - self.start_s, 0) * RATE_HZ) + last) % (2 * last) - last)

    def cards(self, time_s: float) -> list[Card]:
        """Return the screen, as `World.cards`."""
        return [self.screens[self.index(time_s)].card]


class Robot(GazeNode):
    """Notes when each image was sent and answered. Without a show, it is in the demo's room."""

    def __init__(
        self,
        show: Show | None,
        build: Build | None = None,
        answer: tuple[type, str] = (Saccade, "saccade"),
        jpeg: bool = False,
    ) -> None:
        super().__init__("benchmark", None, ())
        build, world = build or Build(), World(DEMO_THINGS)
        if show:
            show = replace(show)
            world = World(panorama=SURROUND, cards=show.cards)
            build = facing(build, show.screens[0].rays, show.boxes[0])
        self._show, self._jpeg, self.head = show, jpeg, VirtualHead(world, build)
        kind, suffix = (CompressedImage, "/compressed") if jpeg else (Image, "")
        self._images = self.create_publisher(kind, f"/camera/image_raw{suffix}", 5)
        self._joints = self.create_publisher(JointState, "/joint_states", 10)
        self.listen(JointTrajectory, self.settings.topics.command, 10, self._on_trajectory)
        self._follow = self.create_client(Follow, "follow")
        self._actions = {
            kind.Goal: ActionClient(self, kind, name)
            for kind, name in ((Find, "find"), (LookAt, "look_at"))
        }
        self.sent: dict[bytes, float] = {}
        self.answered: dict[bytes, float] = {}
        self.errors_deg: list[float] = []
        """For each image of a show: the angle between the optical axis and the thing."""
        # A message's first bytes hold its stamp.
        self.listen(
            *answer,
            10,
            lambda data: self.answered.setdefault(data[4:12], time.perf_counter()),
            raw=True,
        )
        self._start_s, self._epoch_s = time.monotonic(), self.now_s()
        self.every(1 / build.joint_rate_hz, self._step)
        self.loop = Loop([self])

    def _on_trajectory(self, message: Any) -> None:
        points = [(seconds(p.time_from_start), p.positions, p.velocities) for p in message.points]
        self.head.advance(time.monotonic() - self._start_s)
        self.head.servos.follow(message.joint_names, points)

    def _step(self) -> None:
        head, show = self.head, self._show
        head.advance(time.monotonic() - self._start_s)
        while head.joint_states:
            time_s, positions = head.joint_states.popleft()
            header = Header.at(self._epoch_s + time_s).message()
            self._joints.publish(
                JointState(header=header, name=head.build.joints, position=positions.tolist())
            )
        while head.frames:
            time_s, image = head.frames.popleft()
            if show:
                rays, box = show.screens[0].rays, show.boxes[show.index(time_s)]
                self.errors_deg.append(degrees_off(rays, head.bearing_at(time_s), box))
            self._send(Header.at(self._epoch_s + time_s), image)

    def _send(self, header: Header, image: Array) -> None:
        if self._jpeg:
            data = cv2.imencode(".jpg", image)[1].tobytes()
            message = CompressedImage(header=header.message(), format="jpeg", data=data)
        else:
            message = pack_image(header, image)
        self.sent[np.array(header[:2], "<u4").tobytes()] = time.perf_counter()
        self._images.publish(message)

    def wait(self, until: Any, limit_s: float = _START_S) -> None:
        """Go on being a robot until something is so."""
        self.loop.spin(limit_s, until)
        if not until():
            raise TimeoutError("the nodes do not answer")

    def _result(self, future: Any) -> Any:
        self.wait(future.done)
        return future.result()

    def follow(self, box: Any, age_s: float = 0.0) -> Any:
        """Call `follow` with a box of the newest image, or of an earlier one."""
        request = Follow.Request(box=Box())
        request.box.x, request.box.y, request.box.width, request.box.height = map(float, box)
        if age_s:
            stamp = list(self.sent)[-round(age_s * self.head.build.frame_rate_hz)]
            request.stamp.sec, request.stamp.nanosec = np.frombuffer(stamp, "<u4").tolist()
        self.wait(self._follow.service_is_ready)
        return self._result(self._follow.call_async(request))

    def ask(self, goal: Any) -> Any:
        """Send a goal of `find` or `look_at`, and return its result."""
        client = self._actions[type(goal)]
        self.wait(client.server_is_ready)
        return self._result(self._result(client.send_goal_async(goal)).get_result_async()).result

    def teach_show(self) -> None:
        """Have the show's thing followed, as soon as images arrive."""
        assert self._show
        to_head = self.head.build.lens.projection(self.head.bearing) @ self._show.screens[0].rays
        box = carried_box(to_head, self._show.boxes[0])
        while not (answer := self.follow(box)).success:
            if "no recent image" not in answer.message or self.head.time_s > _START_S:
                raise RuntimeError(answer.message)
            self.loop.spin(0.05)

    def start_show(self) -> None:
        """Let the footage run."""
        assert self._show
        self._show.start_s = self.head.time_s

    @contextmanager
    def serving(self, argv: list[str], **environment: str) -> Iterator[psutil.Process]:
        """Run a program; afterwards end it, and this robot too."""
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = psutil.Popen(argv, env=os.environ | environment, **quiet)
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            process.wait()
            self.loop.close()

    def destroy_node(self) -> None:
        """Destroy the action clients too, which rclpy leaves."""
        for client in self._actions.values():
            client.destroy()
        super().destroy_node()
