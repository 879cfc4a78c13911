"""A frame, and what every kind of footage shares."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..core.errors import InputError
from ..core.schema import as_number
from ..head.kinematics import Vector
from ..model.camera import Camera, check_size
from ..model.records import Array
from ..settings import Settings
from .calibration import CameraFinder
from .images import Decoder
from .timing import MAX_RATE_HZ, MIN_RATE_HZ, Padding

_DEFAULT_RATE_HZ = 30.0


@dataclass(frozen=True, eq=False)
class Frame:
    """One image, with what is known about it."""

    index: int
    """Its place in the input, from 0; frames that cannot be decoded count too."""
    stamp_s: float
    image: Array
    camera: Camera
    angles: Vector | None = None
    padding: bool = False
    """It is a copy of the frame before, sent to keep up a rate."""


class Source:
    """Iterate over it for frames. What it assumed or met on the way gathers in `notes`."""

    def __init__(self, settings: Settings, image_topic: str = "") -> None:
        self.notes: list[str] = []
        self.length: int | None = None
        self.rate_hz = _DEFAULT_RATE_HZ
        self.live = False
        self.damage = ""
        """Why the input ended early, if it did."""
        self.skipped = 0
        self._first_error = ""
        self.stills = False
        """Set it if the frames are unrelated."""
        self.warn: Callable[[str], object] = lambda text: print(text, file=sys.stderr, flush=True)
        """Told at once when a live input is lost, or back."""
        self._cameras = CameraFinder(settings.camera.for_topic(image_topic), self.note)
        self._decoder = Decoder(settings.camera.bit_depth, self.note)
        self._padding = Padding()

    def note(self, text: str) -> None:
        """Add a note, once."""
        if text not in self.notes:
            self.notes.append(text)

    def _set_rate(self, given_hz: float | None, stated_hz: float = 0.0) -> None:
        if not given_hz and not stated_hz > 0 and self.length != 1:
            self.note(f"no frame rate: assuming {self.rate_hz:g} Hz")
        rate_hz = given_hz if given_hz is not None else stated_hz if stated_hz > 0 else self.rate_hz
        self.rate_hz = as_number("the frame rate (--fps)", rate_hz, MIN_RATE_HZ, MAX_RATE_HZ)

    def _frame(
        self, index: int, stamp_s: float, image: Array, angles: Vector | None = None
    ) -> Frame:
        check_size(*image.shape[1::-1])
        camera, padding = self._cameras(*image.shape[1::-1]), False
        if self.stills:
            self._decoder.reset()
        elif padding := self._padding(image, stamp_s):
            self.note("some frames are copies of the one before, and get its result")
        return Frame(index, stamp_s, image, camera, angles, padding)

    def _skip(self, where: str, error: Exception) -> None:
        self.skipped += 1
        self._first_error = self._first_error or f"{where}: {error}"

    def _read(self) -> Iterator[Frame]:
        raise NotImplementedError

    def __iter__(self) -> Iterator[Frame]:
        frame = None
        for frame in self._read():
            yield frame
        if frame is None:
            raise InputError(
                f"no usable frame; {self._first_error or self.damage or 'it is empty'}"
            )
        if self.skipped:
            self.note(f"skipped {self.skipped} bad frames, the first being {self._first_error}")
