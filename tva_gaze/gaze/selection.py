"""From each frame's proto-objects to a target and a goal for the head."""

import math
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.schema import as_number
from ..head.config import HeadConfig
from ..head.goal import AHEAD, Goal
from ..head.kinematics import Kinematics, Vector
from ..model.boxes import bounding_boxes
from ..model.camera import Box
from ..model.config import TvaConfig
from ..model.records import Array, centres, join
from ..model.tasks.labels import Labels
from ..model.tasks.task import Task
from .behaviours import BEHAVIOURS, Behaviour, Situation
from .config import ON_TARGET, GazeConfig
from .detection import Detection
from .following.keeper import Keeper
from .ground import Footing, Ground
from .identities import Identities, Sight
from .marks import Marks
from .pursuit import Pursuit
from .view import View

_TAKE_UP_S = 0.6  # a target that the head has not centred by then is learnt where it is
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
    box: Box | None
    """The target's left, top, width and height, clipped to the image; predicted while it coasts."""
    labels: Labels
    """The detectors' classes of `objects`, row for row."""
    target_label: str
    """The class that the target last had, or empty."""
    swept: float
    """The part of `scan`'s present sweep that is done, 0..1."""

    @property
    def target_id(self) -> int:
        """Return the target's id, or 0."""
        return 0 if self.target is None else int(self.target["id"][0])


def _stamp(stamp_s: float | None) -> float | None:
    return None if stamp_s is None else as_number("the image's stamp", stamp_s)


