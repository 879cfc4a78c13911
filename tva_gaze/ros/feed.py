"""The camera, as the nodes see it: the newest frame, decoded, with its time and calibration."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from ..media.calibration import CameraFinder
from ..media.images import Decoder
from ..media.timing import MIN_RATE_HZ, CaptureClock, Padding
from ..model.camera import Camera
from ..model.pyramid import Pyramid
from ..model.records import Array
from .base import GazeNode, best_effort
from .fast_path import Inbox
from .shared_memory import NEEDED
from .wire import Header, unpack_image

IMAGE_TYPES = {"sensor_msgs/msg/Image": False, "sensor_msgs/msg/CompressedImage": True}
SILENCE_S = 3.0
_INFO_WAIT_S = 1.0
_MAX_UDP_BYTES = 1 << 20  # 640x480 in colour; larger frames, or best effort, lose pieces
NOTABLE_LOSS = 0.05


@dataclass(frozen=True, eq=False)
class Shot:
    """One frame."""

    header: Header
    stamp_s: float
    image: Array
    camera: Camera

    @cached_property
    def pyramid(self) -> Pyramid:
        """Return the frame's pyramid."""
        return Pyramid(self.image, self.camera)


def silence_cause(node: GazeNode, topic: str, compressed: bool) -> str:
    """Say why no images come on a topic, and what to try."""
    others = [
        f"image:={name} compressed:=true"
        if IMAGE_TYPES[kinds[0]] and not name.endswith("/compressed")
        else f"image:={name}"
        for name, kinds in node.get_topic_names_and_types()
        if kinds[0] in IMAGE_TYPES
        and node.count_publishers(name)
        and not name.endswith(("/overlay", "Depth"))
        and (name, IMAGE_TYPES[kinds[0]]) != (topic, compressed)
    ]
    publishers = node.get_publishers_info_by_topic(topic)
    if any(IMAGE_TYPES.get(publisher.topic_type) == compressed for publisher in publishers):
        return (
            f"no images on {topic}, although it has a publisher: is the camera stalled, "
            "or the transport dropping large messages?"
        )
    cause = f"it carries {publishers[0].topic_type}" if publishers else "nothing publishes it"
    if others:
        return f"no images on {topic}: {cause}; try {' or '.join(others)}"
    return f"no images on {topic}: {cause}; is the camera running, with the same ROS_DOMAIN_ID?"


class CameraFeed:
    """Subscribes with the camera's own reliability, and calls the listeners for each frame."""

    def __init__(
        self,
        node: GazeNode,
        active: bool = True,
        report: Callable[[str], None] | None = None,
        depth: int = 1,
    ) -> None:
        self._node, settings = node, node.settings
        self.listeners: list[Callable[[Shot], None]] = []
        self.preparers: list[Callable[[Camera], object]] = []
        """Called when a calibration comes, so that the first frame need not wait for tables."""
        self.active, self._depth = active, depth
        self.drops_padding = True
        """Whoever only looks images up by their headers can spare that work."""
        self.topic = node.resolve_topic_name(settings.image_topic)
        self.info_topic = node.resolve_topic_name(settings.info_topic)
        log = node.get_logger().warning if active else lambda _: None
        self.cameras = CameraFinder(settings.camera.for_topic(self.topic), report or log)
        self.clock = CaptureClock(settings.camera.stamp_offset_s)
        self._decoder, self._padding = Decoder(settings.camera.bit_depth, log), Padding()
        self.format = ""
        self.reliable: bool | None = None
        self._images: Inbox | None = None
        self._info: Inbox | None = None
        self._heard_s, self._first_s = time.monotonic(), 0.0
        self._counted = (0, 0)
        self._looking = node.every(0.1, self._connect)
        if active:
            node.every(1.0, self._report)

    @classmethod
    def of(cls, node: GazeNode) -> "CameraFeed":
        """Return a feed for the node. Nodes in one thread share it, so a frame is decoded once."""
        if node.hub is None:
            return cls(node)
        node.hub.feed = node.hub.feed or cls(node)
        return node.hub.feed

    def _connect(self) -> None:
        node, settings = self._node, self._node.settings
        publishers = node.get_publishers_info_by_topic(self.topic) if self.active else []
        # Large images are lost in pieces unless resent, but a best-effort camera cannot resend.
        reliable = all(p.qos_profile.reliability == ReliabilityPolicy.RELIABLE for p in publishers)
        if not self.active or (publishers and reliable != self.reliable):
            node.ignore(self._images)
            self._images = self.reliable = None
        if publishers and self._images is None:
            self._heard_s = time.monotonic()
            kind = CompressedImage if settings.compressed else Image
            qos = QoSProfile(depth=self._depth) if reliable else best_effort(self._depth)
            self._images = node.listen(kind, settings.image_topic, qos, self._on_image, raw=True)
            self.reliable = reliable
        if self.active and self._info is None:
            self._info = node.listen(
                CameraInfo, settings.info_topic, best_effort(1), self._on_info, wake=False
            )
        if self._info:
            self._info.take()
        waiting = self.active and time.monotonic() - self._heard_s > 0.5
        self._looking.restart(0.1 if waiting or not self.clock.frames else 0.5)

    def _on_info(self, message: Any) -> None:
        first = self.cameras.calibration is None and not self.clock.frames
        self.cameras.offer(message)
        whole = message.width and not message.roi.width and message.binning_x < 2
        if first and whole and message.k[0]:
            for prepare in self.preparers:
                prepare(self.cameras(message.width, message.height))

    def _awaits_info(self) -> bool:
        """Tell whether a calibration is about to come, which beats a guessed field of view."""
        if self.cameras.calibration is None and self._info:
            self._info.take()
        self._first_s = self._first_s or self._heard_s
        if self.cameras.calibration or self._heard_s - self._first_s >= _INFO_WAIT_S:
            return False
        return self._node.count_publishers(self.info_topic) > 0

    def _on_image(self, data: bytes) -> None:
        self._heard_s = time.monotonic()
        needed = not self.reliable or len(data) > _MAX_UDP_BYTES
        if needed != self._node.remembered.get(NEEDED, False):
            self._node.remember(NEEDED, needed)
        message = unpack_image(data, self._node.settings.compressed)
        if self._awaits_info():
            return
        stamp_s = self.clock(message.header.stamp_s, self._node.now_s())
        self.format = message.format if hasattr(message, "format") else message.encoding
        image = self._decoder.message(message)
        shot = Shot(message.header, stamp_s, image, self.cameras(image.shape[1], image.shape[0]))
        if self.drops_padding and self._padding.pads(shot.pyramid[2], stamp_s):
            return
        for listener in self.listeners:
            listener(shot)

    def _report(self) -> None:
        node, clock, topic = self._node, self.clock, self.topic
        silent = time.monotonic() - self._heard_s > SILENCE_S
        cause = silence_cause(node, topic, node.settings.compressed) if silent else ""
        node.report("silence", cause)
        text = f"the stamps on {topic} are zero or repeated: using arrival times"
        node.report("stamps", text, clock.by_arrival)
        text = f"{topic} is slower than {MIN_RATE_HZ} Hz: motion cannot be seen"
        node.report("rate", text, clock.period_s > 1 / MIN_RATE_HZ)
        frames, lost = clock.frames - self._counted[0], clock.lost - self._counted[1]
        self._counted, node.counts["lost"] = (clock.frames, clock.lost), clock.lost
        text = f"{lost} of the last {frames + lost} frames on {topic} were lost or came too fast"
        node.report("loss", text, lost > 1 + NOTABLE_LOSS * frames)
