"""The node `view`, which puts the live page together."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..model import InputError, Task
from ..model.warmup import CAMERA, warm_tva, warm_up
from ..ros.arguments import Arguments
from ..ros.base import GazeNode
from ..ros.runtime import Hub
from .commands import Commands
from .health import Health
from .watch import Watch
from .web import Server
from .wording import describe_object, describe_task, vocabulary

_COMMANDS = ("read", "task", "behaviour", "enable", "home", "teach", "look")


def _warm_rays() -> None:
    CAMERA.rays(np.zeros(2))


class ViewNode(GazeNode):
    """Answers the page's questions, from the server's threads."""

    def __init__(self, hub: Hub | None) -> None:
        super().__init__("view", None, ("retina", "camera", "topics"))
        os.nice(5)  # the head comes first
        self._watch, self._health = Watch(self), Health(self)
        commands = Commands(self, self._watch)
        warm_up(self.inform, warm_tva, _warm_rays)
        port = self.declare_arguments(Arguments, "view_port").view_port
        # After a restart, an open page and its pause button must find the same port. If another
        # program has taken it meanwhile, that is no reason to end the launch.
        before = self.remembered.get("port")
        self._server = Server(
            (before, port, 0) if before else (port,),
            {"frame": self._frame, "why": self._why, "words": lambda _: vocabulary()},
            {name: getattr(commands, name) for name in _COMMANDS},
        )
        if before not in (None, self._server.port):
            self.warn(f"port {before} is taken now, so the live page has a new address")
        self.remember("port", self._server.port)
        print(f"Live page: http://localhost:{self._server.port}/", flush=True)

    def _frame(self, query: Mapping[str, str]) -> dict[str, Any]:
        """Return all that the page shows."""
        picture, status = self._watch.picture(query.get("stage", "priority")), self._health.status
        return {
            **self._health.describe("" if picture else self._watch.blindness()),
            "picture": picture,
            "task": status and describe_task(status.task_yaml),
            "behaviour": status and status.behaviour,
            "recall_s": self.settings.gaze.recall_s,
        }

    def _why(self, query: Mapping[str, str]) -> dict[str, Any]:
        """Explain one object of a frame that the page was given."""
        ranked, labels = self._watch.served(float(query.get("stamp_s", "nan")))
        index, status = int(query.get("index", -1)), self._health.status
        if not (status and 0 <= index < len(ranked.objects)):
            raise InputError("there is no such object")
        task = Task.from_text(status.task_yaml)
        return describe_object(ranked.objects, index, ranked.winner_index, task, labels)

    def close(self) -> None:
        """Stop serving."""
        self._server.close()
