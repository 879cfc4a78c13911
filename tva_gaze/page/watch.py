"""What the live page shows. It subscribes to images and arrays only while a browser asks."""

import base64
import time
from collections import deque
from dataclasses import asdict
from functools import lru_cache
from itertools import count
from typing import Any

import cv2
import numpy as np

from .. import msg
from ..media.overlay import canvas, draw_retina
from ..model import InputError, Task
from ..model.tasks.explanation import explain
from ..ros.base import LATCHED, GazeNode
from ..ros.fast_path import Inbox
from ..ros.feed import CameraFeed, Shot
from ..ros.messages import read_saccade
from ..ros.stages import receive
from ..ros.wire import Header, Stage

STAGES = {
    "priority": "priority_map",
    "retina": "static_proto_objects",
    "static": "static_proto_objects",
    "dynamic": "dynamic_proto_objects",
    "fused": "proto_objects",
}
_WATCHED_S = 3.0
_KEPT = 16
_WIDTH = 800
_MAX_DRAWN = 150
_DRAWN = ["id", "x", "y", "major", "minor", "axis", "weight", "dynamic"]


def _why(ranked: Stage, selected_id: int, task: Task) -> dict[str, Any]:
    """Explain the selected object; without one, the winner or else the heaviest."""
    objects, winner = ranked.objects, ranked.winner_index
    index = int(next(iter(np.flatnonzero(objects["id"] == selected_id)), max(winner, 0)))
    verdict, reasons = explain(objects, index, winner, task)
    return {"id": int(objects["id"][index]), "verdict": verdict, "reasons": [*map(asdict, reasons)]}


class Watch:
    """Gathers in the node's thread. `frame` and `served` read copies, from the server's threads."""

    def __init__(self, node: GazeNode) -> None:
        self._node = node
        self._status: Any = None
        self._head: Any = None
        self._task = lru_cache(maxsize=1)(Task.from_text)
        self._asked_s: dict[str, float] = {}
        self._open: dict[str, Inbox | None] = {}
        self._arrays = {topic: deque[Stage](maxlen=_KEPT) for topic in STAGES.values()}
        self._shots: deque[Shot] = deque(maxlen=_KEPT)
        self._served: deque[tuple[int, Stage, Stage]] = deque(maxlen=_KEPT)
        self._serials = count(1)
        self._trace: deque[list[float]] = deque(maxlen=600)
        self._goals: deque[list[float]] = deque(maxlen=600)
        self._timing: deque[tuple[float, float]] = deque(maxlen=60)
        self._feed = CameraFeed(node, active=False)
        self._feed.listeners.append(self._shots.append)
        node.create_subscription(
            msg.Status, "status", lambda m: setattr(self, "_status", m), LATCHED
        )
        node.create_subscription(
            msg.HeadState, "head_state", lambda m: setattr(self, "_head", m), LATCHED
        )
        node.every(0.2, self._follow_demand)

    def _subscribe(self, topic: str) -> Inbox | None:
        if topic == "saccade":
            return self._node.listen(msg.Saccade, topic, 5, self._on_saccade)
        keep = self._on_priority if topic == "priority_map" else self._arrays[topic].append
        return receive(self._node, topic, keep)

    def _follow_demand(self) -> None:
        since_s = time.monotonic() - _WATCHED_S
        wanted = {topic for topic, asked_s in list(self._asked_s.items()) if asked_s > since_s}
        for topic in self._open.keys() - wanted:
            self._node.ignore(self._open.pop(topic))
            self._arrays.get(topic, self._goals).clear()
        for topic in wanted - self._open.keys():
            self._open[topic] = self._subscribe(topic)
        self._feed.active = bool(wanted)

    def _on_priority(self, stage: Stage) -> None:
        self._arrays["priority_map"].append(stage)
        view = stage.view
        self._timing.append((view.stamp_s, self._node.now_s() - view.stamp_s))
        if view.angles is not None:
            self._trace.append([view.stamp_s, *np.degrees(view.angles).round(2).tolist()])

    def _on_saccade(self, message: Any) -> None:
        if goal := read_saccade(message)[0]:
            self._goals.append([goal.stamp_s, *np.degrees(goal.angles).round(2).tolist()])

    def _array(self, stage_name: str, header: Header) -> Stage | None:
        arrays = list(self._arrays[STAGES[stage_name]])
        return next((stage for stage in reversed(arrays) if stage.header == header), None)

    def _figures(self) -> dict[str, float]:
        timing = list(self._timing)
        if len(timing) < 5:
            return {}
        steps, period_s = np.diff([stamp_s for stamp_s, _ in timing]), self._feed.clock.period_s
        steps = steps[(steps > 0) & (steps < _WATCHED_S)]
        lost = np.maximum(np.rint(steps / period_s) - 1, 0).sum() if period_s else 0
        return {
            "rate": len(steps) / max(steps.sum(), 1e-3),
            "latency": 1000 * np.median([delay_s for _, delay_s in timing]),
            "lost": lost / max(lost + len(steps), 1),
        }

    def _picture(self, stage_name: str, selected_id: int, task: Task | None) -> dict[str, Any]:
        """Describe the newest image whose arrays have all come."""
        for shot in reversed(list(self._shots)):
            ranked, static = (self._array(name, shot.header) for name in ("priority", "static"))
            if ranked and static and (shown := self._array(stage_name, shot.header)):
                break
        else:
            return {}
        camera, picture = ranked.view.camera, canvas(shot.image, _WIDTH)
        if stage_name == "retina":
            picture = draw_retina(picture, camera, self._node.settings.retina, static.cells)
        jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
        serial, rows = next(self._serials), shown.objects[_DRAWN][:_MAX_DRAWN].tolist()
        self._served.append((serial, static, ranked))
        return {
            "serial": serial,
            "jpeg": base64.b64encode(jpeg.data).decode(),
            "size": [camera.width, camera.height],
            "objects": [dict(zip(_DRAWN, row, strict=True)) for row in rows],
            "winner": shown.winner_index,
            "why": _why(ranked, selected_id, task) if task and len(ranked.objects) else None,
        }

    def frame(self, stage_name: str, selected_id: int) -> dict[str, Any]:
        """Return all that the page shows, and keep its topics open for a while."""
        if stage_name not in STAGES:
            raise InputError(f"the stages are {', '.join(STAGES)}")
        topics = "saccade", STAGES["priority"], STAGES["static"], STAGES[stage_name]
        self._asked_s.update(dict.fromkeys(topics, time.monotonic()))
        reply = {"figures": self._figures(), "gaze": list(self._trace), "goals": list(self._goals)}
        task = None
        if status := self._status:
            task = self._task(status.task_yaml)
            reply["task"] = task.to_dict()
            reply["status"] = {n: getattr(status, n) for n in ("state", "behaviour", "task_yaml")}
        if head := self._head:
            reply["head"] = {"enabled": head.enabled, "fault": head.fault}
        return reply | self._picture(stage_name, selected_id, task)

    def served(self, serial: object) -> tuple[Stage, Stage]:
        """Return the static array and the priority map of a frame that the page was given."""
        for number, static, ranked in list(self._served):
            if number == serial:
                return static, ranked
        raise InputError("that frame is gone: draw the box again")
