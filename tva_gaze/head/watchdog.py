"""The head goes on moving only while moving helps.

On a doubt it holds still and watches. If the world then moves by itself, that was the reason. If
not, the head stops: at once for a cause that explains what was seen, else at the second doubt.
"""

import math

import numpy as np

from . import causes
from .goal import Glimpse, Goal
from .joints import JointHistory
from .kinematics import Kinematics, Vector
from .servos import Servos
from .witness import TargetWitness, Witness, extent

_ON_TARGET, _OFF_TARGET = math.radians(2), math.radians(3)
_ARRIVED_S, _PASSING = 0.12, math.radians(8)  # per second: on target, and not just passing it
_FLED = math.radians(4)
_MIN_TRAVEL = math.radians(2)
_BEYOND_SLACK = math.radians(5.5)  # more than backlash could hide from the images
_CHECK_S, _CHASE_S = 0.06, 2.0
_SHAKES, _SHAKE_STEP_S = 2.5, 0.1  # ways across its own path, sampled so that noise adds little
_RESTING = math.radians(3)  # per second
_SETTLE_S, _WATCH_S, _CONFIRM_S = 0.15, 0.25, 1.2
_LIVELY = math.radians(0.8)  # what the world must move within a watch to count as moving
_EXCUSE_S = 20.0
_MAX_DOUBTS = 1.8
_STILL, _UNSEEN, _MOVED = 1.2, 0.8, 0.3  # what a doubt counts, by how the world then was


