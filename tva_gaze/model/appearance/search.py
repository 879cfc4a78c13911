"""Search by example in one frame: the priority map proposes, and the appearance verifies."""

from operator import attrgetter

import numpy as np

from ..boxes import bounding_boxes, box_around, centre_and_size
from ..camera import Box, Camera
from ..records import Array, centres
from ..tasks.example import Example
from ..tva import ranking
from .memory import ANYWHERE, Appearance, Sighting
from .pictures import recall

_PROPOSALS = 4
_SHORTLIST = 2
_SCALES = (0.75, 1.33)
_CLEAR, _LEAST_LIKENESS = 0.36, 0.2
_WEIGHT_SHARE = 0.15  # the likeness that holding the heaviest object is worth
_THERE = 0.3  # the spread around a proto-object


def proposals(
    appearance: Appearance, image: Array, size: Array, objects: Array, count: int
) -> Array:
    """Return the centres of the heaviest of weighed `objects`, and of places of like colours."""
    heaviest = centres(objects)[np.argsort(-objects["weight"], kind="stable")[:count]]
    return np.concatenate([appearance.resemblances(image, size, count), heaviest])


def _merit(found: Sighting, objects: Array) -> float:
    """Return the likeness, and a little for the attentional weight of what lies in the box."""
    weights = objects["weight"]
    inside = (np.abs(centres(objects) - found.centre) < found.size / 2).all(axis=1)
    share = weights.max(initial=0, where=inside) / weights.max(initial=1e-9)
    return float(found.likeness + _WEIGHT_SHARE * share)


class Search:
    """Finds a taught thing in each frame afresh, with no memory of its place."""

    def __init__(self, example: Example, camera: Camera) -> None:
        self.example = example
        self._appearance, self._size = recall(example, camera)

    def __call__(self, image: Array, objects: Array, min_match: float) -> Box | None:
        """Return the box of the thing among weighed `objects`, unless nothing is like it.

        Where no place is clearly like it, its pose may have changed, and the weights decide.
        Their winner must move, or else bear some likeness.
        """
        find, size, by_likeness = self._appearance.find, self._size, attrgetter("likeness")
        places = proposals(self._appearance, image, size, objects, _PROPOSALS)
        found = sorted((find(image, place, size, ANYWHERE) for place in places), key=by_likeness)
        found += [
            find(image, one.centre, size * scale, ANYWHERE)
            for one in found[-_SHORTLIST:]
            for scale in _SCALES
        ]
        best = max(found, key=lambda one: _merit(one, objects), default=None)
        if best and best.likeness >= _CLEAR:
            return box_around(best.centre, best.size)
        order, winner = ranking(objects, min_match)
        if winner < 0:
            return None
        x, y, wide, high = box = bounding_boxes(objects)[order[winner]].tolist()
        if objects["dynamic"][order[winner]]:
            return x, y, wide, high
        there = find(image, centre_and_size(box)[0], size, _THERE)
        return (x, y, wide, high) if there.likeness >= _LEAST_LIKENESS else None
