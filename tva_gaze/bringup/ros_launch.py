"""The graph as a description for `ros2 launch`."""

import atexit
import shutil
import tempfile
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown

from launch import LaunchDescription

from ..nodes.main import BAD_INPUT
from ..ros.arguments import ALIASES, listed
from .graph import describe


def _on_exit(respawn: bool) -> Any:
    return lambda event, context: (
        [Shutdown()]
        if not context.is_shutdown and (not respawn or event.returncode == BAD_INPUT)
        else []
    )


def launch_description(kind: str) -> Any:
    """Return the description of `robot`, `replay`, `sim` or `gazebo`."""
    own = {name for name, _, _ in listed(kind)} | ALIASES.keys()

    def start(context: Any) -> list[Any]:
        # A parent launch file's arguments are visible here too; they are not ours to refuse.
        typed = {pair.partition(":=")[0] for pair in context.argv}
        outermost = Path(context.locals.current_launch_file_path).name == f"{kind}.launch.py"
        alone = outermost and context.launch_configurations.keys() <= typed | own
        given = {
            n: v
            for n, v in context.launch_configurations.items()
            if n in own or "." in n or (alone and n in typed)
        }
        folder = tempfile.mkdtemp(prefix="tva_gaze-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        graph = describe(kind, given, Path(folder))
        return [
            ExecuteProcess(
                cmd=process.argv,
                name=process.name,
                additional_env=graph.environment,
                output="screen",
                respawn=process.respawn,
                respawn_delay=0.2,
                on_exit=_on_exit(process.respawn),
            )
            for process in graph.processes
        ]

    declared = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, default, text in listed(kind)
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])
