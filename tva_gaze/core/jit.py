"""The numba settings that every kernel shares."""

import re
import sys
import zlib
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Index: TypeAlias = "int | np.integer[Any]"  # as text: NumPy 1.21 cannot subscript it
Function = TypeVar("Function", bound=Callable[..., Any])


def _import_numba() -> Any:
    """Import numba with `coverage` hidden: it fails beside the older one that ROS installs."""
    shown = sys.modules.get("coverage")
    sys.modules["coverage"] = None  # type: ignore[assignment]
    try:
        return import_module("numba")
    except AttributeError as error:
        raise ImportError(f"numba fails to load: {error}", name="numba") from error
    finally:
        del sys.modules["coverage"]
        if shown:
            sys.modules["coverage"] = shown


# Serial kernels only: numba's thread pools spin, and abort when two models share a process.
_njit = partial(
    _import_numba().njit,
    nogil=True,
    error_model="numpy",
    fastmath={"reassoc", "contract", "arcp", "nsz"},
    no_cfunc_wrapper=True,
)
_OWN_IMPORT = re.compile(rb"^from (\.+)([\w.]+) import", re.MULTILINE)


@cache
def sources(path: Path) -> frozenset[Path]:
    """Return a module's file, and those of this package's modules that it imports in turn."""
    found = {path}
    for dots, name in _OWN_IMPORT.findall(path.read_bytes()):
        target = path.parents[len(dots) - 1].joinpath(*name.decode().split("."))
        found |= sources(target / "__init__.py" if target.is_dir() else target.with_suffix(".py"))
    return frozenset(found)


@cache
def _checksum(path: Path) -> int:
    return zlib.crc32(b"".join(map(Path.read_bytes, sorted(sources(path)))))


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and cache it where a folder is writable."""
    # numba's cache misses changes to other files, although kernels inline one another.
    checksum = _checksum(Path(function.__code__.co_filename))
    function.__qualname__ = f"{function.__name__}_{checksum:08x}"
    try:
        return cast(Function, _njit(cache=True)(function))
    except RuntimeError:  # a read-only install with no home
        return cast(Function, _njit()(function))


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """Return a contiguous read-only view: one type to numba, whoever owns the memory."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
