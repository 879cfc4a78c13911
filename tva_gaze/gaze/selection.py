"""From each frame's proto-objects to a target and a goal for the head."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..head.config import HeadConfig
from ..head.goal import AHEAD, Goal
from ..head.kinematics import Kinematics, Vector
from ..model.config import TvaConfig
from ..model.records import Array
from ..model.tasks.task import Task
from ..model.tva import priority_map
from .behaviours import BEHAVIOURS, Behaviour, Situation
from .config import ON_TARGET, GazeConfig
from .ground import Footing, Ground
from .marks import Marks
from .pursuit import Pursuit
from .tracking import Tracker
from .view import View

_POSE_ERROR_S = 0.008  # of the capture time, and from motion blur
_MAX_CANDIDATES = 24


@dataclass(frozen=True, eq=False)
class Decision:
    """What the gaze makes of one frame."""

    objects: Array
    """The priority map, with ids."""
    winner_index: int
    target: Array | None
    """The target's record, as last seen; None while there is none."""
    goal: Goal | None
    """Where to point; None to stay. Absolute only if the view had joint angles."""
    turn: Vector
    """From the optical axis to the goal: left and down, in radians."""
    acquired: bool
    """This is the first frame taken on this target."""
    state: str
    """searching, fixating, lost or swept."""
    timed_out: bool

    @property
    def target_id(self) -> int:
        """Return the target's id, or 0."""
        return 0 if self.target is None else int(self.target["id"][0])


