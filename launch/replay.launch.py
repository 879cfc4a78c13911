"""The four nodes of perception on a recording. No head is commanded."""

from typing import Any

from tva_gaze.bringup.ros_launch import launch_description


def generate_launch_description() -> Any:
    """Describe the same graph as `tva-gaze launch replay`."""
    return launch_description("replay")
