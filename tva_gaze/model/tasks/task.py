"""Tasks, as users give and store them."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from ...core.errors import InputError
from ...core.schema import as_number
from ...core.yaml_io import parse_yaml, read_yaml
from .entries import Criteria, Entry, check_keys
from .example import Example
from .labels import LABEL_WORD, read_words

if TYPE_CHECKING:
    from ..percept import Percept

MAX_ENTRIES = 256
_FILE_CONTENT = re.compile(r"features\W?\s*:", re.IGNORECASE)


@dataclass(frozen=True)
class Task(Criteria):
    """What to look for."""

    name: str = field(default="task", compare=False)
    example: Example | None = None
    """The picture of the one thing that is meant, if the task was taught."""

    @classmethod
    def from_dict(cls, values: Any, name: str = "task") -> "Task":
        """Check and read the content of a task file."""
        check_keys("a task", values, ("name", "features", "min_match", "appearance"))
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
        example = Example.from_dict(values["appearance"]) if "appearance" in values else None
        return cls(tuple(entries), min_match, str(name), example)

    @classmethod
    def from_words(cls, text: str) -> "Task":
        """Build a task from words such as "big red moving" or "label:person moving"."""
        entries, name = read_words(text)
        return cls.from_dict({"features": entries}, name)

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
        if _FILE_CONTENT.search(text) or ":" in LABEL_WORD.sub("", text):
            return cls.from_dict(parse_yaml(text, "the task"))
        return cls.from_words(text)

    @classmethod
    def parse(cls, text: str) -> "Task":
        """Read what a user gives as TASK: words, a task file's path, or its content."""
        is_path = re.search("[./]", LABEL_WORD.sub("", text)) and not _FILE_CONTENT.search(text)
        return cls.from_yaml(text) if is_path else cls.from_text(text)

    @classmethod
    def from_example(cls, scene: "Percept", box: tuple[float, float, float, float]) -> "Task":
        """Build a task that finds the thing in `box`: left, top, width and height in pixels."""
        from .teaching import describe_box  # noqa: PLC0415 (a launch reads tasks without numba)

        described = describe_box(scene.objects.records, scene.camera, scene.image, box)
        return cls.from_dict(described, "example")

    def to_dict(self) -> dict[str, Any]:
        """Return the content of a task file."""
        features = [entry.to_dict() for entry in self.entries]
        taught = {"appearance": self.example.to_dict()} if self.example else {}
        return {"name": self.name, "features": features, "min_match": self.min_match, **taught}

    def to_yaml(self) -> str:
        """Return the text of a task file, one entry a line."""
        head = yaml.safe_dump(
            {"name": self.name, "min_match": self.min_match}, sort_keys=False, allow_unicode=True
        )
        lines = [
            yaml.safe_dump(
                e.to_dict(),
                default_flow_style=True,
                sort_keys=False,
                width=10000,
                allow_unicode=True,
            )
            for e in self.entries
        ]
        taught = self.example.to_yaml() if self.example else ""
        return f"{head}features:\n" + "".join(f"  - {line}" for line in lines) + taught

    @property
    def needs_colour(self) -> bool:
        """Tell whether the task asks for a hue, which a grey camera cannot see."""
        return any(e.feature == "color" and max(map(abs, e.mean)) > 0.15 for e in self.entries)
