"""The two ways to get a plan to a head, whole or point by point. Both end in the gate."""

from collections.abc import Iterable

import numpy as np

from .config import HeadConfig
from .gate import Command, Gate
from .goal import AHEAD, Goal
from .joints import JointHistory
from .kinematics import Vector
from .planning import Plan, Planner

HORIZON_S = 0.7
"""Of pursuit: the head brakes by itself if no new plan comes."""
_ENTRIES = {1.0: (0.1, 0.2, 0.3), 0.7: (0.2, 0.3, 0.4), 0.4: (0.3, 0.4, 0.6), 0.2: (0.6, 1, 2, 4)}
"""Times of a trajectory's first point, by share of the acceleration; the briskest come first."""
_STOPS_S = 0.1, 0.15, 0.2, 0.3, 0.35, 0.4, 0.5, 0.7, 1.0, 1.5, 2.5, 4.0


class Drive:
    """Holds the plan under way."""

    def __init__(self, gate: Gate, joints: JointHistory) -> None:
        self._gate, self._joints = gate, joints
        self.plan: Plan | None = None
        self.moving = False
        self.limit(gate.head)

    def limit(self, head: HeadConfig) -> None:
        """Apply other limits."""
        self._gate.head, self._planners = head, {pace: Planner(head, pace) for pace in _ENTRIES}

    def forget(self) -> None:
        """Note that something else has the head."""
        self.plan, self.moving = None, False
        self._gate.forget()

    def commanded(self, now_s: float) -> Vector | None:
        """Return where the head has been told to be."""
        return self._gate.sent.at(now_s)[0] if self._gate.sent else None

    def follow(self, now_s: float, goal: Goal) -> bool:
        """Plan for a goal; tell whether that was possible."""
        raise NotImplementedError

    def stop(self, now_s: float, by_joints: bool) -> bool:
        """Plan to come to rest, near where the joint states say unless those are in doubt."""
        raise NotImplementedError

    def emit(self, now_s: float) -> Command | None:
        """Return what to send now."""
        raise NotImplementedError


class Trajectories(Drive):
    """Offers the gate ever gentler starts, since a controller bridges to the first point itself."""

    _due: Command | None = None

    def _offer(self, now_s: float, plans: Iterable[Plan]) -> bool:
        self._due = next(filter(None, (self._gate.trajectory(now_s, p) for p in plans)), None)
        if self._due:
            self.plan, self.moving = self._due.plan, True
        return self._due is not None

    def _state(self, now_s: float) -> tuple[Vector, Vector]:
        joints = self._joints
        return self._planners[1].feasible(joints.latest(), joints.rates(), now_s - joints.newest_s)

    def follow(self, now_s: float, goal: Goal) -> bool:
        """Plan for a goal; tell whether that was possible."""
        state = self._state(now_s)
        plans = (
            (planner.follow(now_s, state, goal.at, goal.rates, now_s + HORIZON_S), _ENTRIES[pace])
            for pace, planner in self._planners.items()
        )
        entered = (plan.entered(now_s + first_s) for plan, times_s in plans for first_s in times_s)
        return self._offer(now_s, entered)

    def stop(self, now_s: float, by_joints: bool) -> bool:
        """Plan to come to rest, near where the joint states say unless those are in doubt."""
        if by_joints and self._joints.trusted(now_s):
            state = self._state(now_s)
        elif self._gate.sent:
            state = self._gate.sent.at(now_s)
        else:
            return False
        halt = self._planners[1].halt
        plans = (halt(now_s, *state, t, share) for t in _STOPS_S for share in (0.5, 0.35, 0))
        return self._offer(now_s, plans)

    def emit(self, now_s: float) -> Command | None:
        """Return what to send now."""
        due, self._due = self._due, None
        self.moving = self.plan is not None and now_s < self.plan.stamps_s[-1]
        return due


class Stream(Drive):
    """Sends a plan's present point. The plan's time stands still while no point goes out."""

    def keep_time(self, now_s: float) -> None:
        """Call first in each step."""
        sent, (span_s, rates) = self._gate.sent, self._gate.beat(now_s)
        if self.plan and self.moving and sent and span_s != now_s - sent.stamps_s[-1]:
            self.plan = self.plan.delayed(now_s - span_s - sent.stamps_s[-1])
            if not rates.any():  # the head has come to rest meanwhile
                self.plan, self.moving = (
                    self._planners[1].stop(now_s, sent.angles[-1], AHEAD),
                    False,
                )

    def _state(self, now_s: float) -> tuple[Vector, Vector] | None:
        if self.plan and self.moving:
            return self.plan.at(now_s)
        if self._gate.sent:
            return self._gate.sent.angles[-1], AHEAD
        return (self._joints.latest(), AHEAD) if self._joints.trusted(now_s) else None

    def follow(self, now_s: float, goal: Goal) -> bool:
        """Plan for a goal; tell whether that was possible."""
        if state := self._state(now_s):
            plan = self._planners[1].follow(now_s, state, goal.at, goal.rates, now_s + HORIZON_S)
            self.plan, self.moving = plan, True
        return state is not None

    def stop(self, now_s: float, by_joints: bool) -> bool:
        """Plan to come to rest, from the last point sent."""
        if state := self._state(now_s):
            self.plan, self.moving = self._planners[1].stop(now_s, *state), True
        return state is not None

    def emit(self, now_s: float) -> Command | None:
        """Return what to send now."""
        if not (self.plan and self.moving):
            return None
        wanted = self.plan.at(now_s)[0]
        command = self._gate.point(now_s, wanted)
        if command and now_s >= self.plan.stamps_s[-1]:
            self.moving = not np.allclose(command.plan.angles[-1], wanted, rtol=0, atol=1e-6)
        return command
