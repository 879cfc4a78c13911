"""The live page's picture. It subscribes to images and arrays only while a browser asks."""

import base64
import math
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple

import cv2
import numpy as np

from .. import msg
from ..media.overlay import canvas, draw_retina
from ..model import InputError
from ..model.records import Array
from ..model.tasks.labels import Labels
from ..ros.base import GazeNode
from ..ros.fast_path import Inbox
from ..ros.feed import CameraFeed, Shot
from ..ros.messages import read_saccade
from ..ros.stages import receive
from ..ros.wire import Header, Stage
from .figures import Figures

_RANKED = "priority_map"
STAGES = {
    "priority": _RANKED,
    "retina": "static_proto_objects",
    "static": "static_proto_objects",
    "dynamic": "dynamic_proto_objects",
    "fused": "proto_objects",
}
_REMARKS = {"target": msg.Target, "labels": msg.Labels}
"""The small topics that have a priority map's header."""
_WATCHED_S = 3.0
_STALE_S = 1.3  # three frames of the slowest camera
_SKEW_S = 0.15  # the pathways may skip different frames
_SHARED_S = 0.07  # viewers share a picture for just under the time between one's requests
_TRACE_S, _TRACE_STEP_S = 15.0, 0.09  # the plot's span, and about five of its pixels
_RETINA_S = 0.2  # a camera's first mosaic takes a second, which must not read as a dead link
_KEPT, _KEPT_SERVED = 16, 512
_WIDTH = 800
_MAX_DRAWN = 400
_DRAWN = ["id", "x", "y", "major", "minor", "axis", "weight", "energy", "direction", "dynamic"]


class Served(NamedTuple):
    """A frame that a browser was given."""

    ranked: Stage
    labels: Labels


def _rows(objects: Array) -> list[dict[str, float]]:
    table = np.column_stack([objects[name][:_MAX_DRAWN].astype(float) for name in _DRAWN])
    return [dict(zip(_DRAWN, row, strict=True)) for row in table.round(2).tolist()]


def _labels(ranked: Stage, message: Any) -> Labels:
    labels = Labels.none(len(ranked.objects))
    named = zip(message.ids, message.labels, message.scores, strict=True) if message else ()
    for number, name, score in named:
        rows = (ranked.objects["id"] == number) & (number > 0)
        labels.names[rows], labels.scores[rows] = name, score
    return labels


def _target(message: Any) -> dict[str, Any]:
    box = [getattr(message.box, name) for name in ("x", "y", "width", "height")]
    plain = {name: getattr(message, name) for name in ("id", "state", "coasting", "label")}
    return {**plain, "box": box if any(box) else None}


class _Trace:
    """Pan and tilt over time, no finer than the plot shows them."""

    def __init__(self) -> None:
        self.points: deque[list[float]] = deque(maxlen=round(_TRACE_S / _TRACE_STEP_S))

    def add(self, stamp_s: float, angles: Array) -> None:
        if not (self.points and 0 <= stamp_s - self.points[-1][0] < _TRACE_STEP_S):
            self.points.append([round(stamp_s, 2), *np.degrees(angles).round(2).tolist()])


