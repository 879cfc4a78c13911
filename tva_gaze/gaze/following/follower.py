"""One thing from frame to frame: seen, hidden for a moment, lost, and found again."""

import math
from collections import deque

import numpy as np

from ...model.appearance.memory import Appearance, Sighting
from ...model.appearance.pictures import recall
from ...model.boxes import SAME_THING, centre_and_size, overlaps
from ...model.camera import Box
from ...model.records import Array
from ...model.tasks.example import Example
from .lookalikes import Lookalike, Lookalikes
from .shots import Shot
from .trail import Trail

# Likenesses, 0..1.
_FIRST_LIKENESS = 0.7
_LEAST = 0.25
_FOUND = 0.46
_NEARBY = 0.08  # less will do where the thing is expected
_LEAD = 0.1  # that a lookalike needs over the followed place, and over its own past

# Shares of the usual likeness.
_KEEP, _RETAKE, _UPSET, _SURE, _ALIEN = 0.5, 0.6, 0.75, 0.8, 0.45

_SPREADS = 0.2, 0.6  # in sizes of the box: for the steadiest motion, and the wildest
_WARY_PACE = 0.3
_SETTLE_S, _SMOOTH_S, _USUAL_S, _FORGIVE_S = 0.3, 0.3, 2.0, 8.0
_CONSOLIDATE_S, _LASTING_S = 0.19, 3.0
_RESIZE_S, _RESIZE_GAIN = 0.06, 0.6
_LEAD_S = 0.4
_CALM_S, _WARY_SETTLE_S = 1.0, 1.5
_CONFIRMATIONS = 3
_RIVAL_PATTERN = 0.25
_WINDOWS_SURE, _WINDOWS_DOUBT, _WINDOWS_LOST = 2, 3, 5
_BIAS_S = 0.5


