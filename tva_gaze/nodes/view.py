"""The node `view`: what the live page shows and does. `web.py` serves it."""

import base64
import os
import time
from collections import deque
from dataclasses import asdict
from typing import Any

import cv2
import numpy as np
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import SetBool

from .. import msg
from ..media.overlay import canvas, draw_retina
from ..model import InputError, Task
from ..model.explanation import explain
from ..model.static import StaticResult
from ..model.teaching import describe
from ..model.warmup import warm_fusion, warm_tva
from .base import LATCHED, GazeNode
from .feed import CameraFeed, Shot
from .runtime import Hub, Inbox
from .stages import receive
from .web import Server
from .wire import Header, Stage, unpack_saccade

STAGES = {
    "priority": "priority_map",
    "retina": "static_proto_objects",
    "static": "static_proto_objects",
    "dynamic": "dynamic_proto_objects",
    "fused": "proto_objects",
}
_WATCHED_S = 3.0
_KEPT = 16
_REPLY_S = 2.0
_WIDTH = 800
_MAX_DRAWN = 150
_DRAWN = ("id", "x", "y", "major", "minor", "axis", "weight", "dynamic")


class ViewNode(GazeNode):
    """Subscribes to images and arrays only while a browser asks for them."""

    def __init__(self, hub: Hub | None) -> None:
        super().__init__("view", None, ("retina", "camera", "topics"))
        os.nice(5)  # the head comes first
        self._status: Any = None
        self._head: Any = None
        self._asked_s: dict[str, float] = {}
        self._open: dict[str, Inbox | None] = {}
        self._arrays = {topic: deque[Stage](maxlen=_KEPT) for topic in STAGES.values()}
        self._shots: deque[Shot] = deque(maxlen=_KEPT)
        self._served: deque[tuple[int, Stage, Stage]] = deque(maxlen=_KEPT)
        self._serial = 0
        self._trace: deque[list[float]] = deque(maxlen=600)
        self._goals: deque[list[float]] = deque(maxlen=600)
        self._timing: deque[tuple[float, float]] = deque(maxlen=60)
        self._feed = CameraFeed(self, active=False)
        self._feed.listeners.append(self._shots.append)
        self._tva_parameters = self.create_client(SetParameters, "tva/set_parameters")
        self._enable = self.create_client(SetBool, "enable")
        self.listen(
            msg.Status, "status", LATCHED, lambda message: setattr(self, "_status", message)
        )
        self.listen(
            msg.HeadState, "head_state", LATCHED, lambda message: setattr(self, "_head", message)
        )
        self.every(0.2, self._follow_demand)
        self.compile(warm_tva)
        self.compile(warm_fusion)
        actions = {
            "task": self._set_task,
            "teach": self._teach,
            "behaviour": self._set_behaviour,
            "enable": self._set_enabled,
        }
        self._server = Server(
            self.declare("port", 8765, "Port of the live page; 0 takes a free one"),
            self._frame,
            actions,
        )
        print(f"Live page: http://localhost:{self._server.port}/", flush=True)

    def _follow_demand(self) -> None:
        wanted = {
            topic for topic, at in list(self._asked_s.items()) if time.monotonic() - at < _WATCHED_S
        }
        for topic in self._open.keys() - wanted:
            self.ignore(self._open.pop(topic))
            self._arrays.get(topic, self._goals).clear()
        for topic in wanted - self._open.keys():
            if topic == "saccade":
                self._open[topic] = self.listen(msg.Saccade, topic, 5, self._on_saccade, raw=True)
            else:
                self._open[topic] = receive(
                    self,
                    topic,
                    self._on_priority if topic == "priority_map" else self._arrays[topic].append,
                )
        self._feed.active = bool(wanted)

    def _on_priority(self, stage: Stage) -> None:
        self._arrays["priority_map"].append(stage)
        view = stage.view
        self._timing.append((view.stamp_s, self.now_s() - view.stamp_s))
        if view.angles is not None:
            self._trace.append([view.stamp_s, *np.degrees(view.angles).round(2).tolist()])

    def _on_saccade(self, data: bytes) -> None:
        if goal := unpack_saccade(data)[0]:
            self._goals.append([goal.stamp_s, *np.degrees(goal.angles).round(2).tolist()])

    # What follows runs in the server's threads, and only reads copies of the queues above.

    def _array(self, topic: str, header: Header) -> Stage | None:
        return next((s for s in reversed(list(self._arrays[topic])) if s.header == header), None)

    def _figures(self) -> dict[str, float]:
        timing = list(self._timing)
        if len(timing) < 5:
            return {}
        steps, period_s = np.diff([stamp_s for stamp_s, _ in timing]), self._feed.clock.period_s
        steps = steps[(steps > 0) & (steps < _WATCHED_S)]
        lost = np.maximum(np.rint(steps / period_s) - 1, 0).sum() if period_s else 0
        latency_ms = 1000 * np.median([delay_s for _, delay_s in timing])
        return {
            "rate": len(steps) / max(steps.sum(), 1e-3),
            "latency": latency_ms,
            "lost": lost / max(lost + len(steps), 1),
        }

    def _picture(self, stage_name: str, selected: int) -> dict[str, Any]:
        for shot in reversed(list(self._shots)):
            ranked, static, shown = (
                self._array(STAGES[name], shot.header)
                for name in ("priority", "static", stage_name)
            )
            if ranked and static and shown:
                break
        else:
            return {}
        camera, picture = ranked.view.camera, canvas(shot.image, _WIDTH)
        if stage_name == "retina":
            picture = draw_retina(picture, camera, self.settings.retina, static.cells)
        self._serial += 1
        self._served.append((self._serial, static, ranked))
        reply = {
            "serial": self._serial,
            "jpeg": base64.b64encode(
                cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 75])[1].data
            ).decode(),
            "size": [camera.width, camera.height],
            "objects": [
                dict(zip(_DRAWN, row, strict=True))
                for row in shown.objects[list(_DRAWN)][:_MAX_DRAWN].tolist()
            ],
            "winner": shown.winner_index,
        }
        index = next(
            iter(np.flatnonzero(ranked.objects["id"] == selected)), max(ranked.winner_index, 0)
        )
        if self._status and len(ranked.objects):
            verdict, reasons = explain(
                ranked.objects,
                int(index),
                ranked.winner_index,
                Task.from_text(self._status.task_yaml),
            )
            reply["why"] = {
                "id": int(ranked.objects["id"][index]),
                "verdict": verdict,
                "reasons": list(map(asdict, reasons)),
            }
        return reply

    def _frame(self, stage_name: str, selected: int) -> dict[str, Any]:
        if stage_name not in STAGES:
            raise InputError(f"the stages are {', '.join(STAGES)}")
        topics = "saccade", STAGES["priority"], STAGES["static"], STAGES[stage_name]
        self._asked_s.update(dict.fromkeys(topics, time.monotonic()))
        reply = {"figures": self._figures(), "gaze": list(self._trace), "goals": list(self._goals)}
        if status := self._status:
            reply["status"] = {
                name: getattr(status, name)
                for name in ("state", "behaviour", "target_id", "task_yaml")
            }
            reply["task"] = Task.from_text(status.task_yaml).to_dict()
        if head := self._head:
            reply["head"] = {"enabled": head.enabled, "fault": head.fault}
        return reply | self._picture(stage_name, selected)

    def _call(self, client: Any, request: Any) -> Any:
        future, deadline_s = client.call_async(request), time.monotonic() + _REPLY_S
        while not future.done():
            if time.monotonic() > deadline_s:
                client.remove_pending_request(future)
                raise InputError(f"no answer from {client.srv_name}")
            time.sleep(0.005)
        return future.result()

    def _set(self, name: str, text: str) -> None:
        request = SetParameters.Request(parameters=[Parameter(name, value=text).to_parameter_msg()])
        result = self._call(self._tva_parameters, request).results[0]
        if not result.successful:
            raise InputError(result.reason)

    def _set_task(self, text: Any) -> None:
        self._set(
            "task", Task.from_text(str(text)).to_yaml()
        )  # never a path: the page reads no files

    def _set_behaviour(self, name: Any) -> None:
        self._set("gaze.behaviour", self.settings.gaze.updated({"behaviour": name}).behaviour)

    def _set_enabled(self, enabled: Any) -> None:
        self._call(self._enable, SetBool.Request(data=enabled is True))

    def _teach(self, request: Any) -> None:
        """Learn from the very frame on which the box was drawn."""
        serial = request.get("serial") if isinstance(request, dict) else None
        for number, static, ranked in list(self._served):
            if number == serial:
                seen = StaticResult(static.objects, static.cells)
                content = describe(
                    ranked.view.camera,
                    self.settings.retina,
                    seen,
                    ranked.objects,
                    request.get("box"),
                )
                return self._set("task", Task.from_dict(content, "example").to_yaml())
        raise InputError("that frame is gone: draw the box again")

    def close(self) -> None:
        """Stop serving."""
        self._server.close()
