"""The errand `find`: sweep once, and stop at the first match."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..head.kinematics import angle_between
from ..model.config import TvaConfig
from ..model.records import Array
from ..model.tasks.task import Task
from ..model.tva import appraise
from .arbiter import Arbiter
from .behaviours import Scan, Situation
from .errands import Errand
from .selection import Decision, Gaze
from .target import Target, target_of
from .view import View

_FOVEA = math.radians(4)
_GLANCE_FRAMES = 4  # by when every match in view is a candidate
_DETECTOR_S = 1.5  # the longest wait at a stop for a detector's answer


class _Sweep(Scan):
    """A scan that begins with what is at the fovea, and lets a detector see each stop."""

    def __init__(self, detector: Arbiter | None, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._detector, self._frames, self._answered_s = detector, 0, -math.inf

    def _stayed_s(self, situation: Situation) -> float:
        stayed_s, arrived_s = super()._stayed_s(situation), self._arrived_s
        if self.place is None or self._detector is None or arrived_s is None:
            return stayed_s
        if self._detector.detected_s < arrived_s and stayed_s < _DETECTOR_S:
            self._answered_s = situation.now_s
        return min(stayed_s, situation.now_s - self._answered_s)

    def step(self, situation: Situation) -> None:
        self._frames, axis = self._frames + 1, situation.axis
        ahead = [
            track
            for track in situation.candidates
            if axis is not None and angle_between(track["direction"], axis) < _FOVEA
        ]
        if ahead or self.target_id or self._frames > _GLANCE_FRAMES:
            super().step(replace(situation, candidates=ahead + situation.candidates))


class Find(Errand):
    """Ends with a `found` target, or with the reason why there is none."""

    def __init__(self, arbiter: Arbiter, task: Task, timeout_s: float, tva: TvaConfig) -> None:
        super().__init__()
        self._arbiter, self._task, self._tva = arbiter, task, tva
        self._timeout_s = timeout_s or math.inf
        self._searching = False
        self.found: Target | None = None
        self.found_s = math.nan
        """The capture time of the image that shows it."""
        self.state, self.swept = "searching", 0.0

    def wait(self, step_s: float) -> None:
        """Keep the time limit."""
        super().wait(step_s)
        if self.elapsed_s >= self._timeout_s:
            done = f"no match in {self._timeout_s:g} s, with {self.swept:.0%} of the field seen"
            self._fail("TIMED_OUT", done)

    def _fail(self, outcome: str, reason: str) -> None:
        notes = self._arbiter.gaze.detections.notes(self._task) if self._task.label_entries else {}
        self.end(outcome, "; ".join(filter(None, [reason, self._arbiter.trouble, *notes.values()])))

    def _fits(self, gaze: Gaze, decision: Decision) -> bool:
        """Tell whether this frame shows the target, and shows it to be what is asked for."""
        rows = np.flatnonzero(decision.objects["id"] == decision.target_id)
        if decision.target is None or not len(rows):
            return False
        if self._task.example:
            return self._task.example == gaze.active_task.example
        target = decision.target.copy()
        if not self._searching:
            appraise(target, self._task, self._tva, labels=decision.labels.take(rows[:1]))
        return bool(target["match"][0] >= self._task.min_match)

    def step(self, gaze: Gaze, objects: Array, view: View) -> Decision:
        """Take the standing task's target if that will do, and otherwise search."""
        decision = gaze.step(objects, view)
        on_it = decision.goal is not None and math.hypot(*decision.turn) < gaze.config.arrival_rad
        if (on_it or decision.acquired) and self._fits(gaze, decision):
            self.found, self.found_s = target_of(decision, view, gaze.likeness), view.stamp_s
        if self.found:
            self.end("FOUND")
        elif not self._searching:
            self._searching = True
            detector = self._arbiter if self._task.label_entries else None
            gaze.search(self._task, partial(_Sweep, detector))
            return replace(decision, goal=None)  # or a saccade to the standing target would begin
        else:
            self.state, self.swept = decision.state, max(self.swept, decision.swept)
            if decision.state == "swept":
                self._fail("NOT_FOUND", "nothing within the head's reach matches")
            elif decision.timed_out and decision.target is None:
                self._fail("UNAVAILABLE", "the head did not arrive: is pan_tilt running?")
        return decision
