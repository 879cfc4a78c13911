"""The five nodes and the virtual head."""

from typing import Any

from tva_gaze.bringup.ros_launch import launch_description


def generate_launch_description() -> Any:
    """Describe the same graph as `tva-gaze launch sim`."""
    return launch_description("sim")
