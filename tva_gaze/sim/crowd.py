"""The demo's play: figures, three of them dressed alike, cross, stop and hide.

Places are metres to the right of the head and ahead of it. The play repeats.
"""

from dataclasses import dataclass

import numpy as np

from ..model.camera import Box
from ..model.records import Array
from .cards import Card, upright
from .figures import BODY_M, STRIDES, WIDE_M, Outfit, figure, partition
from .optics import NEAR_DEG, degrees_off

PERIOD_S = 24.0
EYE_M = 1.2
"""The height of the head's camera."""
PARTITION = {"right_m": 1.9, "ahead_m": 3.1, "wide_m": 1.0, "high_m": 1.95}
_PACE_M = 0.5
_ELSEWHERE_DEG = 6.0
_RED = 45, 45, 205


def _standing(picture: Array, wide_m: float, right_m: float, ahead_m: float) -> Card:
    high_m = wide_m * picture.shape[0] / picture.shape[1]
    centre = right_m, EYE_M - high_m / 2, ahead_m
    return Card(picture, upright(picture.shape[1::-1], wide_m, centre))


@dataclass(frozen=True)
class Walker:
    """A figure that walks to and fro on a line across the view."""

    outfit: Outfit
    ahead_m: float
    route: dict[float, float]
    """Metres to the right, by time."""

    def right_m(self, time_s: float) -> float:
        """Return where it is."""
        return float(np.interp(time_s, [*self.route], [*self.route.values()], period=PERIOD_S))

    def card(self, time_s: float) -> Card:
        """Return its picture and place."""
        right_m = self.right_m(time_s)
        walks = right_m != self.right_m(time_s + 0.01)
        stride = round(right_m / _PACE_M * STRIDES) % STRIDES * walks
        picture = figure(self.outfit, min(stride, STRIDES - stride))
        return _standing(picture, WIDE_M, right_m, self.ahead_m)

    def body(self, time_s: float) -> tuple[Array, Box]:
        """Return its card's `rays`, and the box of its body in that card."""
        card = self.card(time_s)
        high, wide = card.picture.shape[:2]
        body = wide * BODY_M / WIDE_M
        return card.rays, ((wide - body) / 2, 0, body, high)


CHOSEN = Walker(
    Outfit(_RED, "checks"),
    4.0,
    {0: 0, 1.5: 0, 5: -2, 8.5: -2, 14: 2.45, 17: 2.45, 21: 0},
)
WALKERS = (
    Walker(
        Outfit(_RED, "hoops", (70, 70, 72), skin=(100, 135, 185)),
        4.7,
        {0: 1.3, 3.5: 1.3, 9: -3.6, 16: -3.6, 22: 1.3},
    ),
    Walker(
        Outfit((70, 150, 60), "spots", (60, 60, 62), skin=(75, 105, 150)),
        4.4,
        {0: -1.3, 0.8: -1.3, 6: 2.7, 9: 2.7, 16: -2.6, 22: -2.6},
    ),
    CHOSEN,
    Walker(
        Outfit(_RED, "stripes", hair=(70, 140, 185)),
        3.7,
        {0: -2.1, 1.5: -2.1, 9.5: 3.5, 19: 3.5},
    ),
    Walker(
        Outfit((50, 190, 225), "hoops", (85, 100, 115), (150, 150, 155)),
        3.4,
        {0: 3.3, 8.5: -3.4, 12.5: -3.4},
    ),
)
"""The farthest first."""
_CAPTIONS = {
    0: "A box says: this one. Two others are dressed alike.",
    2.2: "A lookalike crosses in front of it.",
    5: "It stops, and the others pass.",
    8.5: "It walks through the crowd.",
    13: "It hides, with a lookalike in sight.",
    17.5: "It comes out again.",
}


def cards(time_s: float) -> list[Card]:
    """Return the scene, as `World.cards`."""
    right_m, ahead_m, wide_m, high_m = PARTITION.values()
    boards = _standing(partition(wide_m, high_m), wide_m, right_m, ahead_m)
    return [*(walker.card(time_s) for walker in WALKERS), boards]


def caption(time_s: float) -> str:
    """Return what is happening."""
    return _CAPTIONS[max(start for start in _CAPTIONS if start <= max(time_s, 0) % PERIOD_S)]


def hidden(time_s: float) -> bool:
    """Tell whether the partition covers the chosen figure's middle."""
    right_m, ahead_m, wide_m, _ = PARTITION.values()
    return abs(CHOSEN.right_m(time_s) * ahead_m / CHOSEN.ahead_m - right_m) < wide_m / 2


class Score:
    """Judges a head by where it truly pointed."""

    def __init__(self) -> None:
        self._frames = self._on_it = self._mistaken = 0
        self._ids: set[int] = set()
        self._hidden_s: float | None = None
        self._back_s: list[float] = []

    def add(self, time_s: float, bearing: Array, target_id: int, boxed: Array | None) -> None:
        """Take a frame: the play's time, the head's bearing, and its target's id and bearing."""
        self._ids |= {target_id} - {0}
        rays, box = CHOSEN.body(time_s)
        on_it = degrees_off(rays, bearing, box) <= NEAR_DEG
        self._mistaken += boxed is not None and degrees_off(rays, boxed, box) > _ELSEWHERE_DEG
        if hidden(time_s):
            self._hidden_s = time_s
            return
        self._frames, self._on_it = self._frames + 1, self._on_it + on_it
        if self._hidden_s is not None and on_it and target_id:
            self._back_s.append(time_s - self._hidden_s)
            self._hidden_s = None

    def summary(self) -> str:
        """Return the result in words."""
        if not self._frames:
            return ""
        text = (
            f"On the chosen figure in {self._on_it / self._frames:.0%} of the frames that it was "
            f"not hidden, under {len(self._ids)} id{'s' * (len(self._ids) != 1)}"
        )
        text += f"; {self._mistaken} frames on something else"
        return text + (f"; found {max(self._back_s):.1f} s after hiding" if self._back_s else "")
