"""The actions `find` and `look_at`. The gaze's errands do the work."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.duration import Duration

from .. import action
from ..core.errors import InputError
from ..gaze.arbiter import Arbiter
from ..gaze.errands import Errand
from ..gaze.finding import Find
from ..gaze.looking import Look
from ..media.timing import seconds
from ..model.tasks.task import Task
from .base import GazeNode
from .places import Places
from .pulse import Pulse
from .stage_images import StageImages
from .targets import target_message
from .wire import plain

_FEEDBACK_S = 0.1
_RESULT_KEPT_S = 60


def _duration_s(name: str, duration: Any) -> float:
    if (duration_s := seconds(duration)) < 0:
        raise InputError(f"the {name} is negative")
    return duration_s


class Actions:
    """Every goal is accepted, so that a refusal can give its reason."""

    def __init__(self, node: GazeNode, arbiter: Arbiter, images: StageImages, pulse: Pulse) -> None:
        self._node, self._arbiter, self._images, self._pulse = node, arbiter, images, pulse
        self._places = Places(node, arbiter, images)
        self._servers = [
            ActionServer(
                node,
                kind,
                name,
                execute,
                cancel_callback=lambda _: CancelResponse.ACCEPT,
                result_timeout=_RESULT_KEPT_S,
            )
            for kind, name, execute in (
                (action.Find, "find", self._find),
                (action.LookAt, "look_at", self._look_at),
            )
        ]

    def destroy(self) -> None:
        """Stop serving."""
        for server in self._servers:
            server.destroy()

    async def _run(
        self, goal: Any, result: Any, make: Callable[[], Errand], feedback: Callable[[Any], Any]
    ) -> Any:
        """See an errand through, and put its outcome in `result`; return the errand."""
        try:
            errand = make()
            self._arbiter.add(errand, self._node.now_s())
        except InputError as error:
            errand = Errand()
            errand.end("INVALID_GOAL", str(error))
        told_s = -math.inf
        while not errand.outcome:
            if goal.is_cancel_requested:
                errand.end("CANCELED", "the goal was cancelled")
                break
            if errand is self._arbiter.errand and time.monotonic() - told_s >= _FEEDBACK_S:
                told_s = time.monotonic()
                goal.publish_feedback(feedback(errand))
            await self._pulse.next()
        result.outcome, result.message = getattr(result, errand.outcome), plain(errand.message)
        if errand.outcome == "CANCELED":
            goal.canceled()
        elif errand.message:
            goal.abort()
        else:
            goal.succeed()
        return errand

    def _new_find(self, request: Any) -> Find:
        task, settings = Task.from_text(request.task), self._node.settings
        if any(entry.required for entry in task.label_entries) and not settings.topics.detections:
            raise InputError("a label needs a detector: set topics.detections")
        task = replace(task, name=plain(task.name))
        return Find(self._arbiter, task, _duration_s("timeout", request.timeout), settings.tva)

    async def _find(self, goal: Any) -> Any:
        def feedback(find: Find) -> Any:
            elapsed = Duration(seconds=find.elapsed_s).to_msg()
            return action.Find.Feedback(state=find.state, swept=float(find.swept), elapsed=elapsed)

        result = action.Find.Result()
        find = await self._run(goal, result, partial(self._new_find, goal.request), feedback)
        if find.outcome == "FOUND":
            header, _ = min(self._images.passed, key=lambda one: abs(one[1] - find.found_s))
            result.target = target_message(header, "fixating", find.found)
        return result

    def _new_look(self, request: Any) -> Look:
        locate = partial(self._places.locate, request.target, request.is_direction)
        return Look(self._arbiter, locate, _duration_s("hold", request.hold))

    async def _look_at(self, goal: Any) -> Any:
        def feedback(look: Look) -> Any:
            return action.LookAt.Feedback(error=look.error, arrived=look.arrived)

        result = action.LookAt.Result()
        look = await self._run(goal, result, partial(self._new_look, goal.request), feedback)
        result.error = look.error if isinstance(look, Look) else math.nan
        return result
