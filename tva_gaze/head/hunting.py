"""Notices a head that goes to and fro about one place, and calms it.

Coarse servos do so between two steps. With a lag that nothing could measure, the head's own
movement looks like the target's, and pursuing that feeds it.
"""

import math
from collections import deque

import numpy as np

from .goal import AHEAD, Goal
from .kinematics import Vector

_REVERSAL = math.radians(0.45)
_REVERSALS, _WITHIN_S = 3, 2.0
_AWAY = math.radians(5)
_RECALL_S = 3.0  # a goal that was away since then is a mover's, which may well turn about
_STEP = math.radians(0.55)  # by which each further reversal widens the dead band, up to three


class Hunting:
    """While the head hunts, goals lose their rates and the dead band widens."""

    def __init__(self) -> None:
        self.dead_band = 0.0
        self._centre: Vector | None = None
        self._extremes, self._ways = [0.0, 0.0], [0.0, 0.0]
        self._reversals = [deque([-math.inf] * _REVERSALS, _REVERSALS) for _ in range(2)]
        self._goals: deque[Goal] = deque(maxlen=1024)

    def add(self, now_s: float, angles: Vector) -> None:
        """Take the joints' angles. A trajectory's commands go to and fro in any pursuit."""
        for axis, angle in enumerate(angles.tolist()):
            change, reversals = angle - self._extremes[axis], self._reversals[axis]
            if change * self._ways[axis] < 0 and abs(change) > _REVERSAL:
                reversals.append(now_s)
                if now_s - reversals[0] < _WITHIN_S and self._goals:
                    self._hunts_about(np.mean([goal.angles for goal in self._goals], axis=0))
            if change * self._ways[axis] > 0 or abs(change) > _REVERSAL:
                self._extremes[axis], self._ways[axis] = angle, math.copysign(1, change)

    def _hunts_about(self, centre: Vector) -> None:
        if all(math.dist(goal.angles, centre) < _AWAY for goal in self._goals):
            self._centre = centre
            self.dead_band = float(np.clip(self.dead_band + _STEP, 2 * _STEP, 3 * _STEP))

    def calmed(self, goal: Goal) -> Goal:
        """Return the goal to act on. One that has left the place ends the hunt."""
        self._goals.append(goal)
        while abs(goal.stamp_s - self._goals[0].stamp_s) > _RECALL_S:
            self._goals.popleft()
        if self._centre is not None and math.dist(goal.angles, self._centre) > _AWAY:
            self._centre, self.dead_band = None, 0.0
        return goal if self._centre is None else Goal(goal.stamp_s, goal.angles, AHEAD)
