"""Where the package's configurations and resources are."""

import sys
from pathlib import Path

from .errors import InputError, unknown
from .yaml_io import user_path


def share() -> Path:
    """Return the folder that holds config/ and resource/: the checkout, or the installed copy."""
    parents = Path(__file__).absolute().parents
    prefixes = (*parents, Path(sys.prefix))
    for folder in (parents[2], *(prefix / "share" / "tva_gaze" for prefix in prefixes)):
        if (folder / "config" / "paper.yaml").is_file():
            return folder
    raise InputError("the package's share/tva_gaze folder is missing: install it again")


def config_file(name: str) -> Path:
    """Return a user's file, or the shipped configuration of that name."""
    path = user_path(name)
    if path.is_file() or path.suffix or len(path.parts) > 1:
        return path
    shipped = {file.stem: file for file in (share() / "config").glob("*.yaml")}
    if name.lower() not in shipped:
        raise unknown("configuration", name, shipped)
    return shipped[name.lower()]
