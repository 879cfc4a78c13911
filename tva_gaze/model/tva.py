"""The Theory of Visual Attention: evidence, weights and the priority map (equations 15 to 17)."""

import math

import numpy as np

from .config import TvaConfig
from .jit import kernel
from .records import FEATURES, Array
from .task import Task

_ORIENTATION, _DIRECTION, _AXIS = map(FEATURES.index, ("orientation", "direction", "axis"))
_LOCATION = FEATURES.index("location")
_ROUND_SHAPE, _LONG_SHAPE = 0.85, 0.65
_NO_COHERENCE, _FULL_COHERENCE = 0.1, 0.25


@kernel
def sensory_evidence(objects: Array, table: Array) -> Array:
    """Equation 17: (objects, entries) Gaussians with a peak of 1, for a `Task.table`.

    Angles are compared around their circle, and give no evidence where they mean nothing: the
    direction of a static object, the axis of a round one, the orientation of a blank one.
    """
    evidence = np.empty((len(objects), len(table)))
    for i in range(len(objects)):
        o = objects[i]
        first = (
            o.color[0],
            o.intensity,
            o.orientation,
            o.energy,
            o.direction,
            o.location[0],
            o.size,
            o.shape,
            o.axis,
        )
        for j in range(len(table)):
            feature, period, flank = int(table[j, 0]), table[j, 5], table[j, 6]
            second = o.color[1] if feature == 0 else o.location[1] if feature == _LOCATION else 0.0
            a, b = first[feature] - table[j, 1], second - table[j, 2]
            if period:
                a = (a + period / 2) % period - period / 2
            a, b = a * (a * flank <= 0) / table[j, 3], b * (b * flank <= 0) / table[j, 4]
            defined = 1.0
            if feature == _DIRECTION:
                defined = 1.0 * o.dynamic
            elif feature == _AXIS:
                defined = (_ROUND_SHAPE - o.shape) / (_ROUND_SHAPE - _LONG_SHAPE)
            elif feature == _ORIENTATION:
                defined = (o.coherence - _NO_COHERENCE) / (_FULL_COHERENCE - _NO_COHERENCE)
            evidence[i, j] = min(max(defined, 0.0), 1.0) * math.exp(-0.5 * (a * a + b * b))
    return evidence


@kernel
def weigh(objects: Array, table: Array, evidence: Array, size_exponent: float) -> None:
    """Equations 15 and 16: weight = cells^i * sum of evidence * pertinence.

    Also sets `match`: the least, over features, of the best evidence of their required entries.
    """
    best = np.empty(len(FEATURES))
    for i in range(len(objects)):
        one = objects[i]
        size_term = float(one.cells) ** size_exponent
        for feature in range(len(FEATURES)):
            one.contributions[feature], best[feature] = 0, -1
        for j in range(len(table)):
            feature = int(table[j, 0])
            one.contributions[feature] += size_term * evidence[i, j] * table[j, 7]
            if table[j, 8]:
                best[feature] = max(best[feature], evidence[i, j])
        one.weight, one.match = 0, 1
        for feature in range(len(FEATURES)):
            one.weight += one.contributions[feature]
            if best[feature] >= 0:
                one.match = min(one.match, best[feature])


def priority_map(
    objects: Array, task: Task, config: TvaConfig, held_id: int = 0
) -> tuple[Array, int]:
    """Weigh `objects` in place; return them by falling weight, and the winner's index or -1.

    A location says where to pick a target up, so it does not count against object `held_id`.
    """
    evidence = sensory_evidence(objects, task.table)
    if held_id:
        evidence[np.ix_(objects["id"] == held_id, task.table[:, 0] == _LOCATION)] = 1
    weigh(objects, task.table, evidence, config.size_exponent)
    objects = objects.take(np.argsort(-objects["weight"], kind="stable"))
    matching = np.flatnonzero(objects["match"] >= task.min_match)
    return objects, int(matching[0]) if len(matching) else -1
