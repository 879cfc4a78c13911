"""The services `follow` and `teach`: two ways to ask for the thing in a box."""

import math
import time
from collections.abc import Callable
from typing import Any

from ..core.errors import InputError
from ..gaze.selection import Gaze
from ..media.timing import seconds
from ..model.tasks.task import Task
from ..srv import Follow, Teach
from .base import GazeNode
from .pulse import Pulse
from .wire import Stage, plain

_FRESH_S = 2.0
_OVERTAKEN_S = 1.0  # a caller that reads the camera itself can be quicker than the model
_SKIPPED_S = 0.1  # within which a neighbour stands in for a frame that the model skipped


class Teaching:
    """`note` each frame that the gaze has taken. `adopt` is told of a task that it now follows."""

    def __init__(
        self, node: GazeNode, gaze: Gaze, pulse: Pulse, adopt: Callable[[Task], None]
    ) -> None:
        self._node, self._gaze, self._pulse, self._adopt = node, gaze, pulse, adopt
        self._stamps: list[tuple[float, float]] = []
        self._seen_s = -math.inf
        node.create_service(Follow, "follow", self._follow)
        node.create_service(Teach, "teach", self._teach)

    def note(self, stage: Stage, now_s: float) -> None:
        """Keep the stamp and the capture time of a frame with an image."""
        if stage.view.image is not None:
            stamps, capture_s = self._stamps, stage.view.stamp_s
            stamps.append((stage.header.stamp_s, capture_s))
            while not 0 <= capture_s - stamps[0][1] <= self._gaze.config.recall_s:
                del stamps[0]
            self._seen_s = now_s

    def _capture_s(self, stamp_s: float) -> float | None:
        """Return the capture time of the image with a stamp, or None for the newest."""
        allowed_s = self._gaze.config.recall_s if stamp_s else _FRESH_S
        if self._node.now_s() - self._seen_s > allowed_s:
            raise InputError("there is no recent image to learn from")
        if not stamp_s:
            return None
        nearest_s, capture_s = min(self._stamps, key=lambda pair: abs(pair[0] - stamp_s))
        skipped = self._stamps[0][0] <= stamp_s and abs(nearest_s - stamp_s) < _SKIPPED_S
        return capture_s if skipped else capture_s + stamp_s - nearest_s

    def _answer(self, box: Any, stamp_s: float, apply: bool, response: Any) -> Any:
        try:
            learn = self._gaze.follow if apply else self._gaze.teach
            task = learn((box.x, box.y, box.width, box.height), self._capture_s(stamp_s))
            if apply:
                self._adopt(task)
            response.success, response.task_yaml = True, task.to_yaml()
        except Exception as error:  # whatever the cause, the caller gets an answer
            response.message = plain(str(error) if isinstance(error, InputError) else repr(error))
        return response

    def _teach(self, request: Any, response: Any) -> Any:
        return self._answer(request, 0.0, request.apply, response)

    async def _follow(self, request: Any, response: Any) -> Any:
        stamp_s, due_s = seconds(request.stamp), time.monotonic() + _OVERTAKEN_S
        while self._stamps and 1e-3 < stamp_s - self._stamps[-1][0] < _OVERTAKEN_S:
            if time.monotonic() > due_s:
                break
            await self._pulse.next()
        self._answer(request.box, stamp_s, True, response)
        response.id = self._gaze.followed_id if response.success else 0
        return response
