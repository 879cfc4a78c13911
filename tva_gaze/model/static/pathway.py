"""The ventral pathway: from a frame to static proto-objects."""

import numpy as np

from ...core.jit import kernel
from ..camera import Camera
from ..config import Config
from ..ellipses import MOMENTS, add_patch, fit_ellipses, locate
from ..pyramid import Pyramid
from ..records import RECORD, Array, Cells, StaticResult
from .appearance import SUMS, add_cell, set_appearance
from .clustering import cluster
from .merging import MIXED_WEIGHT
from .mosaic import build_mosaic
from .orientation import GaborFields
from .retina import GaussianFields
from .rings import place_rings


@kernel
def filter_by_size(
    regions: Array,
    count: int,
    areas: Array,
    min_cells: int,
    max_cells: float,
    min_area: float,
    max_area: float,
    figure: Array,
) -> int:
    """Equation 4, on cells and on area. Renumber `regions`, -1 if dropped; return how many stay.

    What is too large is background. `figure` marks the other cells, which need Gabor fields.
    """
    sizes, numbers, kept = np.zeros((count + 1, 2), np.float32), np.full(count + 1, -1, np.int32), 0
    for cell in range(len(regions)):  # those of no region count in the spare last row
        sizes[regions[cell], 0] += 1
        sizes[regions[cell], 1] += areas[cell]
    for region in range(count):
        numbers[region] = (
            -1 if sizes[region, 0] <= max_cells and sizes[region, 1] <= max_area else -2
        )
        if numbers[region] == -1 and sizes[region, 0] >= min_cells and sizes[region, 1] >= min_area:
            numbers[region], kept = kept, kept + 1
    for cell in range(len(regions)):
        figure[cell], regions[cell] = numbers[regions[cell]] > -2, max(numbers[regions[cell]], -1)
    return kept


@kernel
def _measure(patches: Array, cells: Cells, pure: Array, moments: Array, sums: Array) -> None:
    for cell in range(len(pure)):
        row = cells.owner[cell]
        if row >= 0:
            x, y, area = float(patches[0, cell]), float(patches[1, cell]), float(patches[2, cell])
            add_patch(moments, np.int64(row), x, y, area, area)
            weight = area if pure[cell] else area * MIXED_WEIGHT
            add_cell(sums, np.int64(row), cells.bgr, cells.texture, cell, weight, 0.0)


class StaticPathway:
    """Foveates a frame, clusters its cells by colour, and keeps regions of plausible size."""

    def __init__(self, camera: Camera, config: Config) -> None:
        retina = config.retina
        self._camera, self._config = camera, config.static
        self._mosaic = build_mosaic(camera, retina.layer, retina.k)
        rings = place_rings(camera, retina.layer, retina.k)
        layers = [place_rings(camera, n, retina.k) for n in sorted(set(retina.orientation_layers))]
        self._colour = GaussianFields(camera, rings)
        self._texture = GaborFields(camera, layers, rings)
        self._max_area_deg2 = self._config.max_view_share * float(self._mosaic.patches[3].sum())

    def step(self, pyramid: Pyramid) -> StaticResult:
        """Find the static proto-objects of one frame."""
        config = self._config
        bgr = self._colour(pyramid)
        regions, count, pure = cluster(bgr, self._mosaic, config)
        limits = (
            config.min_cells,
            config.max_cell_share * len(bgr),
            config.min_size_deg2,
            self._max_area_deg2,
        )
        figure = np.empty(len(bgr), bool)
        objects = np.zeros(
            filter_by_size(regions, count, self._mosaic.patches[3], *limits, figure), RECORD
        )
        cells = Cells(bgr, self._texture(pyramid, figure), regions)
        moments, sums = np.zeros((len(objects), MOMENTS)), np.zeros((len(objects), SUMS))
        _measure(self._mosaic.patches, cells, pure, moments, sums)
        fit_ellipses(moments, objects)
        set_appearance(sums, objects)
        locate(objects, self._camera)
        return StaticResult(objects, cells)
