"""Tasks: the papers' quadruples of feature, mean, sigma and pertinence."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import yaml

from .colour import opponent_colour
from .errors import InputError, unknown
from .records import FEATURES, Array
from .schema import as_flag, as_number
from .words import COLOURS, canonical, expand, split_words
from .yaml_io import parse_yaml, read_yaml

if TYPE_CHECKING:
    from .scene import Scene

MAX_ENTRIES = 256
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


def _check_keys(what: str, values: Any, known: tuple[str, ...]) -> None:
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


def _numbers(name: str, value: Any, count: int, limits: tuple[float, float]) -> tuple[float, ...]:
    values = value if isinstance(value, list | tuple) else [value]
    if len(values) != count:
        raise InputError(f"{name} must be {'a pair of numbers' if count == 2 else 'one number'}")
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

    @classmethod
    def from_dict(cls, values: Any) -> "Entry":
        """Check and read one item of a task file's `features`."""
        _check_keys("an entry", values, ("feature", *FLANKS, "sigma", "pertinence", "required"))
        if not isinstance(values.get("feature"), str):
            raise InputError(f"'feature' must be one of {', '.join(FEATURES)}")
        feature = values["feature"].strip().lower().replace("colour", "color")
        if feature not in FEATURES:
            raise unknown("feature", feature, FEATURES)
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
            _numbers(f"{flank} of {feature}", mean, count, _RANGES.get(feature, (-360, 360))),
            _numbers(f"sigma of {feature}", sigma, count, (1e-6, 1e6)),
            as_number(f"pertinence of {feature}", values.get("pertinence", 1), 0, 1e6),
            flank,
            as_flag("required", values.get("required", True)),
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the entry as a task file holds it."""
        return {
            "feature": self.feature,
            self.flank: list(self.mean) if len(self.mean) == 2 else self.mean[0],
            "sigma": list(self.sigma) if len(set(self.sigma)) == 2 else self.sigma[0],
            "pertinence": self.pertinence,
            **({} if self.required else {"required": False}),
        }


@dataclass(frozen=True)
class Task:
    """What to look for."""

    entries: tuple[Entry, ...]
    min_match: float = 0.2
    name: str = field(default="task", compare=False)

    @classmethod
    def from_dict(cls, values: Any, name: str = "task") -> "Task":
        """Check and read the content of a task file."""
        _check_keys("a task", values, ("name", "features", "min_match"))
        listed = values.get("features")
        if not isinstance(listed, list) or not 0 < len(listed) <= MAX_ENTRIES:
            raise InputError(f"a task needs 'features': a list of 1 to {MAX_ENTRIES} entries")
        entries = []
        for number, item in enumerate(listed, 1):
            try:
                entries.append(Entry.from_dict(item))
            except InputError as error:
                raise InputError(f"entry {number}: {error}") from None
        name = values.get("name", name)
        if not isinstance(name, str | int | float):
            raise InputError("a task's name must be text")
        min_match = as_number("min_match", values.get("min_match", cls.min_match), 0, 1)
        return cls(tuple(entries), min_match, str(name))

    @classmethod
    def from_words(cls, text: str) -> "Task":
        """Build a task from words such as "big red moving"."""
        words = split_words(text)
        return cls.from_dict({"features": expand(words)}, " ".join(words))

    @classmethod
    def from_yaml(cls, path: str | Path) -> "Task":
        """Read a task file."""
        values = read_yaml(path)
        try:
            return cls.from_dict(values, Path(path).stem)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    @classmethod
    def from_text(cls, text: str) -> "Task":
        """Read words, or the content of a task file."""
        if ":" in text:
            return cls.from_dict(parse_yaml(text, "the task"))
        return cls.from_words(text)

    @classmethod
    def parse(cls, text: str) -> "Task":
        """Read what a user gives as TASK: words, a task file's path, or its content."""
        inline = re.search(r"features\W?\s*:", text, re.IGNORECASE)
        return (
            cls.from_yaml(text) if re.search("[./]", text) and not inline else cls.from_text(text)
        )

    @classmethod
    def from_example(cls, scene: "Scene", box: tuple[float, float, float, float]) -> "Task":
        """Build a task that finds the thing in `box`: left, top, width and height in pixels."""
        from .teaching import task_for_box  # noqa: PLC0415 (teaching weighs with tasks)

        objects = scene.objects.records
        return task_for_box(scene.camera, scene.config.retina, scene.static, objects, box)

    def to_dict(self) -> dict[str, Any]:
        """Return the content of a task file."""
        features = [entry.to_dict() for entry in self.entries]
        return {"name": self.name, "features": features, "min_match": self.min_match}

    def to_yaml(self) -> str:
        """Return the text of a task file, one entry a line."""
        head = yaml.safe_dump(
            {"name": self.name, "min_match": self.min_match}, sort_keys=False, allow_unicode=True
        )
        lines = [
            yaml.safe_dump(e.to_dict(), default_flow_style=True, sort_keys=False, width=1000)
            for e in self.entries
        ]
        return f"{head}features:\n" + "".join(f"  - {line}" for line in lines)

    @property
    def needs_colour(self) -> bool:
        """Tell whether the task asks for a hue, which a grey camera cannot see."""
        return any(e.feature == "color" and max(map(abs, e.mean)) > 0.15 for e in self.entries)

    @cached_property
    def table(self) -> Array:
        """Return rows of feature, two means, two sigmas, period, flank, pertinence, required."""
        return np.array(
            [
                [
                    FEATURES.index(e.feature),
                    *(*e.mean, 0)[:2],
                    *(*e.sigma, 1)[:2],
                    PERIODS.get(e.feature, 0),
                    FLANKS[e.flank],
                    e.pertinence,
                    e.required,
                ]
                for e in self.entries
            ],
            float,
        ).reshape(-1, 9)
