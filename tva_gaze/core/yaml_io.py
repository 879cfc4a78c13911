"""Reading the YAML files that users write: tasks, configurations, calibrations."""

import os
from pathlib import Path
from typing import Any

import yaml

from .errors import InputError

MAX_BYTES = 1 << 17


class _Loader(yaml.SafeLoader):
    """Folds the case of keys, and refuses a repeated key instead of dropping the first."""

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
