"""A bag's images, with their calibration and the head's angles."""

import re
import shlex
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from os.path import commonpath
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..head.joints import JointHistory
from ..settings import Settings, info_topic_beside
from .frames import Frame, Source
from .timing import CaptureClock, seconds

try:
    from .bag_storage import Record, Storage
except ImportError as error:
    raise InputError(f"reading bags needs `pip install rosbags mcap apsw` ({error})") from None

_IMAGES = ("sensor_msgs/Image", "sensor_msgs/CompressedImage")
_MAX_WAITING = 16  # frames held back until the joint states have caught up
_OWN_TOPICS = ("/overlay",)
_CALIBRATIONS = re.compile("Camera(Info|Calibration)$")


def _nearest(topic: str, others: set[str]) -> set[str]:
    """Return those of `others` that share the most leading names with a topic."""
    shared = {o: len(commonpath([t.strip("/") for t in (topic, o)])) for o in others}
    return {other for other in others if shared[other] == max(shared.values())}


class Bag(Source):
    """One camera of a ROS 1 or ROS 2 bag."""

    def __init__(self, path: Path, settings: Settings, topic: str = "") -> None:
        self._settings, self._storage = settings, Storage(path)
        self._topic = self._choose_images(topic)
        super().__init__(settings, self._topic)
        self.length = sum(n for (name, _), n in self._storage.counts.items() if name == self._topic)
        self._joint_topics = self._topics("sensor_msgs/JointState")
        if settings.topics.joint_states in self._joint_topics:
            self._joint_topics = [settings.topics.joint_states]
        self.note(f"reading {self._topic}")
        self._info_topic = self._choose_info()
        if info := self._first(self._info_topic):  # the first image may come before it
            self._cameras.offer(info)
            self.note(f"found a calibration on {self._info_topic}")
        offered = sorted({t for t, kind in self._storage.counts if _CALIBRATIONS.search(kind)})
        if offered and not self._cameras.calibration:
            self.note(
                f"the calibration on {', '.join(offered)} is not used: choose a CameraInfo "
                "with --set topics.camera_info=TOPIC, or give --camera-info FILE"
            )
        logged = [record.logged_s for record in islice(self._storage.records([self._topic]), 16)]
        if logged[1:] and logged[-1] > logged[0]:
            self.rate_hz = (len(logged) - 1) / (logged[-1] - logged[0])

    def _topics(self, *kinds: str) -> list[str]:
        return sorted(
            t for (t, kind), count in self._storage.counts.items() if count and kind in kinds
        )

    def _first(self, topic: str) -> Any:
        """Return a topic's first readable message, or None."""
        for record in islice(self._storage.records([topic]), _MAX_WAITING) if topic else ():
            with suppress(InputError):
                return record.read()
        return None

    def _frame_id(self, topic: str) -> str:
        return message.header.frame_id.strip("/") if (message := self._first(topic)) else ""

    def _choose_info(self) -> str:
        """Return the CameraInfo topic that belongs to the images, or "" if none clearly does."""
        infos, given = self._topics("sensor_msgs/CameraInfo"), self._settings.topics.camera_info
        wanted = (given or info_topic_beside(self._topic)).strip("/")
        named = [topic for topic in infos if topic.strip("/") == wanted]
        if named or given:
            return named[0] if named else ""
        images = [t for t in self._topics(*_IMAGES) if not t.endswith(_OWN_TOPICS)]
        camera, *others = (t.removesuffix("/compressed") for t in (self._topic, *images))
        owners = {info: _nearest(info, {camera, *others}) for info in infos}
        near = _nearest(camera, {info for info in infos if camera in owners[info]})
        if len(near) != 1 or owners[min(near)] != {camera}:  # the names do not tell
            frame_id = self._frame_id(self._topic)
            near = {info for info in near if frame_id and self._frame_id(info) == frame_id}
        return min(near) if len(near) == 1 else ""

    def _choose_images(self, wanted: str) -> str:
        topics = self._topics(*_IMAGES)
        if not topics:
            held = [f"{t} ({kind}, {n})" for (t, kind), n in sorted(self._storage.counts.items())]
            more = f" and {len(held) - 12} more" if len(held) > 12 else ""
            raise InputError(
                f"the bag has no images; it holds {', '.join(held[:12]) or 'nothing'}{more}"
            )
        cameras = [topic for topic in topics if not topic.endswith(_OWN_TOPICS)] or topics
        named = [
            t
            for t in topics
            if t.strip("/") in (wanted.strip("/"), f"{wanted.strip('/')}/compressed")
        ]
        if named or (not wanted and len(cameras) == 1):
            return (named or cameras)[0]
        problem = f"no images on {wanted}" if wanted else "several image topics"
        flags = "".join(f"\n  --topic {shlex.quote(topic)}" for topic in topics)
        raise InputError(f"the bag has {problem}; choose one:{flags}")

    def _events(self, joints: JointHistory) -> Iterator[Record | None]:
        """Yield each image's record, and None after each joint state."""
        for record in self._storage.records({self._topic, self._info_topic, *self._joint_topics}):
            if record.topic == self._topic:
                yield record
                continue
            with suppress(InputError):  # the next one may do
                message = record.read()
                if record.kind == "sensor_msgs/CameraInfo":
                    self._cameras.offer(message)
                elif record.kind == "sensor_msgs/JointState":
                    joints.add(
                        seconds(message.header.stamp) or record.logged_s,
                        message.name,
                        message.position,
                    )
                    yield None

    def _stamped(
        self, joints: JointHistory, clock: CaptureClock
    ) -> Iterator[tuple[int, float, Any]]:
        """Yield each image's index, capture time and message, once `joints` has caught up."""
        waiting: deque[tuple[int, float, Any]] = deque()
        patience, index = _MAX_WAITING if self._joint_topics else 0, -1
        for record in self._events(joints):
            if record is not None:
                index += 1
                try:
                    message = record.read()
                    stamp_s = clock(seconds(message.header.stamp), record.logged_s)
                    waiting.append((index, stamp_s, message))
                except InputError as error:
                    self._skip(f"frame {index}", error)
                if clock.by_arrival:
                    self.note("stamps are zero or repeated: using the times of recording")
            while waiting and (joints.newest_s >= waiting[0][1] or len(waiting) > patience):
                yield waiting.popleft()
        yield from waiting

    def _read(self) -> Iterator[Frame]:
        settings, posed = self._settings, False
        joints = JointHistory(settings.head, settings.command)
        clock = CaptureClock(settings.camera.stamp_offset_s)
        for index, stamp_s, message in self._stamped(joints, clock):
            try:
                image = self._decoder.message(message)
            except InputError as error:
                self._skip(f"frame {index}", error)
            else:
                frame = self._frame(index, stamp_s, image, joints.angles(stamp_s))
                posed |= frame.angles is not None
                yield frame
        self.damage = self._storage.damage
        if clock.lost:
            self.note(f"{clock.lost} frames are missing from the recording, judging by the stamps")
        if self._joint_topics and not posed:
            self.note(
                f"no joint states of {' and '.join(settings.head.joints)} cover the images: "
                "see head.joints and camera.stamp_offset_s"
            )
