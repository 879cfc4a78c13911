"""How the joints answer commands: late, short, or not at all."""

import math
from collections import deque

import numpy as np

from .config import HeadConfig
from .goal import Goal
from .joints import JointHistory
from .kinematics import Vector

FAR = math.radians(5)
"""From its command, a joint has not arrived; nearer, it sags."""
_STIRS = math.radians(0.4)
_ANSWER_S = 0.6  # beyond the servos' lag
_CALM_S, _STEADY = 0.3, math.radians(0.1)
_NOTABLE_SAG = math.radians(0.55)  # above what steps of a degree leave
_MAX_TRIMS = 3  # at one place, or a joint that sticks and slips would hunt
_LEARNING_SPEED, _LEARNING_ERROR = math.radians(5), math.radians(3)
_LEARNING_S, _MAX_LEAD_S = 0.8, 0.25


class Servos:
    """Compares the joint states with the commands."""

    def __init__(self, head: HeadConfig, joints: JointHistory, lead_s: float) -> None:
        self._head, self._joints = head, joints
        self.lead_s = lead_s
        """By which to lead a moving goal."""
        self.trim = np.zeros(2)
        """To be added to a goal, since the joints settle that far short."""
        self.notes: dict[str, str] = {}
        self.commands: deque[tuple[float, float, float]] = deque(maxlen=1024)
        """The time, pan and tilt commanded, at each step of the last seconds."""
        self.stuck_s = math.inf
        """Since when a joint has failed to answer its command."""
        self._waiting: list[tuple[float, float] | None] = [None, None]  # since, and the reading
        self._trims, self._trimmed_at = 0, np.zeros(2)

    def clear(self) -> None:
        """Forget the commands so far."""
        self.commands.clear()
        self.stuck_s, self._waiting = math.inf, [None, None]

    def add(self, now_s: float, commanded: Vector, read: Vector) -> None:
        """Take the present command and reading."""
        self.commands.append((now_s, commanded[0], commanded[1]))
        while self.commands[0][0] < now_s - 4:
            self.commands.popleft()
        for axis, waiting in enumerate(self._waiting):
            if waiting and abs(read[axis] - waiting[1]) > _STIRS:
                self._waiting[axis] = None
            elif not waiting and abs(commanded[axis] - read[axis]) > FAR:
                self._waiting[axis] = now_s, read[axis]
        due_s = min((w[0] for w in self._waiting if w), default=math.inf)
        due_s += _ANSWER_S + self._head.servo_lag_s
        self.stuck_s = due_s if due_s <= now_s else math.inf
        if _NOTABLE_SAG < np.abs(commanded - read - self.trim).max() < 2 * FAR:
            self._learn_trim(now_s, commanded, read)

    def _learn_trim(self, now_s: float, commanded: Vector, read: Vector) -> None:
        since_s = now_s - _CALM_S - self._head.servo_lag_s
        recent = np.array([row[1:] for row in self.commands if row[0] >= since_s])
        if self.commands[0][0] > since_s or not self._joints.covers(now_s - _CALM_S):
            return
        short = commanded - read
        calm = np.ptp(recent, axis=0) < 3 * _STEADY
        calm &= np.abs(read - self._joints.trace(now_s - _CALM_S / 2)) < _STEADY
        off = calm & (np.abs(short - self.trim) > _NOTABLE_SAG) & (np.abs(short) < FAR)
        if math.dist(read, self._trimmed_at) > FAR:
            self._trims, self._trimmed_at = 0, read
        if off.any() and self._trims < _MAX_TRIMS:
            self._trims, self.trim = self._trims + 1, np.where(off, short, self.trim)
            axis = int(np.abs(self.trim).argmax())
            name, short_deg = self._head.joints[axis], abs(math.degrees(self.trim[axis]))
            text = f"{name} settles {short_deg:.1f} degrees from its command; allowing for that"
            self.notes.setdefault("sag", text)

    def learn_lead(self, now_s: float, step_s: float, goal: Goal, angles: Vector) -> None:
        """Lead a moving goal by as much as the joints turn out to trail it."""
        speed, error = math.hypot(*goal.rates), goal.at(now_s) - angles
        if speed > _LEARNING_SPEED and math.hypot(*error) < _LEARNING_ERROR + 0.1 * speed:
            trail_s = float(error @ goal.rates) / speed**2
            self.lead_s += min(max(trail_s, -0.1), 0.1) * min(step_s, 0.1) / _LEARNING_S
            self.lead_s = min(max(self.lead_s, 0.0), _MAX_LEAD_S + self._head.servo_lag_s)
