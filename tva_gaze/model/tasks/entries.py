"""The papers' quadruples of feature, mean, sigma and pertinence."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...core.errors import InputError, unknown
from ...core.schema import as_flag, as_number
from ..records import FEATURES, Array
from ..static.colour import opponent_colour
from .labels import LABEL, checked_label
from .words import COLOURS, canonical

ENTRY = np.dtype(
    [
        ("feature", "i8"),  # index into FEATURES
        ("mean", "f8", (2,)),
        ("sigma", "f8", (2,)),
        ("period", "f8"),  # of an angle, else 0
        ("flank", "f8"),  # 1 for at_least, -1 for at_most, else 0
        ("pertinence", "f8"),
        ("required", "?"),
    ],
    align=True,
)
FLANKS = {"mean": 0, "at_least": 1, "at_most": -1}
PERIODS = {"direction": 360.0, "orientation": 180.0, "axis": 180.0}
PAIRS = ("color", "location")
_RANGES = {
    "color": (-1, 1),
    "intensity": (0, 1),
    "energy": (0, 1),
    "shape": (0, 1),
    "size": (0, 1e5),
    "location": (-180, 180),
}


def check_keys(what: str, values: Any, known: tuple[str, ...]) -> None:
    """Refuse anything but a mapping of `known` keys."""
    if not isinstance(values, Mapping):
        raise InputError(f"{what} must hold 'name: value' pairs")
    for key in values:
        if key not in known:
            raise unknown("key", key, known)


def _colour(name: str) -> tuple[float, float]:
    name = canonical(name)
    if re.fullmatch("#[0-9a-f]{6}", name):
        red, green, blue = map(float, bytes.fromhex(name[1:]))
        return opponent_colour(blue, green, red)[:2]
    if name not in COLOURS:
        raise unknown("colour", name, COLOURS)
    return COLOURS[name][0]


def numbers(name: str, value: Any, count: int, limits: tuple[float, float]) -> tuple[float, ...]:
    """Read exactly `count` numbers within limits."""
    values = value if isinstance(value, list | tuple) else [value]
    if len(values) != count:
        wanted = {1: "one number", 2: "a pair of numbers"}.get(count, f"{count} numbers")
        raise InputError(f"{name} must be {wanted}")
    return tuple(as_number(name, item, *limits) for item in values)


@dataclass(frozen=True)
class Entry:
    """One quadruple. `mean` and `sigma` hold two values for colour and location, else one."""

    feature: str
    mean: tuple[float, ...]
    sigma: tuple[float, ...]
    pertinence: float = 1.0
    flank: str = "mean"
    required: bool = True
    label: str = ""
    """The class, if the feature is `label`; such an entry has no mean and no sigma."""

    @classmethod
    def from_dict(cls, values: Any) -> "Entry":
        """Check and read one item of a task file's `features`."""
        check_keys("an entry", values, ("feature", *FLANKS, "sigma", "pertinence", "required"))
        if not isinstance(values.get("feature"), str):
            raise InputError(f"'feature' must be one of {', '.join(FEATURES)} or {LABEL}")
        feature = values["feature"].strip().lower().replace("colour", "color")
        if feature not in (*FEATURES, LABEL):
            raise unknown("feature", feature, (*FEATURES, LABEL))
        pertinence = as_number(f"pertinence of {feature}", values.get("pertinence", 1), 0, 1e6)
        required = as_flag("required", values.get("required", True))
        if feature == LABEL:
            if values.keys() & {*FLANKS, "sigma"} != {"mean"}:
                raise InputError("label takes the class as its mean, and no sigma")
            return cls(LABEL, (), (), pertinence, "mean", required, checked_label(values["mean"]))
        flanks = [key for key in FLANKS if key in values]
        if len(flanks) != 1 or "sigma" not in values:
            raise InputError(f"{feature} needs a sigma and one of mean, at_least or at_most")
        flank, sigma, count = flanks[0], values["sigma"], 2 if feature in PAIRS else 1
        if flank != "mean" and feature in PERIODS:
            raise InputError(f"{feature} is an angle, so it takes a mean and no {flank}")
        mean = values[flank]
        if feature == "color" and mean is None:
            raise InputError('the colour is empty; a "#rrggbb" value needs quotes')
        if feature == "color" and isinstance(mean, str):
            mean = _colour(mean)
        sigma = sigma if isinstance(sigma, list | tuple) else [sigma] * count
        return cls(
            feature,
            numbers(f"{flank} of {feature}", mean, count, _RANGES.get(feature, (-360, 360))),
            numbers(f"sigma of {feature}", sigma, count, (1e-6, 1e6)),
            pertinence,
            flank,
            required,
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the entry as a task file holds it."""
        value: dict[str, Any] = {"mean": self.label}
        if not self.label:
            value = {
                self.flank: list(self.mean) if len(self.mean) == 2 else self.mean[0],
                "sigma": list(self.sigma) if len(set(self.sigma)) == 2 else self.sigma[0],
            }
        return {
            "feature": self.feature,
            **value,
            "pertinence": self.pertinence,
            **({} if self.required else {"required": False}),
        }


@dataclass(frozen=True)
class Criteria:
    """The part of a task by which TVA weighs."""

    entries: tuple[Entry, ...]
    min_match: float = 0.2

    @cached_property
    def places(self) -> bool:
        """Tell whether a location is asked for."""
        return any(entry.feature == "location" for entry in self.entries)

    @cached_property
    def label_entries(self) -> tuple[Entry, ...]:
        """Return the entries that ask for a detector's class."""
        return tuple(entry for entry in self.entries if entry.label)

    @cached_property
    def table(self) -> Array:
        """Return the other entries as `ENTRY` records, for kernels."""
        rows = [
            (
                FEATURES.index(e.feature),
                (*e.mean, 0)[:2],
                (*e.sigma, 1)[:2],
                PERIODS.get(e.feature, 0),
                FLANKS[e.flank],
                e.pertinence,
                e.required,
            )
            for e in self.entries
            if not e.label
        ]
        return np.array(rows, ENTRY)
