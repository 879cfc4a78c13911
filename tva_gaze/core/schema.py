"""Parameters declared once: validation, ROS declarations and the docs all read these fields."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from .errors import InputError, unknown
from .yaml_io import read_yaml

Value = TypeVar("Value")
Self = TypeVar("Self", bound="Section")


def as_number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """Read a finite number within bounds. Text is allowed: YAML 1.1 leaves `1e-3` a string."""
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        shown = type(value).__name__ if isinstance(value, list | dict) else repr(value)[:40]
        raise InputError(f"{name} must be a number, not {shown}")
    if not low <= number <= high:
        raise InputError(f"{name} must lie between {low:g} and {high:g}, not {number:g}")
    return number


def as_flag(name: str, value: Any) -> bool:
    """Read true or false, in any letter case."""
    if not isinstance(value, str | bool) or str(value).lower() not in ("true", "false"):
        raise InputError(f"{name} must be true or false")
    return str(value).lower() == "true"


@dataclass(frozen=True)
class Parameter:
    """The declaration of one parameter. Its type is that of its default."""

    default: Any
    unit: str
    description: str
    limits: tuple[float, float] | None
    choices: tuple[Any, ...]
    length: int | None

    @property
    def allowed(self) -> str:
        """Return the range or the choices, in words."""
        return (
            "{:g} to {:g}".format(*self.limits)
            if self.limits
            else ", ".join(map(str, self.choices))
        )

    @property
    def summary(self) -> str:
        """Return the description with the unit and what is allowed."""
        details = "; ".join(filter(None, (self.unit, self.allowed)))
        return f"{self.description} ({details})" if details else self.description

    def parse(self, name: str, value: Any) -> Any:
        """Return `value` in this parameter's type, or raise an error that names it."""
        if not isinstance(self.default, tuple):
            return self._parse_one(name, value, type(self.default))
        items = value if isinstance(value, list | tuple) else [value]
        if not items or len(items) != (self.length or len(items)):
            raise InputError(f"{name} must be a list of {self.length or 'one or more'} values")
        return tuple(self._parse_one(name, item, type(self.default[0])) for item in items)

    def _parse_one(self, name: str, value: Any, kind: type) -> Any:
        if kind is bool:
            return as_flag(name, value)
        if kind is str:
            if not isinstance(value, str):
                raise InputError(f"{name} must be text")
            value = value.strip().lower() if self.choices else value
        else:
            number = as_number(name, value, *self.limits or ())
            if kind is int and not number.is_integer():
                raise InputError(f"{name} must be a whole number, not {number:g}")
            value = kind(number)
        if self.choices and value not in self.choices:
            raise unknown(name, value, map(str, self.choices))
        return value


def parameter(
    default: Value,
    unit: str,
    description: str,
    limits: tuple[float, float] | None = None,
    *,
    choices: tuple[Any, ...] = (),
    length: int | None = None,
) -> Value:
    """Declare a field of a `Section`."""
    declared = Parameter(default, unit, description, limits, choices, length)
    return field(default=default, metadata={"parameter": declared})


@dataclass(frozen=True)
class Section:
    """An immutable group of parameters and of further sections."""

    def __post_init__(self) -> None:
        for entry in fields(self):
            if declared := entry.metadata.get("parameter"):
                value = declared.parse(entry.name, getattr(self, entry.name))
                object.__setattr__(self, entry.name, value)

    @classmethod
    def from_dict(cls: type[Self], values: Mapping[str, Any]) -> Self:
        """Build from nested mappings or dotted names; what is left out keeps its default."""
        return cls().updated(values)

    @classmethod
    def from_yaml(cls: type[Self], path: str | Path) -> Self:
        """Build from a configuration file."""
        values = read_yaml(path)
        try:
            return cls.from_dict(values)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def updated(self: Self, values: Mapping[str, Any], prefix: str = "") -> Self:
        """Return a copy with `values` applied."""
        if not isinstance(values, Mapping):
            raise InputError(f"{prefix[:-1] or 'a configuration'} must hold 'name: value' pairs")
        known = {entry.name: entry.metadata.get("parameter") for entry in fields(self)}
        changes: dict[str, Any] = {}
        for key, value in values.items():
            name, dot, rest = str(key).partition(".")
            if name not in known or (dot and known[name]):
                raise unknown("parameter", f"{prefix}{key}", (n for n, _, _ in self.walk(prefix)))
            if declared := known[name]:
                changes[name] = declared.parse(prefix + name, value)
            elif value is not None:
                inner = {rest: value} if dot else value
                if isinstance(inner, Mapping):
                    changes.setdefault(name, {}).update(inner)
                else:
                    raise InputError(f"{prefix}{name} must hold 'name: value' pairs")
        for name, inner_values in changes.items():
            if not known[name]:
                changes[name] = getattr(self, name).updated(inner_values, f"{prefix}{name}.")
        return replace(self, **changes)

    def walk(self, prefix: str = "") -> Iterator[tuple[str, Parameter, Any]]:
        """Yield each parameter's dotted name, declaration and value."""
        for entry in fields(self):
            value = getattr(self, entry.name)
            if isinstance(value, Section):
                yield from value.walk(f"{prefix}{entry.name}.")
            else:
                yield prefix + entry.name, entry.metadata["parameter"], value
