"""The last step before any command. It trusts nothing that came before it."""

import math
from dataclasses import dataclass

import numpy as np

from .config import CommandConfig, HeadConfig
from .goal import AHEAD
from .joints import JointHistory
from .kinematics import Kinematics, Vector
from .planning import Plan, hermite

_LATE_S = 0.015  # by which a command may be delivered
_UNKNOWN_SAG = 0.04  # rad between the joints and a command that someone else gave
_RESERVE = 0.98  # of the limits, for what lies between the samples of a spline
_SAMPLES = np.linspace(0, 1, 17)[:, None, None, None]
_HICCUP_TICKS, _STALL_S = 1.5, 0.12


@dataclass(frozen=True, eq=False)
class Command:
    """What has passed the gate. A trajectory controller gets every point of `plan` but the first.

    For any other head, `plan` is the step from the last point sent to the one to send now.
    """

    stamp_s: float
    plan: Plan


class Gate:
    """Lets a command pass only if it keeps the limits, however the head carries it out."""

    def __init__(self, head: HeadConfig, command: CommandConfig, joints: JointHistory) -> None:
        self.head, self._config, self._joints = head, command, joints
        self.sent: Plan | None = None
        """What a controller that starts from its last command is doing; None if unknown."""

    def forget(self) -> None:
        """Note that something else has commanded the head."""
        self.sent = None

    def _room(self, start: Vector, margin: float) -> tuple[Vector, Vector]:
        """Return the lowest and highest angles. A head outside them may only move inward."""
        limits = Kinematics(self.head)
        spare = self.head.limit_margin - margin + 1e-9
        return np.minimum(limits.low - spare, start), np.maximum(limits.high + spare, start)

    def _starts(self, now_s: float) -> tuple[Vector, Vector] | None:
        """Return the corners of a box of angles and rates that holds the controller's start.

        It may start from the measured state, from the measured position at rest, or from its last
        command; and a little later than now.
        """
        angles, rates = [], [AHEAD]
        if self._joints.trusted(now_s):
            read, rate = self._joints.latest(), self._joints.rates()
            angles += [read, read + rate * (now_s + _LATE_S - self._joints.newest_s)]
            rates.append(rate)
            if self.sent is None:
                unknown = read + rate * (self.head.servo_lag_s * 2)
                angles += [unknown - _UNKNOWN_SAG, unknown + _UNKNOWN_SAG]
        if self.sent is not None:
            # Without joint states, the command of a moment ago stands in for them.
            for since_s in (0.0 if angles else -self.head.servo_lag_s, _LATE_S):
                angle, rate = self.sent.at(now_s + since_s)
                angles.append(angle)
                rates.append(rate)
        if not angles:
            return None
        low, high = np.min(angles, axis=0), np.max(angles, axis=0)
        most = _RESERVE * self.head.max_speed
        slow, fast = np.clip([np.min(rates, axis=0), np.max(rates, axis=0)], -most, most)
        return np.array([low, low, high, high]), np.array([slow, fast, slow, fast])

    def trajectory(self, now_s: float, plan: Plan) -> Command | None:
        """Pass a whole plan, or refuse it; the last one passed then runs out, and ends at rest."""
        starts, spans_s = self._starts(now_s), np.diff([now_s, *plan.stamps_s[1:]])[:, None]
        if starts is None or not len(spans_s) or not spans_s.min() > 0 or plan.rates[-1].any():
            return None
        trusted = self._joints.trusted(now_s)
        here = self.sent.at(now_s)[0] if self.sent and not trusted else self._joints.latest()
        angles, rates = np.repeat([[plan.angles], [plan.rates]], 4, axis=1)
        angles[:, 0], rates[:, 0] = starts
        ends = angles[:, :-1], rates[:, :-1], angles[:, 1:], rates[:, 1:]
        path, speed, acceleration = hermite(*ends, spans_s, _SAMPLES)
        low, high = self._room(here, 0)
        low, high = np.minimum(low, starts[0][0]), np.maximum(high, starts[0][-1])
        inner_low, inner_high = self._room(here, self.head.limit_margin)
        if not (  # written so that NaN fails
            ((inner_low <= plan.angles[1:]) & (plan.angles[1:] <= inner_high)).all()
            and ((low - 1e-9 <= path) & (path <= high + 1e-9)).all()
            and np.abs(speed).max() <= _RESERVE * self.head.max_speed + 1e-9
            and np.abs(acceleration).max() <= _RESERVE * self.head.max_acceleration
        ):
            return None
        self.sent = plan.starting(*(self.sent.at(now_s) if self.sent else (here, plan.rates[0])))
        return Command(now_s, plan)

    def beat(self, now_s: float) -> tuple[float, Vector]:
        """Return the time that a stream's next point may cover, and the rates that it starts with.

        After a hiccup that is one tick, and after a stall or a step of the clock, from rest.
        """
        tick_s = 1 / self._config.rate_hz
        since_s = now_s - self.sent.stamps_s[-1] if self.sent else math.inf
        moving = self.sent is not None and 0 <= since_s <= tick_s + _STALL_S
        rates = self.sent.rates[-1] if self.sent and moving else AHEAD
        return since_s if 0 <= since_s <= _HICCUP_TICKS * tick_s else tick_s, rates

    def point(self, now_s: float, wanted: Vector) -> Command | None:
        """Pass a stream's next point, held to what the limits allow after the last one."""
        (span_s, rates), head, sent = self.beat(now_s), self.head, self.sent
        if not span_s or not np.isfinite(wanted).all() or not (sent or self._joints.trusted(now_s)):
            return None
        last = sent.angles[-1] if sent else self._joints.latest()
        before_s = sent.stamps_s[1] - sent.stamps_s[0] if sent else span_s
        most = head.max_acceleration * (before_s + span_s) / 2
        rates = np.clip((wanted - last) / span_s, rates - most, rates + most)
        rates = np.clip(rates, -head.max_speed, head.max_speed)
        angles = np.clip(last + rates * span_s, *self._room(last, head.limit_margin / 2))
        rates = (angles - last) / span_s
        self.sent = Plan([now_s - span_s, now_s], np.array([last, angles]), np.array([rates] * 2))
        return Command(now_s, self.sent)
