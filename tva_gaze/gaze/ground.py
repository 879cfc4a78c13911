"""Where the world lies in each frame, from the joints and the images together."""

import math
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from ..head.kinematics import Kinematics, Vector, angle_between, rotation_vector
from ..model.records import ODD_STAMP_S
from .heading import Heading
from .quirks import Quirks
from .sway import Sway
from .view import View

_BRIDGED_S = 0.5  # without a pose
_STILL = np.eye(3)


@dataclass(frozen=True, eq=False)
class Footing:
    """One frame's place in time and space."""

    view: View
    """With the robot's quirks, an odd stamp and a missing pose mended."""
    pose: Vector
    restarted: bool = False
    """Nothing that came before belongs with this frame."""
    step_s: float = 0.0
    speed: float = 0.0
    """Of the head, in rad/s."""
    drift: Vector = field(default_factory=lambda: _STILL)
    """The rotation by which the world has turned in the base frame since the last frame."""
    base_rate: Vector | None = None
    """How it will go on turning, if the robot's base does."""
    stuck: bool = False
    """The whole picture is where it was."""


class Ground:
    """Gives each view its footing."""

    def __init__(self, kinematics: Kinematics) -> None:
        self._kinematics, self._sway = kinematics, Sway()
        self.quirks, self.heading = Quirks(), Heading()
        self._last: Footing | None = None
        self._stated = self._rates = np.zeros(2)  # the joints' last angles, and their rates
        self._posed_s = -math.inf

    def step(self, view: View) -> Footing:
        """Take the next frame's view."""
        last = self._last
        if last is None or not self._continues(view, last.view):
            self._sway, self._rates, last = Sway(), np.zeros(2), None
            self.quirks.clear()
        elif view.stamp_s <= last.view.stamp_s:
            # The pose was looked up at the odd stamp, so it is no better.
            stamp_s = last.view.stamp_s + max(last.step_s / 2, 1e-3)
            view = replace(view, stamp_s=stamp_s, angles=None)
        step_s = view.stamp_s - last.view.stamp_s if last else 0.0
        turn = view.odometry.turn_since(last.view.odometry) if last else None
        view = self._mended(view, last, step_s, turn)
        pose = self._kinematics.pose(view.angles_or_ahead)
        self._last = Footing(view, pose, restarted=True)
        if last:
            self._last = self._moved(last, view, pose, step_s, turn)
        return self._last

    def _continues(self, view: View, last: View) -> bool:
        if view.stamp_s < last.stamp_s - ODD_STAMP_S:
            return False
        if view.angles is None:
            return last.angles is None or view.stamp_s - self._posed_s < _BRIDGED_S
        return last.angles is not None

    def _mended(self, view: View, last: Footing | None, step_s: float, turn: Vector | None) -> View:
        angles, quirks = view.angles, self.quirks
        seen = None if turn is None else self._kinematics.pan_and_tilt(rotation_vector(turn))
        if angles is not None:
            self._posed_s = view.stamp_s
        elif last is None or last.view.angles is None:
            return view
        elif seen is None:
            angles = self._stated + self._rates * step_s
        else:
            angles = self._stated + seen / quirks.gain / (math.cos(self._stated[1]), 1)
        self._rates = (angles - self._stated) / step_s if last else self._rates
        self._stated = angles
        quirks.add(view.stamp_s, angles, seen)
        return replace(view, camera=quirks.camera(view.camera), angles=quirks.angles())

    def _moved(
        self, last: Footing, view: View, pose: Vector, step_s: float, turn: Vector | None
    ) -> Footing:
        speed = angle_between(last.pose[:, 2], pose[:, 2]) / step_s
        shown = None if turn is None else rotation_vector(turn)
        stuck, beyond = shown is not None and math.hypot(*shown) < 1e-9, None
        if shown is not None and turn is not None:
            if self.quirks.gain != 1:
                turn = cv2.Rodrigues(shown / (self.quirks.gain, self.quirks.gain, 1))[0]
            # What the images show beyond the joints' part: the base's turn, or backlash.
            beyond = rotation_vector(pose @ turn.T @ last.pose.T)
        told = (
            self.heading.turn(last.view.stamp_s, view.stamp_s) if view.angles is not None else None
        )
        if told is not None:
            beyond = np.array([0, 0, -told] if beyond is None else [*beyond[:2], -told])
        # Neither backlash nor a saccade can put the base's own word in doubt.
        believed = self._sway.add(view.stamp_s, beyond, speed if told is None else 0)
        drift = cv2.Rodrigues(believed)[0] if believed.any() else _STILL
        return Footing(view, pose, False, step_s, speed, drift, self._sway.rate, stuck)
