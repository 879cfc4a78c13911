"""A package's public names, imported on demand: a process without kernels never loads numba."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def on_demand(package: str, names: list[str], modules: str) -> Callable[[str], Any]:
    """Return a package's `__getattr__`. `modules` lists each name's module, with spaces between."""
    homes = dict(zip(names, modules.split(), strict=True))

    def attribute(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        try:
            return getattr(import_module(homes[name], package), name)
        except AttributeError as error:  # Python would take it to mean that there is no such name
            raise ImportError(f"{package}.{name} fails to load: {error}") from error

    return attribute
