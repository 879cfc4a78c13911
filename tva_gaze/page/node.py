"""The node `view`: what the live page does. `watch.py` has what it shows; `web.py` serves it."""

import os
import time
from typing import Any

from rcl_interfaces.srv import SetParameters
from std_srvs.srv import SetBool

from ..model import InputError, Task
from ..model.objects import ProtoObjects
from ..model.percept import Percept
from ..model.warmup import warm_fusion, warm_tva, warm_up
from ..ros.arguments import Arguments
from ..ros.base import GazeNode
from ..ros.parameters import set_request
from ..ros.runtime import Hub
from .watch import Watch
from .web import Server

_REPLY_S = 2.0


def _call(client: Any, request: Any) -> Any:
    future, deadline_s = client.call_async(request), time.monotonic() + _REPLY_S
    while not future.done():
        if time.monotonic() > deadline_s:
            client.remove_pending_request(future)
            raise InputError(f"no answer from {client.srv_name}")
        time.sleep(0.005)
    return future.result()


class ViewNode(GazeNode):
    """Passes the page's requests on to the other nodes, from the server's threads."""

    def __init__(self, hub: Hub | None) -> None:
        super().__init__("view", None, ("retina", "camera", "topics"))
        os.nice(5)  # the head comes first
        self._watch = Watch(self)
        self._tva_parameters = self.create_client(SetParameters, "tva/set_parameters")
        self._enable = self.create_client(SetBool, "enable")
        warm_up(self.inform, warm_tva, warm_fusion)
        actions = {
            "task": self._set_task,
            "teach": self._teach,
            "behaviour": self._set_behaviour,
            "enable": self._set_enabled,
        }
        port = self.declare_arguments(Arguments, "view_port").view_port
        # After a restart, an open page and its pause button must find the same port.
        self._server = Server(self.remembered.get("port", port), self._watch.frame, actions)
        self.remember("port", self._server.port)
        print(f"Live page: http://localhost:{self._server.port}/", flush=True)

    def _set(self, name: str, text: str) -> None:
        result = _call(self._tva_parameters, set_request(name, text)).results[0]
        if not result.successful:
            raise InputError(result.reason)

    def _set_task(self, text: Any) -> None:
        """Take words or a file's content, never a path: the page reads no files."""
        self._set("task", Task.from_text(str(text)).to_yaml())

    def _set_behaviour(self, name: Any) -> None:
        self._set("gaze.behaviour", self.settings.gaze.updated({"behaviour": name}).behaviour)

    def _set_enabled(self, enabled: Any) -> None:
        _call(self._enable, SetBool.Request(data=enabled is True))

    def _teach(self, request: Any) -> None:
        """Learn from the very frame on which the box was drawn."""
        if not isinstance(request, dict):
            raise InputError("teaching needs a frame's serial and a box")
        static, ranked = self._watch.served(request.get("serial"))
        seen = ProtoObjects(ranked.objects), ranked.view.camera, self.settings, static.static
        task = Task.from_example(Percept(*seen), request.get("box", ()))
        self._set("task", task.to_yaml())

    def close(self) -> None:
        """Stop serving."""
        self._server.close()
