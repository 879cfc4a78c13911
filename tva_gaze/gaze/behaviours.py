"""The three ways to choose a target over time."""

import math
from dataclasses import dataclass

import numpy as np

from ..head.kinematics import Kinematics, Vector, angle_between
from ..model.records import Array
from .config import GazeConfig

_SETTLED = math.radians(3)  # per second
_PASSING = math.radians(6)  # per second
_RIVAL_S = 0.3
_LOOK_S = 0.35  # at each stop of a sweep, so that motion can show
_INHIBITED = math.radians(3)
_VISITS, _VAIN_VISITS = 24, 2  # between two stops of a sweep, so that every sweep ends


@dataclass(frozen=True)
class Situation:
    """What a behaviour decides on."""

    now_s: float
    tracks: dict[int, np.void]
    """By id: the target, if it is still known and within reach, and every candidate."""
    candidates: list[np.void]
    """Tracks that match the task and are within reach, heaviest first."""
    axis: Vector | None
    """Where the camera points; None if it cannot be steered, so that arrival is instant."""
    speed: float
    """Of the head, in rad/s."""
    followed_id: int
    """Of the thing that is followed by its appearance, or 0."""
    parts: Array
    """The tracks of its pieces."""
    acquired_id: int
    """Of the target, once a frame has been taken on it; else 0."""
    crossing: bool = False
    """The followed thing is passing another that is known to look like it."""

    @property
    def best(self) -> np.void | None:
        """Return the heaviest candidate that this frame shows."""
        return next((track for track in self.candidates if track["row"] >= 0), None)


class Behaviour:
    """Holds the choice: a `target_id`, or else a `place` to look at, or neither."""

    def __init__(
        self, config: GazeConfig, kinematics: Kinematics, start: Vector, fov: Vector
    ) -> None:
        self._config, self._kinematics, self._start, self._fov = config, kinematics, start, fov
        self.target_id = 0
        self.place: Vector | None = None
        """Pan and tilt. With a target, this overrides pursuit of it."""
        self.state = "searching"
        self.timed_out = False
        """The head did not get to the present choice in time."""
        self._chosen_s = 0.0
        self._arrived_s: float | None = None

    def begin(self, now_s: float, lost: bool) -> None:
        """Take over, from a behaviour that had a target if `lost`."""
        self._chosen_s, self.state = now_s, "lost" if lost else "searching"

    def step(self, situation: Situation) -> None:
        """Revise the choice."""
        raise NotImplementedError

    def stay_on(self, target_id: int, situation: Situation) -> None:
        """Have this target, in place of a step, whatever else there is."""
        if (self.target_id, self.place is None) != (target_id, True):
            self._choose(situation.now_s, target_id)
        if target_id in situation.tracks:
            self._stayed_s(situation)

    @property
    def swept(self) -> float:
        """Return the part of the present sweep that is done, 0..1."""
        return 0.0

    def shift(self, drift: Vector) -> None:
        """Turn what is remembered along with the world."""

    def _choose(self, now_s: float, target_id: int = 0, place: Vector | None = None) -> None:
        if target_id or self.target_id:
            self.state = "fixating" if target_id else "lost"
        self.target_id, self.place = int(target_id), place
        self._chosen_s, self._arrived_s, self.timed_out = now_s, None, False

    def _stayed_s(self, situation: Situation) -> float:
        """Return the time since the head arrived or was given up on; negative before that."""
        if self._arrived_s is None:
            if self.place is None:
                direction, calm = situation.tracks[self.target_id]["direction"], True
            else:
                direction = self._kinematics.pose(self.place)[:, 2]
                calm = situation.speed < _SETTLED
            axis, config = situation.axis, self._config
            there = axis is None or (calm and angle_between(axis, direction) < config.arrival_rad)
            overdue = situation.now_s - self._chosen_s > config.arrival_timeout_s
            self.timed_out = overdue and not there
            if not (there or self.timed_out):
                return -1.0
            self._arrived_s = situation.now_s
        return situation.now_s - self._arrived_s

    def _drop_if_gone(self, situation: Situation) -> None:
        track = situation.tracks.get(self.target_id)
        config, followed = self._config, self.target_id == situation.followed_id
        allowed_s = max(config.keep_s * followed, config.patience_s)
        if self.target_id and (track is None or track["seen_s"] - track["matched_s"] > allowed_s):
            self._choose(situation.now_s)


