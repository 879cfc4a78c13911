"""Writing pictures as a video."""

from pathlib import Path

import cv2

from ..core.errors import InputError
from ..model.records import Array


class VideoWriter:
    """An MP4 file that takes the size of its first picture."""

    def __init__(self, path: Path, rate_hz: float) -> None:
        self._path, self._rate_hz = path, min(max(round(rate_hz, 2), 1), 240)
        self._writer: cv2.VideoWriter | None = None
        self._size = (0, 0)

    def write(self, picture: Array) -> None:
        """Append a BGR picture."""
        if self._writer is None:
            self._size = picture.shape[1] // 2 * 2, picture.shape[0] // 2 * 2
            self._writer = cv2.VideoWriter(
                str(self._path), cv2.VideoWriter_fourcc(*"mp4v"), self._rate_hz, self._size
            )
            if not self._writer.isOpened():
                raise InputError(f"cannot write the video {self._path}")
        self._writer.write(
            picture if picture.shape[1::-1] == self._size else cv2.resize(picture, self._size)
        )

    def close(self) -> None:
        """Finish the file."""
        if self._writer is not None:
            self._writer.release()
