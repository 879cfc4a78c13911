"""The errand `look_at`: turn to a place, and stay there for a while."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..core.errors import InputError
from ..head.goal import AHEAD, Goal
from ..head.kinematics import Vector, angle_between
from ..model.records import Array
from .arbiter import Arbiter
from .errands import Errand
from .selection import Decision, Gaze
from .view import View

_EXACT = math.radians(0.7)
_COARSE_S = 0.6  # near the place, after which a coarse head has come as close as it can
_CALM = math.radians(3)  # per second
_LOCATE_S = 2.5


class NotYetError(InputError):
    """What a place needs has not come, and may still."""


class Look(Errand):
    """`locate` gives a vector in the base frame, from the camera; or it raises `InputError`."""

    def __init__(self, arbiter: Arbiter, locate: Callable[[], Vector], hold_s: float) -> None:
        super().__init__()
        self._arbiter, self._locate, self._hold_s = arbiter, locate, hold_s
        self._direction = np.zeros(3)
        self._last: tuple[float, Vector] | None = None
        self._goal: Vector | None = None
        self._overdue_s = self._near_s = self._arrived_s = math.inf
        self.error = math.nan
        """Between the optical axis and the place, in radians, once it has the head."""

    @property
    def arrived(self) -> bool:
        """Tell whether the hold has begun."""
        return self._arrived_s < math.inf

    def ready(self) -> bool:
        """Find the place's direction, and refuse one that the head cannot reach."""
        try:
            vector = self._locate()
            if not 0 < (length := math.hypot(*vector)) < math.inf:
                raise InputError("the target has no direction: it is zero, or not finite")
        except InputError as error:
            if not isinstance(error, NotYetError) or self.elapsed_s > _LOCATE_S:
                self.end("INVALID_GOAL", str(error))
            return False
        self._direction = vector / length
        self._aim(0.0)
        return True

    def _aim(self, near_pan: float) -> Vector:
        kinematics = self._arbiter.kinematics
        angles = kinematics.aim(self._direction, near_pan)
        missed = angle_between(kinematics.pose(angles)[:, 2], self._direction) > _EXACT
        if missed or not kinematics.reaches(angles):
            pan, tilt = np.degrees([angles, kinematics.low, kinematics.high]).T + 0.0
            self.end(
                "OUT_OF_REACH",
                "that needs pan {:.0f} (the head has {:.0f} to {:.0f}) and tilt {:.0f} "
                "({:.0f} to {:.0f}), in degrees left and down".format(*pan, *tilt),
            )
        return angles

    def wait(self, step_s: float) -> None:
        """Give up on a head that does not arrive."""
        super().wait(step_s)
        if self.elapsed_s > self._overdue_s and not self.arrived:
            trouble = self._arbiter.trouble or "is it blocked, and is pan_tilt running?"
            off_deg = math.degrees(self.error)
            self.end("TIMED_OUT", f"the head stays {off_deg:.0f} degrees away: {trouble}")

    def _judge(self, stamp_s: float, axis: Vector, tolerance: float) -> None:
        self.error, now_s = angle_between(axis, self._direction), self.elapsed_s
        last, self._last = self._last, (stamp_s, axis)
        calm = last is not None and angle_between(axis, last[1]) <= _CALM * (stamp_s - last[0])
        self._near_s = min(self._near_s, now_s) if self.error < tolerance else math.inf
        if (calm and self.error < _EXACT) or now_s - self._near_s > _COARSE_S:
            self._arrived_s = min(self._arrived_s, now_s)
        if now_s - self._arrived_s >= self._hold_s:
            self.end("REACHED")

    def step(self, gaze: Gaze, objects: Array, view: View) -> Decision:
        """Let the gaze watch, as it does while disabled, and put the place in its goal's stead."""
        decision = gaze.step(objects, view, steerable=False)
        decision = replace(
            decision, target=None, box=None, goal=None, acquired=False, state="searching"
        )
        if view.angles is None:
            return decision
        angles = self._aim(view.angles[0] if self._goal is None else self._goal[0])
        if self.outcome:  # the limits have changed
            return decision
        if self._goal is None:
            travel_s = np.abs(angles - view.angles).max() / self._arbiter.head.max_speed
            self._overdue_s = self.elapsed_s + travel_s + gaze.config.arrival_timeout_s
        self._goal, pose = angles, self._arbiter.kinematics.pose(view.angles)
        self._judge(view.stamp_s, pose[:, 2], gaze.config.arrival_rad)
        goal = Goal(view.stamp_s, angles, AHEAD)
        return replace(decision, goal=goal, turn=gaze.turn_to(goal, pose))
