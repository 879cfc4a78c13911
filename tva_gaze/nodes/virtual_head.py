"""The virtual head as a ROS node, which stands where a robot would."""

import time
from dataclasses import replace
from typing import Any

import numpy as np
from sensor_msgs.msg import CameraInfo, Image, JointState
from trajectory_msgs.msg import JointTrajectory

from ..core.errors import InputError
from ..core.yaml_io import user_path
from ..media.cues import Cue
from ..media.images import decode, decode_file
from ..media.sources import without_password
from ..media.timing import seconds
from ..model.records import Array
from ..ros.arguments import SimArguments
from ..ros.base import GazeNode
from ..ros.runtime import Hub
from ..ros.topics import CAMERA_FRAME
from ..ros.wire import Header, pack_image, unpack_image
from ..settings import Settings
from ..sim.head import Build, VirtualHead
from ..sim.optics import separation_deg
from ..sim.plays import DrawnCrowd, FootagePlay, Play
from ..sim.screen import SURROUND, facing, shots_a_frame
from ..sim.world import DEMO, DEMO_THINGS, World, generated_panorama
from .presenter import Presenter, Shot, close_video, open_video

_SETTLE_S = 1.5
_ARGUMENTS = "task", "scene", "footage", "follow", "fps", "panorama", "duration", "video", "delay"


def _panorama(options: SimArguments) -> Array:
    if not options.panorama:
        return SURROUND if options.footage else generated_panorama()
    try:
        return decode_file(user_path(options.panorama).read_bytes())
    except (OSError, InputError) as error:
        raise InputError(f"panorama {options.panorama}: {error}") from None


def _footage(options: SimArguments, settings: Settings, build: Build) -> tuple[FootagePlay, Build]:
    """Open the footage; return it with a head that films in step with it, and faces the box."""
    cue = Cue.parse("follow:=", options.follow) if options.follow else None
    try:
        play = FootagePlay(options.footage, settings, options.fps or None, cue, options.delay + 1)
    except (OSError, InputError) as error:
        raise InputError(f"footage {without_password(options.footage)}: {error}") from None
    rate_hz = play.source.rate_hz
    build = replace(build, frame_rate_hz=min(rate_hz * shots_a_frame(rate_hz), build.frame_rate_hz))
    return play, facing(build, *play.chosen) if play.chosen else build


class VirtualHeadNode(GazeNode):
    """Publishes images and joint states, follows trajectories, and scores the gaze."""

    def __init__(self, hub: Hub | None) -> None:
        super().__init__("virtual_head", hub, ("camera", "head", "topics"))
        self._options = options = self.declare_arguments(SimArguments, *_ARGUMENTS)
        build = Build(joints=self.settings.head.joints, camera_delay_s=options.delay)
        world = World(panorama=_panorama(options))
        self._play: Play | None = None
        if options.footage:
            self._play, build = _footage(options, self.settings, build)
            for note in self._play.source.notes:
                self.inform(f"footage: {note}")
        elif options.scene == "crowd":
            self._play = DrawnCrowd(options.task == SimArguments.task, world.panorama)
        elif options.scene == "discs":
            world = replace(world, things=DEMO_THINGS)
        self._head = VirtualHead(
            replace(world, cards=self._play.cards) if self._play else world, build
        )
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
        video = self._video = open_video(options.video, build.frame_rate_hz)
        self._presenter = self._play and Presenter(self, self._play, lens, video)
        if video and not self._presenter:
            self.listen(Image, "overlay", 8, self._on_overlay, raw=True)
        self._start_s, self._epoch_s = time.monotonic(), self.now_s()
        self._commanded_s: float | None = None
        self._errors_deg: list[list[float]] = []
        self.every(1 / build.joint_rate_hz, self._step)

    def _on_overlay(self, data: bytes) -> None:
        assert self._video
        overlay = unpack_image(data, compressed=False)
        self._video.write(decode(overlay), overlay.header.stamp_s)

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
            if self._presenter:
                shot = Shot(self._epoch_s + stamp_s, stamp_s, image, head.bearing_at(stamp_s))
                self._presenter.shots.append(shot)
            settled = self._commanded_s and head.time_s > self._commanded_s + _SETTLE_S
            if duration_s and settled and head.world.things:
                bearings = (thing.bearing(head.time_s) for thing in DEMO_THINGS)
                self._errors_deg.append([separation_deg(head.bearing, b) for b in bearings])
        # Without any command, the time counts from when even a first compilation is over.
        began_s = self._commanded_s or 60
        if self._play and self._presenter:
            if self._presenter.step(head.time_s):
                print(f"Playing from stamp {self._epoch_s + head.time_s:.3f}")
            began_s = self._play.start_s
        self.finished = 0 < duration_s < head.time_s - began_s

    def close(self) -> None:
        """Finish the video, and print how well the head followed the nearest thing."""
        if self._presenter:
            self._presenter.close()
        if self._errors_deg:
            figures = np.percentile(self._errors_deg, (50, 95), axis=0).T.tolist()
            (median, p95), name = min(zip(figures, DEMO, strict=True))
            print(f"Gaze error on the {name}: {median:.2f} degrees at the median, {p95:.2f} at p95")
        if self._options.duration:
            frames, commands, refused = (self.counts[n] for n in ("frames", "commands", "skipped"))
            print(f"{frames} frames, {commands} commands, {refused} refused")
        close_video(self._video, self._options.video)
