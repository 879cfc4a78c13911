"""Messages out of bag files, also when a recorder died before it wrote the index."""

import bz2
import shutil
import struct
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple

import apsw
import lz4.frame
import zstandard
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from natsort import natsorted
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from ..core.errors import InputError

_typestore = cache(get_typestore)
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_MAX_UNPACKED_BYTES = 1 << 28  # of a message, or of a ROS 1 bag's chunk
_ROS1_MESSAGE, _ROS1_CHUNK, _ROS1_CONNECTION = b"\2", b"\5", b"\7"  # "op" in format 2.0
_ROS1_UNPACKERS: dict[bytes, Any] = {
    b"bz2": bz2.BZ2Decompressor,
    b"lz4": lz4.frame.LZ4FrameDecompressor,
}


class Record(NamedTuple):
    """A message as stored."""

    topic: str
    kind: str
    """Its type, without a package's `msg/`."""
    logged_s: float
    data: bytes
    ros1: bool

    def read(self) -> Any:
        """Deserialise a message of a standard type."""
        kind = self.kind.replace("/", "/msg/")
        try:
            if self.ros1:
                return _typestore(Stores.ROS1_NOETIC).deserialize_ros1(self.data, kind)
            data = self.data
            if data[:4] == _ZSTD_MAGIC:  # only metadata.yaml would have said so
                unpacked = zstandard.ZstdDecompressor().stream_reader(data)
                data = unpacked.read(_MAX_UNPACKED_BYTES)
            return _typestore(Stores.ROS2_HUMBLE).deserialize_cdr(data, kind)
        except Exception as error:  # generated code, which fails in many ways
            raise InputError(f"the message is malformed ({error})") from None


def _kind(name: str) -> str:
    return name.replace("/msg/", "/")


def _scan_mcap(path: Path) -> Iterator[Record]:
    schemas, channels = {0: ""}, {}
    with path.open("rb") as file:
        for item in StreamReader(file).records:
            if isinstance(item, Schema):
                schemas[item.id] = _kind(item.name)
            elif isinstance(item, Channel):
                channels[item.id] = item
            elif isinstance(item, Message):
                channel = channels[item.channel_id]
                ros1 = channel.message_encoding == "ros1"
                yield Record(
                    channel.topic, schemas[channel.schema_id], item.log_time / 1e9, item.data, ros1
                )


def _scan_sqlite(path: Path) -> Iterator[Record]:
    database = apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)
    database.execute("PRAGMA writable_schema = ON")  # or SQLite refuses a file that is too short
    topics = {row[0]: row[1:] for row in database.execute("SELECT id, name, type FROM topics")}
    for topic_id, logged, data in database.execute(
        "SELECT topic_id, timestamp, data FROM messages"
    ):
        name, kind = topics[topic_id]
        yield Record(name, _kind(kind), logged / 1e9, data, ros1=False)


def _ros1_block(stream: BinaryIO) -> bytes:
    """Read a length, and that many bytes."""
    (size,) = struct.unpack("<I", stream.read(4))
    data = stream.read(min(size, _MAX_UNPACKED_BYTES))
    if len(data) < size:
        raise EOFError("the file ends inside a record")
    return data


def _ros1_fields(block: bytes) -> dict[bytes, bytes]:
    """Split a header into its fields, each a block of the form name=value."""
    stream, fields = BytesIO(block), {}
    while stream.tell() < len(block):
        name, _, value = _ros1_block(stream).partition(b"=")
        fields[name] = value
    return fields