class Watch:
    """Gathers in the node's thread. The public methods read copies, from the server's threads."""

    def __init__(self, node: GazeNode) -> None:
        self._node = node
        self._asked_s: dict[str, float] = {}
        self._rested_s = time.monotonic()
        self._open: dict[str, Inbox | None] = {}
        self._kept = {topic: deque[Any](maxlen=_KEPT) for topic in (*STAGES.values(), *_REMARKS)}
        self._shots: deque[tuple[float, Shot]] = deque(maxlen=_KEPT)
        self._served: deque[Served] = deque(maxlen=_KEPT_SERVED)
        self._made: dict[str, tuple[float, dict[str, Any]]] = {}
        self._painter = ThreadPoolExecutor(1)
        self._gaze, self._goals = _Trace(), _Trace()
        self._figures = Figures()
        self._feed = CameraFeed(node, active=False)
        self._feed.listeners.append(self._on_shot)
        node.every(0.2, self._follow_demand)

    def _subscribe(self, topic: str) -> Inbox | None:
        if topic == "saccade":
            return self._node.listen(msg.Saccade, topic, 5, self._on_saccade)
        if topic in _REMARKS:
            return self._node.listen(_REMARKS[topic], topic, 5, self._kept[topic].append)
        keep = self._on_ranked if topic == _RANKED else self._kept[topic].append
        return receive(self._node, topic, keep)

    def _follow_demand(self) -> None:
        since_s = time.monotonic() - _WATCHED_S
        wanted = {topic for topic, asked_s in list(self._asked_s.items()) if asked_s > since_s}
        for topic in self._open.keys() - wanted:
            self._node.ignore(self._open.pop(topic))
            self._kept.get(topic, self._goals.points).clear()
        for topic in wanted - self._open.keys():
            self._open[topic] = self._subscribe(topic)
        self._feed.active = bool(wanted)
        self._rested_s = self._rested_s if wanted else time.monotonic()

    def _on_shot(self, shot: Shot) -> None:
        self._shots.append((time.monotonic(), shot))
        self._figures.add_picture(shot.stamp_s, self._feed.clock.frames)

    def _on_ranked(self, stage: Stage) -> None:
        self._kept[_RANKED].append(stage)
        view = stage.view
        self._figures.add_ranked(view.stamp_s, self._node.now_s())
        if view.angles is not None:
            self._gaze.add(view.stamp_s, view.angles)

    def _on_saccade(self, message: Any) -> None:
        if goal := read_saccade(message)[0]:
            self._goals.add(goal.stamp_s, goal.angles)

    def _remark(self, topic: str, header: Header) -> Any:
        stamp = header.message().stamp
        return next((m for m in list(self._kept[topic])[::-1] if m.header.stamp == stamp), None)

    def _newest(self) -> tuple[float, Shot, Stage] | None:
        """Return the age, the image and the priority map of the newest whole frame, if fresh."""
        maps = {stage.header: stage for stage in list(self._kept[_RANKED])}
        whole = [
            (age_s, shot, maps[shot.header])
            for came_s, shot in list(self._shots)[::-1]
            if (age_s := time.monotonic() - came_s) < _STALE_S and shot.header in maps
        ]
        # The target comes just after its map.
        marked = (frame for frame in whole if self._remark("target", frame[1].header))
        return next(marked, whole[0] if whole else None)

    def _nearest(self, topic: str, ranked: Stage) -> Stage | None:
        def skew_s(stage: Stage) -> float:
            return abs(stage.view.stamp_s - ranked.view.stamp_s)

        near = [stage for stage in list(self._kept[topic]) if skew_s(stage) < _SKEW_S]
        return min(near, key=skew_s, default=None)

    def blindness(self) -> str:
        """Return why there is no fresh picture."""
        if time.monotonic() - self._rested_s < _STALE_S:
            return "Waiting for the first picture."
        if any(time.monotonic() - came_s < _STALE_S / 2 for came_s, _ in list(self._shots)):
            return "The camera sends images, but no results come for them."
        return f"Nothing comes from the camera, {self._feed.topic}."

    def picture(self, stage_name: str) -> dict[str, Any] | None:
        """Describe the newest frame if it is fresh, and keep its topics open for a while."""
        if stage_name not in STAGES:
            raise InputError(f"the stages are {', '.join(STAGES)}")
        topics = "saccade", *_REMARKS, _RANKED, STAGES[stage_name]
        now_s = time.monotonic()
        self._asked_s.update(dict.fromkeys(topics, now_s))
        made_s, picture = self._made.get(stage_name, (-math.inf, {}))
        if now_s - made_s > _SHARED_S:
            if not (newest := self._newest()):
                return None
            made_s, picture = self._made[stage_name] = now_s, self._describe(stage_name, *newest)
        return {**picture, "age_s": picture["age_s"] + now_s - made_s}

    def _describe(self, stage_name: str, age_s: float, shot: Shot, ranked: Stage) -> dict[str, Any]:
        view, camera, image = ranked.view, ranked.view.camera, canvas(shot.image, _WIDTH)
        stage = None if stage_name == "priority" else self._nearest(STAGES[stage_name], ranked)
        if stage_name == "retina" and stage:
            retina = self._node.settings.retina
            mosaic = self._painter.submit(draw_retina, image, camera, retina, stage.cells)
            image = mosaic.result() if wait([mosaic], _RETINA_S).done else image
            mosaic.cancel()
        jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
        labels = _labels(ranked, self._remark("labels", ranked.header))
        target = self._remark("target", ranked.header)
        self._served.append(Served(ranked, labels))
        to_scene = view.odometry.orientation @ np.linalg.inv(camera.matrix)
        return {
            "stamp_s": view.stamp_s,
            "age_s": age_s,
            "stage": stage_name,
            "jpeg": base64.b64encode(jpeg.data).decode(),
            "size": [camera.width, camera.height],
            "objects": _rows(ranked.objects),
            "labels": labels.names[:_MAX_DRAWN].tolist(),
            "outlines": _rows(stage.objects) if stage else [],
            "winner": ranked.winner_index,
            "target": target and _target(target),
            "run": view.odometry.run,
            "to_scene": to_scene.tolist(),
            "from_scene": np.linalg.inv(to_scene).tolist(),
            "figures": self._figures.describe(self._feed.clock.period_s),
            "gaze": list(self._gaze.points),
            "goals": list(self._goals.points),
        }

    def served(self, stamp_s: object) -> Served:
        """Return a frame that a browser was given, as long as the picture is live."""
        if not self._newest():
            raise InputError(f"the picture is not live. {self.blindness()}")
        for served in list(self._served)[::-1]:
            if served.ranked.view.stamp_s == stamp_s:
                return served
        raise InputError("that picture is gone: try again")
