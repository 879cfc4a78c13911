"""Gazebo's part of a launch: the server, its window, and a bridge to ROS."""

import os
import shutil
from pathlib import Path

import yaml

from ..core.errors import InputError
from ..core.paths import share
from ..core.yaml_io import user_path
from ..ros.arguments import GazeboArguments
from ..ros.topics import BRIDGED, GAZEBO
from ..settings import Settings
from .processes import Graph, Process


def _stock_bridge() -> str | None:
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    folders = os.pathsep.join(
        str(Path(prefix, "lib", "ros_gz_bridge")) for prefix in prefixes if prefix
    )
    return shutil.which("parameter_bridge", path=folders)


def _stock_bridge_config() -> str:
    return yaml.safe_dump(
        [
            {
                "ros_topic_name": ros_topic,
                "gz_topic_name": topic,
                "ros_type_name": ros_type,
                "gz_type_name": f"gz.msgs.{kind}",
                "direction": "ROS_TO_GZ" if kind == "Double" else "GZ_TO_ROS",
            }
            for ros_topic, (topic, ros_type, kind) in BRIDGED.items()
        ]
    )


def _simulator() -> list[str]:
    """Return the command of the Gazebo that goes with this ROS."""
    # Humble's is Fortress; a `gz` beside it may be Gazebo Classic's, which has no `sim`.
    if os.environ.get("ROS_DISTRO") == "humble" and (fortress := shutil.which("ign")):
        return [fortress, "gazebo"]
    if program := shutil.which("gz"):
        return [program, "sim"]
    raise InputError("Gazebo is not on the PATH: use `make gazebo`, or install ros_gz")


def _add_simulator(graph: Graph, arguments: GazeboArguments) -> None:
    program, resources = _simulator(), share() / "resource" / "gazebo"
    world = user_path(arguments.world) if arguments.world else resources / "room.sdf"
    if not world.is_file():
        raise InputError(f"world {world}: no such file")
    if arguments.scene == "crowd":
        from ..sim.crowd_world import write_world  # noqa: PLC0415 (it loads numba)

        world = write_world(world, graph.folder)
    paths = (str(resources), os.environ.get("GZ_SIM_RESOURCE_PATH"))
    graph.environment["GZ_SIM_RESOURCE_PATH"] = os.pathsep.join(filter(None, paths))
    for name in ("GZ_PARTITION", "IGN_PARTITION"):
        graph.environment[name] = os.environ.get(name, graph.folder.name)
    headless = [] if os.environ.get("DISPLAY") else ["--headless-rendering"]
    server = [*program, "-s", "-r", *headless, str(world.absolute())]
    graph.processes.append(Process("gazebo", server))
    if arguments.gui:
        graph.processes.append(Process("gazebo_gui", [*program, "-g"]))


def add_gazebo(graph: Graph, arguments: GazeboArguments, settings: Settings) -> Settings:
    """Add the processes; return the settings under which the nodes drive Gazebo's head."""
    _add_simulator(graph, arguments)
    if (stock := _stock_bridge()) and arguments.bridge != "python" and arguments.scene != "crowd":
        config = graph.folder / "bridge.yaml"
        config.write_text(_stock_bridge_config())
        argv = [stock, *arguments.ros_options, "-p", f"config_file:={config}"]
        graph.processes.append(Process("ros_gz_bridge", argv))
    elif arguments.bridge == "ros_gz":
        raise InputError("ros_gz_bridge is not installed")
    else:
        graph.add_node("gazebo_bridge", settings, respawn=False)
    return settings.updated({"topics": GAZEBO, "command.type": "float", "camera.compressed": False})
