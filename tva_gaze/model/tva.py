"""The Theory of Visual Attention: evidence, weights and the priority map (equations 15 to 17)."""

import math
from typing import Any

import numpy as np

from ..core.jit import kernel
from .config import TvaConfig
from .records import FEATURES, Array
from .tasks.entries import Criteria
from .tasks.labels import Labels

_ORIENTATION, _DIRECTION, _AXIS = map(FEATURES.index, ("orientation", "direction", "axis"))
_COLOR, _LOCATION = map(FEATURES.index, ("color", "location"))
_ROUND_SHAPE, _LONG_SHAPE = 0.85, 0.65
_NO_COHERENCE, _FULL_COHERENCE = 0.1, 0.25


@kernel
def _value(one: Any, feature: int) -> tuple[float, float]:
    """Return a feature of a proto-object; only colour and location have a second value."""
    first = (
        one.color[0],
        one.intensity,
        one.orientation,
        one.energy,
        one.direction,
        one.location[0],
        one.size,
        one.shape,
        one.axis,
    )
    second = one.color[1] if feature == _COLOR else one.location[1] if feature == _LOCATION else 0.0
    return float(first[feature]), float(second)


@kernel
def _distance2(value: float, entry: Any, part: int) -> float:
    """Return the squared distance from the mean, in sigmas; none on the side of an open flank."""
    apart = value - entry.mean[part]
    if entry.period:
        apart = (apart + entry.period / 2) % entry.period - entry.period / 2
    return 0.0 if apart * entry.flank > 0 else (apart / entry.sigma[part]) ** 2


@kernel
def _definedness(one: Any, feature: int) -> float:
    """Ours: return 0 where an angle means nothing, up to 1 where it is clear."""
    defined = 1.0
    if feature == _DIRECTION:
        defined = 1.0 * one.dynamic
    elif feature == _AXIS:
        defined = (_ROUND_SHAPE - one.shape) / (_ROUND_SHAPE - _LONG_SHAPE)
    elif feature == _ORIENTATION:
        defined = (one.coherence - _NO_COHERENCE) / (_FULL_COHERENCE - _NO_COHERENCE)
    return min(max(defined, 0.0), 1.0)


@kernel
def sensory_evidence(objects: Array, table: Array) -> Array:
    """Equation 17: (objects, entries) Gaussians with a peak of 1, for a task's `table`.

    Angles are compared around their circle, and give no evidence where they mean nothing: the
    direction of a static object, the axis of a round one, the orientation of a blank one.
    """
    evidence = np.empty((len(objects), len(table)))
    for i in range(len(objects)):
        for j in range(len(table)):
            one, entry = objects[i], table[j]
            first, second = _value(one, entry.feature)
            distance2 = _distance2(first, entry, 0) + _distance2(second, entry, 1)
            evidence[i, j] = _definedness(one, entry.feature) * math.exp(-distance2 / 2)
    return evidence


@kernel
def weigh(objects: Array, table: Array, evidence: Array, size_exponent: float) -> None:
    """Equations 15 and 16: weight = cells^i * sum of evidence * pertinence."""
    for i in range(len(objects)):
        one = objects[i]
        size_term = float(one.cells) ** size_exponent
        one.contributions[:] = 0
        for j in range(len(table)):
            one.contributions[table[j].feature] += size_term * evidence[i, j] * table[j].pertinence
        one.weight = one.contributions.sum()


@kernel
def match(objects: Array, table: Array, evidence: Array) -> None:
    """Ours: `match` is the least, over features, of the best evidence of their required entries."""
    best = np.empty(len(FEATURES))
    for i in range(len(objects)):
        best[:] = -1
        for j in range(len(table)):
            if table[j].required:
                best[table[j].feature] = max(best[table[j].feature], evidence[i, j])
        objects[i].match = 1
        for value in best:
            if value >= 0:
                objects[i].match = min(objects[i].match, value)


def _weigh_labels(objects: Array, labels: Labels, task: Criteria, size_exponent: float) -> None:
    """Add the tenth feature, whose evidence is the detector's score, to weight and match."""
    evidence = [(entry, labels.evidence(entry.label)) for entry in task.label_entries]
    summed = sum(entry.pertinence * values for entry, values in evidence)
    objects["weight"] += objects["cells"] ** size_exponent * summed
    if required := [values for entry, values in evidence if entry.required]:
        objects["match"] = np.minimum(objects["match"], np.max(required, axis=0))


def appraise(
    objects: Array,
    task: Criteria,
    config: TvaConfig,
    held: Array | None = None,
    labels: Labels | None = None,
) -> None:
    """Set each object's weight and match.

    A location says where to pick a target up, so it does not count against the rows `held`.
    """
    evidence = sensory_evidence(objects, task.table)
    if held is not None and task.places:
        evidence[np.ix_(held, task.table["feature"] == _LOCATION)] = 1
    weigh(objects, task.table, evidence, config.size_exponent)
    match(objects, task.table, evidence)
    if task.label_entries:
        _weigh_labels(objects, labels or Labels.none(len(objects)), task, config.size_exponent)


@kernel
def _ranking(objects: Array, min_match: np.float32) -> tuple[Array, int]:
    keys = np.empty(len(objects), np.float32)
    for i in range(len(objects)):
        keys[i] = -objects[i].weight
    order = np.argsort(keys, kind="mergesort")
    for place in range(len(order)):
        if objects[order[place]].match >= min_match:
            return order, place
    return order, -1


def ranking(objects: Array, min_match: float) -> tuple[Array, int]:
    """Return the rows by falling weight, and the winner's place among them or -1."""
    return _ranking(objects, np.float32(min_match))


def priority_map(objects: Array, task: Criteria, config: TvaConfig) -> tuple[Array, int]:
    """Weigh `objects` in place; return them by falling weight, and the winner's index or -1."""
    appraise(objects, task, config)
    order, winner = ranking(objects, task.min_match)
    return objects.take(order), winner


def single_out(objects: Array, row: int | None) -> None:
    """Ours: let only `row` match, and weigh the most, once the appearance has said which it is."""
    objects["match"] = 0
    if row is not None:
        objects["match"][row] = 1
        objects["weight"][row] += objects["weight"].max()
