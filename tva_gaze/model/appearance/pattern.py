"""A linear filter over cells that answers 1 on the thing and at most 0 elsewhere.

It is fitted by steepest descent on a squared hinge loss, the objective of Bhat et al.'s DiMP
(2019), here on plain features. Having no periodic border, it can be laid over any window.
"""

from typing import NamedTuple

import numpy as np

from ...core.jit import kernel
from ..records import Array
from .peaks import vertex
from .window import CHANNELS

_FLANK = 0.05  # where less than this is wanted, any answer below it will do
_DECAY = 0.05
_PEAK_WEIGHT = 3.0


class Lesson(NamedTuple):
    """A window's features, and the answer wanted at each place."""

    features: Array
    wanted: Array


@kernel
def centred(features: Array, mean: Array) -> None:
    """Subtract a row of `mean` cells in place, so that descent converges in a few steps."""
    for row in features:
        for i in range(len(row)):
            row[i] -= mean[i]


@kernel
def _answer_at(features: Array, weights: Array, y: int, x: int) -> float:
    total = np.float32(0)
    for row in range(len(weights)):
        seen, own = features[y + row, x * CHANNELS :], weights[row]
        for i in range(len(own)):
            total += seen[i] * own[i]
    return total  # type: ignore[return-value]


@kernel
def _six_answers(features: Array, weights: Array, y: int, x: int, result: Array) -> None:
    """Set six answers side by side, for which each weight is read only once."""
    a = b = c = d = e = f = np.float32(0)
    for row in range(len(weights)):
        own, seen = weights[row], features[y + row, x * CHANNELS :]
        for i in range(len(own)):
            a += own[i] * seen[i]
            b += own[i] * seen[i + CHANNELS]
            c += own[i] * seen[i + 2 * CHANNELS]
            d += own[i] * seen[i + 3 * CHANNELS]
            e += own[i] * seen[i + 4 * CHANNELS]
            f += own[i] * seen[i + 5 * CHANNELS]
    result[y, x], result[y, x + 1], result[y, x + 2] = a, b, c
    result[y, x + 3], result[y, x + 4], result[y, x + 5] = d, e, f


@kernel
def answers(features: Array, weights: Array) -> Array:
    """Return the filter's answer at each place where it fits: at least six across the window."""
    columns = (features.shape[1] - weights.shape[1]) // CHANNELS + 1
    result = np.empty((len(features) - len(weights) + 1, columns), np.float32)
    for y in range(len(result)):
        for x in range(0, columns, 6):
            _six_answers(features, weights, y, min(x, columns - 6), result)
    return result


@kernel
def height_at(features: Array, weights: Array, x: float, y: float) -> float:
    """Return the answer at the cell nearest to (x, y), plus what lies between the cells."""
    column, row = round(x), round(y)
    height = at = float(_answer_at(features, weights, row, column))
    if 0 < column < (features.shape[1] - weights.shape[1]) // CHANNELS:
        left = _answer_at(features, weights, row, column - 1)
        height += vertex(left, at, _answer_at(features, weights, row, column + 1))[1]
    if 0 < row < len(features) - len(weights):
        above = _answer_at(features, weights, row - 1, column)
        height += vertex(above, at, _answer_at(features, weights, row + 1, column))[1]
    return height


@kernel
def _add_gradient(
    features: Array, wanted: Array, weights: Array, peak_weight: float, gradient: Array
) -> Array:
    """Add one lesson's part of the gradient; return how much each place counted."""
    counted = answers(features, weights)
    for y in range(len(wanted)):
        for x in range(wanted.shape[1]):
            error = counted[y, x] - wanted[y, x]
            counted[y, x] = (wanted[y, x] > _FLANK or error > 0) * (1 + peak_weight * wanted[y, x])
            if counted[y, x]:
                error *= counted[y, x]
                for row in range(len(weights)):
                    seen, own = features[y + row, x * CHANNELS :], gradient[row]
                    for i in range(len(own)):
                        own[i] += error * seen[i]
    return counted


@kernel
def _curvature(features: Array, counted: Array, gradient: Array) -> float:
    total = 0.0
    for y in range(len(counted)):
        for x in range(counted.shape[1]):
            if counted[y, x]:
                total += counted[y, x] * _answer_at(features, gradient, y, x) ** 2
    return total


def descend(weights: Array, lessons: list[Lesson], rate: float = 1.0) -> None:
    """Move `weights` by `rate` of the best step down the lessons' gradient."""
    decay = _DECAY * len(lessons)
    gradient = weights * np.float32(decay)
    counted = [_add_gradient(*lesson, weights, _PEAK_WEIGHT, gradient) for lesson in lessons]
    slope = float(np.vdot(gradient, gradient))
    curvature = sum(
        _curvature(lesson.features, places, gradient)
        for lesson, places in zip(lessons, counted, strict=True)
    )
    weights -= gradient * np.float32(rate * slope / (curvature + decay * slope + 1e-12))
