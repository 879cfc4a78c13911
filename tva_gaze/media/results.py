"""The files of a run: attention.jsonl, and the scanpath as a table and a picture."""

import csv
import json
from collections.abc import Iterable
from dataclasses import dataclass
from io import StringIO
from typing import Any

import cv2
import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from ..gaze.selection import Decision
from ..model.objects import ProtoObject
from ..model.records import FEATURES, RECORD, Array
from ..model.tasks.labels import Labels
from .frames import Frame
from .overlay import TARGET, canvas, label

_MAX_DRAWN = 200
_PAIRS = {"color": ("color_rg", "color_by"), "location": ("location_right", "location_up")}
_COLUMNS = ["id", "frame", "onset", "duration", "x", "y", "pan", "tilt", "dynamic"]
_COLUMNS += [column for name in FEATURES for column in _PAIRS.get(name, (name,))] + ["label"]


def _template(dynamic: str) -> str:
    """Return a format for one object as JSON; `json` would take as long as the model does."""
    formats = dict.fromkeys(RECORD.names or (), "%.6g")
    formats |= dict.fromkeys(("id", "cells"), "%d") | dict.fromkeys(_PAIRS, "[%.6g,%.6g]")
    formats["contributions"] = "{" + ",".join(f'"{name}":%.6g' for name in FEATURES) + "}"
    formats["dynamic"] = dynamic
    return "{" + ",".join(f'"{name}":{text}' for name, text in formats.items()) + "}"


_TEMPLATES = _template("false"), _template("true")


def _rounded(values: Iterable[float]) -> list[float]:
    return [round(float(value), 2) for value in values]


def target_fields(decision: Decision) -> dict[str, Any]:
    """Return what a line says of the target."""
    box = decision.box and _rounded(decision.box)
    return {"target_id": decision.target_id or None, "state": decision.state, "target_box": box}


def head_fields(bearing_deg: Array, fovea: Array) -> dict[str, Any]:
    """Return what a line says of the virtual head."""
    pan, tilt = _rounded(0.0 - bearing_deg)
    return {"pan": pan, "tilt": tilt, "fovea": _rounded(fovea)}


def json_line(
    frame: int,
    stamp_s: float,
    objects: Array,
    winner_index: int,
    fields: dict[str, Any],
    labels: Labels | None = None,
) -> str:
    """Return one line of attention.jsonl, with further `fields`."""
    rows = structured_to_unstructured(objects, float).tolist() if len(objects) else []
    texts = [_TEMPLATES[int(row[-1])] % tuple(row[:-1]) for row in rows]
    if labels is not None:
        texts = [
            f'{text[:-1]},"label":{json.dumps(name)},"score":{score:.6g}}}'
            for text, name, score in zip(texts, *labels, strict=True)
        ]
    winner = texts[winner_index] if winner_index >= 0 else "null"
    more = json.dumps(fields, separators=(",", ":"))[1:-1] + "," if fields else ""
    head = f'"frame":{frame},"stamp":{stamp_s:.6f},"winner":{winner}'
    return f'{{{head},{more}"objects":[{",".join(texts)}]}}\n'


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from taking a cell for a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell


@dataclass
class _Fixation:
    target: ProtoObject
    frame: int
    onset_s: float
    end_s: float
    angles_deg: list[float] | None
    label: str = ""

    def row(self) -> list[object]:
        one, times = self.target, (f"{self.onset_s:.6f}", f"{self.end_s - self.onset_s:.3f}")
        angles = [f"{angle:.2f}" for angle in self.angles_deg] if self.angles_deg else ["", ""]
        values = [f"{value:.4g}" for value in np.hstack([getattr(one, name) for name in FEATURES])]
        place = f"{one.x:.2f}", f"{one.y:.2f}", *angles
        return [one.id, self.frame, *times, *place, int(one.dynamic), *values, _as_text(self.label)]


class Scanpath:
    """Gathers each stay on a target. If the fovea is `steered`, a stay begins when it arrives."""

    def __init__(self, steered: bool = False) -> None:
        self._steered = steered
        self._fixations: list[_Fixation] = []
        self._open_id = 0
        self._picture: Array | None = None
        self._scale = 1.0

    def __len__(self) -> int:
        return len(self._fixations)

    def add(self, frame: Frame, decision: Decision, posed: bool) -> None:
        """Take one frame's decision."""
        stamp_s = frame.stamp_s
        if self._picture is None:
            self._picture = canvas(frame.image)
            self._scale = self._picture.shape[1] / frame.camera.width
        if self._open_id:
            self._fixations[-1].end_s = max(stamp_s, self._fixations[-1].end_s)
        if decision.target_id != self._open_id:
            self._open_id = 0
            there = decision.goal and (decision.acquired or not self._steered)
            if decision.target is not None and there and decision.target["size"][0] > 0:
                assert decision.goal
                angles = np.degrees(decision.goal.angles).tolist() if posed else None
                target = ProtoObject.from_record(decision.target[0])
                self._fixations.append(_Fixation(target, frame.index, stamp_s, stamp_s, angles))
                self._open_id = target.id
        if self._open_id and decision.target_label:
            self._fixations[-1].label = decision.target_label

    def table(self) -> str:
        """Return the text of fixations.csv."""
        text = StringIO()
        csv.writer(text).writerows([_COLUMNS, *(stay.row() for stay in self._fixations)])
        return text.getvalue()

    def picture(self) -> Array | None:
        """Return the first frame with the scanpath drawn on it."""
        return None if self._picture is None else self._drawn(self._picture.copy())

    def _drawn(self, picture: Array) -> Array:
        stays = self._fixations[:_MAX_DRAWN]
        points = [(int(s.target.x * self._scale), int(s.target.y * self._scale)) for s in stays]
        path = np.array(points, np.int32).reshape(-1, 2)
        cv2.polylines(picture, [path], False, TARGET, 1, cv2.LINE_AA)
        for number, ((x, y), stay) in enumerate(zip(points, stays, strict=True), 1):
            radius = int(min(5 + 8 * (stay.end_s - stay.onset_s) ** 0.5, 60))
            cv2.circle(picture, (x, y), radius, TARGET, 2, cv2.LINE_AA)
            label(picture, str(number), (x - 4, y + 5))
        return picture
