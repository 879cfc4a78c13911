"""The large and the very frequent messages, packed and read as CDR bytes.

Building them field by field would cost more than the model. Typed publishers and subscribers
cannot tell the difference, which the tests hold.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from builtin_interfaces.msg import Time
from std_msgs.msg import Header as HeaderMessage

from ..core.errors import InputError
from ..gaze.view import View
from ..head.goal import Odometry
from ..model.records import RECORD, Array, Cells, StaticResult

_LITTLE_ENDIAN = b"\x00\x01\x00\x00"
_NO_CELLS = Cells(np.zeros((0, 3), np.uint8), np.zeros((0, 2), np.int8), np.zeros(0, np.int32))


def plain(text: str) -> str:
    """Return text as a ROS string can hold it: surrogates paired up or replaced, and no NUL."""
    return (
        text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")
    )


class Header(NamedTuple):
    """A `std_msgs/Header`."""

    sec: int
    nanosec: int
    frame_id: str

    @classmethod
    def at(cls, time_s: float, frame_id: str = "") -> "Header":
        """Build a header from seconds."""
        return cls(*divmod(round(time_s * 1e9), 10**9), frame_id)

    @property
    def stamp_s(self) -> float:
        """Return the stamp in seconds."""
        return self.sec + self.nanosec * 1e-9

    def message(self) -> Any:
        """Return the typed message."""
        return HeaderMessage(stamp=Time(sec=self.sec, nanosec=self.nanosec), frame_id=self.frame_id)


@dataclass(frozen=True, eq=False)
class Stage:
    """The content of a `ProtoObjectArray`."""

    header: Header
    view: View
    objects: Array
    winner_index: int = -1
    cells: Cells = _NO_CELLS

    @property
    def static(self) -> StaticResult:
        """Return the static pathway's array as the model takes it."""
        return StaticResult(self.objects, self.cells)


class _Writer:
    def __init__(self, header: Header) -> None:
        self._parts: list[Any] = [_LITTLE_ENDIAN]
        self._size = 0
        self.put("iI", header.sec, header.nanosec).text(header.frame_id)

    def block(self, data: bytes | memoryview, alignment: int = 1) -> "_Writer":
        padding = -self._size % alignment
        self._parts += [bytes(padding), data]
        self._size += padding + len(data)
        return self

    def put(self, layout: str, *values: Any) -> "_Writer":
        """Add numbers whose first is the widest."""
        alignment = struct.calcsize(layout.lstrip("0123456789")[0])
        return self.block(struct.pack(f"<{layout}", *values), alignment)

    def text(self, text: str) -> "_Writer":
        data = text.encode() + b"\0"
        return self.put("I", len(data)).block(data)

    def sequence(self, array: Array) -> "_Writer":
        return self.put("I", array.size).block(
            np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        )

    def viewpoint(self, view: View) -> "_Writer":
        angles = (0.0, 0.0) if view.angles is None else view.angles
        odometry = view.odometry.orientation.ravel().tolist()
        return self.put(
            "12dI?",
            view.stamp_s,
            *angles,
            *odometry,
            view.odometry.run % 2**32,
            view.angles is not None,
        )

    def done(self) -> bytes:
        return b"".join(self.block(b"", 4)._parts)


class Reader:
    """Reads a message that begins with a header, field by field."""

    def __init__(self, data: bytes) -> None:
        if data[:2] != _LITTLE_ENDIAN[:2]:
            raise InputError("the message is not little-endian CDR")
        self._data, self._at = memoryview(data)[4:], 0
        sec, nanosec = self.get("iI", 4)
        self.header = Header(sec, nanosec, self.text())

    def get(self, layout: str, alignment: int) -> tuple[Any, ...]:
        """Read numbers."""
        return struct.unpack(f"<{layout}", self.block(struct.calcsize(f"<{layout}"), alignment))

    def block(self, size: int, alignment: int = 1) -> memoryview:
        """Read bytes."""
        start = self._at + -self._at % alignment
        self._at = start + size
        return self._data[start : self._at]

    def count(self) -> int:
        """Read a uint32, such as the length of a sequence."""
        return int.from_bytes(self.block(4, 4), "little")

    def text(self) -> str:
        """Read a string."""
        return str(self.block(self.count())[:-1], "utf-8", "replace")

    def sequence(self, dtype: Any) -> Array:
        """Read a sequence of fixed-size items."""
        return np.frombuffer(bytearray(self.block(self.count() * np.dtype(dtype).itemsize)), dtype)


