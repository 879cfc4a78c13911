"""Who has the head: nobody while it is disabled, then the newest errand, then the standing task."""

import math
from collections import deque
from collections.abc import Iterable

import numpy as np

from ..core.errors import InputError
from ..head.config import HeadConfig
from ..head.kinematics import Kinematics, Vector
from ..model.records import Array
from .detection import Detection
from .errands import Errand
from .selection import Decision, Gaze
from .view import View

_DISABLED = "the head is disabled; call `enable`"
_ENABLING_S = 0.3  # a goal may overtake the news that the head has been enabled
_TROUBLE_S = 2.0
_SILENT_S = 1.0
_LONGEST_STEP_S = 1.0  # a longer one is a jump of the clock
_POSES_S, _MAX_POSES = 10.0, 2400
_MAX_WAITING = 16


class Arbiter:
    """Stands before a `Gaze`. Call `step` for each frame, and `tick` several times a second."""

    def __init__(self, gaze: Gaze, head: HeadConfig) -> None:
        self.gaze, self.head, self.kinematics = gaze, head, Kinematics(head)
        self.errand: Errand | None = None
        """The one that has the head."""
        self.detected_s = -math.inf
        """The capture time of the image that the detector answered last."""
        self._waiting: list[Errand] = []
        self._enabled, self._fault, self._posed = True, "", False
        self._poses: deque[tuple[float, ...]] = deque(maxlen=_MAX_POSES)
        self._now_s: float | None = None
        self._silent_s, self._troubled_s = math.inf, 0.0

    @property
    def _errands(self) -> list[Errand]:
        return [self.errand, *self._waiting] if self.errand else list(self._waiting)

    def limit(self, head: HeadConfig) -> None:
        """Apply other limits to the same head."""
        self.head, self.kinematics = head, Kinematics(head)
        self.gaze.limit(head)

    def hear(self, enabled: bool, fault: str) -> None:
        """Take the head's state. Disabling it ends every errand."""
        if self._enabled and not enabled:
            self.end_all("UNAVAILABLE", _DISABLED)
        self._enabled, self._fault = enabled, fault

    def detect(self, detections: Iterable[Detection], stamp_s: float) -> None:
        """Take a detector's findings; see `Gaze.detect`."""
        self.gaze.detect(detections, stamp_s)
        self.detected_s = stamp_s

    def end_all(self, outcome: str, message: str) -> None:
        """End every errand."""
        for errand in self._errands:
            errand.end(outcome, message)
        self._settle()

    def add(self, errand: Errand, now_s: float) -> None:
        """Take a new errand. Once it is ready, all older ones are pre-empted."""
        self.tick(now_s)
        self._waiting.append(errand)
        for oldest in self._waiting[:-_MAX_WAITING]:
            oldest.end("PREEMPTED", "too many newer goals are waiting")
        self._settle()

    def pose_at(self, stamp_s: float | None) -> Vector | None:
        """Return the optical frame in the base frame, by default in the newest frame.

        None says that this is not known yet.
        """
        if not self._poses or (stamp_s is not None and stamp_s > self._poses[-1][0] + 1e-3):
            return None
        stamps_s, *angles = np.transpose(self._poses)
        stamp_s = stamps_s[-1] if stamp_s is None else stamp_s
        if stamp_s < stamps_s[0] - 1e-3:
            raise InputError(
                f"the stamp is {stamps_s[-1] - stamp_s:.1f} s old, and the camera's pose is known "
                f"for the last {stamps_s[-1] - stamps_s[0]:.1f} s"
            )
        return self.kinematics.pose(np.array([np.interp(stamp_s, stamps_s, a) for a in angles]))

    @property
    def trouble(self) -> str:
        """Return why the head cannot be steered now, or nothing."""
        if not self._enabled:
            return _DISABLED
        if self._silent_s > _SILENT_S:
            return "no images come"
        return self._fault or ("" if self._posed else "the head's pose is unknown: no joint states")

    def tick(self, now_s: float) -> None:
        """Let time pass."""
        step_s = now_s - (now_s if self._now_s is None else self._now_s)
        step_s, self._now_s = min(max(step_s, 0.0), _LONGEST_STEP_S), now_s
        self._silent_s += step_s
        trouble = self.trouble
        self._troubled_s = self._troubled_s + step_s if trouble else 0.0
        for errand in self._errands:
            errand.wait(step_s)
            patience_s = _TROUBLE_S if self._enabled else _ENABLING_S
            if trouble and min(errand.elapsed_s, self._troubled_s) > patience_s:
                errand.end("UNAVAILABLE", trouble)
        self._settle()

    def _settle(self) -> None:
        """Give the head to the newest errand that is ready, and take it from one that has ended."""
        for errand in reversed(self._waiting):
            if not errand.outcome and errand.ready() and not errand.outcome:
                errands = self._errands
                for older in errands[: errands.index(errand)]:
                    older.end("PREEMPTED", "a newer goal has the head")
                self.gaze.end_search()
                self.errand = errand
                break
        self._waiting = [e for e in self._waiting if not e.outcome and e is not self.errand]
        if self.errand and self.errand.outcome:
            self.gaze.end_search()
            self.errand = None

    def _note_pose(self, view: View) -> None:
        poses, self._silent_s, self._posed = self._poses, 0.0, view.angles is not None
        if poses and view.stamp_s < poses[-1][0]:
            poses.clear()
        if view.angles is not None:
            poses.append((view.stamp_s, *view.angles.tolist()))
        while poses and poses[0][0] < view.stamp_s - _POSES_S:
            poses.popleft()

    def step(self, objects: Array, view: View) -> Decision:
        """Decide on one frame, for whoever has the head."""
        self._note_pose(view)
        self._settle()
        if self.errand and self._enabled:
            return self.errand.step(self.gaze, objects, view)
        return self.gaze.step(objects, view, self._enabled)
