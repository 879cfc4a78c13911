"""Footage of any kind as a stream of frames."""

import re
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import cv2
from natsort import natsorted, ns

from ..core.errors import InputError
from ..core.yaml_io import user_path
from ..settings import Settings
from .frames import Frame, Source
from .images import decode_file
from .timing import MAX_RATE_HZ

PICTURES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
_BAGS = {".bag", ".db3", ".mcap", ".active"}


class Pictures(Source):
    """Picture files, as frames at a fixed rate."""

    def __init__(self, paths: list[Path], settings: Settings, rate_hz: float | None) -> None:
        super().__init__(settings)
        self._paths, self.length = paths, len(paths)
        self._set_rate(rate_hz)

    def _read(self) -> Iterator[Frame]:
        for index, path in enumerate(self._paths):
            try:
                image = decode_file(path.read_bytes())
            except (InputError, OSError) as error:
                self._skip(path.name, error)
            else:
                yield self._frame(index, index / self.rate_hz, image)


class Video(Source):
    """A video file, a webcam or a stream, through OpenCV."""

    def __init__(self, name: str, settings: Settings, rate_hz: float | None) -> None:
        super().__init__(settings)
        self._capture = cv2.VideoCapture(int(name) if name.isdecimal() else name)
        if not self._capture.isOpened():
            raise InputError(
                "it is not a video that can be read"
                if Path(name).is_file()
                else "the camera or stream does not open"
            )
        length = int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT))
        self.length = length if length > 0 else None
        self.live = not Path(name).is_file() and self.length is None
        self._fixed_rate = rate_hz is not None
        stated_hz = self._capture.get(cv2.CAP_PROP_FPS)
        self._set_rate(rate_hz, 0 if self.live and stated_hz > MAX_RATE_HZ else stated_hz)

    def _read(self) -> Iterator[Frame]:
        start_s, stamp_s = time.monotonic(), -1 / self.rate_hz
        try:
            for index in count():
                found, image = self._capture.read()
                if not found:
                    break
                stated_s = (
                    time.monotonic() - start_s
                    if self.live
                    else self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                )
                usable = not self._fixed_rate and stated_s > stamp_s
                stamp_s = stated_s if usable else stamp_s + 1 / self.rate_hz
                yield self._frame(index, stamp_s, image)
        finally:
            self._capture.release()
        # Variable-rate files state an estimate, so the time reached must fall short as well.
        if self.length and max(index, stamp_s * self.rate_hz) < 0.97 * self.length - 2:
            self.damage = f"the video is truncated: {index} of its {self.length} frames were read"


def is_device_or_url(name: str) -> bool:
    """Tell whether an input names a webcam or a stream, and not something on disk."""
    if re.fullmatch(r"/dev/video\d+|[a-z]+://.+", name):
        return True
    return Path(name).is_char_device() or (name.isdecimal() and not Path(name).exists())


def open_source(
    name: str, settings: Settings, rate_hz: float | None = None, topic: str = ""
) -> Source:
    """Open a video, a picture, a folder of pictures, a bag, a webcam's number or a URL."""
    path = user_path(name)
    if is_device_or_url(name):
        return Video(name, settings, rate_hz)
    if not path.exists():
        raise InputError("no such file or folder")
    if path.is_file() and path.stat().st_size == 0:
        raise InputError("the file is empty")
    files = [p for p in path.iterdir() if not p.name.startswith(".")] if path.is_dir() else [path]
    if any(file.name == "metadata.yaml" or file.suffix.lower() in _BAGS for file in files):
        from .bags import Bag  # noqa: PLC0415 (rosbags is slow to import, and optional under colcon)

        return Bag(path.parent if path.name == "metadata.yaml" else path, settings, topic)
    if pictures := [file for file in files if file.suffix.lower() in PICTURES]:
        return Pictures(natsorted(sorted(pictures), alg=ns.PATH | ns.IGNORECASE), settings, rate_hz)
    if path.is_dir():
        raise InputError("the folder holds no pictures and no bag")
    return Video(str(path.absolute()), settings, rate_hz)
