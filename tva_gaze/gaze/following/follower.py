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
from .confidence import LEAD, Confidence
from .lookalikes import Lookalikes, Tip
from .shots import Shot
from .trail import Trail

_WARY_PACE = 0.3  # of learning, while in doubt with a lookalike about
_ALONE_PACE = 0.7  # with none about, the thing itself is more likely to be changing
_ABOUT = 3.0  # in sizes of the box
_SETTLE_S, _WARY_SETTLE_S = 0.3, 1.5  # of the velocity
_CONSOLIDATE_S, _LASTING_S = 0.19, 3.0
_RESIZE_S, _RESIZE_GAIN = 0.06, 0.6
_LEAD_S = 0.4  # for which a lookalike must be the better, while the thing seems to be seen
_CONFIRMATIONS = 3
_RIVAL_PATTERN = 0.25
_TWIN = 0.9  # of the thing's likeness: to learn against such a one would only blur the thing
_WINDOWS_SURE, _WINDOWS_DOUBT, _WINDOWS_LOST = 1, 2, 4  # for lookalikes, in each frame
_SLOW_FRAME_S = 0.06  # such a frame gets one more
_FAST_FRAME_S = 0.045  # such frames take turns: one learns, and the next looks around
_BIAS_S = 0.5
_DOUBTFUL_FIT = 0.5  # intersection over union that a correction needs while in doubt
_SAME_MOMENT_S = 0.1


