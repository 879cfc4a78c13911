"""The numba settings that every kernel shares."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Serial kernels only: numba's thread pools spin, and abort when two models share a process.
_njit = partial(
    numba.njit,
    nogil=True,
    error_model="numpy",
    fastmath={"reassoc", "contract", "arcp", "nsz"},
    no_cfunc_wrapper=True,
)


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and cache it where a folder is writable."""
    try:
        return cast(Function, _njit(cache=True)(function))
    except RuntimeError:  # a read-only install with no home
        return cast(Function, _njit()(function))


def frozen(array: Array) -> Array:
    """Return a contiguous read-only view: one type to numba, whoever owns the memory."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