class Gaze:
    """Weighs proto-objects, keeps their identities, and chooses where to look.

    `task` and `config` may be replaced between frames; the choice then starts afresh.
    """

    def __init__(
        self,
        task: Task,
        config: GazeConfig | None = None,
        head: HeadConfig | None = None,
        tva: TvaConfig | None = None,
    ) -> None:
        self.task, self.config = task, config or GazeConfig()
        self._tva, self._kinematics = tva or TvaConfig(), Kinematics(head or HeadConfig())
        self._tracker, self._pursuit = Tracker(), Pursuit(self._kinematics)
        self._behaviour: Behaviour | None = None
        self._chosen_for = (self.task, self.config)
        self._ground, self._marks, self._steerable = Ground(self._kinematics), Marks(), True
        self._start: Vector | None = None
        self.heading = self._ground.heading
        """Takes the base's odometry, if it has any."""
        self._target: Array | None = None
        self._acquired_id = 0

    @property
    def notes(self) -> dict[str, str]:
        """Return, by kind, the robot's steady errors that have been measured and allowed for."""
        marks = {"marks": "ignoring something that turns with the camera: is the lens clean?"}
        return self._ground.quirks.notes | (marks if len(self._marks) else {})

    def start_afresh(self) -> None:
        """Forget the choice, what is out of sight and the place to go back to."""
        self._tracker.keep_seen()
        self._behaviour = self._start = None

    def _advance(self, view: View) -> Footing:
        """Move what is remembered to this frame."""
        gain = self._ground.quirks.gain
        footing = self._ground.step(view)
        if footing.restarted or gain != self._ground.quirks.gain:  # every direction was wrong
            self._tracker.clear()
            self._behaviour = None
        elif self._behaviour:
            self._behaviour.shift(footing.drift)
        self._tracker.predict(footing.drift, footing.step_s)
        return footing

    def _current_behaviour(self, view: View) -> Behaviour:
        if self._start is None and view.angles is not None:
            self._start = np.clip(view.angles, self._kinematics.low, self._kinematics.high)
        if self._behaviour is None or self._chosen_for != (self.task, self.config):
            engaged = self._behaviour is not None and self._behaviour.state != "searching"
            fov = np.radians(view.camera.fov_deg)
            fov = fov[::-1] if abs(self._kinematics.mount[2, 0]) > 0.7 else fov  # a rolled camera
            start = AHEAD if self._start is None else self._start
            self._behaviour = BEHAVIOURS[self.config.behaviour](
                self.config, self._kinematics, start, fov
            )
            self._behaviour.begin(view.stamp_s, lost=engaged)
            self._chosen_for, self._acquired_id = (self.task, self.config), 0
            self._tracker.forget_matches()
        return self._behaviour

    def _situation(
        self, view: View, target_id: int, axis: Vector | None, speed: float
    ) -> Situation:
        def reachable(track: np.void, slack: float) -> bool:
            return view.angles is None or self._kinematics.reaches(
                self._kinematics.aim(track["direction"], view.angles[0]), slack
            )

        tracks = self._tracker.tracks
        # A single frame can err, and a new mover's first frames more than most.
        sure = np.flatnonzero(tracks["streak"] >= 2 + tracks["dynamic"])
        order = sure[np.lexsort((-tracks["weight"][sure], tracks["row"][sure] < 0))]
        candidates = [tracks[i] for i in order[:_MAX_CANDIDATES] if reachable(tracks[i], 0)]
        held = [
            tracks[i]
            for i in np.flatnonzero(tracks["id"] == target_id)
            if reachable(tracks[i], ON_TARGET)
        ]
        known = {int(track["id"]): track for track in (*candidates, *held)}
        return Situation(view.stamp_s, known, candidates, axis, speed)

    def _identify(
        self, objects: Array, view: View, pose: Vector, step_s: float, speed: float, target_id: int
    ) -> tuple[Array, int]:
        """Return the priority map with ids, and its winner; bring the tracks up to date."""
        tracker, camera = self._tracker, view.camera
        objects, winner = priority_map(objects.copy(), self.task, self._tva)
        tracker.update(objects, camera, pose, speed * _POSE_ERROR_S, view.stamp_s, target_id)
        if target_id and any(entry.feature == "location" for entry in self.task.entries):
            objects, winner = priority_map(objects, self.task, self._tva, target_id)
            tracker.find_rows(objects)
        tracker.score(objects, self.task.min_match, view.stamp_s)
        rays = tracker.tracks["direction"] @ pose
        in_view = camera.contains(camera.pixels(rays), 0.03 * camera.width) & (rays[:, 2] > 0)
        tracker.forget(in_view, step_s, view.stamp_s, self.config.patience_s)
        return objects, winner

    def _turn(self, goal: Goal | None, pose: Vector) -> Vector:
        if goal is None:
            return AHEAD
        x, y, z = self._kinematics.pose(goal.angles)[:, 2] @ pose
        return np.array([math.atan2(-x, z), math.atan2(y, math.hypot(x, z))])

    def step(self, objects: Array, view: View, steerable: bool = True) -> Decision:
        """Decide on one frame's proto-objects, such as `scene.objects.records`.

        Without joint angles, or unless `steerable`, nothing waits for the head to arrive.
        """
        if steerable and not self._steerable:
            self.start_afresh()
        self._steerable, footing = steerable, self._advance(view)
        view, pose, step_s, speed = footing.view, footing.pose, footing.step_s, footing.speed
        if given_up := self._marks.watch(objects, self._target, footing):
            self._tracker.clear()
        behaviour, objects = self._current_behaviour(view), self._marks.without(objects, footing)
        objects, winner = self._identify(objects, view, pose, step_s, speed, behaviour.target_id)
        axis = pose[:, 2] if steerable and view.angles is not None else None
        situation = self._situation(view, behaviour.target_id, axis, speed)
        behaviour.step(situation)
        track = situation.tracks.get(behaviour.target_id)
        goal = None if behaviour.place is None else Goal(view.stamp_s, behaviour.place, AHEAD)
        if goal is None and track is not None:
            goal = self._pursuit.goal(track, view, footing.base_rate, self.config.dead_band_deg)
            goal = replace(goal, angles=goal.at(goal.stamp_s + self._ground.quirks.lag_s))
        elif goal is None and given_up:
            goal = Goal(view.stamp_s, view.angles_or_ahead, AHEAD)
        if not steerable and (track is None or track["row"] < 0):
            goal = None  # the head may be enabled before this hears of it, anywhere
        acquired = self._note_target(behaviour.target_id, track, objects, view)
        turn, state, timed_out = self._turn(goal, pose), behaviour.state, behaviour.timed_out
        return Decision(objects, winner, self._target, goal, turn, acquired, state, timed_out)

    def _note_target(
        self, target_id: int, track: np.void | None, objects: Array, view: View
    ) -> bool:
        """Keep the target's latest record, and tell whether this frame acquires it."""
        if track is None or track["row"] < 0:
            if not target_id:
                self._target, self._acquired_id = None, 0
            elif self._target is None or self._target["id"][0] != target_id:
                self._target = np.zeros(1, objects.dtype)  # remembered, not yet back in view
                self._target["id"] = target_id
            return False
        self._target = objects[track["row"] : track["row"] + 1].copy()
        error = math.radians(math.hypot(*self._target["location"][0]))
        on_target = view.angles is None or error < self.config.arrival_rad
        acquired = on_target and self._acquired_id != target_id
        if acquired:
            self._acquired_id = target_id
        return acquired
