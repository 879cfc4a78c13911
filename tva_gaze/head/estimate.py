"""Joint states for a head that has none, from its commands and its servos' lag."""

import math

import numpy as np

from .config import HeadConfig
from .joints import JointHistory
from .kinematics import Kinematics, Vector


class Estimate:
    """Stands in for the encoders. The images correct what it gets wrong."""

    def __init__(self, head: HeadConfig, joints: JointHistory) -> None:
        self._head, self._joints, self._kinematics = head, joints, Kinematics(head)
        self.angles = np.clip(np.zeros(2), self._kinematics.low, self._kinematics.high)
        self._now_s = math.inf

    def advance(self, now_s: float, commanded: Vector | None) -> None:
        """Add a reading, given the command that has stood since the last one."""
        step_s, self._now_s = now_s - self._now_s, now_s
        if commanded is not None and step_s > 0:
            share = -math.expm1(-step_s / max(self._head.servo_lag_s, 1e-3))
            self.angles = self.angles + (commanded - self.angles) * share
        self._joints.add(now_s, self._head.joints, self._kinematics.to_joints(self.angles).tolist())