def read_odometry(matrix: Sequence[float], run: int, stamp: Any) -> Odometry:
    """Return a `Viewpoint`'s odometry. Left empty by another program, it is a run of its own."""
    if not any(matrix):
        return Odometry(np.eye(3), -1 - stamp.nanosec - stamp.sec)
    return Odometry(np.reshape(matrix, (3, 3)), run)


@lru_cache(maxsize=4)
def _camera(*values: Any) -> Any:
    from ..model.camera import Camera  # noqa: PLC0415 (pan_tilt does without numba)

    *lens, width, height, equidistant = values
    model = "equidistant" if equidistant else "plumb_bob"
    return Camera(width, height, lens[0], lens[1], lens[2], lens[3], tuple(lens[4:]), model)


def pack_stage(stage: Stage) -> bytes:
    """Serialise a `ProtoObjectArray`."""
    camera = stage.view.camera
    writer = (
        _Writer(stage.header)
        .sequence(stage.objects)
        .put("i", stage.winner_index)
        .viewpoint(stage.view)
    )
    pinhole = camera.fx, camera.fy, camera.cx, camera.cy
    writer.put("12dII?", *pinhole, *camera.distortion, camera.width, camera.height, camera.fisheye)
    for array in stage.cells:
        writer.sequence(array)
    return writer.done()


def unpack_stage(data: bytes) -> Stage:
    """Read a `ProtoObjectArray`. Kernels trust their input, so it is checked here."""
    reader = Reader(data)
    objects, (winner_index,) = reader.sequence(RECORD), reader.get("i", 4)
    time_s, pan, tilt, *matrix, run, posed = reader.get("12dI?", 8)
    view = View(
        time_s or reader.header.stamp_s,
        _camera(*reader.get("12dII?", 8)),
        np.array([pan, tilt]) if posed else None,
        read_odometry(matrix, run, reader.header),
    )
    bgr, texture, owner = (reader.sequence(array.dtype) for array in _NO_CELLS)
    if (len(bgr), len(texture)) != (3 * len(owner), 2 * len(owner)) or (
        len(owner) and not -1 <= owner.min() <= owner.max() < len(objects)
    ):
        raise InputError("the array's cells do not fit its objects")
    numbers = objects.view(np.float32).reshape(-1, RECORD.itemsize // 4)[:, 1:-1]
    if (
        not np.isfinite(numbers).all()
        or min(objects[n].min(initial=1) for n in ("minor", "major", "size")) <= 0
    ):
        raise InputError("the array holds an object that is not a finite ellipse")
    return Stage(
        reader.header,
        view,
        objects,
        winner_index,
        Cells(bgr.reshape(-1, 3), texture.reshape(-1, 2), owner),
    )


def pack_image(header: Header, pixels: Array, encoding: str = "") -> bytes:
    """Serialise a `sensor_msgs/Image` of 8-bit pixels, by default BGR or grey."""
    writer = (
        _Writer(header)
        .put("II", *pixels.shape[:2])
        .text(encoding or ("bgr8" if pixels.ndim == 3 else "mono8"))
    )
    return writer.put("?", False).put("I", pixels[0].size).sequence(pixels).done()


def unpack_image(data: bytes, compressed: bool) -> SimpleNamespace:
    """Read an `Image` or a `CompressedImage`, without copying its pixels."""
    reader = Reader(data)
    if compressed:
        return SimpleNamespace(
            header=reader.header, format=reader.text(), data=reader.block(reader.count())
        )
    return SimpleNamespace(
        header=reader.header,
        height=reader.count(),
        width=reader.count(),
        encoding=reader.text(),
        is_bigendian=reader.block(1)[0],
        step=reader.count(),
        data=reader.block(reader.count()),
    )


def unpack_joint_state(data: bytes) -> tuple[float, list[str], tuple[float, ...]]:
    """Read a `JointState`'s stamp, names and positions."""
    reader = Reader(data)
    names = [reader.text() for _ in range(reader.count())]
    count = reader.count()
    return reader.header.stamp_s, names, reader.get(f"{count}d", 8) if count else ()