class Hold(Behaviour):
    """Stays on the best match, and goes back to the start when there is none."""

    _rival: tuple[int, float] = (0, 0.0)

    def step(self, situation: Situation) -> None:
        """Revise the choice."""
        now_s = situation.now_s
        self._drop_if_gone(situation)
        best = situation.best
        if not self.target_id:
            if best is not None:
                self._choose(now_s, best["id"])
            elif self.state == "lost" and now_s - self._chosen_s > self._config.return_after_s:
                self._choose(now_s, place=self._start)
                self.state = "searching"
            elif self.place is not None and self._stayed_s(situation) >= 0:
                self.place = None
            return
        held, stayed_s = situation.tracks[self.target_id], self._stayed_s(situation)
        failing = held["matched_s"] < now_s
        if best is None or not (
            failing or best["weight"] > self._config.switch_margin * held["weight"]
        ):
            self._rival = (0, now_s)
        elif best["id"] != self._rival[0]:
            self._rival = (best["id"], now_s)
        else:
            # A match that appears where the target vanished is most likely the target itself,
            # unless the target is just passing over something that was there already.
            near = (
                angle_between(best["direction"], held["direction"])
                < _INHIBITED + 2 * held["radius"]
            )
            passing = math.dist(held["velocity"], best["velocity"]) > _PASSING and held["dynamic"]
            if failing and near and (passing or situation.crossing):
                return
            heir = failing and near
            free = stayed_s >= self._config.dwell_s and (not failing or held["row"] >= 0)
            if (heir and now_s - held["matched_s"] > (0.1 if held["row"] >= 0 else _RIVAL_S)) or (
                free and now_s - self._rival[1] >= _RIVAL_S
            ):
                self._choose(now_s, best["id"])


class Paper(Behaviour):
    """The papers' cycle: winner, saccade, settle, look again."""

    def step(self, situation: Situation) -> None:
        """Revise the choice."""
        if self.place is None:  # a boxed target was pursued
            self._drop_if_gone(situation)
        if self.target_id and self._stayed_s(situation) < 0.1:
            return
        best = situation.best
        if best is None:
            self._choose(situation.now_s)
        else:
            near_pan = (self._start if self.place is None else self.place)[0]
            self._choose(
                situation.now_s, best["id"], self._kinematics.aim(best["direction"], near_pan)
            )


class Scan(Behaviour):
    """Visits every match once, sweeps the field for more, and only then starts over."""

    def __init__(
        self, config: GazeConfig, kinematics: Kinematics, start: Vector, fov: Vector
    ) -> None:
        super().__init__(config, kinematics, start, fov)
        self._visited: dict[int, tuple[Array, float]] = {}
        self._stops = self._sweep()
        self._stop_count = len(self._stops)
        self._visits = self._fruitful = 0  # since the last stop
        self._found = False  # in this sweep

    @property
    def swept(self) -> float:
        """Return the part of the present sweep that is done, 0..1."""
        return 1.0 if self.state == "swept" else 1 - len(self._stops) / self._stop_count

    def _sweep(self) -> list[Vector]:
        """Return places whose views overlap and cover the reachable field."""
        axes = []
        for low, high, fov in zip(
            self._kinematics.low, self._kinematics.high, self._fov, strict=True
        ):
            edges = np.linspace(low, high, math.ceil((high - low) / (0.7 * fov)) + 1)
            axes.append((edges[1:] + edges[:-1]) / 2)
        return [np.array([pan, tilt]) for pan in axes[0] for tilt in axes[1]]

    def shift(self, drift: Vector) -> None:
        """Turn what is remembered along with the world."""
        self._visited = {i: (drift @ d, radius) for i, (d, radius) in self._visited.items()}

    def _inhibited(self, track: np.void, situation: Situation) -> bool:
        """Inhibition of return holds by identity, and by place where an identity was lost.

        Where one is still seen, it holds for what rests within it, such as the core of a rim.
        """
        for known, (direction, radius) in self._visited.items():
            seen = known in situation.tracks and situation.tracks[known]["row"] >= 0
            reach = (
                min(radius, _INHIBITED) * (not track["dynamic"]) if seen else _INHIBITED + radius
            )
            if known == track["id"] or angle_between(track["direction"], direction) < reach:
                return True
        return False

    def step(self, situation: Situation) -> None:
        """Revise the choice."""
        now_s = situation.now_s
        known = {*self._visited, self.target_id} & situation.tracks.keys()
        parts = situation.parts if self.target_id == situation.followed_id else ()
        for track in (*map(situation.tracks.__getitem__, known), *parts):
            self._visited[int(track["id"])] = track["direction"].copy(), track["usual_length"]
        if self.target_id and self.target_id == situation.acquired_id:
            self._found, self._fruitful = True, self._visits
        self._drop_if_gone(situation)
        if self.target_id and self._stayed_s(situation) < self._config.dwell_s:
            return
        fresh = next((t for t in situation.candidates if not self._inhibited(t, situation)), None)
        tired = self._visits >= min(_VISITS, self._fruitful + _VAIN_VISITS)
        if fresh is not None and (not tired or situation.axis is None):
            self._visits += 1
            self._choose(now_s, fresh["id"])
            return
        if self.place is not None:
            if self._stayed_s(situation) < _LOOK_S:
                return
            self._stops.pop()
            self._visits = self._fruitful = 0
        if situation.axis is None or not self._stops:
            swept = not self._found and situation.axis is not None
            self._choose(now_s)
            self._visited, self._stops, self._found = {}, self._sweep(), False
            self.state = "swept" if swept else "searching"
            return
        axis = situation.axis
        self._stops.sort(key=lambda stop: -angle_between(self._kinematics.pose(stop)[:, 2], axis))
        self._choose(now_s, place=self._stops[-1])
        self.state = "swept" if self.state == "swept" else "searching"


BEHAVIOURS = {"hold": Hold, "scan": Scan, "paper": Paper}
