"""Reading the YAML files that users write: tasks, configurations, calibrations."""

import os
from pathlib import Path
from typing import Any

import yaml

from .errors import InputError

MAX_BYTES = 1 << 18
_MAX_VALUES = 40_000
_MAX_DIGITS = 400


class _Loader(yaml.SafeLoader):
    """Folds the case of keys, refuses a repeated key, and counts an alias as all it stands for."""

    def __init__(self, text: str | bytes) -> None:
        super().__init__(text)
        self._values = self._characters = 0
        self._sizes: dict[yaml.Node, tuple[int, int]] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        alias, before = self.check_event(yaml.AliasEvent), (self._values, self._characters)
        node: Any = super().compose_node(parent, index)
        if alias:  # one inside its own anchor has no end
            values, characters = self._sizes.get(node, (_MAX_VALUES, 0))
        elif isinstance(node, yaml.ScalarNode):
            # JSON escapes an emoji as two halves, which PyYAML leaves apart.
            halves = node.value.encode("utf-16", "surrogatepass")
            node.value = halves.decode("utf-16", "surrogatepass")
            values, characters = 1, len(node.value)
            if node.tag.endswith((":int", ":float")) and characters > _MAX_DIGITS:
                raise InputError(f"has a number of more than {_MAX_DIGITS} digits")
        else:
            values, characters = 1, 0
        self._values += values
        self._characters += characters
        if self._values > _MAX_VALUES or self._characters > MAX_BYTES:
            raise InputError(
                f"is too large: over {_MAX_VALUES} values or {MAX_BYTES >> 10} KiB, "
                "with any aliases written out"
            )
        self._sizes.setdefault(node, (self._values - before[0], self._characters - before[1]))
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        written = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                key.value = key.value.lower()
                if key.value in written:
                    line = key.start_mark.line + 1
                    raise yaml.YAMLError(f"{key.value!r} is given twice (line {line})")
                written.add(key.value)
        return super().construct_mapping(node, deep)


def user_path(name: str | Path) -> Path:
    """Expand a leading ~. Unlike pathlib, leave a name such as ~draft.yaml as it is."""
    return Path(os.path.expanduser(name))


def parse_yaml(text: str | bytes, source: str) -> Any:
    """Parse a YAML document; `source` names it in errors."""
    if len(text) > MAX_BYTES:
        raise InputError(f"{source} is larger than {MAX_BYTES >> 10} KiB")
    try:
        return yaml.load(text, _Loader)
    except InputError as error:
        raise InputError(f"{source} {error}") from None
    except Exception as error:  # on a tag such as `!!bool x`, PyYAML fails in many ways
        raise InputError(f"{source} is not valid YAML: {' '.join(str(error).split())}") from None


def read_yaml(path: str | Path) -> dict[Any, Any]:
    """Read a file that holds a YAML mapping."""
    try:
        with user_path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:  # ValueError: no file could have that name
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    content = parse_yaml(data, str(path))
    if content is None:
        raise InputError(f"{path} is empty")
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold 'name: value' lines")
    return content
