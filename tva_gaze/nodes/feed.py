"""The camera, as the nodes see it: the newest frame, decoded, with its time and calibration."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from ..media.calibration import CameraFinder
from ..media.images import decode
from ..media.timing import MIN_RATE_HZ, CaptureClock
from ..model.camera import Camera
from ..model.pyramid import Pyramid
from ..model.records import Array
from .base import GazeNode, best_effort
from .runtime import Inbox
from .wire import Header, unpack_image

IMAGE_TYPES = {"sensor_msgs/msg/Image": False, "sensor_msgs/msg/CompressedImage": True}
SILENCE_S = 3.0
_INFO_WAIT_S = 1.0
_NOTABLE_LOSS = 0.05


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
        f"image:={name}"
        + " compressed:=true" * (IMAGE_TYPES[kinds[0]] and not name.endswith("/compressed"))
        for name, kinds in node.get_topic_names_and_types()
        if kinds[0] in IMAGE_TYPES
        and node.count_publishers(name)
        and not name.endswith(("/overlay", "Depth"))
        if name != topic or IMAGE_TYPES[kinds[0]] != compressed
    ]
    publishers = node.get_publishers_info_by_topic(topic)
    if any(IMAGE_TYPES.get(publisher.topic_type) == compressed for publisher in publishers):
        return (
            f"no images on {topic}, although it has a publisher: is the camera stalled, "
            "or the transport dropping large messages?"
        )
    cause = f"it carries {publishers[0].topic_type}" if publishers else "nothing publishes it"
    hint = (
        f"try {' or '.join(others)}"
        if others
        else "is the camera running, with the same ROS_DOMAIN_ID?"
    )
    return f"no images on {topic}: {cause}; {hint}"


class CameraFeed:
    """Subscribes with the camera's own reliability, and calls the listeners for each frame."""

    def __init__(
        self, node: GazeNode, active: bool = True, report: Callable[[str], None] | None = None
    ) -> None:
        self._node, settings = node, node.settings
        self.listeners: list[Callable[[Shot], None]] = []
        self.preparers: list[Callable[[Camera], object]] = []
        """Called when a calibration comes, so that the first frame need not wait for tables."""
        self.active = active
        self.topic = node.resolve_topic_name(settings.image_topic)
        report = report or (node.get_logger().warning if active else lambda _: None)
        self.cameras = CameraFinder(settings.camera, report)
        self.clock = CaptureClock(settings.camera.stamp_offset_s)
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
            qos = QoSProfile(depth=1) if reliable else best_effort(1)
            self._images, self.reliable = (
                node.listen(kind, settings.image_topic, qos, self._on_image, raw=True),
                reliable,
            )
        if self.active and self._info is None:
            self._info = node.listen(
                CameraInfo, settings.info_topic, best_effort(1), self._on_info, wake=False
            )
        if self._info:
            self._info.take()
        self._looking.restart(
            0.1
            if (self.active and time.monotonic() - self._heard_s > 0.5) or not self.clock.frames
            else 0.5
        )

    def _on_info(self, message: Any) -> None:
        first = self.cameras.calibration is None
        self.cameras.offer(message)
        if (
            first
            and not self.clock.frames
            and message.width
            and message.k[0]
            and not message.roi.width
            and message.binning_x < 2
        ):
            for prepare in self.preparers:
                prepare(self.cameras(message.width, message.height))

    def _awaits_info(self) -> bool:
        """Tell whether a calibration is about to come, which beats a guessed field of view."""
        if self.cameras.calibration is None and self._info:
            self._info.take()
        self._first_s = self._first_s or self._heard_s
        early = self.cameras.calibration is None and self._heard_s - self._first_s < _INFO_WAIT_S
        return (
            early
            and self._node.count_publishers(
                self._node.resolve_topic_name(self._node.settings.info_topic)
            )
            > 0
        )

    def _on_image(self, data: bytes) -> None:
        self._heard_s = time.monotonic()
        message = unpack_image(data, self._node.settings.compressed)
        if self._awaits_info():
            return
        stamp_s = self.clock(message.header.stamp_s, self._node.now_s())
        self.format = message.format if hasattr(message, "format") else message.encoding
        image = decode(message)
        shot = Shot(message.header, stamp_s, image, self.cameras(image.shape[1], image.shape[0]))
        for listener in self.listeners:
            listener(shot)

    def _report(self) -> None:
        node, clock = self._node, self.clock
        silent = time.monotonic() - self._heard_s > SILENCE_S
        node.report(
            "silence", silence_cause(node, self.topic, node.settings.compressed) if silent else ""
        )
        node.report(
            "stamps",
            f"the stamps on {self.topic} are zero or repeated: using arrival times"
            * clock.by_arrival,
        )
        slow = clock.period_s > 1 / MIN_RATE_HZ
        node.report(
            "rate", f"{self.topic} is slower than {MIN_RATE_HZ} Hz: motion cannot be seen" * slow
        )
        frames, lost = clock.frames - self._counted[0], clock.lost - self._counted[1]
        self._counted, node.counts["lost"] = (clock.frames, clock.lost), clock.lost
        text = (
            f"{lost} of the last {frames + lost} frames on {self.topic} were lost or came too fast"
        )
        node.report("loss", text * (lost > 1 + _NOTABLE_LOSS * frames))
