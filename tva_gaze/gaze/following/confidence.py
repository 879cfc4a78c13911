"""How sure the follower is that it has the thing. Likenesses run from 0 to 1."""

import math

from ...model.appearance.memory import Sighting
from .lookalikes import Lookalike
from .trail import Trail

_FIRST = 0.7
_LEAST = 0.25
_UNCHANGED, _RESTING = 0.9, 0.1  # of a thing at rest: likeness, and sides of its box in a second
_FOUND = 0.43
_NEARBY = -0.08  # less will do where the thing is expected
_STILL = 0.19  # more for a still thing elsewhere, of which a room has many
_GONE = 0.14  # more while the thing is thought to be out of view
_STRANGE = 0.1  # more in surroundings that are quite unlike its last
LEAD = 0.1
"""What a lookalike needs over the followed place, and over its own past."""

# Shares of the usual likeness.
_KEEP, _RETAKE, _UPSET, _SURE, _ALIEN = 0.4, 0.55, 0.8, 0.8, 0.45

_RIGID = 0.7, 0.85  # usual likenesses, from a thing that changes to one that does not
_GROUNDS = 0.45, 0.7  # likenesses of the surroundings, from strange to the same
_SUDDEN_GROUND = 0.45
_SPREADS = 0.2, 0.6  # in sizes of the box: for the steadiest motion, and the wildest
_SMOOTH_S, _USUAL_S, _FORGIVE_S = 0.3, 2.0, 8.0
_CALM_S, _TRIAL_S, _ROAMS_S = 1.0, 2.0, 3.0
_AFTERMATH_S = 2.0  # after trouble, in which two that crossed come apart far enough to compare


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)


class Confidence:
    """Compares each sighting with what has been usual for this thing."""

    def __init__(self) -> None:
        self.likeness = self._usual = self._usual_recent = _FIRST
        self.doubt = False
        """Something else may have taken its place, and the likeness has not yet recovered."""
        self._surprise = _SPREADS[1] / 4
        self._calm_s, self._trial_s = math.inf, 0.0

    @property
    def spread(self) -> float:
        """Return how far from its predicted place the thing is apt to be, in sizes of its box."""
        return min(max(4 * self._surprise, _SPREADS[0]), _SPREADS[1])

    def accepts(self, found: Sighting, missed: bool) -> bool:
        """Tell whether a sighting at the predicted place is the thing; a miss makes it harder."""
        least = max(_LEAST, (_RETAKE if missed else _KEEP) * self._usual_recent)
        least = max(least, _FOUND) if found.ground < _SUDDEN_GROUND else least
        return max(found.recent, found.likeness) >= least

    def upset_by(self, found: Sighting) -> bool:
        """Tell whether the thing has suddenly changed, as when something passes before it."""
        return found.recent < _UPSET * self._usual_recent

    def contested_by(self, one: Lookalike) -> bool:
        """Tell whether a lookalike may be the thing, and the two were mixed up a moment ago."""
        likeness = one.sighting.likeness if one.sighting else one.likeness
        return self._calm_s < _AFTERMATH_S and likeness > max(self.likeness, one.cleared + LEAD)

    def note(self, found: Sighting, trail: Trail, troubled: bool, step_s: float) -> None:
        """Take an accepted sighting, while `trail` is still at the predicted place."""
        self._trial_s = max(self._trial_s - step_s, 0.0)
        self._calm_s = 0.0 if troubled or self._trial_s else self._calm_s + step_s
        recovered = found.likeness > self._usual * (_ALIEN if self._calm_s > _CALM_S else _SURE)
        self.doubt = not self._calm_s or (self.doubt and not recovered)
        share = min(max(step_s / _USUAL_S, 1 / (trail.sightings + 1)), 1)
        # A thing at rest says nothing of how it will look, or where it will be, once it sets off.
        if found.recent < _UNCHANGED or trail.sides_to(found.centre + trail.velocity) > _RESTING:
            self._surprise += (trail.sides_to(found.centre) - self._surprise) * min(2 * share, 1)
            self._usual_recent += (found.recent - self._usual_recent) * share
        share = min(step_s / _FORGIVE_S, 1) if self.doubt else share
        self._usual += (found.likeness - self._usual) * share
        self.likeness += (found.likeness - self.likeness) * min(step_s / _SMOOTH_S, 1)

    def start_trial(self, likeness: float) -> None:
        """Go over to a lookalike, which a better one may yet displace."""
        self.likeness = self._usual_recent = likeness
        self.doubt, self._trial_s = True, _TRIAL_S

    def needed(self, one: Lookalike, trail: Trail, hidden_s: float, lost: bool) -> float:
        """Return the likeness at which a lookalike is taken for the thing of `trail`."""
        if not trail.placed:
            return _FOUND + _STILL * (not one.moves)
        near = math.exp(
            -((trail.sides_to(one.trail.centre) / (1.5 + min(hidden_s, _ROAMS_S))) ** 2)
        )
        still = _STILL * _ramp(self._usual, *_RIGID) * (not one.moves)
        needed = _FOUND + near * _NEARBY + (1 - near) * max(still, _GONE * (not trail.in_view))
        needed += _STRANGE * (1 - _ramp(one.ground, *_GROUNDS))
        if hidden_s <= 0:
            needed = max(needed, self.likeness + (LEAD / 2 if self._trial_s else LEAD))
        elif not lost:
            needed += LEAD
        return max(needed, one.cleared + LEAD)
