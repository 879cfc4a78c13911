"""PyAV, which rosdep does not know, so that only videos need it."""

from importlib import import_module
from typing import Any

from ..core.errors import InputError

try:
    import av as _av

    import_module("av.filter")
except ImportError as error:
    raise InputError(
        f"videos need PyAV: `sudo apt install python3-av`, or `pip install av` ({error})"
    ) from None

av: Any = _av  # its types differ between the releases that robots have
