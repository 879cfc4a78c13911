"""A run's overlay, drawn and written in another thread."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

from ..media.frames import Source
from ..media.video_writer import VideoWriter
from ..media.writing import write_picture
from ..model.records import Array
from .output import PICTURE, STILLS, VIDEO

_MAX_PENDING = 8


class Artist:
    """Writes a video; or pictures, of a single frame or of unrelated ones."""

    def __init__(self, folder: Path, source: Source) -> None:
        self.result = PICTURE if source.length == 1 else STILLS if source.stills else VIDEO
        if self.result == VIDEO:  # if PyAV is missing, say so while earlier results still stand
            import_module("..media.ffmpeg", __package__)
        self._folder, self._video = folder, VideoWriter(folder / VIDEO, source.rate_hz)
        self._pool = ThreadPoolExecutor(1)
        self._pending: deque[Future[None]] = deque()

    def _write(self, index: int, draw: Callable[[], Array]) -> None:
        if self.result == VIDEO:
            self._video.write(draw())
        else:
            name = PICTURE if self.result == PICTURE else f"overlay-{index:06d}.jpg"
            write_picture(self._folder / name, draw())

    def add(self, index: int, draw: Callable[[], Array]) -> None:
        """Have a frame's picture drawn and written. A failure is raised by a later call."""
        self._pending.append(self._pool.submit(self._write, index, draw))
        if len(self._pending) > _MAX_PENDING:
            self._pending.popleft().result()

    def close(self) -> None:
        """Wait for the pictures, and finish the video."""
        self._pool.shutdown()
        self._video.close()
        for drawn in self._pending:
            drawn.result()
