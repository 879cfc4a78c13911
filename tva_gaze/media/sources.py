"""Footage of any kind as a stream of frames."""

import re
from collections.abc import Iterator
from pathlib import Path

from natsort import natsorted, ns

from ..core.errors import InputError
from ..core.yaml_io import user_path
from ..settings import Settings
from .frames import Frame, Source
from .pictures import MAX_FILE_BYTES
from .streams import Stream, webcam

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
                if path.stat().st_size > MAX_FILE_BYTES:
                    raise InputError(f"the file is larger than {MAX_FILE_BYTES >> 20} MiB")
                image = self._decoder.file(path.read_bytes())
            except (InputError, OSError) as error:
                self._skip(path.name, error)
            else:
                yield self._frame(index, index / self.rate_hz, image)


def is_device_or_url(name: str) -> bool:
    """Tell whether an input names a webcam or a stream, and not something on disk."""
    if re.fullmatch(r"/dev/video\d+|[a-z]+://.+", name):
        return True
    return Path(name).is_char_device() or (name.isdecimal() and not Path(name).exists())


def without_password(name: str) -> str:
    """Return an input's name as it may be shown and stored."""
    return re.sub(r"(?<=://)[^/]*@", "", name)


def _is_storage(file: Path) -> bool:
    return Path(file.name.removesuffix(".zstd")).suffix.lower() in _BAGS


def _is_bag(file: Path) -> bool:
    return file.name == "metadata.yaml" or _is_storage(file)


def files_of(name: str) -> list[Path]:
    """Return the files that an input is read from, in order; none for a stream or a pipe."""
    path = user_path(name)
    if is_device_or_url(name):
        return []
    folder = path.parent if path.name == "metadata.yaml" and path.is_file() else path
    if not folder.is_dir():
        return [path] if path.is_file() else []
    files = sorted(p for p in folder.iterdir() if not p.name.startswith(".") and not p.is_dir())
    pictures = [file for file in files if file.suffix.lower() in PICTURES]
    bag = not pictures or any(map(_is_storage, files))
    return natsorted(filter(_is_bag, files) if bag else pictures, alg=ns.PATH | ns.IGNORECASE)


def open_source(
    name: str, settings: Settings, rate_hz: float | None = None, topic: str = ""
) -> Source:
    """Open a video, a picture, a folder of pictures, a bag, a webcam's number or a URL."""
    path, files, remote = user_path(name), files_of(name), is_device_or_url(name)
    if remote and "://" not in name:
        return Stream(lambda: webcam(name), webcam(name), settings, rate_hz)
    if not remote and not path.exists():
        raise InputError("no such file or folder")
    if files == [path] and path.stat().st_size == 0:
        raise InputError("the file is empty")
    if any(map(_is_bag, files)):
        from .bags import Bag  # noqa: PLC0415 (rosbags is slow to import, and optional under colcon)

        return Bag(path.parent if path.name == "metadata.yaml" else path, settings, topic)
    if files and files[0].suffix.lower() in PICTURES:
        return Pictures(files, settings, rate_hz)
    if not remote and path.is_dir():
        raise InputError("the folder holds no pictures and no bag")
    from .videos import open_video  # noqa: PLC0415 (PyAV is optional under colcon)

    return open_video(name if remote else f"file:{path.absolute()}", settings, rate_hz)
