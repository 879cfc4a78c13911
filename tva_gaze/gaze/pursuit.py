"""From the target's track to a goal for the head."""

import math
from collections import deque

import numpy as np

from ..head.goal import AHEAD, Goal
from ..head.kinematics import Kinematics, Vector, angle_between
from .view import View

_ANTICIPATION_S = 0.15
_LINGER_S = 0.9
_RATE_STEP_S = 0.05
_HORIZON_S = 0.5  # for which the head is committed to a rate
_MEMORY_S = 0.7
_ENOUGH = 0.4  # of the foretold way: a thing that comes this far is pursued in full
_HARMLESS = math.radians(7)  # a shorter way counts less, as where a slow swing turns about


class _Foresight:
    """How far a track's velocity has lately foretold its way.

    A thing that is waved about turns before the head has answered, and its rate flings the head.
    """

    def __init__(self) -> None:
        self._past: deque[tuple[float, Vector, Vector]] = deque(maxlen=256)
        self._come = 1.0

    def trust(self, stamp_s: float, direction: Vector, velocity: Vector) -> float:
        """Take the present state; return the share of `velocity` to act on."""
        if self._past and not 0 <= stamp_s - self._past[-1][0] < _HORIZON_S:
            self._past.clear()
        self._past.append((stamp_s, direction.copy(), velocity))
        while stamp_s - self._past[0][0] > _HORIZON_S:
            then_s, place, rate = self._past.popleft()
            way = rate * (stamp_s - then_s)
            short = float(way @ (way - (direction - place)) / max(float(way @ way), _HARMLESS**2))
            pace = min((self._past[0][0] - then_s) / _MEMORY_S, 1)
            self._come += (1 - min(max(short, 0), 2) - self._come) * pace
        return min(max(self._come / _ENOUGH, 0), 1)


class Pursuit:
    """Aims at a track, with its rate if that is more than noise."""

    def __init__(self, kinematics: Kinematics) -> None:
        self._kinematics = kinematics
        self._pursuing, self._foresight = False, _Foresight()
        self._track_id, self._centre, self._centre_s = 0, np.zeros(3), 0.0
        self._travelled_s = -math.inf

    def _lingers(self, track: np.void, stamp_s: float, dead_band_deg: float) -> bool:
        """Update the track's recent mean direction; tell whether it only jitters about that."""
        direction, centre = track["direction"], self._centre
        if self._track_id != track["id"]:
            centre, self._travelled_s, self._foresight = direction, -math.inf, _Foresight()
        elif angle_between(centre, direction) > 1.5 * math.radians(dead_band_deg):
            centre, self._travelled_s = direction, stamp_s
        share = min(max(stamp_s - self._centre_s, 0) / _LINGER_S, 1)
        centre = centre + (direction - centre) * share
        self._track_id, self._centre_s = int(track["id"]), stamp_s
        self._centre = centre / math.hypot(*centre)
        return stamp_s - self._travelled_s >= _LINGER_S

    def goal(
        self, track: np.void, view: View, base_rate: Vector | None, dead_band_deg: float
    ) -> Goal:
        """Return where to point. `base_rate` is how the world turns, if the robot's base does."""
        lingers = self._lingers(track, view.stamp_s, dead_band_deg)
        direction = self._centre if lingers and track["dynamic"] else track["direction"]
        angles = self._kinematics.aim(direction, view.angles_or_ahead[0])
        noise = 1.5 * math.sqrt(track["covariance"][2])
        least = max(math.radians(1.5 if track["dynamic"] else 4), noise)
        moves = math.hypot(*track["velocity"]) > least or (self._pursuing and track["dynamic"])
        self._pursuing = moves and not lingers
        # The mean rate over the time that the head needs to answer.
        velocity = (track["velocity"] + track["acceleration"] * _ANTICIPATION_S) * self._pursuing
        velocity = velocity * self._foresight.trust(view.stamp_s, track["direction"], velocity)
        if base_rate is not None:
            velocity = velocity + np.cross(base_rate, direction)
        if not velocity.any():
            return Goal(view.stamp_s, angles, AHEAD)
        later = direction + velocity * _RATE_STEP_S
        change = self._kinematics.aim(later / math.hypot(*later), angles[0]) - angles
        return Goal(view.stamp_s, angles, ((change + math.pi) % math.tau - math.pi) / _RATE_STEP_S)
