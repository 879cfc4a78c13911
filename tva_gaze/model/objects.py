"""Proto-objects as users get them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np

from .records import FEATURES, RECORD, Array


@dataclass(frozen=True)
class ProtoObject:
    """An ellipse in the image, with the nine features and its attentional weight."""

    id: int
    """Identity over time once the gaze has assigned one; otherwise 0."""
    x: float
    y: float
    major: float
    """Semi-axis in pixels, along `axis`."""
    minor: float
    weight: float
    match: float
    color: tuple[float, float]
    intensity: float
    orientation: float
    energy: float
    direction: float
    """Meaningful only if `dynamic`."""
    location: tuple[float, float]
    size: float
    shape: float
    axis: float
    coherence: float
    """How clearly the texture has an `orientation`, 0..1."""
    cells: int
    """Retinal cells covered: f(o) of equation 16."""
    contributions: dict[str, float]
    """Each feature's part of `weight`."""
    dynamic: bool

    @classmethod
    def from_record(cls, record: np.void) -> "ProtoObject":
        """Unpack one element of a `RECORD` array."""
        values: dict[str, Any] = dict(zip(RECORD.names or (), record.item(), strict=True))
        for name in ("color", "location"):
            values[name] = tuple(values[name].tolist())
        values["contributions"] = dict(zip(FEATURES, values["contributions"].tolist(), strict=True))
        return cls(**values)

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Return the left, top, width and height of the ellipse's bounding box."""
        cos, sin = math.cos(math.radians(self.axis)), math.sin(math.radians(self.axis))
        wide = math.hypot(self.major * cos, self.minor * sin)
        high = math.hypot(self.major * sin, self.minor * cos)
        return self.x - wide, self.y - high, 2 * wide, 2 * high


class ProtoObjects(Sequence[ProtoObject]):
    """A read-only sequence over `records`, which builds Python objects only when asked."""

    def __init__(self, records: Array) -> None:
        self.records = records

    def __len__(self) -> int:
        return len(self.records)

    @overload
    def __getitem__(self, index: int) -> ProtoObject: ...
    @overload
    def __getitem__(self, index: slice) -> list[ProtoObject]: ...
    def __getitem__(self, index: int | slice) -> ProtoObject | list[ProtoObject]:
        if isinstance(index, slice):
            return [ProtoObject.from_record(record) for record in self.records[index]]
        return ProtoObject.from_record(self.records[index])

    __hash__ = None  # type: ignore[assignment]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))
