"""Identity over time: proto-objects as directions in the robot's frame, with velocities."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..core.jit import kernel
from ..model.camera import Camera
from ..model.records import Array, join

_DEGREE = math.pi / 180
MAX_TRACKS, _MAX_OBJECTS = 400, 250
_FORGET_OUTSIDE_S, _FORGET_OTHER_S = 60.0, 0.5
_ROAMING = 3 * _DEGREE  # per second: out of view, such a thing is soon not where it is expected

# Motion. Speeds are per second.
_WANDER = 8 * _DEGREE  # by which a velocity may change unforeseen in a second
_STILL_WANDER = 4 * _DEGREE  # with more, a still thing drifts off once it has left the view
_NEW_MOVER, _NEW_STILL = 20 * _DEGREE, 5 * _DEGREE  # doubt of a new track's velocity
_COAST_S = 1.5  # over which an unseen thing's velocity fades, and a mover's acceleration
_STILL_FADE = 0.9  # a frame, of the acceleration of one that has stopped
_ACCELERATION_S = 0.4  # over which corrections of velocity are averaged
_KNOWN_SPEED = 6 * _DEGREE  # with more doubt of the velocity, a correction is no acceleration
_SWERVE_S = 0.15  # within which the velocity takes up a surprise of the follower's

# Measurement.
_FOVEAL_NOISE, _NOISE_PER_DEGREE = 0.15 * _DEGREE, 0.01 * _DEGREE  # the periphery is coarse
_OUTLIER_SIGMAS = 2
_GROW_S, _SHRINK_S = 3.0, 0.3  # to believe a length: growth may be a neighbour's touch
_JOINED = 1.12  # times its usual length: a mover's blob then holds something else too
_END_PULL, _END_DOUBT = 1.8, 0.6  # towards the nearer end of such a blob; noise, of that shift

# Pairing. A cost is without unit.
_GATE, _GATE_OF_RADIUS = 2.5 * _DEGREE, 0.7
_MOVER_REACH, _STILL_REACH = 6 * _DEGREE, 2 * _DEGREE  # or a long-hidden track takes any object
_LOOKS_SIGMA, _MAX_WANTED_COST = 0.3, 0.5  # of RG, BY and intensity; what they cost a match
_EDGE_COST, _CHANGE_COST = 2.0, 1.0  # at the gate's edge; between still and moving
_MAX_HIDDEN_COST, _TARGET_BONUS = 0.3, 1.0  # so that a stale twin does not take the target's object
_MATCH_MARGIN = 0.5
_MAX_COST, _NO_PAIR = 3.5, 1e3

TRACK = np.dtype(
    [
        ("id", "u4"),
        ("row", "i4"),  # in this frame's objects, or -1
        ("direction", "f8", (3,)),
        ("velocity", "f8", (3,)),
        ("acceleration", "f8", (3,)),
        ("covariance", "f8", (3,)),  # of position, both, and velocity; the same on each axis
        ("looks", "f8", (3,)),  # RG, BY, intensity
        ("radius", "f8"),
        ("usual_length", "f8"),  # the major semi-axis, slow to believe growth
        ("seen_s", "f8"),
        ("hidden_s", "f8"),  # time in view without being found
        ("matched_s", "f8"),
        ("weight", "f8"),  # when it last matched
        ("streak", "i4"),  # frames in a row that it has matched
        ("dynamic", "?"),
    ],
    align=True,
)


@kernel
def _predict(tracks: Array, drift: Array, step_s: float) -> None:
    """Advance a Kalman filter of place and velocity, and turn the tracks with the world."""
    for i in range(len(tracks)):
        t = tracks[i]
        fade = math.exp(-step_s / _COAST_S) if t.row < 0 else 1.0
        x = t.direction[0] + t.velocity[0] * step_s
        y = t.direction[1] + t.velocity[1] * step_s
        z = t.direction[2] + t.velocity[2] * step_s
        length = math.sqrt(x * x + y * y + z * z)
        for c in range(3):
            t.direction[c] = (drift[c, 0] * x + drift[c, 1] * y + drift[c, 2] * z) / length
            t.velocity[c] = (t.velocity[c] + t.acceleration[c] * step_s) * fade
            t.acceleration[c] *= math.exp(-step_s / _COAST_S) if t.dynamic else fade * _STILL_FADE
        for rate in (t.velocity, t.acceleration):  # nothing measures a part along the line of sight
            along = rate[0] * t.direction[0] + rate[1] * t.direction[1] + rate[2] * t.direction[2]
            for c in range(3):
                rate[c] -= along * t.direction[c]
        noise, p = (_WANDER if t.dynamic else _STILL_WANDER) ** 2 * step_s, t.covariance
        p[0] += step_s * (2 * p[1] + step_s * p[2]) + noise * step_s**2 / 3
        p[1] += step_s * p[2] + noise * step_s / 2
        p[2] += noise
        t.row = -1


@kernel
def _centres_and_tips(objects: Array) -> Array:
    """Return the pixels of all centres, then of one end of each major axis."""
    pixels = np.empty((2 * len(objects), 2))
    for i in range(len(objects)):
        one = objects[i]
        pixels[i, 0], pixels[i, 1] = one.x, one.y
        pixels[len(objects) + i, 0] = one.x + one.major * math.cos(one.axis * _DEGREE)
        pixels[len(objects) + i, 1] = one.y - one.major * math.sin(one.axis * _DEGREE)
    return pixels


@kernel
def _keep_the_best_matches(costs: Array, objects: Array) -> None:
    """Of the objects that the target could be, rule out those that match the task far worse."""
    best = 0.0
    for j in range(len(objects)):
        best = max(best, objects[j].match * (costs[j] < _NO_PAIR))
    for j in range(len(objects)):
        if objects[j].match < best - _MATCH_MARGIN:
            costs[j] = _NO_PAIR


@kernel
def _costs(tracks: Array, objects: Array, directions: Array, blur: float, target_id: int) -> Array:
    costs = np.full((len(tracks), len(objects)), _NO_PAIR)
    radii = np.empty(len(objects))
    for j in range(len(objects)):
        radii[j] = math.sqrt(objects[j].size / math.pi) * _DEGREE
    for i in range(len(tracks)):
        t = tracks[i]
        x, y, z = t.direction[0], t.direction[1], t.direction[2]
        slack = _GATE + 2 * blur
        slack += min(2 * math.sqrt(t.covariance[0]), _MOVER_REACH if t.dynamic else _STILL_REACH)
        for j in range(len(objects)):
            one, radius = objects[j], radii[j]
            gate = slack + _GATE_OF_RADIUS * min(radius, t.radius)
            apart = (x - directions[j, 0]) ** 2 + (y - directions[j, 1]) ** 2
            apart += (z - directions[j, 2]) ** 2
            if apart > gate * gate:
                continue
            unlike = (t.looks[0] - one.color[0]) ** 2 + (t.looks[1] - one.color[1]) ** 2
            unlike += (t.looks[2] - one.intensity) ** 2
            # The target keeps to what the task asks for: a person, whose colour may be the
            # shirt's in one frame and the trousers' in the next, and not the shirt.
            wanted = one.match * (t.id == target_id)
            cost = unlike / _LOOKS_SIGMA**2
            cost += _EDGE_COST * apart / gate**2 - wanted * max(cost - _MAX_WANTED_COST, 0)
            cost += math.log(radius / t.radius) ** 2  # or a thing's id passes to a small part of it
            cost += _CHANGE_COST * (t.dynamic != one.dynamic) + min(t.hidden_s, _MAX_HIDDEN_COST)
            if cost < _MAX_COST:
                costs[i, j] = cost - _TARGET_BONUS * (t.id == target_id)
        if t.id == target_id:
            _keep_the_best_matches(costs[i], objects)
    return costs


@kernel
def _pair(tracks: Array, costs: Array, old: Array, rows: Array) -> Array:
    """Give the `old` tracks their `rows`, where that is a pair; return the rows left over."""
    fresh = np.ones(costs.shape[1], np.bool_)
    for i in range(len(old)):
        if costs[old[i], rows[i]] < _NO_PAIR:
            tracks[old[i]].row, fresh[rows[i]] = rows[i], False
    return np.flatnonzero(fresh)


@kernel
def _begin(
    born: Array, rows: Array, directions: Array, first_id: int, followed_id: int, followed_row: int
) -> None:
    for i in range(len(born)):
        t = born[i]
        t.id = followed_id if rows[i] == followed_row else first_id + i
        t.row, t.matched_s = rows[i], -np.inf
        for c in range(3):
            t.direction[c] = directions[t.row, c]


@kernel
def _roams(track: Any) -> bool:
    return bool(
        max(abs(track.velocity[0]), abs(track.velocity[1]), abs(track.velocity[2])) > _ROAMING
    )


@kernel
def _spare_the_cut(
    tracks: Array, objects: Array, width: int, height: int, directions: Array, followed_id: int
) -> None:
    """Leave a still thing where it is while it slides out of the image, and loses a part."""
    for t in tracks:
        if t.row >= 0 and t.id != followed_id and not _roams(t):
            one = objects[t.row]
            # A large thing is cut at most times.
            if min(one.x, width - one.x, one.y, height - one.y) < one.major < width / 10:
                for c in range(3):
                    directions[t.row, c] = t.direction[c]


@kernel
def _own_part(track: Any, centre: Array, tip: Array, stamp_s: float) -> float:
    """Return where the track lies in its object, as a share of the way from centre to tip.

    A mover that touches a thing of its colour makes one long blob with it, and is at one end.
    """
    length = along = 0.0
    for c in range(3):
        length += (tip[c] - centre[c]) ** 2
        along += (tip[c] - centre[c]) * (track.direction[c] - centre[c])
    length, usual = math.sqrt(length), track.usual_length
    settle_s = _GROW_S if length > usual else _SHRINK_S
    share = min((stamp_s - track.seen_s) / settle_s, 1.0) if track.dynamic else 1.0
    track.usual_length += (length - usual) * share
    if not track.dynamic or length < _JOINED * usual:
        return 0.0
    end = math.sqrt(1 - (usual / length) ** 2) / 2
    return min(max(_END_PULL * along / length**2, -end), end)


@kernel
def _correct(
    tracks: Array,
    objects: Array,
    directions: Array,
    tips: Array,
    blur: float,
    stamp_s: float,
    followed_id: int,
) -> None:
    """Update each track that has a `row` with that object, and give the object its id."""
    for i in range(len(tracks)):
        t = tracks[i]
        if t.row < 0:
            continue
        one, p = objects[t.row], t.covariance
        radius = math.sqrt(one.size / math.pi) * _DEGREE
        eccentricity_deg = math.hypot(one.location[0], one.location[1])
        noise = (_FOVEAL_NOISE + _NOISE_PER_DEGREE * eccentricity_deg + blur) ** 2
        if t.radius == 0:
            p[0], p[2], t.radius = 1.0, (_NEW_MOVER if one.dynamic else _NEW_STILL) ** 2, radius
        part = _own_part(t, directions[t.row], tips[t.row], stamp_s) * (t.id != followed_id)
        noise += (_END_DOUBT * part * radius) ** 2
        p[0] += (radius - t.radius) ** 2  # a change of outline shifts the centre without motion
        if one.dynamic and not t.dynamic:  # or a thing that sets off quickly loses its id
            p[2] += _WANDER**2
        surprise = directions[t.row] + part * (tips[t.row] - directions[t.row]) - t.direction
        excess = max((surprise * surprise).sum() - _OUTLIER_SIGMAS**2 * (p[0] + noise), 0)
        if t.id == followed_id:  # the follower's box does not jump, so this is a swerve
            p[0], p[1] = p[0] + excess, p[1] + excess / _SWERVE_S / 2
            p[2] += excess / _SWERVE_S**2
        else:  # more likely a wrong outline
            noise += 2 * excess
        position_gain, velocity_gain = p[0] / (p[0] + noise), p[1] / (p[0] + noise)
        for c in range(3):
            t.direction[c] += position_gain * surprise[c]
            t.velocity[c] += velocity_gain * surprise[c]
            if p[2] < _KNOWN_SPEED**2 and t.dynamic and part == 0:
                t.acceleration[c] += velocity_gain * surprise[c] / _ACCELERATION_S
            t.looks[c] = one.color[c] if c < 2 else one.intensity
        p[2] -= velocity_gain * p[1]
        p[0], p[1] = p[0] * (1 - position_gain), p[1] * (1 - position_gain)
        t.radius, t.dynamic, t.seen_s, t.hidden_s, one.id = radius, one.dynamic, stamp_s, 0, t.id


@kernel
def _score(tracks: Array, objects: Array, min_match: float, stamp_s: float) -> None:
    for i in range(len(tracks)):
        t = tracks[i]
        if t.row >= 0:
            if objects[t.row].match >= min_match:
                t.streak, t.matched_s, t.weight = t.streak + 1, stamp_s, objects[t.row].weight
            else:
                t.streak = 0


@kernel
def _age(tracks: Array, in_view: Array, step_s: float, stamp_s: float, patience_s: float) -> Array:
    """Count the time for which each track is missed; tell which may yet be found."""
    keep = np.empty(len(tracks), np.bool_)
    for i in range(len(tracks)):
        t = tracks[i]
        # Before a blank wall, a turning base makes a still thing dynamic too.
        if t.row < 0 and (in_view[i] or (t.dynamic and _roams(t))):
            t.hidden_s += step_s
        limit_s = patience_s if t.matched_s > t.seen_s - patience_s else _FORGET_OTHER_S
        keep[i] = t.hidden_s <= limit_s and stamp_s - t.seen_s < _FORGET_OUTSIDE_S
    return keep


class Pin(NamedTuple):
    """A track whose object the follower names."""

    id: int
    row: int
    """-1 while it is not seen: no other object may then take its place."""
    jumped: bool
    """It has been found again: unless that is where it was expected, its past motion is void."""


class Tracker:
    """Gives proto-objects ids that last through saccades and short occlusions."""

    def __init__(self) -> None:
        self.tracks = np.zeros(0, TRACK)
        self._next_id = 1

    def clear(self) -> None:
        """Forget every track. Ids are not used again."""
        self.tracks = np.zeros(0, TRACK)

    def keep_seen(self) -> None:
        """Forget the tracks that the last frame did not show."""
        self.tracks = self.tracks.compress(self.tracks["row"] >= 0)

    def new_id(self) -> int:
        """Return an id that nothing has had."""
        self._next_id += 1
        return self._next_id - 1

    def with_ids(self, ids: Any) -> Array:
        """Return the tracks that have one of some ids."""
        return self.tracks.compress((self.tracks["id"][:, None] == ids).any(axis=1))

    def predict(self, drift: Array, step_s: float) -> None:
        """Move on by `step_s`, during which the world turned by `drift` in the base frame."""
        _predict(self.tracks, drift, step_s)

    def update(
        self,
        objects: Array,
        camera: Camera,
        pose: Array,
        blur: float,
        stamp_s: float,
        target_id: int,
        pin: Pin | None = None,
    ) -> None:
        """Set the objects' ids. `blur` is the error, in radians, that the head's speed adds.

        Only the first few hundred objects get one, so they should come heaviest first.
        """
        objects = objects[: max(_MAX_OBJECTS, pin.row + 1 if pin else 0)]
        rays = camera.rays(_centres_and_tips(objects)) @ pose.T
        directions, tips = rays.reshape(2, len(objects), 3)
        if pin and pin.jumped and pin.row >= 0:
            missed = np.linalg.norm(self.tracks["direction"] - directions[pin.row], axis=1) > _GATE
            self.tracks = self.tracks.compress(~(missed & (self.tracks["id"] == pin.id)))
        costs = _costs(self.tracks, objects, directions, blur, target_id)
        if pin:
            own = self.tracks["id"] == pin.id
            costs[own] = _NO_PAIR
            if pin.row >= 0:
                costs[:, pin.row] = np.where(own, -_NO_PAIR, _NO_PAIR)
        old, rows = linear_sum_assignment(np.minimum(costs, _MAX_COST))
        followed_id, followed_row = pin[:2] if pin else (0, -1)
        fresh = _pair(self.tracks, costs, old, rows)
        _spare_the_cut(self.tracks, objects, camera.width, camera.height, directions, followed_id)
        if len(fresh):
            born = np.zeros(len(fresh), TRACK)
            _begin(born, fresh, directions, self._next_id, followed_id, followed_row)
            self.tracks, self._next_id = join(self.tracks, born), self._next_id + len(born)
        _correct(self.tracks, objects, directions, tips, blur, stamp_s, followed_id)

    def find_rows(self, objects: Array) -> None:
        """Follow the objects given to `update` into another order."""
        rows = {known: row for row, known in enumerate(objects["id"].tolist())}
        self.tracks["row"] = [rows.get(known, -1) for known in self.tracks["id"].tolist()]

    def forget_matches(self) -> None:
        """Start afresh for another task."""
        self.tracks["streak"], self.tracks["matched_s"] = 0, -np.inf

    def score(self, objects: Array, min_match: float, stamp_s: float) -> None:
        """Note which of the weighed `objects` match the task."""
        _score(self.tracks, objects, min_match, stamp_s)

    def forget(
        self, in_view: Array, step_s: float, stamp_s: float, patience_s: float, spared_id: int
    ) -> None:
        """Drop tracks that should have been found by now, and the stalest beyond the limit."""
        tracks = self.tracks
        keep = _age(tracks, in_view, step_s, stamp_s, float(patience_s))
        if len(tracks) > MAX_TRACKS:
            wanted = tracks["matched_s"] > tracks["seen_s"] - patience_s
            keep[np.argsort(tracks["seen_s"] + 30 * wanted)[:-MAX_TRACKS]] = False
        keep |= tracks["id"] == spared_id
        if not keep.all():
            self.tracks = tracks.compress(keep)
