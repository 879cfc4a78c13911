"""The attention model of Wischnewski et al. (2009, 2010). Imports no ROS."""

from typing import TYPE_CHECKING

from ..core.lazy import on_demand

if TYPE_CHECKING:
    from ..core.errors import InputError
    from .attention import AttentionModel
    from .camera import Camera
    from .config import Config
    from .objects import ProtoObject
    from .scene import Scene
    from .tasks.task import Task

__all__ = ["AttentionModel", "Camera", "Config", "InputError", "ProtoObject", "Scene", "Task"]
__getattr__ = on_demand(
    __name__, __all__, ".attention .camera .config ..core.errors .objects .scene .tasks.task"
)
