"""The virtual head as a ROS node, which stands where a robot would."""

import time
from typing import Any

import numpy as np
from sensor_msgs.msg import CameraInfo, Image, JointState
from trajectory_msgs.msg import JointTrajectory

from ..core.errors import InputError
from ..core.yaml_io import user_path
from ..media.images import decode, decode_file
from ..media.timing import seconds
from ..media.video_writer import VideoWriter
from ..ros.arguments import SimArguments
from ..ros.base import GazeNode
from ..ros.runtime import Hub
from ..ros.topics import CAMERA_FRAME
from ..ros.wire import Header, pack_image, unpack_image
from ..sim.head import Build, VirtualHead
from ..sim.optics import separation_deg
from ..sim.world import DEMO, DEMO_THINGS, World

_SETTLE_S = 1.5


def _world(panorama: str) -> World:
    if not panorama:
        return World(DEMO_THINGS)
    try:
        return World(DEMO_THINGS, decode_file(user_path(panorama).read_bytes()))
    except (OSError, InputError) as error:
        raise InputError(f"panorama {panorama}: {error}") from None


class VirtualHeadNode(GazeNode):
    """Publishes images and joint states, follows trajectories, and scores the gaze."""

    def __init__(self, hub: Hub | None) -> None:
        super().__init__("virtual_head", hub, ("head", "topics"))
        self._options = options = self.declare_arguments(
            SimArguments, "panorama", "duration", "video", "delay"
        )
        build = Build(joints=self.settings.head.joints, camera_delay_s=options.delay)
        self._head = VirtualHead(_world(options.panorama), build)
        lens, topics = build.lens, self.settings.topics
        self._info = CameraInfo(
            width=lens.width,
            height=lens.height,
            distortion_model="plumb_bob",
            k=lens.matrix.ravel(),
            d=lens.distortion.tolist(),
        )
        self._images = self.create_publisher(Image, topics.image, 2)
        self._infos = self.create_publisher(CameraInfo, self.settings.info_topic, 2)
        self._joints = self.create_publisher(JointState, topics.joint_states, 20)
        self.listen(JointTrajectory, topics.command, 10, self._on_trajectory)
        self._video_path = user_path(options.video)
        self._video = VideoWriter(self._video_path, build.frame_rate_hz)
        if options.video:
            self._video_path.parent.mkdir(parents=True, exist_ok=True)
            self.listen(Image, "overlay", 8, self._on_overlay, raw=True)
        self._start_s, self._epoch_s = time.monotonic(), self.now_s()
        self._commanded_s: float | None = None
        self._errors_deg: list[list[float]] = []
        self.every(1 / build.joint_rate_hz, self._step)

    def _on_overlay(self, data: bytes) -> None:
        self._video.write(decode(unpack_image(data, compressed=False)))

    def _on_trajectory(self, message: Any) -> None:
        if seconds(message.header.stamp):
            raise InputError("a trajectory's stamp must be zero")
        self._head.advance(time.monotonic() - self._start_s)
        points = [(seconds(p.time_from_start), p.positions, p.velocities) for p in message.points]
        self._head.servos.follow(message.joint_names, points)
        self._commanded_s = self._commanded_s or self._head.time_s
        self.counts["commands"] += 1

    def _step(self) -> None:
        head, duration_s = self._head, self._options.duration
        head.advance(time.monotonic() - self._start_s)
        while head.joint_states:
            stamp_s, positions = head.joint_states.popleft()
            header = Header.at(self._epoch_s + stamp_s).message()
            self._joints.publish(
                JointState(header=header, name=head.build.joints, position=positions.tolist())
            )
        while head.frames:
            stamp_s, image = head.frames.popleft()
            stamped = Header.at(self._epoch_s + stamp_s, CAMERA_FRAME)
            self._info.header = stamped.message()
            self._infos.publish(self._info)
            self._images.publish(pack_image(stamped, image))
            self.counts["frames"] += 1
            if duration_s and self._commanded_s and head.time_s > self._commanded_s + _SETTLE_S:
                bearings = (thing.bearing(head.time_s) for thing in DEMO_THINGS)
                self._errors_deg.append([separation_deg(head.bearing, b) for b in bearings])
        # Without any command, the time counts from when even a first compilation is over.
        self.finished = 0 < duration_s < head.time_s - (self._commanded_s or 60)

    def close(self) -> None:
        """Finish the video, and print how well the head followed the nearest thing."""
        self._video.close()
        if self._errors_deg:
            figures = np.percentile(self._errors_deg, (50, 95), axis=0).T.tolist()
            (median, p95), name = min(zip(figures, DEMO, strict=True))
            print(f"Gaze error on the {name}: {median:.2f} degrees at the median, {p95:.2f} at p95")
        if self._options.duration:
            frames, commands, refused = (self.counts[n] for n in ("frames", "commands", "skipped"))
            print(f"{frames} frames, {commands} commands, {refused} refused")
        if self._video_path.is_file():
            print(f"Video: {self._video_path}")
