"""The paper's segmentation: a threshold, then mean shift on place, magnitude and phase."""

import numpy as np

from ...core.jit import kernel
from ..disjoint import unite
from ..records import Array
from .salience import Salience

# The paper gives no bandwidths. Magnitude: a share of the maximum. Phase: the chord of 60 degrees.
_MAGNITUDE_BANDWIDTH, _PHASE_BANDWIDTH = 0.5, 1.0
_MAX_SHIFTS = 100


def joint_space(maps: Salience, radius_px: float) -> Array:
    """Return each point's (h, w, 5) x, y, magnitude, and phase as a unit vector, in bandwidths."""
    y, x = np.indices(maps.magnitude.shape) / radius_px
    magnitude = maps.magnitude / maps.magnitude.max() / _MAGNITUDE_BANDWIDTH
    phase = np.arctan2(maps.flow[..., 1], maps.flow[..., 0])  # equation 10
    return np.dstack(
        [x, y, magnitude, *np.divide([np.cos(phase), np.sin(phase)], _PHASE_BANDWIDTH)]
    )


@kernel
def _near(one: Array, other: Array) -> bool:
    distance2 = 0.0
    for i in range(len(one)):
        distance2 += (one[i] - other[i]) ** 2
    return distance2 < 1


@kernel
def seek_modes(points: Array, kept: Array, radius_px: float) -> Array:
    """Shift each `kept` point to the mean of those within one bandwidth, until it rests."""
    height, width, depth = points.shape
    modes, total, reach = points.copy(), np.empty(depth), int(radius_px) + 1
    for start in np.flatnonzero(kept):
        mode = modes[start // width, start % width]
        for _ in range(_MAX_SHIFTS):
            x, y = round(mode[0] * radius_px), round(mode[1] * radius_px)
            total[:], count, moved = 0, 0, 0.0
            for v in range(max(y - reach, 0), min(y + reach + 1, height)):
                for u in range(max(x - reach, 0), min(x + reach + 1, width)):
                    if kept[v, u] and _near(points[v, u], mode):
                        count += 1
                        for i in range(depth):
                            total[i] += points[v, u, i]
            for i in range(depth):
                moved, mode[i] = moved + abs(total[i] / count - mode[i]), total[i] / count
            if moved < 1e-6:
                break
    return modes


@kernel
def _connect(modes: Array, kept: Array, links: Array) -> None:
    height, width = kept.shape
    for y in range(height):
        for x in range(width):
            for v, u in ((y, min(x + 1, width - 1)), (min(y + 1, height - 1), x)):
                if kept[y, x] and kept[v, u] and _near(modes[y, x], modes[v, u]):
                    unite(links, np.int32(y * width + x), np.int32(v * width + u))


def mean_shift(maps: Salience, threshold: float, radius_px: float) -> tuple[Array, Array]:
    """Return which points reach a share of the maximum, and the links of their clusters.

    Neighbours whose modes lie within one bandwidth are one cluster (Comaniciu and Meer, 2002).
    """
    kept = maps.magnitude >= threshold * maps.magnitude.max()
    links = np.arange(kept.size, dtype=np.int32)
    _connect(seek_modes(joint_space(maps, radius_px), kept, radius_px), kept, links)
    return kept.ravel(), links
