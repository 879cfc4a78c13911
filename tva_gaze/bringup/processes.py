"""What a launch starts, whichever launcher starts it."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ..ros.arguments import Arguments
from ..ros.memory import STATE_DIR
from ..settings import Settings

_NODE = [sys.executable, "-m", "tva_gaze.nodes"]


@dataclass(frozen=True)
class Process:
    """A program to start. One that does not `respawn` ends the launch when it ends."""

    name: str
    argv: list[str]
    respawn: bool = False

    @property
    def node_argv(self) -> list[str]:
        """Return the arguments of `nodes.main` if this is one of this package's nodes."""
        return self.argv[len(_NODE) :] if self.argv[: len(_NODE)] == _NODE else []


class Graph:
    """A launch's processes and their environment. Their files go into `folder`."""

    def __init__(self, arguments: Arguments, folder: Path) -> None:
        self._arguments, self.folder = arguments, folder
        self.processes: list[Process] = []
        # Without a safe path, a checkout in the working folder would shadow the install.
        self.environment = {STATE_DIR: str(folder), "PYTHONSAFEPATH": "1"}

    def add_node(
        self, name: str, settings: Settings, *, respawn: bool = True, sim_time: bool = False
    ) -> None:
        """Add one of this package's nodes or groups. It takes the arguments that it declares."""
        config, parameters = self.folder / f"{name}.yaml", self.folder / f"{name}.ros.yaml"
        config.write_text(settings.to_yaml(), "utf-8")
        values: dict[str, Any] = {key: value for key, _, value in self._arguments.walk()}
        values |= {"config": str(config), "use_sim_time": sim_time}
        parameters.write_text(yaml.safe_dump({"/**": {"ros__parameters": values}}, width=10**6))
        argv = [*_NODE, name, *self._arguments.ros_options, "--params-file", str(parameters)]
        self.processes.append(Process(name, argv, respawn))