class Follower:
    """Follows a thing, and says `lost` once it has not seen it for `patience_s`."""

    def __init__(self, appearance: Appearance, trail: Trail, shot: Shot) -> None:
        self.trail, self.patience_s = trail, 0.8
        self._appearance, self._shot = appearance, shot
        self.lookalikes = Lookalikes(appearance)
        self._likeness = self._usual_likeness = self._usual_recent = _FIRST_LIKENESS
        self.found_again = self._doubt = False
        self._consolidated_s = self._resized_s = shot.stamp_s
        self._consolidations = 0
        self._bias = np.zeros(2)
        self._surprise, self._troubled_s = _SPREADS[1] / 4, shot.stamp_s
        self._past: deque[tuple[float, Box]] = deque([(shot.stamp_s, trail.box)], 256)

    @classmethod
    def of_box(cls, shot: Shot, image: Array, box: Box) -> "Follower":
        """Begin with the thing in a box of a shot's image."""
        centre, size = centre_and_size(box)
        return cls(
            Appearance(image, centre, size), Trail(shot.camera, centre, size, shot.stamp_s), shot
        )

    @classmethod
    def caught_up(cls, shots: list[Shot], box: Box, patience_s: float) -> "Follower":
        """Begin with a box in the first of `shots`, which has an image; follow it to the last."""
        first = shots[0].restored()
        assert first.image is not None
        follower = cls.of_box(first, first.image, box)
        follower.patience_s = patience_s
        for shot in shots[1:]:
            follower.step(shot.restored(), np.zeros((0, 4)))
        return follower

    @classmethod
    def of_example(cls, shot: Shot, example: Example) -> "Follower":
        """Begin with a taught thing, whose place is not known."""
        camera = shot.camera
        appearance, size = recall(example, camera)
        follower = cls(appearance, Trail(camera, np.array([camera.cx, camera.cy]), size, 0.0), shot)
        follower.misplace()
        return follower

    @property
    def likeness(self) -> float:
        """Return how like the lasting appearance the thing has lately been, 0..1."""
        return min(max(float(self._likeness), 0.0), 1.0)

    @property
    def hidden_s(self) -> float:
        """Return the time since the thing was seen."""
        return self._shot.stamp_s - self.trail.seen_s

    @property
    def seen(self) -> bool:
        """Tell whether the newest frame shows the thing."""
        return self.hidden_s <= 0

    @property
    def lost(self) -> bool:
        """Tell whether the thing has been gone too long to say where it is."""
        return self.hidden_s > self.patience_s

    def misplace(self) -> None:
        """Forget all places and times, and keep the appearance."""
        self.trail.misplace()
        self.lookalikes, self._consolidated_s = Lookalikes(self._appearance), -math.inf
        self._resized_s = self._troubled_s = -math.inf
        self._past.clear()

    def step(self, shot: Shot, detected: Array) -> None:
        """Take the next frame, with the (n, 4) boxes of detections as carried to it."""
        step_s, turn = max(shot.stamp_s - self._shot.stamp_s, 0.0), shot.turn_since(self._shot)
        self._shot = shot
        for trail in (self.trail, *(one.trail for one in self.lookalikes.known)):
            if shot.stamp_s - trail.seen_s > self.patience_s:
                trail.velocity = trail.velocity * math.exp(-step_s)
            trail.advance(shot.camera, turn, step_s)
        if (image := shot.image) is None:
            return
        self._bias *= math.exp(-step_s / _BIAS_S)
        found = self._look(image, step_s)
        if found:
            self._take(found, image, step_s)
        sure = bool(found) and not self._doubt
        tips = [found.rival] if found and found.rival_pattern > _RIVAL_PATTERN else []
        windows = _WINDOWS_SURE if sure else _WINDOWS_LOST if self.lost else _WINDOWS_DOUBT
        self.lookalikes.survey(shot, image, self.trail, tips, windows, sure, self.lost)
        if sure:
            self._clear_lookalikes()
        self._consider_lookalikes(sure)
        if not self.lost:
            self._past.append((shot.stamp_s, self.trail.box))

    def correct(self, boxes: Array, stamp_s: float, gain: float, least: float = SAME_THING) -> None:
        """Move and resize towards whichever of (n, 4) `boxes` held the thing at `stamp_s`."""
        then = min(self._past, key=lambda past: abs(past[0] - stamp_s), default=None)
        if (
            then is None
            or abs(then[0] - stamp_s) > 0.1
            or not len(boxes)
            or self._doubt
            or not self.seen
        ):
            return
        fits = overlaps(np.array([then[1]]), boxes)[0]
        if fits.max() >= least:
            (centre, size), (was, old) = map(centre_and_size, (boxes[fits.argmax()], then[1]))
            self._bias += gain * (centre - was) / old
            self.trail.resize(math.sqrt(size.prod() / old.prod()) ** gain)

    def _look(self, image: Array, step_s: float) -> Sighting | None:
        """Return the thing, if it is near its predicted place."""
        trail, missed_s = self.trail, self.hidden_s - step_s
        if not trail.in_view or missed_s > self.patience_s:
            return None
        spread = min(max(4 * self._surprise, _SPREADS[0]), _SPREADS[1]) * (1 + missed_s)
        found, missed = (
            self._appearance.find(image, trail.centre, trail.size, spread),
            missed_s > 1e-4,
        )
        least = max(_LEAST, (_RETAKE if missed else _KEEP) * self._usual_recent)
        other = self.lookalikes.explain(found.centre, trail)
        self._doubt |= missed
        return None if other or max(found.recent, found.likeness) < least else found

    def _take(self, found: Sighting, image: Array, step_s: float) -> None:
        """Move there, and learn as much as is safe."""
        trail, appearance, now_s = self.trail, self._appearance, self._shot.stamp_s
        centre = found.centre + self._bias * trail.size
        surprise = math.dist(centre, trail.centre) / math.sqrt(trail.size.prod())
        upset = found.recent < _UPSET * self._usual_recent
        upset = upset or bool(self.lookalikes.near(centre, 1.0))
        trail.correct(centre, now_s, _WARY_SETTLE_S if upset else _SETTLE_S)
        if upset:
            self._doubt, self._troubled_s = True, now_s
        elif found.likeness > self._usual_likeness * (
            _ALIEN if now_s - self._troubled_s > _CALM_S else _SURE
        ):
            self._doubt = False
        share = min(max(step_s / _USUAL_S, 1 / trail.sightings), 1)
        self._surprise += (surprise - self._surprise) * min(2 * share, 1)
        self._usual_recent += (found.recent - self._usual_recent) * share
        share = min(step_s / _FORGIVE_S, 1) if self._doubt else share
        self._usual_likeness += (found.likeness - self._usual_likeness) * share
        self._likeness += (found.likeness - self._likeness) * min(step_s / _SMOOTH_S, 1)
        appearance.learn(found, centre, _WARY_PACE if self._doubt else 1.0)
        if not self._doubt and now_s - self._consolidated_s > _CONSOLIDATE_S:
            self._consolidated_s, self._consolidations = now_s, self._consolidations + 1
            share = max(_CONSOLIDATE_S / _LASTING_S, 1 / (self._consolidations + 1))
            appearance.consolidate(found, centre, share)
        if not upset and now_s - self._resized_s > _RESIZE_S:
            self._resized_s = now_s
            trail.resize(appearance.growth(image, found.centre, trail.size) ** _RESIZE_GAIN)

    def _clear_lookalikes(self) -> None:
        """Note that those seen beside the thing are not it, and learn to tell them from it."""
        for one in self.lookalikes.known:
            if (found := one.sighting) and self.trail.apart(found.centre) > 1:
                one.cleared = max(one.cleared, found.likeness)
                if found.likeness < 0.9 * self._likeness:  # a true twin would only blur the thing
                    self._appearance.reject(found, self.trail.centre)

    def _needed(self, one: Lookalike) -> float:
        """Return the likeness at which a lookalike is taken for the thing."""
        needed = _FOUND
        if self.trail.placed:
            far = math.dist(one.trail.centre, self.trail.centre) / math.sqrt(self.trail.size.prod())
            needed -= _NEARBY * math.exp(-((far / (1.5 + self.hidden_s)) ** 2))
        if not self.lost:
            needed = max(needed, (self._likeness if self.seen else needed) + _LEAD)
        return max(needed, one.cleared + _LEAD)

    def _consider_lookalikes(self, sure: bool) -> None:
        """Go over to a lookalike that has proved to be the thing."""
        now_s, best, most = self._shot.stamp_s, None, 0.0
        for one in self.lookalikes.known:
            excess = -1.0 if sure else one.likeness - self._needed(one)
            one.promising = excess > -_LEAD / 2
            if excess < 0:
                one.behind_s = now_s
            proved = one.sighting and one.trail.sightings >= _CONFIRMATIONS
            if proved and excess > most and (not self.seen or now_s - one.behind_s > _LEAD_S):
                best, most = one, excess
        if best:
            self.lookalikes.known.remove(best)
            self.trail, self._doubt, self._bias = best.trail, True, np.zeros(2)
            self._likeness = self._usual_recent = best.likeness
            self.found_again = True
            self._past.clear()
            self._appearance.revert()
