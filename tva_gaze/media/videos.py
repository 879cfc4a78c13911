"""Video files and URLs, through FFmpeg."""

import math
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..model.camera import MAX_PIXELS, check_size
from ..model.records import Array
from ..settings import Settings
from .ffmpeg import av
from .frames import Frame, Source
from .streams import GIVE_UP_S, STALL_S, Connection, Stream

_OPEN_S = 5.0
_LIMIT = {"max_pixels": str(2 * MAX_PIXELS)}  # with room for a codec's padding
_QUICK_START = {"analyzeduration": "500000", "fpsprobesize": "0"}  # microseconds; frames
_UNTIMED = {"mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc", "m4v"}  # FFmpeg makes their times up
_MATROSKA_TICKS_HZ = 1000  # FFmpeg gives it as the rate of a browser's recording
_END_SLACK_S = 0.1


def _open(url: str) -> Any:
    local = url.startswith("file:")
    read_s = GIVE_UP_S if ".m3u8" in url else STALL_S  # a playlist comes a segment at a time
    how = {} if local else {"timeout": (_OPEN_S, read_s), "container_options": _QUICK_START}
    opening = partial(av.open, url, options=dict(_LIMIT), **how)
    try:
        try:
            container = opening()
        except UnicodeDecodeError:  # a title in another encoding; only older releases mind
            container = opening(metadata_errors="replace")
    except av.FFmpegError as error:
        problem = "it is not a video that can be read" if local else "the stream does not open"
        raise InputError(f"{problem} ({_cause(error)})") from None
    if not container.streams.video or container.format.name == "tty":  # FFmpeg films any text
        container.close()
        raise InputError("it is not a video: it holds no pictures")
    if (codec := container.streams.video[0].codec_context) is None:
        container.close()
        raise InputError("this FFmpeg has no decoder for the video's codec")
    if codec.width:
        check_size(codec.width, codec.height)
    codec.options = dict(_LIMIT)
    return container


def _cause(error: Any) -> str:
    """Return what went wrong without the URL, which may hold a password."""
    return "no answer in time" if isinstance(error, av.error.ExitError) else error.strerror


def _rate_hz(container: Any) -> float:
    stream = container.streams.video[0]
    rate_hz = float(stream.average_rate or stream.guessed_rate or 0)
    unstated = rate_hz == _MATROSKA_TICKS_HZ and "matroska" in container.format.name
    return 0.0 if unstated else rate_hz


class _Converter:
    """Turns one stream's frames into upright BGR, of 16 bits if they are."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self._turns: int | None = None
        self._graph = lru_cache(maxsize=1)(self._build)

    def _quarter_turns(self, frame: Any) -> int:
        """Return how often a frame asks to be turned to the left."""
        if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
            cosine, sine = np.frombuffer(matrix, np.int32)[:2].tolist()
            return round(-math.atan2(sine, cosine) / (math.pi / 2))
        tag = self._stream.metadata.get("rotate", "")  # FFmpeg 4 has it here
        return {"90": 3, "180": 2, "270": 1}.get(tag, 0)

    @staticmethod
    def _build(width: int, height: int, given: str, wanted: str) -> Any:
        """Return FFmpeg's own conversion, which heeds the colour space in every release."""
        graph = av.filter.Graph()
        size = f"video_size={width}x{height}:pix_fmt={given}:time_base=1/1:pixel_aspect=1/1"
        steps = ("buffer", size), ("scale", "iw:ih"), ("format", wanted), ("buffersink", None)
        filters = [graph.add(*step) for step in steps]
        for first, second in pairwise(filters):
            first.link_to(second)
        graph.configure()
        return graph

    def __call__(self, frame: Any) -> Array:
        width, height, deep = frame.width, frame.height, frame.format.components[0].bits == 16
        check_size(width, height)
        if self._turns is None:
            self._turns = self._quarter_turns(frame)
        graph = self._graph(width, height, frame.format.name, "bgr48le" if deep else "bgr24")
        graph.push(frame)
        plane = graph.pull().planes[0]
        rows = np.frombuffer(plane, "<u2" if deep else "u1").reshape(height, -1)
        image = rows[:, : 3 * width].reshape(height, width, 3)
        return np.ascontiguousarray(np.rot90(image, self._turns))


