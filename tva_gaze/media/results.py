"""The files of a run: attention.jsonl, and the scanpath as a table and a picture."""

import csv
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from ..gaze.selection import Decision
from ..model.objects import ProtoObject
from ..model.records import FEATURES, RECORD, Array
from .overlay import TARGET, canvas, label

_MAX_DRAWN = 200


def _template(dynamic: str) -> str:
    """Return a format for one object as JSON; `json` would take as long as the model does."""
    formats = dict.fromkeys(RECORD.names or (), "%.6g")
    formats |= dict.fromkeys(("id", "cells"), "%d") | dict.fromkeys(
        ("color", "location"), "[%.6g,%.6g]"
    )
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


class Scanpath:
    """Gathers each stay on a target."""

    def __init__(self) -> None:
        self._fixations: list[_Fixation] = []
        self._open_id = 0
        self._picture: Array | None = None
        self._scale = 1.0

    def __len__(self) -> int:
        return len(self._fixations)

    def add(
        self, frame: int, stamp_s: float, image: Array, decision: Decision, posed: bool
    ) -> None:
        """Take one frame's decision."""
        if self._picture is None:
            self._picture = canvas(image)
            self._scale = self._picture.shape[1] / image.shape[1]
        if self._open_id:
            self._fixations[-1].end_s = max(stamp_s, self._fixations[-1].end_s)
        if decision.target_id != self._open_id:
            self._open_id = 0
            if decision.target is not None and decision.goal and decision.target["size"][0] > 0:
                angles = np.degrees(decision.goal.angles).tolist() if posed else None
                target = ProtoObject.from_record(decision.target[0])
                self._fixations.append(_Fixation(target, frame, stamp_s, stamp_s, angles))
                self._open_id = target.id

    def save(self, folder: Path) -> None:
        """Write fixations.csv and scanpath.png."""
        features = [
            "color_rg",
            "color_by",
            *FEATURES[1:5],
            "location_right",
            "location_up",
            *FEATURES[6:],
        ]
        with (folder / "fixations.csv").open("w", newline="") as file:
            table = csv.writer(file)
            table.writerow(
                ["id", "frame", "onset", "duration", "x", "y", "pan", "tilt", "dynamic", *features]
            )
            for f in self._fixations:
                one, times = f.target, (f"{f.onset_s:.6f}", f"{f.end_s - f.onset_s:.3f}")
                place = [f"{v:.2f}" for v in (one.x, one.y, *(f.angles_deg or ()))] + [""] * 2
                values = np.hstack([getattr(one, name) for name in FEATURES])
                table.writerow(
                    [
                        one.id,
                        f.frame,
                        *times,
                        *place[:4],
                        int(one.dynamic),
                        *(f"{v:.4g}" for v in values),
                    ]
                )
        if self._picture is None:
            return
        drawn = self._fixations[:_MAX_DRAWN]
        points = [(int(f.target.x * self._scale), int(f.target.y * self._scale)) for f in drawn]
        cv2.polylines(
            self._picture,
            [np.array(points, np.int32).reshape(-1, 2)],
            False,
            TARGET,
            1,
            cv2.LINE_AA,
        )
        for number, (point, f) in enumerate(zip(points, drawn, strict=True), 1):
            cv2.circle(
                self._picture,
                point,
                int(min(5 + 8 * (f.end_s - f.onset_s) ** 0.5, 60)),
                TARGET,
                2,
                cv2.LINE_AA,
            )
            label(self._picture, str(number), (point[0] - 4, point[1] + 5))
        cv2.imwrite(str(folder / "scanpath.png"), self._picture)