class Gaze:
    """Weighs proto-objects, keeps their identities, and chooses where to look.

    `task` and `config` may be replaced between frames; the choice then starts afresh.
    A taught task's thing is the only one that matches; it keeps its id until the task is replaced.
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
        self._identities, self._pursuit = Identities(self._tva), Pursuit(self._kinematics)
        self._tracker, self._keeper = self._identities.tracker, self._identities.keeper
        self.detections = self._identities.detections
        """Has `labels_seen`, and the count of those `skipped`."""
        self._behaviour: Behaviour | None = None
        self._chosen_for = (self.task, self.config)
        self._ground, self._marks, self._steerable = Ground(self._kinematics), Marks(), True
        self._start: Vector | None = None
        self.heading = self._ground.heading
        """Takes the base's odometry, if it has any."""
        self._target: Array | None = None
        self._acquired_id, self._target_since_s, self._target_label = 0, 0.0, ""
        self._search: tuple[Task, Callable[..., Behaviour]] | None = None
        self._aside: Keeper | None = None

    @property
    def active_task(self) -> Task:
        """Return the task by which objects are weighed: a search's, or else `task`."""
        return self._search[0] if self._search else self.task

    def search(self, task: Task, behaviour: Callable[..., Behaviour]) -> None:
        """Put another task and behaviour before `task` and `config`'s, until `end_search`."""
        self._search, self._behaviour, self._start = (task, behaviour), None, None

    def end_search(self) -> None:
        """Go on with `task` from where the head is. Its taught thing keeps its id."""
        if self._search:
            self._search = self._behaviour = self._start = None

    def _set_aside(self) -> None:
        """Keep the taught thing of `task` while a search needs the follower."""
        keeper, aside, example = self._keeper, self._aside, self.task.example
        if example != self.active_task.example:
            self._aside = copy(keeper) if example and keeper.example == example else aside
        elif aside and aside.follower:
            self._aside = None
            if aside.example == example != keeper.example:
                aside.follower.misplace()
                keeper.keep(aside.follower, aside.id, example, aside.boxed)

    def limit(self, head: HeadConfig) -> None:
        """Apply other limits to the same head. A taught target stays."""
        own, new = self._kinematics, Kinematics(head)
        if not np.array_equal([own.low, own.high], [new.low, new.high]):
            own.low, own.high, self._behaviour, self._start = new.low, new.high, None, None

    @property
    def likeness(self) -> float:
        """Return how like its appearance the followed thing has lately been, 0..1."""
        return self._keeper.follower.likeness if self._keeper.follower else 0.0

    @property
    def notes(self) -> dict[str, str]:
        """Return, by kind, the robot's steady errors that are allowed for, and a detector's."""
        marks = {"marks": "ignoring something that turns with the camera: is the lens clean?"}
        return (
            self.detections.notes(self.active_task)
            | self._ground.quirks.notes
            | (marks if len(self._marks) else {})
        )

    def start_afresh(self) -> None:
        """Forget the choice, what is out of sight and where to go back to. A taught one stays."""
        self._keeper.release()
        self._tracker.keep_seen()
        self._behaviour = self._start = None

    def cut(self) -> None:
        """Take the next frame as unrelated to the last. A taught thing is looked for anew."""
        self._identities.cut()

    @property
    def followed_id(self) -> int:
        """Return the id of the thing whose appearance is held, even while it is lost; or 0."""
        return self._keeper.id

    def teach(self, box: Any, stamp_s: float | None = None) -> Task:
        """Return the task that `follow` would set, and change nothing."""
        return self._identities.teach(box, _stamp(stamp_s))[0]

    def follow(self, box: Any, stamp_s: float | None = None) -> Task:
        """Make the very thing in `box` (left, top, width, height) the target, under any behaviour.

        The box belongs to the image of `stamp_s`, at most `gaze.recall_s` old, or else to the
        newest. `task` becomes one that carries the thing's picture, and is returned. A box without
        area, outside the image, flat, or of an image that is gone raises `InputError`, and the old
        target stays.
        """
        self.task = self._identities.follow(box, _stamp(stamp_s), self.config.patience_s)
        return self.task

    def detect(self, detections: Iterable[Detection], stamp_s: float) -> None:
        """Take all of a detector's findings, perhaps none, in the image of `stamp_s`.

        They may come before that image's `step`, or up to `gaze.recall_s` after it.
        """
        self.detections.add(detections, as_number("the detections' stamp", stamp_s))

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
        changed = not self._search and self._chosen_for != (self.task, self.config)
        if self._behaviour is None or changed:
            engaged = self._behaviour is not None and self._behaviour.state != "searching"
            fov = np.radians(view.camera.fov_deg)
            fov = fov[::-1] if abs(self._kinematics.mount[2, 0]) > 0.7 else fov  # a rolled camera
            start = AHEAD if self._start is None else self._start
            kind = self._search[1] if self._search else BEHAVIOURS[self.config.behaviour]
            self._behaviour = kind(self.config, self._kinematics, start, fov)
            self._behaviour.begin(view.stamp_s, lost=engaged)
            self._keeper.release()
            self._chosen_for, self._acquired_id = (self.task, self.config), 0
            self._tracker.forget_matches()
        return self._behaviour

    def _situation(
        self, footing: Footing, sight: Sight, target_id: int, axis: Vector | None
    ) -> Situation:
        view, keeper = footing.view, self._keeper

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
            self._aimed(track, sight, footing)
            for track in tracks.compress(tracks["id"] == (keeper.id if keeper.boxed else target_id))
            if keeper.boxed or reachable(track, ON_TARGET)
        ]
        known = {int(track["id"]): track for track in (*candidates, *held)}
        return Situation(
            view.stamp_s,
            known,
            candidates,
            axis,
            footing.speed,
            keeper.id,
            sight.parts,
            self._acquired_id,
            bool(keeper.follower and keeper.follower.crossing),
        )

    def _aim_px(self, target: Array) -> Array:
        """Return the pixel to look at, in the box of one record."""
        box = bounding_boxes(target)[0]
        return np.asarray(box[:2] + box[2:] * self.config.aim)

    def _aimed(self, track: np.void, sight: Sight, footing: Footing) -> np.void:
        """Move a copy of the target's track from its centre to `gaze.aim`."""
        row = track["row"]
        record = sight.measured[row : row + 1] if row >= 0 else self._target
        if self.config.aim != (0.5, 0.5) and record is not None and record["id"][0] == track["id"]:
            rays = footing.view.camera.rays(np.array([self._aim_px(record), centres(record)[0]]))
            direction = track["direction"] + footing.pose @ (rays[0] - rays[1])
            track["direction"] = direction / math.hypot(*direction)
        return track

    def turn_to(self, goal: Goal | None, pose: Vector) -> Vector:
        """Return how far left and down a goal is from the optical axis of a `pose`."""
        if goal is None:
            return AHEAD
        x, y, z = self._kinematics.pose(goal.angles)[:, 2] @ pose
        return np.array([math.atan2(-x, z), math.atan2(y, math.hypot(x, z))])

    def step(self, objects: Array, view: View, steerable: bool = True) -> Decision:
        """Decide on one frame's proto-objects, such as `scene.objects.records`.

        `view.image` lets the target be followed by its appearance.
        Without joint angles, or unless `steerable`, nothing waits for the head to arrive.
        """
        if steerable and not self._steerable:
            self.start_afresh()
        self._steerable, footing = steerable, self._advance(view)
        given, view, pose, keeper = view, footing.view, footing.pose, self._keeper
        if given_up := self._marks.watch(objects, self._target, footing):
            self._tracker.clear()
            keeper.release()
        behaviour, objects = self._current_behaviour(view), self._marks.without(objects, footing)
        self._set_aside()
        sight = self._identities.step(
            objects, given, footing, self.active_task, self.config, behaviour.target_id
        )
        axis = pose[:, 2] if steerable and view.angles is not None else None
        situation = self._situation(footing, sight, behaviour.target_id, axis)
        if keeper.boxed and keeper.holds:
            behaviour.stay_on(keeper.id, situation)
        else:
            behaviour.step(situation)
        track = situation.tracks.get(behaviour.target_id)
        goal = None if behaviour.place is None else Goal(view.stamp_s, behaviour.place, AHEAD)
        if goal is None and track is not None:
            goal = self._pursuit.goal(track, view, footing.base_rate, self.config.dead_band_deg)
            goal = replace(goal, angles=goal.at(goal.stamp_s + self._ground.quirks.lag_s))
        if self._marks.in_doubt:
            goal = Goal(view.stamp_s, view.angles_or_ahead, AHEAD)
        if not steerable and (track is None or track["row"] < 0):
            goal = None  # the head may be enabled before this hears of it, anywhere
        acquired = self._note_target(behaviour.target_id, track, sight, view)
        self._keep_up(behaviour, track, axis is None or acquired, view.stamp_s)
        target, state = self._target, behaviour.state
        if keeper.boxed and target is not None and not len(self._marks.without(target, footing)):
            goal = Goal(view.stamp_s, view.angles_or_ahead, AHEAD) if given_up else None
        if keeper.example and not keeper.holds and (keeper.boxed or target is not None):
            target, state = None, "swept" if state == "swept" else "lost"
            self._acquired_id = 0
        return Decision(
            sight.objects,
            sight.winner_index,
            target,
            goal,
            self.turn_to(goal, pose),
            acquired,
            state,
            behaviour.timed_out,
            None if target is None else self._identities.box(target, track, footing),
            sight.labels,
            "" if target is None else self._target_label,
            behaviour.swept,
        )

    def _keep_up(
        self, behaviour: Behaviour, track: np.void | None, centred: bool, now_s: float
    ) -> None:
        """Follow the target that words have chosen, from when it is at the fovea until it is left.

        Under `hold`, one that was lost is looked for while there is no other, for `gaze.keep_s`.
        """
        keeper, follower, target_id = self._keeper, self._keeper.follower, behaviour.target_id
        if keeper.example or self.config.behaviour == "paper":
            return
        seen = track is not None and track["row"] >= 0
        if follower and target_id:
            stays = target_id == keeper.id and not (follower.lost and seen)
        else:
            waits = follower and self.config.behaviour == "hold" and behaviour.state == "lost"
            stays = bool(follower and waits and follower.hidden_s < self.config.keep_s)
        if not stays:
            keeper.release()
        ready = (
            centred or self._acquired_id == target_id or now_s - self._target_since_s > _TAKE_UP_S
        )
        if keeper.follower is None and seen and ready and self._target is not None:
            self._identities.take_up(self._target, self.config.patience_s)

    def _note_target(self, target_id: int, track: np.void | None, sight: Sight, view: View) -> bool:
        """Keep the target's latest record, and tell whether this frame acquires it."""
        if not target_id:
            self._target, self._acquired_id = None, 0
        elif self._target is None or self._target["id"][0] != target_id:
            self._target = np.zeros(1, sight.objects.dtype)  # until it is in view
            self._target["id"], self._target_since_s, self._target_label = (
                target_id,
                view.stamp_s,
                "",
            )
        if track is None or (row := track["row"]) < 0:
            return False
        self._target = join(sight.measured[row : row + 1])
        self._target_label = sight.labels.names[row] or self._target_label
        if self._acquired_id == target_id:
            return False
        ahead = view.camera.rays(self._aim_px(self._target))[0, 2]
        if acquired := view.angles is None or ahead > math.cos(self.config.arrival_rad):
            self._acquired_id = target_id
        return bool(acquired)
