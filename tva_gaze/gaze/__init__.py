"""Which thing to look at, over time. Imports no ROS; time is an argument, in seconds."""

from typing import TYPE_CHECKING

from ..core.lazy import on_demand

if TYPE_CHECKING:
    from .config import GazeConfig
    from .detection import Detection
    from .observer import Observer
    from .selection import Decision, Gaze

__all__ = ["Decision", "Detection", "Gaze", "GazeConfig", "Observer"]
__getattr__ = on_demand(__name__, __all__, ".selection .detection .selection .config .observer")
