"""Writing pictures as a video."""

from fractions import Fraction
from io import FileIO
from pathlib import Path
from typing import Any

import cv2

from ..core.errors import InputError
from ..model.records import Array
from .writing import writing

_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv")
_QUALITY = {"qmin": "3", "qmax": "3", "g": "60"}  # the quantiser; frames between key frames


class _File(FileIO):
    """Keeps a write's error from FFmpeg: PyAV 8 crashes after one in a file's last bytes."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.error = error
        return len(data)

    def check(self) -> None:
        if self.error:
            raise self.error


class VideoWriter:
    """An MPEG-4 file that takes the size of its first picture. A failed write raises `OSError`."""

    def __init__(self, path: Path, rate_hz: float) -> None:
        self._path, self._rate = path, Fraction(round(min(max(rate_hz, 1), 240) * 100), 100)
        self._container: Any = None
        self._count = 0
        self._first_s: float | None = None

    def _open(self, width: int, height: int) -> None:
        from .ffmpeg import av  # noqa: PLC0415 (optional under colcon)

        if self._path.suffix.lower() not in _SUFFIXES:
            raise InputError(f"the video {self._path} must end in one of {' '.join(_SUFFIXES)}")
        self._to_frame, self._file = av.VideoFrame.from_ndarray, _File(str(self._path), "w")
        self._container = av.open(self._file, "w")
        self._stream = self._container.add_stream("mpeg4", self._rate, options=_QUALITY)
        codec = self._stream.codec_context
        codec.width, codec.height = self._size = width // 2 * 2, height // 2 * 2
        codec.thread_count = 1  # the same bytes on every machine

    def write(self, picture: Array, time_s: float | None = None) -> None:
        """Append a BGR picture. With times, missed pictures leave the video's pace as it was."""
        if time_s is not None:
            self._first_s = time_s if self._first_s is None else self._first_s
            self._count = max(self._count, round((time_s - self._first_s) * self._rate))
        with writing(self._path):
            if self._container is None:
                self._open(*picture.shape[1::-1])
            if picture.shape[1::-1] != self._size:
                picture = cv2.resize(picture, self._size)
            frame = self._to_frame(cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420), "yuv420p")
            frame.pts, self._count = self._count, self._count + 1
            self._container.mux(self._stream.encode(frame))
            self._file.check()

    def close(self) -> None:
        """Finish the file."""
        container, self._container = self._container, None
        if container is not None:
            with writing(self._path), self._file:
                with container:
                    container.mux(self._stream.encode())
                self._file.check()
