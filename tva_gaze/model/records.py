"""The arrays that the stages pass on. Needs no numba, so that any process can read them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

ODD_STAMP_S = 0.25
"""A stamp that steps back by less is a slip of the camera's; by more, time has started anew."""

FEATURES = (
    "color",
    "intensity",
    "orientation",
    "energy",
    "direction",
    "location",
    "size",
    "shape",
    "axis",
)

RECORD = np.dtype(
    [
        ("id", "<u4"),
        ("x", "<f4"),
        ("y", "<f4"),
        ("major", "<f4"),
        ("minor", "<f4"),
        ("weight", "<f4"),
        ("match", "<f4"),
        ("color", "<f4", (2,)),
        ("intensity", "<f4"),
        ("orientation", "<f4"),
        ("energy", "<f4"),
        ("direction", "<f4"),
        ("location", "<f4", (2,)),
        ("size", "<f4"),
        ("shape", "<f4"),
        ("axis", "<f4"),
        ("coherence", "<f4"),
        ("cells", "<u4"),
        ("contributions", "<f4", (len(FEATURES),)),
        ("dynamic", "?"),
    ],
    align=True,
)
"""Byte for byte the wire layout of `msg/ProtoObject.msg`."""


def join(*parts: Array) -> Array:
    """Concatenate records, or copy them. NumPy goes field by field, ten times slower."""
    return np.frombuffer(bytearray().join([part.tobytes() for part in parts]), parts[0].dtype)


def centres(records: Array) -> Array:
    """Return the (n, 2) centres of gravity, in pixels."""
    return np.array([records["x"], records["y"]]).T


class Cells(NamedTuple):
    """What the retina saw in each Voronoi cell of the colour layer."""

    bgr: Array
    """(cells, 3) uint8."""
    texture: Array
    """(cells, 2) int8, from `GaborFields`."""
    owner: Array
    """(cells,) int32: the static proto-object that holds the cell, or -1."""


class StaticResult(NamedTuple):
    """The static proto-objects of a frame, and the cells that they were made from."""

    objects: Array
    cells: Cells
