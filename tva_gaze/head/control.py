"""Shapes goals into commands, and guards the head."""

import math
from dataclasses import dataclass

import numpy as np

from .agreement import Agreement
from .config import CommandConfig, HeadConfig
from .goal import AHEAD, Goal, Odometry
from .joints import JointHistory
from .kinematics import Kinematics, Vector
from .planning import Plan, Planner

_HORIZON_S = 0.7  # of pursuit: the head brakes by itself if no new plan comes
_MAX_PREDICTION_S = 0.6
_RESTART_S = 0.18  # a trajectory controller stutters at each new message
_BALLISTIC = 0.7  # rad/s: a faster saccade is left to finish
_ARRIVED = math.radians(3)
_RESTING = math.radians(1)  # per second
_ARRIVAL_S = 2.0
_LEARNING_SPEED = math.radians(5)
_LEARNING_S = 0.8
_MAX_LEAD_S = 0.25
_CHECK_S = 0.1


@dataclass(frozen=True, eq=False)
class Command:
    """Send `plan` from `stamp_s` on: whole to a trajectory controller, else its present point."""

    stamp_s: float
    plan: Plan


class Controller:
    """Call `step` at the command rate, and send what it returns.

    Feed `joints` with joint states, and `look` with goals. Nothing is returned while disabled.
    """

    def __init__(
        self, head: HeadConfig, command: CommandConfig, dead_band_deg: float, enabled: bool = True
    ) -> None:
        self.joints = JointHistory(head)
        self.kinematics = Kinematics(head)
        self.enabled = enabled
        self.fault = ""
        """Why the head holds still, or trouble that it had; empty if all is well."""
        self._head, self._command, self._dead_band = head, command, math.radians(dead_band_deg)
        self._streaming = command.streamed
        self._planner = Planner(head)
        self._agreement = Agreement(self.joints, self.kinematics.mount)
        self._lead_s = head.servo_lag_s * (1 if self._streaming else 1.5)
        self._goal: Goal | None = None
        self._pursued: Goal | None = None
        self._plan: Plan | None = None
        self._rested_at: Vector | None = None
        self.disagreement = ""
        """How the images contradict the joints. It stops the head until `enable` is called."""
        self.veto = ""
        """A reason of the caller's own to hold still."""
        self._late = ""
        self._homing = self._plan_sent = self._outdated = False
        self._now_s = self._goal_s = self._checked_s = -math.inf

    @property
    def moving(self) -> bool:
        """Tell whether a plan is under way."""
        return self._plan is not None and not self._plan_sent

    @property
    def settled(self) -> bool:
        """Tell whether the head is at rest."""
        fresh = self._measured(self._now_s) is not None
        return fresh and not self.moving and bool(np.abs(self.joints.rates()).max() < _RESTING)

    def look(self, now_s: float, goal: Goal, odometry: Odometry | None = None) -> None:
        """Take a goal that has just arrived, with the odometry of its image."""
        if not np.abs([*goal.angles, *goal.rates, goal.stamp_s - now_s]).max() < 1e12:  # or NaN
            return
        self._goal, self._goal_s = goal, now_s
        if odometry is not None:
            self._agreement.add(goal.stamp_s, odometry)

    def limit(self, head: HeadConfig) -> None:
        """Apply other limits to the same head. A movement under way is planned again."""
        if head != self._head:
            self._head, self.kinematics, self._planner = head, Kinematics(head), Planner(head)
            self._outdated = True

    def home(self) -> bool:
        """Centre the head before following any more goals; tell whether it can."""
        self._homing = (
            self.enabled
            and not (self.disagreement or self.veto)
            and self._measured(self._now_s) is not None
        )
        return self._homing

    def enable(self) -> None:
        """Take the head over, from wherever it is, and clear a latched fault."""
        self.disagreement = ""
        self._agreement.clear()
        if not self.enabled:
            self.enabled, self._plan, self._pursued, self._goal = True, None, None, None

    def disable(self, now_s: float) -> Command | None:
        """Hand the head over; return the one stop to send."""
        stop = self._stop(now_s) if self.enabled else None
        self.enabled, self._homing, self._plan, self._pursued = False, False, None, None
        self.fault = self.disagreement
        return stop

    def release(self) -> None:
        """Drop the goal, so that the next steps bring the head to rest."""
        self._goal, self._homing = None, False

    def _measured(self, now_s: float) -> tuple[Vector, Vector] | None:
        newest_s = self.joints.newest_s
        if not abs(now_s - newest_s) <= self._command.stale_s:
            return None
        angles = self.joints.angles(min(now_s, newest_s + 0.1))
        return None if angles is None else (angles, self.joints.rates())

    def _state(self, now_s: float) -> tuple[Vector, Vector] | None:
        """Return where a plan starts: a stream from itself, a trajectory from the joints."""
        measured = self._measured(now_s)
        if self._plan is not None and (self._streaming or measured is None):
            return self._plan.at(now_s)
        if measured is None:
            return None
        if self._streaming:
            return self.joints.latest(), AHEAD
        # Extrapolation must not carry the start past a limit that the head itself has kept.
        read = self.joints.latest()
        low, high = np.minimum(self.kinematics.low, read), np.maximum(self.kinematics.high, read)
        angles = np.clip(measured[0], low, high)
        return angles, self._planner.feasible(angles, measured[1])

    def _adopt(self, plan: Plan, pursued: Goal | None) -> Command:
        self._plan, self._pursued, self._plan_sent, self._rested_at = plan, pursued, False, None
        self._outdated = False
        return Command(plan.stamps_s[0], plan)

    def _stop(self, now_s: float) -> Command | None:
        state = self._state(now_s)
        return None if state is None else self._adopt(self._planner.stop(now_s, *state), None)

    def _usable_goal(self, now_s: float) -> Goal | None:
        """Return the goal to act on, and set `fault`."""
        goal, config = self._goal, self._command
        self.fault = self.disagreement or self.veto
        if self.fault:
            return None
        if self._measured(now_s) is None:
            self.fault = f"no fresh joint states of {' and '.join(self._head.joints)}"
            return None
        self.fault = self._late
        if self._homing:
            return Goal(now_s, AHEAD, AHEAD)
        if goal is None or now_s - self._goal_s > config.stale_s:
            return None
        if not -config.stale_s < self._goal_s - goal.stamp_s < config.max_age_s:
            self.fault = (
                f"the images' stamps are {self._goal_s - goal.stamp_s:.2f} s behind the clock"
            )
            return None
        lead_s = min(now_s - goal.stamp_s + self._lead_s, _MAX_PREDICTION_S)
        rates = np.clip(goal.rates, -self._head.max_speed, self._head.max_speed)
        return Goal(now_s, goal.angles + rates * lead_s, rates)

    def _learn_lead(self, now_s: float, step_s: float) -> None:
        """Lead a moving goal by as much as the joints turn out to trail it."""
        goal, angles = self._goal, self.joints.angles(now_s)
        if goal is None or angles is None or not self.moving or self._pursued is None:
            return
        speed, error = math.hypot(*goal.rates), goal.at(now_s) - angles
        if speed > _LEARNING_SPEED and math.hypot(*error) < _ARRIVED + 0.1 * speed:
            trail_s = float(error @ goal.rates) / speed**2
            self._lead_s += min(max(trail_s, -0.1), 0.1) * min(step_s, 0.1) / _LEARNING_S
            self._lead_s = min(max(self._lead_s, 0.0), _MAX_LEAD_S + self._head.servo_lag_s)

    def _needs_plan(self, now_s: float, goal: Goal) -> bool:
        plan, pursued = self._plan, self._pursued
        wanted = np.clip(goal.at(now_s + 0.1), self.kinematics.low, self.kinematics.high)
        if plan is None or not self.moving:
            here = self.joints.trace(now_s) if plan is None else plan.angles[-1]
            return math.dist(wanted, here) > self._dead_band
        if self._outdated:
            return True
        if pursued is None:
            return self._streaming
        if not self._streaming and (
            now_s - plan.stamps_s[0] < _RESTART_S
            or np.abs(plan.at(now_s)[1] - pursued.rates).max() > _BALLISTIC
        ):
            return False
        if pursued.rates.any() and now_s - plan.stamps_s[0] > _HORIZON_S - 0.25:
            return True
        planned = np.clip(pursued.at(now_s + 0.1), self.kinematics.low, self.kinematics.high)
        return math.dist(wanted, planned) > self._dead_band * (0.5 if goal.rates.any() else 1)

    def _watch_arrival(self, now_s: float) -> None:
        """Notice a head that never arrives, or that something else has moved since."""
        measured = self._measured(now_s)
        if self._plan is None or self.moving or measured is None:
            return
        angles, overdue_s = measured[0], now_s - self._plan.stamps_s[-1]
        off = math.dist(angles, self._plan.angles[-1])
        if self._rested_at is not None:
            if math.dist(angles, self._rested_at) > _ARRIVED:
                self._plan = None
        elif off < _ARRIVED:
            self._rested_at, self._late, self._homing = self._plan.angles[-1], "", False
        elif overdue_s > _ARRIVAL_S:
            self._late = f"the head did not arrive: it is {math.degrees(off):.0f} degrees off"
            self._plan, self._homing = None, False

    def step(self, now_s: float) -> Command | None:
        """Return the command to send now, if any."""
        if now_s < self._now_s - 0.1:  # the clock went back
            self._plan = self._pursued = self._goal = None
            self._checked_s = -math.inf
        step_s, self._now_s = now_s - self._now_s, now_s
        if not self.enabled or step_s == 0:
            return None
        self._learn_lead(now_s, step_s)
        self._watch_arrival(now_s)
        goal = self._usable_goal(now_s)
        if (
            goal is not None
            and self._plan
            and self._checked_s + _CHECK_S <= now_s < self._plan.stamps_s[-1] + 2
        ):
            self._checked_s, self.disagreement = now_s, self._agreement.fault()
            goal = self._usable_goal(now_s)
        command = None
        if goal is None:
            if self.moving and self._pursued is not None:
                command = self._stop(now_s)
        elif self._needs_plan(now_s, goal) and (state := self._state(now_s)):
            plan = self._planner.follow(now_s, state, goal.at, goal.rates, now_s + _HORIZON_S)
            command = self._adopt(plan, goal)
        elif (
            self._homing and not self.moving and (self._plan is None or self._rested_at is not None)
        ):
            self._homing = False
        if self._plan is not None and not self._plan_sent:
            self._plan_sent = now_s >= self._plan.stamps_s[-1]
            if self._streaming:
                return Command(now_s, self._plan)
        return command
