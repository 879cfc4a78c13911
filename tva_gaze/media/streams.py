"""Live footage: always the newest frame, at its own time, across lost connections."""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import count
from typing import NamedTuple

import cv2

from ..core.errors import InputError
from ..model.records import Array
from ..settings import Settings
from .frames import Frame, Source
from .timing import MAX_RATE_HZ

STALL_S = 2.0
GIVE_UP_S = 30.0
_RETRY_S = 0.25


class Connection(NamedTuple):
    """An open camera or stream."""

    images: Generator[tuple[float | None, Array], None, None]
    """Each with the sender's time, if it gives one. Raises `InputError` when they stop."""
    rate_hz: float


def webcam(name: str) -> Connection:
    """Open a camera by its number or its device."""
    capture = cv2.VideoCapture(int(name) if name.isdecimal() else name)
    if not capture.isOpened():
        raise InputError("the camera or stream does not open")

    def images() -> Generator[tuple[None, Array], None, None]:
        try:
            while (read := capture.read())[0]:
                yield None, read[1]
        finally:
            capture.release()

    return Connection(images(), capture.get(cv2.CAP_PROP_FPS))


class Stream(Source):
    """Receives in a thread of its own, so that a slow reader misses frames instead of lagging."""

    def __init__(
        self,
        reconnect: Callable[[], Connection],
        connection: Connection,
        settings: Settings,
        rate_hz: float | None,
    ) -> None:
        super().__init__(settings)
        self._reconnect, self._connection, self.live = reconnect, connection, True
        self._set_rate(rate_hz, connection.rate_hz * (connection.rate_hz <= MAX_RATE_HZ))
        self._newest: tuple[float, Array] | None = None
        self._changed, self._closed = threading.Condition(), threading.Event()
        self._start_s = self._heard_s = self._stamp_s = 0.0
        self._lost = ""

    def _lose(self, cause: str) -> None:
        with self._changed:
            if not self._lost:
                self._lost = cause
                self.warn(f"the stream is lost ({cause}): reconnecting")

    def _take(self, connection: Connection) -> None:
        """Keep the newest image of one connection, for as long as that lasts."""
        offset_s = float("inf")  # from the sender's clock to ours
        with closing(connection.images) as images:
            for sent_s, image in images:
                if self._closed.is_set():
                    return
                self._heard_s = time.monotonic()
                stamp_s = arrival_s = self._heard_s - self._start_s
                if sent_s is not None:
                    sent_at_s = sent_s + offset_s
                    if sent_at_s <= self._stamp_s or abs(sent_at_s - arrival_s) > STALL_S:
                        offset_s = arrival_s - sent_s
                    stamp_s = sent_s + offset_s
                with self._changed:
                    if self._lost:
                        self.warn("the stream is back")
                    self._lost, self._stamp_s, self._newest = "", stamp_s, (stamp_s, image)
                    self._changed.notify()

    def _receive(self) -> None:
        connection: Connection | None = self._connection
        while not self._closed.is_set():
            try:
                self._take(connection or self._reconnect())
                cause = "it ended"
            except InputError as error:
                cause = str(error)
            if not self._closed.is_set():
                self._lose(cause)
            connection = None
            self._closed.wait(_RETRY_S)

    def _next(self) -> tuple[float, Array]:
        with self._changed:
            while self._newest is None:
                silent_s = time.monotonic() - self._heard_s
                if silent_s > GIVE_UP_S:
                    raise InputError(f"the stream was lost ({self._lost}) for {GIVE_UP_S:g} s")
                if silent_s > STALL_S:
                    self._lose(f"no frame for {STALL_S:g} s")
                self._changed.wait(_RETRY_S)
            newest, self._newest = self._newest, None
            return newest

    def _read(self) -> Iterator[Frame]:
        self._start_s = self._heard_s = time.monotonic()
        receiver = threading.Thread(target=self._receive, daemon=True)
        receiver.start()
        try:
            for index in count():
                stamp_s, image = self._next()
                yield self._frame(index, stamp_s, self._decoder.to_8_bits(image))
        finally:
            self._closed.set()
            receiver.join(_RETRY_S)  # a camera is free again after its next frame
