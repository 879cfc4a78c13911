"""Watson's rings: where the receptive fields of one retinal layer lie in the image."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...core.errors import InputError
from ..camera import Camera
from ..records import Array

MAX_CELLS = 600_000
SIGMA_CYCLES = 1.324 / math.sqrt(8 * math.log(2))
"""A field's sigma times its frequency, from the width at half height, w = 1.324 / f."""
SPACING_CYCLES = 1 / 1.33
"""The distance between fields times their frequency."""


def centre_frequency(layer: int) -> float:
    """Return a layer's frequency in the fovea, in cycles per degree."""
    return 0.25 * 2.0 ** (layer - 1)


def scale_factor(eccentricity_deg: float, k: float) -> float:
    """Equation 1: s = 1 + k e."""
    return 1 + k * eccentricity_deg


@dataclass(frozen=True, eq=False)
class Rings:
    """The fields of a layer whose centres are inside the image, from the fovea outwards."""

    place_deg: Array
    """(n, 2): eccentricity times the cosine and sine of the azimuth."""
    period_deg: Array
    """(n,): one over the field's frequency."""
    area_deg2: Array
    """(n,): the area of the field's Voronoi cell."""
    pixels: Array
    """(n, 2): the centres."""
    px_per_deg: Array
    """(n, 2): the image's local scale along x and y."""

    def __len__(self) -> int:
        return len(self.pixels)


def _rays(place_deg: Array) -> Array:
    place = np.radians(place_deg)
    eccentricity = np.hypot(place[:, 0], place[:, 1])
    return np.column_stack([place * np.sinc(eccentricity / np.pi)[:, None], np.cos(eccentricity)])


@lru_cache(maxsize=16)
def place_rings(camera: Camera, layer: int, k: float) -> Rings:
    """Lay rings out until they cover the image. Layers below 1 serve the clustering pyramid."""
    corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * (camera.width, camera.height) - 0.5
    reach_deg = min(math.degrees(math.acos(camera.rays(corners)[:, 2].min())), 88.0)
    places, periods, areas = [], [], []
    eccentricity, total = 0.0, 0
    inner = SPACING_CYCLES / centre_frequency(layer)  # each ring spaces the fields of the next
    while eccentricity <= reach_deg:
        period = scale_factor(eccentricity, k) / centre_frequency(layer)
        spacing = SPACING_CYCLES * period
        count = max(1, round(2 * math.pi * eccentricity / inner))
        total += count
        if total > MAX_CELLS:
            raise InputError(
                f"retina layer {layer} with k = {k:g} needs over {MAX_CELLS:,} cells "
                "for this camera: take a lower layer or a higher k"
            )
        azimuth = np.arange(count) * (2 * math.pi / count)
        places.append(eccentricity * np.column_stack([np.cos(azimuth), np.sin(azimuth)]))
        periods.append(np.full(count, period))
        annulus = (eccentricity + spacing / 2) ** 2 - max(eccentricity - inner / 2, 0) ** 2
        areas.append(np.full(count, math.pi * annulus / count))
        eccentricity, inner = eccentricity + spacing, spacing
    place = np.concatenate(places)
    pixels = camera.pixels(_rays(place))
    keep = camera.contains(pixels)
    place, pixels = place[keep], pixels[keep]
    steps = [camera.pixels(_rays(place + step)) - pixels for step in 1e-3 * np.eye(2)]
    scale = np.maximum(np.hypot(*steps) / 1e-3, 1e-3)
    return Rings(place, np.concatenate(periods)[keep], np.concatenate(areas)[keep], pixels, scale)
