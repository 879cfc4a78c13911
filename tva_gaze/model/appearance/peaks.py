"""Where a map of answers is highest."""

import math

import numpy as np

from ...core.jit import kernel
from ..records import Array

_APART_CELLS = 3.0


@kernel
def bell(columns: int, rows: int, x: float, y: float, sigma: float) -> Array:
    """Return a Gaussian of height 1 at (x, y)."""
    result = np.empty((rows, columns), np.float32)
    across = np.exp(-0.5 * ((np.arange(columns) - x) / sigma) ** 2)
    for row in range(rows):
        down = math.exp(-0.5 * ((row - y) / sigma) ** 2)
        for column in range(columns):
            result[row, column] = down * across[column] if down * across[column] > 1e-4 else 0
    return result


@kernel
def vertex(before: float, at: float, after: float) -> tuple[float, float]:
    """Return where the parabola through three values peaks, and by how much it exceeds `at`."""
    bend = min(before - 2 * at + after, -1e-6)
    shift = min(max((before - after) / (2 * bend), -0.5), 0.5)
    return shift, max((after - before) / 2 * shift + bend / 2 * shift * shift, 0.0)


@kernel
def peak(merit: Array, spread: float) -> tuple[float, float]:
    """Return the best peak's place, favouring those within `spread` cells of the middle."""
    rows, columns = merit.shape
    prior = bell(columns, rows, (columns - 1) / 2, (rows - 1) / 2, spread)
    y, x = divmod((merit * (0.3 + 0.7 * prior)).argmax(), columns)
    for _ in range(2):  # the prior chooses among peaks, but must not shift one
        top, left = max(y - 1, 0), max(x - 1, 0)
        near = merit[top : y + 2, left : x + 2].copy()
        y, x = top + near.argmax() // near.shape[1], left + near.argmax() % near.shape[1]
    dx = dy = 0.0
    if 0 < x < columns - 1:
        dx = vertex(merit[y, x - 1], merit[y, x], merit[y, x + 1])[0]
    if 0 < y < rows - 1:
        dy = vertex(merit[y - 1, x], merit[y, x], merit[y + 1, x])[0]
    return x + dx, y + dy


@kernel
def runner_up(answers: Array, x: float, y: float) -> tuple[float, float, float]:
    """Return the place and height of the highest answer away from (x, y)."""
    best = 0.0, 0.0, -1.0
    for row in range(len(answers)):
        for column in range(answers.shape[1]):
            if (row - y) ** 2 + (column - x) ** 2 > _APART_CELLS**2 and answers[row, column] > best[
                2
            ]:
                best = float(column), float(row), float(answers[row, column])
    return best


@kernel
def summits(merit: Array, wide: int, high: int, count: int) -> Array:
    """Return the highest places that lie a box apart, and erase them."""
    places = np.empty((count, 2))
    for i in range(count):
        y, x = divmod(merit.argmax(), merit.shape[1])
        if merit[y, x] <= 0:
            return places[:i]
        places[i] = x, y
        merit[max(y - high + 1, 0) : y + high, max(x - wide + 1, 0) : x + wide] = 0
    return places