def _connection(container: Any) -> Connection:
    stream = container.streams.video[0]
    convert, timed = _Converter(stream), container.format.name not in _UNTIMED

    def images() -> Generator[tuple[float | None, Array], None, None]:
        try:
            for packet in container.demux(stream):
                with suppress(av.FFmpegError):  # the next one may do
                    for frame in packet.decode():
                        yield frame.time if timed else None, convert(frame)
        except av.FFmpegError as error:
            raise InputError(_cause(error)) from None
        finally:
            container.close()

    return Connection(images(), _rate_hz(container))


class Video(Source):
    """A video that has an end: every frame of it, at the time that it states."""

    def __init__(
        self, container: Any, local: bool, settings: Settings, rate_hz: float | None
    ) -> None:
        super().__init__(settings)
        self._container, self._stream = container, container.streams.video[0]
        self._local, self._fixed_rate = local, rate_hz is not None
        self._avi = container.format.name == "avi"
        self.length = self._stream.frames or None
        self._set_rate(rate_hz, _rate_hz(container))

    def _packets(self) -> Iterator[Any]:
        """Yield the picture's packets, and see whether any stream reaches the stated end."""
        container, stream, reached_s, cut = self._container, self._stream, 0.0, False
        end_s = (container.duration or 0) / av.time_base
        if self._avi:  # FFmpeg shortens the duration to fit the file
            end_s = float(stream.frames * stream.time_base)
        try:
            for packet in container.demux():
                if (ticks := packet.dts if packet.pts is None else packet.pts) is not None:
                    ends_s = float((ticks + (packet.duration or 0)) * packet.time_base)
                    reached_s = max(reached_s, ends_s)
                    cut = packet.is_corrupt
                if packet.stream.index == stream.index:
                    yield packet
        except av.FFmpegError as error:
            self.damage = f"the video is truncated or damaged ({_cause(error)})"
        if cut or reached_s < end_s - _END_SLACK_S - 1 / (_rate_hz(container) or self.rate_hz):
            self.damage = f"the video is truncated at {reached_s:.1f} s"

    def _time_s(self, frame: Any) -> float | None:
        ticks = frame.dts if self._avi else frame.pts  # AVI stores only the former
        return None if ticks is None or self._fixed_rate else float(ticks * self._stream.time_base)

    def _read(self) -> Iterator[Frame]:
        convert, index, stamp_s = _Converter(self._stream), 0, -1 / self.rate_hz
        start_s: Any = None
        with closing(self._container):
            for packet in self._packets():
                try:
                    decoded = [(self._time_s(frame), convert(frame)) for frame in packet.decode()]
                except av.FFmpegError as error:
                    sized = self._stream.codec_context.width
                    cause = _cause(error) if sized else "its size is unknown or outside the limits"
                    self._skip(f"frame {index}", InputError(cause))
                    index += 1
                    continue
                for time_s, image in decoded:
                    start_s = time_s if start_s is None else start_s
                    usable = time_s is not None and time_s - start_s > stamp_s
                    stamp_s = time_s - start_s if usable else stamp_s + 1 / self.rate_hz
                    yield self._frame(index, stamp_s, self._decoder.to_8_bits(image))
                    index += 1
        if self.damage and not self._local:  # the rest may come another time
            raise InputError(f"the download broke off: {self.damage}")


def open_video(url: str, settings: Settings, rate_hz: float | None) -> Source:
    """Open a file, given as `file:PATH`, or a URL. One of no length or size is live."""
    container, local = _open(url), url.startswith("file:")
    if local or max(container.size or 0, container.duration or 0) > 0:
        return Video(container, local, settings, rate_hz)
    return Stream(lambda: _connection(_open(url)), _connection(container), settings, rate_hz)
