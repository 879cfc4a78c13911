"""What the live page asks of the other nodes.

These are coroutines of the server's loop: they go out in the order in which they came, and none
that waits for an answer keeps a pause waiting.
"""

import asyncio
import time
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, PointStamped
from rcl_interfaces.srv import SetParameters
from rclpy.action import ActionClient
from std_srvs.srv import SetBool, Trigger

from ..action import LookAt
from ..core.errors import InputError
from ..model.tasks.entries import numbers
from ..msg import Box
from ..ros.base import GazeNode
from ..ros.parameters import set_request
from ..ros.wire import Stage
from ..srv import Follow
from .watch import Watch
from .wording import describe_task, read_task

_REPLY_S = 2.0
_HOLD_S, _LOOK_S = 3, 20.0
_PIXELS = (-1e5, 1e5)


async def _answer(future: Any, name: str, patience_s: float = _REPLY_S) -> Any:
    deadline_s = time.monotonic() + patience_s
    while not future.done():
        if time.monotonic() > deadline_s:
            future.cancel()
            raise InputError(f"no answer from {name}")
        await asyncio.sleep(0.005)
    return future.result()


async def _call(client: Any, request: Any) -> Any:
    response = await _answer(client.call_async(request), client.srv_name)
    if not getattr(response, "success", True):
        raise InputError(response.message)
    return response


class Commands:
    """Each takes a request's JSON, and returns the reply's or raises `InputError`."""

    def __init__(self, node: GazeNode, watch: Watch) -> None:
        self._gaze, self._watch = node.settings.gaze, watch
        self._parameters = node.create_client(SetParameters, "tva/set_parameters")
        self._enable = node.create_client(SetBool, "enable")
        self._home = node.create_client(Trigger, "home")
        self._follow = node.create_client(Follow, "follow")
        self._look_at = ActionClient(node, LookAt, "look_at")

    async def _set(self, name: str, text: str) -> None:
        result = (await _call(self._parameters, set_request(name, text))).results[0]
        if not result.successful:
            raise InputError(result.reason)

    def _place(self, request: Any, name: str, count: int) -> tuple[Stage, tuple[float, ...]]:
        """Return the frame that the user saw, and the pixels that they chose in it."""
        if not isinstance(request, dict):
            raise InputError(f"this needs a picture's stamp_s and a {name}")
        pixels = numbers(f"the {name}", request.get(name), count, _PIXELS)
        return self._watch.served(request.get("stamp_s")).ranked, pixels

    async def read(self, text: Any) -> dict[str, Any]:
        """Check a task, and change nothing."""
        return await asyncio.to_thread(lambda: describe_task(read_task(str(text)).to_yaml()))

    async def task(self, text: Any) -> dict[str, Any]:
        """Set the task."""
        task = await self.read(text)
        await self._set("task", task["yaml"])
        return task

    async def behaviour(self, name: Any) -> None:
        """Set the behaviour."""
        await self._set("gaze.behaviour", self._gaze.updated({"behaviour": name}).behaviour)

    async def enable(self, enabled: Any) -> None:
        """Resume on true; pause on anything else."""
        await _call(self._enable, SetBool.Request(data=enabled is True))

    async def home(self, _: Any) -> None:
        """Centre the head."""
        await _call(self._home, Trigger.Request())

    async def teach(self, request: Any) -> None:
        """Follow the thing in a box of the very image on which it was drawn."""
        ranked, (x, y, width, height) = self._place(request, "box", 4)
        box = Box(x=x, y=y, width=width, height=height)
        await _call(self._follow, Follow.Request(stamp=ranked.header.message().stamp, box=box))

    async def look(self, request: Any) -> None:
        """Look for a while at what a pixel showed."""
        ranked, pixel = self._place(request, "point", 2)
        x, y, z = ranked.view.camera.rays(np.array(pixel))[0].tolist()
        target = PointStamped(header=ranked.header.message(), point=Point(x=x, y=y, z=z))
        goal = LookAt.Goal(target=target, is_direction=True, hold=Duration(sec=_HOLD_S))
        handle = await _answer(self._look_at.send_goal_async(goal), "look_at")
        result = (await _answer(handle.get_result_async(), "look_at", _LOOK_S)).result
        if result.outcome != result.REACHED:
            raise InputError(result.message or "look_at refused the goal")
