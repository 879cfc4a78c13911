"""The numba settings that every kernel shares."""

import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

from .records import Array

Index = int | np.integer[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Serial kernels only: numba's thread pools spin, and abort when two models share a process.
_njit = partial(
    numba.njit,
    nogil=True,
    error_model="numpy",
    fastmath={"reassoc", "contract", "arcp", "nsz"},
    no_cfunc_wrapper=True,
)
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and cache it where a folder is writable."""
    # numba's cache misses changes to other files, although kernels inline one another.
    function.__qualname__ = f"{function.__name__}_{_SOURCES:08x}"
    try:
        return cast(Function, _njit(cache=True)(function))
    except RuntimeError:  # a read-only install with no home
        return cast(Function, _njit()(function))


def frozen(array: Array) -> Array:
    """Return a contiguous read-only view: one type to numba, whoever owns the memory."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
