"""The node `player`: footage onto the camera's topics, on simulated time."""

import time
from collections.abc import Iterator

from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState

from ..core.errors import InputError
from ..head.kinematics import Kinematics
from ..media.frames import Frame
from ..media.sources import open_source
from ..ros.arguments import ReplayArguments
from ..ros.base import GazeNode
from ..ros.runtime import Hub
from ..ros.topics import CAMERA_FRAME, REPLAYED
from ..ros.wire import Header, pack_image

_FIRST_STAMP_S = 1.0  # a stamp of zero would mean none
_SETTLE_S = 0.7  # for discovery, before the first frame and after the last
_LONGEST_GAP_S = 2.0


class Player(GazeNode):
    """Plays a bag, a video or a camera once the nodes are ready. It has no commands to give."""

    def __init__(self, hub: Hub | None) -> None:
        super().__init__("player", hub, ("camera", "head", "topics"))
        self._options = self.declare_arguments(
            ReplayArguments, "bag", "topic", "rate", "loop", "single_process"
        )
        self._kinematics = Kinematics(self.settings.head)
        self._images = self.create_publisher(Image, REPLAYED["image"], 10)
        self._infos = self.create_publisher(CameraInfo, REPLAYED["camera_info"], 2)
        self._joints = self.create_publisher(JointState, REPLAYED["joint_states"], 20)
        self._clock_out = self.create_publisher(Clock, "/clock", 2)
        self._script = self._play()
        self._tick = self.every(0.05, lambda: None)
        self._tick.callback = self._resume  # unguarded: footage that cannot be read ends the launch

    def _resume(self) -> None:
        try:
            self._tick.due_s = next(self._script)
        except StopIteration:
            self.finished = True
        except InputError as error:
            raise InputError(f"{self._options.bag}: {error}") from None

    def _ready(self) -> bool:
        stages = self.count_publishers("status") and self.count_publishers("proto_objects")
        readers = 1 if self._options.single_process else 2
        return bool(stages and self._images.get_subscription_count() >= readers)

    def _announce(self, frame: Frame, header: Header) -> None:
        camera = frame.camera
        info = CameraInfo(
            header=header.message(),
            width=camera.width,
            height=camera.height,
            k=camera.matrix.ravel(),
        )
        info.distortion_model = "equidistant" if camera.fisheye else "rational_polynomial"
        info.d = camera.distortion[: 4 if camera.fisheye else 8]
        self._infos.publish(info)
        self._clock_out.publish(Clock(clock=info.header.stamp))
        if frame.angles is not None:
            positions = self._kinematics.to_joints(frame.angles).tolist()
            self._joints.publish(
                JointState(header=info.header, name=self.settings.head.joints, position=positions)
            )

    def _play(self) -> Iterator[float]:
        """Publish the footage, yielding the time of each next step."""
        while not self._ready():
            yield time.monotonic() + 0.1
        options, lap = self._options, 0
        while lap == 0 or options.loop:
            source = open_source(options.bag, self.settings, topic=options.topic)
            due_s, last_s, shift_s = time.monotonic(), None, 0.0
            for frame in source:
                if last_s is None:
                    shift_s = _FIRST_STAMP_S * (frame.stamp_s < _FIRST_STAMP_S)
                    self._announce(frame, Header.at(frame.stamp_s + shift_s - 0.01))
                    due_s += _SETTLE_S if lap == 0 else 1 / source.rate_hz / options.rate
                else:
                    due_s += min(max(frame.stamp_s - last_s, 0), _LONGEST_GAP_S) / options.rate
                header, last_s = Header.at(frame.stamp_s + shift_s, CAMERA_FRAME), frame.stamp_s
                self._announce(frame, header)
                due_s = time.monotonic() if source.live else max(due_s, time.monotonic())
                yield due_s
                self._images.publish(pack_image(header, frame.image))
                self.counts["frames"] += 1
            for note in filter(None, [*source.notes, source.damage] if lap == 0 else []):
                self.inform(note)
            lap += 1
        self.inform(f"played {self.counts['frames']} frames")
        yield time.monotonic() + _SETTLE_S
