"""The files of a run: attention.jsonl, and the scanpath as a table and a picture."""

import csv
from dataclasses import dataclass
from io import StringIO

import cv2
import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from ..gaze.selection import Decision
from ..model.objects import ProtoObject
from ..model.records import FEATURES, RECORD, Array
from .frames import Frame
from .overlay import TARGET, canvas, label

_MAX_DRAWN = 200
_PAIRS = {"color": ("color_rg", "color_by"), "location": ("location_right", "location_up")}
_COLUMNS = ["id", "frame", "onset", "duration", "x", "y", "pan", "tilt", "dynamic"]
_COLUMNS += [column for name in FEATURES for column in _PAIRS.get(name, (name,))]


def _template(dynamic: str) -> str:
    """Return a format for one object as JSON; `json` would take as long as the model does."""
    formats = dict.fromkeys(RECORD.names or (), "%.6g")
    formats |= dict.fromkeys(("id", "cells"), "%d") | dict.fromkeys(_PAIRS, "[%.6g,%.6g]")
    formats["contributions"] = "{" + ",".join(f'"{name}":%.6g' for name in FEATURES) + "}"
    formats["dynamic"] = dynamic
    return "{" + ",".join(f'"{name}":{text}' for name, text in formats.items()) + "}"


_TEMPLATES = _template("false"), _template("true")


def json_line(
    frame: int, stamp_s: float, objects: Array, winner_index: int, target_id: int | None
) -> str:
    """Return one line of attention.jsonl. `target_id` is None without a behaviour."""
    rows = structured_to_unstructured(objects, float).tolist() if len(objects) else []
    texts = [_TEMPLATES[int(row[-1])] % tuple(row[:-1]) for row in rows]
    winner = texts[winner_index] if winner_index >= 0 else "null"
    target = "" if target_id is None else f'"target_id":{target_id or "null"},'
    head = f'"frame":{frame},"stamp":{stamp_s:.6f},"winner":{winner}'
    return f'{{{head},{target}"objects":[{",".join(texts)}]}}\n'


@dataclass
class _Fixation:
    target: ProtoObject
    frame: int
    onset_s: float
    end_s: float
    angles_deg: list[float] | None

    def row(self) -> list[object]:
        one, times = self.target, (f"{self.onset_s:.6f}", f"{self.end_s - self.onset_s:.3f}")
        angles = [f"{angle:.2f}" for angle in self.angles_deg] if self.angles_deg else ["", ""]
        values = [f"{value:.4g}" for value in np.hstack([getattr(one, name) for name in FEATURES])]
        place = f"{one.x:.2f}", f"{one.y:.2f}", *angles
        return [one.id, self.frame, *times, *place, int(one.dynamic), *values]


class Scanpath:
    """Gathers each stay on a target."""

    def __init__(self) -> None:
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
            if decision.target is not None and decision.goal and decision.target["size"][0] > 0:
                angles = np.degrees(decision.goal.angles).tolist() if posed else None
                target = ProtoObject.from_record(decision.target[0])
                self._fixations.append(_Fixation(target, frame.index, stamp_s, stamp_s, angles))
                self._open_id = target.id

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
