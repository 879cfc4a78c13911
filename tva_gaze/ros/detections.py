"""Any node's `vision_msgs/Detection2DArray`, as the gaze's third pathway."""

import math
from importlib import import_module

from ..core.errors import InputError
from ..gaze.arbiter import Arbiter
from ..gaze.detection import Detection
from .base import GazeNode, best_effort
from .wire import Reader

MAX_IN_MESSAGE = 2000
_MAX_BYTES = 4 << 20
_POSE_BYTES = (7 + 36) * 8


def _detection(reader: Reader) -> Detection:
    """Read a `Detection2D`: its likeliest class, and the upright box around its own."""
    reader.block(8, 4)
    reader.text()
    label, score = "", 1.0
    for index in range(reader.count()):
        name, (likelihood,) = reader.text(), reader.get("d", 8)
        reader.block(_POSE_BYTES)
        if not index or likelihood > score or math.isnan(score):
            label, score = name, likelihood
    x, y, theta, wide, high = reader.get("5d", 8)
    reader.text()
    if theta and min(wide, high) > 0:
        theta = theta if math.isfinite(theta) else math.nan
        cos, sin = abs(math.cos(theta)), abs(math.sin(theta))
        wide, high = wide * cos + high * sin, wide * sin + high * cos
    return Detection((x - wide / 2, y - high / 2, wide, high), label, score)


def unpack_detections(data: bytes) -> tuple[float, list[Detection]]:
    """Read a `Detection2DArray`'s stamp and content, without building each unused pose."""
    reader = Reader(data)
    if (count := reader.count()) > MAX_IN_MESSAGE or len(data) > _MAX_BYTES:
        raise InputError(
            f"a message may hold {MAX_IN_MESSAGE} detections and {_MAX_BYTES >> 20} MB; "
            f"this one has {count}, in {len(data) / 2**20:.1f} MB"
        )
    return reader.header.stamp_s, [_detection(reader) for _ in range(count)]


def follow_detections(node: GazeNode, arbiter: Arbiter) -> None:
    """Subscribe to `topics.detections`, if it is set."""

    def on_message(data: bytes) -> None:
        stamp_s, detections = unpack_detections(data)
        if not stamp_s:
            raise InputError(f"detections on {topic} have no stamp: copy the image's header")
        arbiter.detect(detections, stamp_s + node.settings.camera.stamp_offset_s)

    if topic := node.settings.topics.detections:
        try:
            kind = import_module("vision_msgs.msg").Detection2DArray
        except ImportError:
            raise InputError(
                "topics.detections needs the package vision_msgs: "
                "apt install ros-$ROS_DISTRO-vision-msgs, and source that ROS"
            ) from None
        node.listen(kind, topic, best_effort(5), on_message, raw=True)
