"""The other things that resemble the followed one: to keep off them, or to find it among them."""

from dataclasses import dataclass

import numpy as np

from ...model.appearance.memory import ANYWHERE, Appearance, Sighting
from ...model.appearance.search import proposals
from ...model.records import Array
from .shots import Shot
from .trail import Trail

_MOST = 5
_LEAST_LIKENESS = 0.3
_PROPOSALS = 6
_SCALES = (1.0, 0.8, 1.0, 1.25)
_REFRESH_S = 0.09
_PROPOSE_S = 0.3
_SAME_PLACE = 0.5  # in box sizes
_YIELD = 0.05
_MERGED_S, _PASSING_S = 0.8, 2.0
_TOUCHING = 0.9
_SPREAD, _SETTLE_S = 0.4, 0.3


@dataclass(eq=False)
class Lookalike:
    """A thing that resembles the followed one."""

    trail: Trail
    likeness: float
    behind_s: float
    """When it last fell short of taking over."""
    cleared: float = -1.0
    """Its likeness while the followed thing was surely elsewhere; negative if it never was."""
    promising: bool = False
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
        self._places: list[Array] = []
        self._proposed_s, self._rounds = -np.inf, 0

    def near(self, centre: Array, within: float) -> list[Lookalike]:
        """Return those that are `within` so many of their sizes of a point."""
        return [one for one in self.known if one.trail.apart(centre) < within]

    def explain(self, centre: Array, own: Trail) -> bool:
        """Tell whether a sighting lies on a known other's path rather than on `own`'s."""
        return any(
            one.other for one in self.near(centre, min(_SAME_PLACE, own.apart(centre) - _YIELD))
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
        one.likeness, one.sighting = (one.likeness + found.likeness) / 2, found
        if one.promising:
            trail.resize(self._appearance.growth(image, found.centre, found.size) ** 2)
        return True

    def _explore(self, shot: Shot, image: Array, own: Trail, windows: int, lost: bool) -> None:
        seen = own.seen_s == shot.stamp_s

        def taken(place: Array) -> bool:
            return (seen and own.apart(place) < 0.6) or bool(self.near(place, 0.6))

        while self._places and windows:
            if taken(place := self._places.pop()):
                continue
            windows -= 1
            size = own.size_at(place) * _SCALES[self._rounds % len(_SCALES)] if lost else own.size
            spread = 0.3 if seen and own.apart(place) < 2 else ANYWHERE
            found = self._appearance.find(image, place, size, spread)
            if found.likeness > _LEAST_LIKENESS and not taken(found.centre):
                trail = Trail(shot.camera, found.centre, found.size, shot.stamp_s)
                self.known.append(Lookalike(trail, found.likeness, shot.stamp_s, sighting=found))

    def survey(
        self,
        shot: Shot,
        image: Array,
        own: Trail,
        tips: list[Array],
        windows: int,
        sure: bool,
        lost: bool,
    ) -> None:
        """Spend some `windows` on the known ones, on `tips`, and on the priority map's best."""
        now_s = shot.stamp_s
        for one in self.known:
            one.sighting = None
        due = [one for one in self.known if one.promising or now_s - one.trail.seen_s > _REFRESH_S]
        due.sort(key=lambda one: (not one.promising, one.trail.seen_s))
        for one in [one for one in due if one.trail.in_view][: windows - 1]:
            windows -= 1
            if not self._refresh(one, shot, image, own):
                self.known.remove(one)
        if not self._places and not (sure and 0 <= now_s - self._proposed_s < _PROPOSE_S):
            places = proposals(self._appearance, image, own.size, shot.objects, _PROPOSALS)
            self._places = (
                sorted(places, key=own.apart, reverse=True) if own.in_view else list(places[::-1])
            )
            self._places += [own.centre] * bool(own.in_view and own.seen_s < now_s)
            self._proposed_s, self._rounds = now_s, self._rounds + 1
        self._places = (self._places + tips)[-4 * _PROPOSALS :]
        self._explore(shot, image, own, windows, lost)
        self.known.sort(key=lambda one: -one.likeness)
        del self.known[_MOST:]