class Watchdog:
    """Call `see` with each goal, and `judge` at each step."""

    def __init__(self, joints: JointHistory, kinematics: Kinematics, servos: Servos) -> None:
        self._joints, self._kinematics, self._servos = joints, kinematics, servos
        self._background, self._target = Witness(joints), TargetWitness(joints)
        self.fault = ""
        """Why the head is stopped until `clear`."""
        self.clear()

    def clear(self) -> None:
        """Start afresh."""
        self.fault, self._doubts, self._allowance = "", 0.0, 0.0
        self._last: tuple[float, Glimpse] | None = None
        self._error, self._excused_s, self._hidden = 0.0, -math.inf, False
        self._proven = False  # a move has once brought a target to the centre
        self._first: Vector | None = None
        self._resume(-math.inf)

    def _resume(self, now_s: float) -> None:
        self.holding = False
        """The head must hold still while a doubt is looked into."""
        self._background.clear()
        self._target.clear()
        self._nearest = math.inf, np.zeros(2)  # a still target's least error, and the angles then
        self._helped_s = self._off_s = self._checked_s = self._rested_s = self._resumed_s = now_s

    def see(self, now_s: float, goal: Goal, glimpse: Glimpse) -> None:
        """Take a goal, with what its image showed."""
        last, self._last = self._last, (goal.stamp_s, glimpse)
        if last is None:
            self._helped_s = self._off_s = now_s
            return
        if glimpse.target_id != last[1].target_id:
            self._nearest = math.inf, self._nearest[1]
        (then_s, before), pan_and_tilt = last, self._kinematics.pan_and_tilt
        if (turn := glimpse.turn_since(before)) is not None:
            self._background.add(then_s, goal.stamp_s, pan_and_tilt(turn))
        hidden, self._hidden = self._hidden, glimpse.record == before.record
        shift = None if hidden or self._hidden else glimpse.target_turn_since(before)
        if shift is not None:
            self._target.add(then_s, goal.stamp_s, pan_and_tilt(shift))
        angles = self._joints.angles(goal.stamp_s)
        self._error = 0.0 if angles is None else math.dist(angles, goal.angles)
        self._off_s = now_s if self._error > _ON_TARGET or shift is None else self._off_s
        steady = shift is not None and math.hypot(*shift) < _PASSING * (goal.stamp_s - then_s)
        arrived = steady and now_s - self._off_s >= _ARRIVED_S
        if arrived or not (glimpse.target_id or before.target_id):
            self._helped_s = now_s
        if arrived and not self.holding:
            self._doubts = 0.0
        if shift is not None and angles is not None and not self._proven:
            if self._error < self._nearest[0] and not goal.rates.any() and steady:
                self._nearest = self._error, angles
            self._first = angles if self._first is None else self._first
            self._proven = arrived and math.dist(angles, self._first) > _OFF_TARGET

    def judge(self, now_s: float, commanding: bool) -> None:
        """Bring `holding` and `fault` up to date."""
        step_s = now_s - self._checked_s
        if self.fault or self._last is None or step_s < _CHECK_S:
            return
        self._checked_s, fading = now_s, math.exp(-step_s / _EXCUSE_S)
        self._allowance, self._doubts = self._allowance * fading, self._doubts * fading
        if commanding or np.abs(self._joints.rates()).max() > _RESTING:
            self._rested_s = now_s + _SETTLE_S * commanding
        if self.holding:
            self._look_into_it(now_s)
        elif now_s - self._rested_s < _CONFIRM_S:
            doubts = self._view_disagrees, self._target_flees, self._chases_in_vain, self._shakes
            self.holding = any(doubt(now_s) for doubt in doubts)

    def _commanded(self, since_s: float) -> Vector:
        path = [row[1:] for row in self._servos.commands if row[0] >= since_s]
        return np.diff(np.reshape(path, (-1, 2)), axis=0)

    def _blind(self, since_s: float) -> bool:
        return len(self._background.since(since_s)) <= len(self._target.since(since_s)) / 2

    def _witness(self, since_s: float) -> Witness:
        """Return the background, unless it was too plain or blurred to show most of the turning."""
        shown, own = self._background.since(since_s), self._target.since(since_s)
        ways = np.hypot(own[:, 2], own[:, 3])
        missed = ways[~np.isin(own[:, 1], shown[:, 1])].sum()
        return self._target if self._blind(since_s) or missed > ways.sum() / 2 else self._background

    def _view_disagrees(self, now_s: float) -> bool:
        """Tell whether the view has not shifted as the joints say."""
        if self._background.unseen() > _BEYOND_SLACK:
            return True
        if self._error < _OFF_TARGET or extent(self._commanded(now_s - 1)) < _MIN_TRAVEL:
            return False
        return self._witness(now_s - 1).discrepancy(now_s) > self._allowance

    def _target_flees(self, now_s: float) -> bool:
        """Tell whether a head that has never reached a target gets farther from a still one."""
        least, angles = self._nearest
        if self._proven or now_s < self._excused_s or self._error < least + _FLED:
            return False
        return self._blind(now_s - 1) and math.dist(self._joints.latest(), angles) > _FLED

    def _chases_in_vain(self, now_s: float) -> bool:
        """Tell whether the head has long been moving for a target without coming to it."""
        chased_s = now_s - max(self._helped_s, self._excused_s)
        if self._servos.stuck_s <= now_s:  # harmless, unless the view moves all the same
            seen = self._witness(now_s - _CHASE_S).since(now_s - _CHASE_S)[:, 2:]
            return bool(now_s > self._excused_s and extent(seen) > _OFF_TARGET)
        if chased_s < _CHASE_S / (1 + self._doubts):
            return False
        steps = self._commanded(now_s - chased_s)
        way = float(np.hypot(*steps.T).sum())
        # To and fro; a slow head goes straight.
        return way > _MIN_TRAVEL + 1.5 * float(extent(steps))

    def _shakes(self, now_s: float) -> bool:
        """Tell whether the head goes to and fro, so that passing its target seems like arriving."""
        since_s = max(now_s - _CHASE_S, self._resumed_s, self._excused_s)
        if since_s > now_s - _CHASE_S / 2:
            return False
        steps = np.diff(self._joints.trace(np.arange(since_s, now_s, _SHAKE_STEP_S)), axis=0)
        return bool(np.hypot(*steps.T).sum() > _MIN_TRAVEL + _SHAKES * extent(steps))

    def _look_into_it(self, now_s: float) -> None:
        """Once the head is at rest, see what the world does by itself, and decide."""
        rest_s, witness = now_s - self._rested_s, self._witness(-math.inf)
        watched = witness.since(self._rested_s)
        if rest_s < _CONFIRM_S and np.diff(watched[:, :2]).sum() < _WATCH_S:
            return
        steps = witness.since(-math.inf)
        cause, gain = causes.likeliest(witness, steps, 1.0 if len(watched) else 0.05)
        if self._background.unseen() > _BEYOND_SLACK:
            cause = causes.FROZEN_PICTURE
        if cause and rest_s < _CONFIRM_S:
            return  # late images, or a swaying base, can look like anything for a second
        # With nothing seen at rest, the frames from before the move must tell.
        calm = watched[watched[:, 1] > watched[-1, 1] - 0.5] if len(watched) else steps[:2]
        moved = float(extent(calm[:, 2:]))
        if not cause:  # the target's own moving explains a chase too
            by_itself = self._target.since(max(self._rested_s, now_s - 0.6))
            moved = max(moved, float(extent(by_itself[:, 2:])))
        span_s = max(np.diff(calm[:, :2]).sum(), 1e-3)
        if moved > _LIVELY * min(span_s / _WATCH_S, 1):
            self._allowance = max(1.5 * self._allowance, 0.5 * moved / span_s)
            self._doubts, self._excused_s, cause = self._doubts + _MOVED, now_s + _EXCUSE_S / 2, ""
        elif self._off_s > now_s - _WATCH_S or not len(watched):  # else the move did help
            self._doubts += _STILL if len(watched) else _UNSEEN
        if cause or self._doubts >= _MAX_DOUBTS:
            self.fault = cause or causes.last_resort(gain)
        self._resume(now_s)
