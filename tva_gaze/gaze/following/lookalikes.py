"""The other things that resemble the followed one: to keep off them, or to find it among them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...model.appearance.memory import ANYWHERE, Appearance, Sighting
from ...model.appearance.search import proposals
from ...model.boxes import bounding_boxes, overlaps
from ...model.records import Array
from .shots import Shot
from .trail import Trail

_MOST = 5  # in view, and as many out of it
_LEAST_LIKENESS = 0.3
_PROPOSALS = 6
_SCALES = (1.0, 0.8, 1.0, 1.25)
_REFRESH_S = 0.09
_PROPOSE_S = 0.3
_SAME_PLACE, _TAKEN, _TOUCHING, _YIELD = 0.5, 0.6, 0.9, 0.05  # in sizes of the box
_MERGED_S, _PASSING_S = 0.8, 2.0
_ECLIPSE = 0.25  # in sizes of the box: any nearer, two peaks are one
_BRISK = 1.0  # sizes a second, at which an eclipse is short enough to coast through
_TWIN_LIKENESS = 0.7  # a lesser lookalike's peak does not draw the box
_MOVER_FIT = 0.1
_SIZING, _COARSE_STEP = 4, 1.2
_SPREAD, _BESIDE, _SETTLE_S = 0.4, 0.3, 0.3


class Tip(NamedTuple):
    """A place that is worth a look."""

    centre: Array
    size: Array


@dataclass(eq=False)
class Lookalike:
    """A thing that resembles the followed one."""

    trail: Trail
    likeness: float
    behind_s: float
    """When it last fell short of taking over."""
    cleared: float = -1.0
    """Its likeness while the followed thing was surely elsewhere; negative if it never was."""
    ground: float = 1.0
    """How like the followed thing's last surroundings its own are."""
    promising: bool = False
    moves: bool = False
    """Motion energy has been seen on it."""
    sighting: Sighting | None = None
    """In the newest frame."""

    @property
    def other(self) -> bool:
        """Tell whether it is known to be another thing."""
        return self.cleared >= 0


class Lookalikes:
    """Watches a few, and looks for more, with a fixed number of windows a frame."""

    def __init__(self, appearance: Appearance) -> None:
        self.known: list[Lookalike] = []
        self._appearance = appearance
        self._tips: list[Tip] = []
        self._proposed_s, self._rounds, self._frames = -np.inf, 0, 0

    def near(self, centre: Array, within: float) -> list[Lookalike]:
        """Return those that are `within` so many of their sizes of a point."""
        return [one for one in self.known if one.trail.apart(centre) < within]

    def explain(self, centre: Array, own: Trail) -> bool:
        """Tell whether a sighting lies on a known other's path rather than on `own`'s."""
        return any(
            one.other for one in self.near(centre, min(_SAME_PLACE, own.apart(centre) - _YIELD))
        )

    def eclipse(self, own: Trail) -> bool:
        """Tell whether a twin is passing so near that a sighting could be either's."""
        return any(
            one.cleared > _TWIN_LIKENESS
            and np.hypot(*(one.trail.velocity - own.velocity) / own.size) > _BRISK
            for one in self.near(own.centre, _ECLIPSE)
        )

    def _refresh(self, one: Lookalike, shot: Shot, image: Array, own: Trail) -> bool:
        """Look at a known one again; tell whether it is still there."""
        trail, now_s = one.trail, shot.stamp_s
        if one.other and own.apart(trail.centre) < _TOUCHING and now_s - own.seen_s < _MERGED_S:
            return now_s - trail.seen_s < _PASSING_S  # its outline cannot be told from the thing's
        found = self._appearance.find(image, trail.centre, trail.size, _SPREAD)
        if own.seen_s == now_s and own.apart(found.centre) < _SAME_PLACE:
            return one.other and now_s - trail.seen_s < _MERGED_S
        if nearer := self.near(found.centre, min(_SAME_PLACE, trail.apart(found.centre))):
            return one.other and nearer[0].other and now_s - trail.seen_s < _MERGED_S
        if found.likeness < _LEAST_LIKENESS:
            return False
        trail.correct(found.centre, now_s, _SETTLE_S)
        one.ground = found.ground
        one.likeness, one.sighting = (one.likeness + found.likeness) / 2, found
        if one.promising or trail.sightings <= _SIZING:
            trail.resize(self._appearance.growth(image, found.centre, found.size, _COARSE_STEP))
        return True

    def _explore(self, shot: Shot, image: Array, own: Trail, windows: int) -> None:
        seen = own.seen_s == shot.stamp_s

        def taken(place: Array) -> bool:
            return (seen and own.apart(place) < _TAKEN) or bool(self.near(place, _TAKEN))

        while self._tips and windows:
            place, size = self._tips.pop()
            if taken(place):
                continue
            windows -= 1
            spread = _BESIDE if seen and own.apart(place) < 2 else ANYWHERE
            found = self._appearance.find(image, place, size, spread)
            if found.likeness > _LEAST_LIKENESS and not taken(found.centre):
                trail = Trail(shot.camera, found.centre, found.size, shot.stamp_s)
                self.known.append(Lookalike(trail, found.likeness, shot.stamp_s, sighting=found))

    def _propose(self, shot: Shot, image: Array, own: Trail) -> None:
        """Queue the next round of places, the nearest to be tried first."""
        self._proposed_s, self._rounds = shot.stamp_s, self._rounds + 1
        places = list(proposals(self._appearance, image, own.size, shot.objects, _PROPOSALS)[::-1])
        if own.in_view:
            places.sort(key=own.apart, reverse=True)
        if own.seen_s == shot.stamp_s:
            self._tips = [Tip(place, own.size) for place in places]
            return
        scale = _SCALES[self._rounds % len(_SCALES)]
        self._tips = [Tip(place, own.size_at(place) * scale) for place in places]
        self._tips += [Tip(own.centre, own.size)] * own.in_view

    def _note_movers(self, objects: Array) -> None:
        if unsure := [one for one in self.known if one.sighting and not one.moves]:
            movers = bounding_boxes(objects.compress(objects["dynamic"]))
            fits = overlaps(np.array([one.trail.box for one in unsure]), movers)
            for one, fit in zip(unsure, fits.max(axis=1, initial=0).tolist(), strict=True):
                one.moves = fit > _MOVER_FIT

    def survey(
        self, shot: Shot, image: Array, own: Trail, tips: list[Tip], windows: int, sure: bool
    ) -> None:
        """Spend some `windows` on the known ones, on `tips`, and on the priority map's best."""
        now_s, self._frames = shot.stamp_s, self._frames + 1
        for one in self.known:
            one.sighting = None
        due = [one for one in self.known if one.promising or now_s - one.trail.seen_s > _REFRESH_S]
        due.sort(key=lambda one: (not one.promising, one.trail.seen_s))
        spared = windows > 1 or self._frames % 3 == 0  # one window, for new places
        for one in [one for one in due if one.trail.in_view][: windows - spared]:
            windows -= 1
            if not self._refresh(one, shot, image, own):
                self.known.remove(one)
        if not self._tips and not (sure and 0 <= now_s - self._proposed_s < _PROPOSE_S):
            self._propose(shot, image, own)
        queued = len(self._tips)
        self._tips += tips if self._frames % 2 or sure else []
        self._explore(shot, image, own, windows)
        del self._tips[queued:]
        self.known.sort(key=lambda one: -one.likeness)
        beyond = [one for one in self.known if one.other and not one.trail.in_view]
        self.known = [one for one in self.known if one.trail.in_view][:_MOST] + beyond[:_MOST]
        self._note_movers(shot.objects)
