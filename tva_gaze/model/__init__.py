"""The attention model of Wischnewski et al. (2009, 2010). Imports no ROS."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..core.errors import InputError
    from .attention import AttentionModel
    from .camera import Camera
    from .config import Config
    from .objects import ProtoObject
    from .scene import Scene
    from .tasks.task import Task

__all__ = ["AttentionModel", "Camera", "Config", "InputError", "ProtoObject", "Scene", "Task"]
_MODULES = [
    ".attention",
    ".camera",
    ".config",
    "..core.errors",
    ".objects",
    ".scene",
    ".tasks.task",
]


def __getattr__(name: str) -> Any:
    # On demand, so that a process that needs no kernel does not pay for numba.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[__all__.index(name)], __name__), name)
