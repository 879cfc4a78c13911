"""Turns goals into commands. The watchdog says whether to move, and the gate has the last word."""

import math

import numpy as np

from .config import CommandConfig, HeadConfig
from .drives import HORIZON_S, Stream, Trajectories
from .estimate import Estimate
from .gate import Command, Gate
from .goal import AHEAD, Glimpse, Goal
from .hunting import Hunting
from .joints import JointHistory
from .kinematics import Kinematics
from .servos import FAR, Servos
from .watchdog import Watchdog

_MAX_PREDICTION_S = 0.6
_RESTART_S = 0.18  # a trajectory controller stutters at each new message
_BALLISTIC = 0.7  # rad/s: a faster saccade is left to finish
_RESTING = math.radians(1)  # per second
_RETRY_S = 2.0
_CLOCK_STEP_S = 1.0


class Controller:
    """Call `step` at the command rate, and send what it returns.

    Feed `joints` with joint states, and `look` with goals. Nothing is returned while disabled.
    """

    def __init__(
        self,
        head: HeadConfig,
        command: CommandConfig,
        dead_band_deg: float,
        enabled: bool = True,
        joints: JointHistory | None = None,
    ) -> None:
        self.joints, self.kinematics = joints or JointHistory(head, command), Kinematics(head)
        self.enabled = enabled
        self.fault = ""
        """Why the head holds still, or trouble that it had; empty if all is well."""
        self.veto = ""
        """A reason of the caller's own to hold still."""
        self._head, self._command, self._dead_band = head, command, math.radians(dead_band_deg)
        gate = Gate(head, command, self.joints)
        self._drive = (Stream if command.streamed else Trajectories)(gate, self.joints)
        lead_s = head.servo_lag_s * (1 if command.streamed else 1.5)
        self._servos, self._hunting = Servos(head, self.joints, lead_s), Hunting()
        self.watchdog = Watchdog(self.joints, self.kinematics, self._servos)
        self.estimate = None if head.encoders else Estimate(head, self.joints)
        self._goal: Goal | None = None
        self._pursued: Goal | None = None
        self._homing = self._outdated = self._arrived = False
        self._now_s = self._goal_s = self._planned_s = -math.inf

    @property
    def moving(self) -> bool:
        """Tell whether a plan is under way."""
        return self._drive.moving

    @property
    def settled(self) -> bool:
        """Tell whether the head is at rest."""
        calm = self.joints.trusted(self._now_s) and np.abs(self.joints.rates()).max() < _RESTING
        return bool(calm) and not self.moving

    @property
    def notes(self) -> dict[str, str]:
        """Return, by kind, the steady errors that have been measured and allowed for."""
        return self._servos.notes

    def look(self, now_s: float, goal: Goal, glimpse: Glimpse | None = None) -> None:
        """Take a goal that has just arrived, with what its image showed."""
        if not np.abs([*goal.angles, *goal.rates, goal.stamp_s - now_s]).max() < 1e12:  # or NaN
            return
        self._goal, self._goal_s = self._hunting.calmed(goal), now_s
        if glimpse is not None and self.enabled and self.joints.trusted(now_s):
            self.watchdog.see(now_s, goal, glimpse)

    def limit(self, head: HeadConfig) -> None:
        """Apply other limits to the same head. A movement under way is planned again."""
        if head != self._head:
            self._head, self.kinematics, self._outdated = head, Kinematics(head), True
            self._drive.limit(head)

    def home(self) -> bool:
        """Centre the head before following any more goals; tell whether it can."""
        self._homing = self.enabled and not self._reason_to_hold(self._now_s)
        return self._homing

    def enable(self) -> None:
        """Take the head over, from wherever it is, and clear a stop."""
        if self.watchdog.fault or not self.enabled:
            self.watchdog.clear()
            self._servos.clear()
            self._goal = None
        if not self.enabled:
            self._drive.forget()
            self.enabled, self._pursued = True, None

    def disable(self, now_s: float) -> Command | None:
        """Hand the head over; return the one stop to send."""
        stop = None
        if self.enabled:
            self._keep_time(now_s)
            self._drive.stop(now_s, by_joints=not self.watchdog.fault)
            stop = self._drive.emit(now_s)
        self._drive.forget()
        self.enabled, self._homing, self.fault = False, False, self.watchdog.fault
        return stop

    def release(self) -> None:
        """Drop the goal, so that the next steps bring the head to rest."""
        self._goal, self._homing = None, False

    def step(self, now_s: float) -> Command | None:
        """Return the command to send now, if any."""
        step_s, self._now_s = now_s - self._now_s, now_s
        if self.estimate:
            self.estimate.advance(now_s, self._drive.commanded(now_s))
        if not self.enabled or step_s == 0:
            return None
        if not -0.1 < step_s < _CLOCK_STEP_S:
            self._start_over(step_s)
        self._keep_time(now_s)
        if self.joints.trusted(now_s):
            self._observe(now_s, step_s)
        goal = self._usable_goal(now_s)
        if goal is None:
            doubted = self.watchdog.holding or self.watchdog.fault
            if self.moving and self._pursued and self._drive.stop(now_s, by_joints=not doubted):
                self._pursued, self._arrived = None, False
        elif not self._needs_plan(now_s, goal):
            self._homing &= self.moving or not (self._arrived or self._drive.plan is None)
        elif self._drive.follow(now_s, goal):
            self._pursued, self._planned_s = goal, now_s
            self._outdated = self._arrived = False
        if self.estimate and not (self.moving or self.fault) and now_s - self._planned_s > _RETRY_S:
            # Only a command puts it where the estimate says, and its driver may have started late.
            self._pursued, self._planned_s = None, now_s
            self._drive.stop(now_s, by_joints=True)
        return self._drive.emit(now_s)

    def _keep_time(self, now_s: float) -> None:
        if isinstance(self._drive, Stream):
            self._drive.keep_time(now_s)

    def _start_over(self, step_s: float) -> None:
        """After a step of the clock or a long stall, nothing that has a time is worth anything."""
        fault = self.watchdog.fault
        self.watchdog.clear()
        self._servos.clear()
        self.watchdog.fault, self._goal, self._planned_s = fault, None, -math.inf
        if step_s < 0 and not self._command.streamed:
            self._drive.forget()

    def _observe(self, now_s: float, step_s: float) -> None:
        """Compare the joints with the commands, and the images with both."""
        read, commanded = self.joints.latest(), self._drive.commanded(now_s)
        if commanded is not None and not self.moving:
            near = np.abs(commanded - read).max() < FAR
            if self._arrived and not near:  # something else has moved it
                self._drive.forget()
                self._servos.clear()
                commanded = None
            self._arrived = near and (self._arrived or self.settled)
        if commanded is not None:
            self._servos.add(now_s, commanded, read)
            self._hunting.add(now_s, read)
        if self._goal and self.moving and self._pursued:
            angles = read + self.joints.rates() * (now_s - self.joints.newest_s)
            self._servos.learn_lead(now_s, step_s, self._goal, angles)
        self.watchdog.judge(now_s, self.moving)

    def _reason_to_hold(self, now_s: float) -> str:
        # Readings in the wrong unit pass through zero too, so this one lasts.
        self.watchdog.fault = self.watchdog.fault or self.joints.implausible
        return self.watchdog.fault or self.veto or self.joints.trouble(now_s)

    def _usable_goal(self, now_s: float) -> Goal | None:
        """Return the goal to act on, and set `fault`."""
        goal, config, servos = self._goal, self._command, self._servos
        self.fault = self._reason_to_hold(now_s)
        if self.fault or self.watchdog.holding:
            return None
        if servos.stuck_s <= now_s:
            self.fault, self._homing = self._not_arrived(), False
        if self._homing:
            return Goal(now_s, servos.trim, AHEAD)
        if goal is None or now_s - self._goal_s > config.stale_s:
            return None
        if not -config.stale_s < (age_s := self._goal_s - goal.stamp_s) < config.max_age_s:
            self.fault = f"the images' stamps are {age_s:.2f} s behind the clock"
            return None
        lead_s = min(now_s - goal.stamp_s + servos.lead_s, _MAX_PREDICTION_S)
        rates = np.clip(goal.rates, -self._head.max_speed, self._head.max_speed)
        return Goal(now_s, goal.angles + servos.trim + rates * lead_s, rates)

    def _not_arrived(self) -> str:
        text = "the head did not arrive: is it blocked, or are its commands refused?"
        partial = " A controller with further joints needs allow_partial_joints_goal."
        return text if self._command.streamed else text + partial

    def _needs_plan(self, now_s: float, goal: Goal) -> bool:
        plan, pursued, streamed = self._drive.plan, self._pursued, self._command.streamed
        if self._servos.stuck_s <= now_s:
            return now_s - max(self._planned_s, self._servos.stuck_s) > _RETRY_S
        dead_band = max(self._dead_band, self._hunting.dead_band)
        wanted = np.clip(goal.at(now_s + 0.1), self.kinematics.low, self.kinematics.high)
        if plan is None or not self.moving:
            here = self.joints.latest() + self._servos.trim if plan is None else plan.angles[-1]
            return math.dist(wanted, here) > dead_band
        if self._outdated:
            return True
        if pursued is None:
            return streamed
        if not streamed and (
            now_s - self._planned_s < _RESTART_S
            or np.abs(plan.at(now_s)[1] - pursued.rates).max() > _BALLISTIC
        ):
            return False
        if pursued.rates.any() and now_s - self._planned_s > HORIZON_S - 0.25:
            return True
        planned = np.clip(pursued.at(now_s + 0.1), self.kinematics.low, self.kinematics.high)
        return math.dist(wanted, planned) > dead_band * (0.5 if goal.rates.any() else 1)