class Follower:
    """Follows a thing, and says `lost` once it has not seen it for `patience_s`."""

    def __init__(self, appearance: Appearance, trail: Trail, shot: Shot) -> None:
        self.trail, self.patience_s = trail, 0.8
        self.lookalikes, self.found_again = Lookalikes(appearance), False
        self._appearance, self._shot, self._confidence = appearance, shot, Confidence()
        self._consolidated_s = self._resized_s = shot.stamp_s
        self._consolidations, self._missed, self._odd = 0, False, False
        self._bias = np.zeros(2)  # from where the appearance is found to the box, in its sizes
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
        return min(max(float(self._confidence.likeness), 0.0), 1.0)

    @property
    def hidden_s(self) -> float:
        """Return the time since the thing was seen."""
        return self._shot.stamp_s - self.trail.seen_s

    @property
    def seen(self) -> bool:
        """Tell whether the newest frame shows the thing."""
        return self.hidden_s <= 0

    @property
    def sure(self) -> bool:
        """Tell whether the last image showed the thing, and nothing casts doubt on that."""
        return not (self._missed or self._confidence.doubt)

    @property
    def lost(self) -> bool:
        """Tell whether the thing has been gone too long to say where it is."""
        return self.hidden_s > self.patience_s

    @property
    def crossing(self) -> bool:
        """Tell whether the thing touches a lookalike that is known to be another."""
        return not self.lost and any(
            one.other for one in self.lookalikes.near(self.trail.centre, 1)
        )

    def misplace(self) -> None:
        """Forget all places and times, and keep the appearance."""
        self.trail.misplace()
        self.lookalikes, self._consolidated_s = Lookalikes(self._appearance), -math.inf
        self._resized_s = -math.inf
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
        self._odd = step_s < _FAST_FRAME_S and not self._odd
        if found := self._look(image, step_s):
            self._take(found, image, step_s)
        self._missed = found is None
        sure = self.sure
        if self._odd or not sure or step_s >= _FAST_FRAME_S:
            self._look_around(image, found, detected, step_s, sure)
        if not self.lost:
            self._past.append((shot.stamp_s, self.trail.box))

    def _look_around(
        self, image: Array, found: Sighting | None, detected: Array, step_s: float, sure: bool
    ) -> None:
        """Watch the lookalikes, the more closely the less sure the thing is."""
        tips = [] if sure else self._tips(detected)
        if found and found.rival_pattern > _RIVAL_PATTERN:
            tips.append(Tip(found.rival, self.trail.size))
        windows = _WINDOWS_SURE if sure else _WINDOWS_LOST if self.lost else _WINDOWS_DOUBT
        windows += step_s > _SLOW_FRAME_S
        self.lookalikes.survey(self._shot, image, self.trail, tips, windows, sure)
        if sure:
            self._clear_lookalikes()
        self._consider_lookalikes(sure)

    def own(
        self, boxes: Array, stamp_s: float, least: float = SAME_THING
    ) -> tuple[int, Box] | None:
        """Return which of (n, 4) `boxes` held the thing at `stamp_s`, and its own box then."""
        then = next((past for past in reversed(self._past) if past[0] <= stamp_s), None)
        if not (len(boxes) and self.seen and then and stamp_s - then[0] <= _SAME_MOMENT_S):
            return None
        fits = overlaps(np.array([then[1]]), boxes)[0]
        return (int(fits.argmax()), then[1]) if fits.max() >= least else None

    def correct(self, boxes: Array, stamp_s: float, gain: float, least: float = SAME_THING) -> None:
        """Move and resize towards whichever of (n, 4) `boxes` held the thing at `stamp_s`."""
        if own := self.own(boxes, stamp_s, _DOUBTFUL_FIT if self._confidence.doubt else least):
            (centre, size), (was, old) = map(centre_and_size, (boxes[own[0]], own[1]))
            self._bias += gain * (centre - was) / old
            self.trail.resize((size / old)[old.argmax()] ** gain)

    def _tips(self, detected: Array) -> list[Tip]:
        """Return the few nearest detections that are of about the thing's size."""
        size = self.trail.size
        ratios = detected[:, 2:] / size
        fitting = np.flatnonzero(((ratios > 0.5) & (ratios < 2)).all(axis=1))
        centres = detected[:, :2] + detected[:, 2:] / 2
        rows = fitting[np.argsort(np.abs(centres[fitting] - self.trail.centre).sum(axis=1))]
        return [Tip(centres[row], size * ratios[row, size.argmax()]) for row in rows[3::-1]]

    def _look(self, image: Array, step_s: float) -> Sighting | None:
        """Return the thing, if it is near its predicted place."""
        trail, missed_s = self.trail, self.hidden_s - step_s
        if not trail.in_view or missed_s > self.patience_s or self.lookalikes.eclipse(trail):
            return None
        spread = self._confidence.spread * (1 + missed_s)
        found = self._appearance.find(image, trail.centre, trail.size, spread)
        if crossing := self.lookalikes.explain(found.centre, trail):
            found = self._appearance.find(image, trail.centre, trail.size, spread, found.centre)
            if self.lookalikes.explain(found.centre, trail):
                return None
        return found if self._confidence.accepts(found, self._missed or crossing) else None

    def _take(self, found: Sighting, image: Array, step_s: float) -> None:
        """Move there, and learn as much as is safe."""
        trail, appearance, confidence = self.trail, self._appearance, self._confidence
        centre, now_s = found.centre + self._bias * trail.size, self._shot.stamp_s
        troubled = confidence.upset_by(found) or bool(self.lookalikes.near(centre, 1.0))
        troubled |= any(map(confidence.contested_by, self.lookalikes.known))
        confidence.doubt |= self._missed
        confidence.note(found, trail, troubled, step_s)
        trail.correct(centre, now_s, _WARY_SETTLE_S if troubled else _SETTLE_S)
        if self._odd:
            return
        frames = 1 + (step_s < _FAST_FRAME_S)
        wary = _WARY_PACE if self.lookalikes.near(centre, _ABOUT) else _ALONE_PACE
        appearance.learn(found, centre, frames * (wary if confidence.doubt else 1.0))
        if not confidence.doubt and now_s - self._consolidated_s > _CONSOLIDATE_S:
            self._consolidated_s, self._consolidations = now_s, self._consolidations + 1
            share = max(_CONSOLIDATE_S / _LASTING_S, 1 / (self._consolidations + 1))
            appearance.consolidate(found, centre, share)
        if not troubled and now_s - self._resized_s > _RESIZE_S:
            self._resized_s = now_s
            trail.resize(appearance.growth(image, found.centre, trail.size) ** _RESIZE_GAIN)

    def _clear_lookalikes(self) -> None:
        """Note that those seen beside the thing are not it, and learn to tell them from it."""
        for one in self.lookalikes.known:
            found = one.sighting
            if (
                found
                and self.trail.apart(found.centre) > 1
                and not self._confidence.contested_by(one)
            ):
                one.cleared = max(one.cleared, found.likeness)
                if found.likeness < _TWIN * self._confidence.likeness:
                    self._appearance.reject(found, self.trail.centre)

    def _consider_lookalikes(self, sure: bool) -> None:
        """Go over to a lookalike that has proved to be the thing."""
        now_s, needed, best, most = self._shot.stamp_s, self._confidence.needed, None, 0.0
        for one in self.lookalikes.known:
            excess = (
                -1 if sure else one.likeness - needed(one, self.trail, self.hidden_s, self.lost)
            )
            one.promising = excess > -LEAD / 2
            if excess < 0:
                one.behind_s = now_s
            proved = one.sighting and one.trail.sightings >= _CONFIRMATIONS
            if proved and excess > most and (not self.seen or now_s - one.behind_s > _LEAD_S):
                best, most = one, excess
        if best:
            self.lookalikes.known.remove(best)
            self.trail, self.found_again, self._missed = best.trail, True, False
            self._bias[:] = 0
            self._past.clear()
            self._confidence.start_trial(best.likeness)
            self._appearance.revert()
