"""Ctrl-C and SIGTERM as `KeyboardInterrupt`, at a moment when that is safe."""

import os
import signal
import threading
import traceback
from types import FrameType

_UNSAFE_MODULE = "numba.core.serialize"  # kernels call it to return arrays, and crash if it raises
_RETRY_S = 0.001


def _interrupt(number: int, frame: FrameType | None) -> None:
    if all(f.f_globals.get("__name__") != _UNSAFE_MODULE for f, _ in traceback.walk_stack(frame)):
        raise KeyboardInterrupt
    threading.Timer(_RETRY_S, os.kill, (os.getpid(), number)).start()


def raise_on_signals() -> None:
    """Let both signals interrupt the main thread, even in a shell's background job."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