def _ros1_records(
    stream: BinaryIO, end: int, topics: dict[bytes, tuple[str, str]]
) -> Iterator[Record]:
    """Walk the records of the published format: rosbags reads only bags that have their index."""
    while stream.tell() < end:
        header = _ros1_fields(_ros1_block(stream))
        operation = header[b"op"]
        if operation == _ROS1_CHUNK and header[b"compression"] == b"none":
            stream.read(4)  # its length, which is 0 if it was never closed; its records follow
            continue
        data = _ros1_block(stream)
        if operation == _ROS1_CHUNK:
            data = _ROS1_UNPACKERS[header[b"compression"]]().decompress(data, _MAX_UNPACKED_BYTES)
            yield from _ros1_records(BytesIO(data), len(data), topics)
        elif operation == _ROS1_CONNECTION:
            kind = _ros1_fields(data)[b"type"].decode()
            topics[header[b"conn"]] = header[b"topic"].decode(), kind
        elif operation == _ROS1_MESSAGE:
            sec, nanosec = struct.unpack("<II", header[b"time"])
            yield Record(*topics[header[b"conn"]], sec + nanosec / 1e9, data, ros1=True)


def _scan_ros1(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        if file.readline(16) != b"#ROSBAG V2.0\n":
            raise ValueError("it is not a ROS 1 bag")
        yield from _ros1_records(file, path.stat().st_size, {})


_SCANNERS = {".mcap": _scan_mcap, ".db3": _scan_sqlite, ".bag": _scan_ros1, ".active": _scan_ros1}


class Storage:
    """A bag, read through rosbags by its index, or else scanned from the start."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.damage = ""
        self.counts: Counter[tuple[str, str]] = Counter()
        """Messages by topic and type."""
        self._indexed = False
        self._scratch: TemporaryDirectory[str] | None = None
        with suppress(Exception), self._reader() as reader:  # whatever is wrong, the scan says
            for connection in reader.connections:
                self.counts[connection.topic, _kind(connection.msgtype)] += connection.msgcount
            self._indexed = True
        if not self._indexed:
            self._files = self._storage_files()
            self.counts = Counter((record.topic, record.kind) for record in self._scan())
            if self.damage and not self.counts:
                raise InputError(self.damage)

    def _reader(self) -> Any:
        ros1 = self._path.suffix.lower() == ".bag"
        return (rosbag1 if ros1 else rosbag2).Reader(self._path)

    def _storage_files(self) -> list[Path]:
        """List the files to scan. Those compressed whole are unpacked, as far as they go."""
        listed = natsorted(self._path.iterdir()) if self._path.is_dir() else [self._path]
        plain = {file.name.removesuffix(".zstd"): file for file in listed}
        plain |= {file.name: file for file in listed if file.name in plain}
        files = {Path(n): file for n, file in plain.items() if Path(n).suffix.lower() in _SCANNERS}
        if not files:
            self.damage = "the bag's storage files are missing or cannot be unpacked"
        elif len({name.stem.rstrip("0123456789") for name in files}) > 1:
            raise InputError(f"the folder holds several bags: name one, such as {min(files)}")
        for name, file in files.items():
            if file.suffix == ".zstd":
                self._scratch = self._scratch or TemporaryDirectory()
                files[name] = self._scratch.name / name
                with (
                    suppress(zstandard.ZstdError),  # the scan meets the early end
                    zstandard.open(file) as packed,
                    files[name].open("wb") as unpacked,
                ):
                    shutil.copyfileobj(packed, unpacked)
        return list(files.values())

    def _scan(self) -> Iterator[Record]:
        for file in self._files:
            try:
                yield from _SCANNERS[file.suffix.lower()](file)
            except Exception as error:  # each library has its own ways to fail on broken data
                self.damage = (
                    f"{file.name} is truncated or damaged ({error or type(error).__name__})"
                )

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """Yield the messages of some topics in order, as far as they can be read."""
        if not self._indexed:
            yield from (record for record in self._scan() if record.topic in topics)
            return
        try:
            with self._reader() as reader:
                wanted = [c for c in reader.connections if c.topic in topics]
                ros1 = isinstance(reader, rosbag1.Reader)
                for c, logged, data in reader.messages(wanted) if wanted else ():
                    yield Record(c.topic, _kind(c.msgtype), logged / 1e9, data, ros1)
        except Exception as error:
            self.damage = f"the bag is truncated or damaged ({error})"
