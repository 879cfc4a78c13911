"""Ours, in place of equations 5 to 8: opponency divided by the energy of the whole view."""

import math

import cv2
import numpy as np

from ...core.jit import kernel
from ..config import MotionConfig
from ..records import Array
from .artefacts import artefact_energy
from .halving import halve
from .salience import Salience
from .window import Doubt

CROWDING = 8.0
"""A band's mean energy, in multiples of which a point must stand out."""
_CONTOUR_SATURATION = 30.0  # the squared gradient that counts half, in multiples of the mean
_POOLING_PX = 1.2  # sigma on the map: a lone point of energy is noise
_TINY = np.float32(1e-6)
_CONTOUR_PX = 1.0  # sigma on the map: how far beside a contour its motion energy lies
_PHASE_WEIGHTS = (0.1, 0.4, 1.0)  # of the bands: a faint, slow mover's direction errs in fine ones


@kernel
def pooled_opponency(
    energy: Array, artefacts: Array, noise: float, phase_weight: float, length_weight: float
) -> tuple[Array, Array]:
    """Return a band's (h, w, 2) vectors (R - L, U - D) / (total + constant), and their lengths.

    The constant is the noise's energy and a multiple of the mean. Each result has its weight.
    One denominator for both planes keeps the phase from being drawn to the diagonals. The share
    of the energy that `artefacts` could have made does not count.
    """
    across, upward, total = energy[0].ravel(), energy[1].ravel(), energy[2].ravel()
    vector, length = np.empty((len(total), 2), np.float32), np.empty_like(total)
    explained, constant = artefacts.ravel(), np.float32(0)
    for i in range(len(total)):
        constant += total[i]
    constant = np.float32(noise * noise + CROWDING * constant / len(total))
    for i in range(len(total)):
        trusted = max(np.float32(1) - explained[i] / (total[i] + _TINY), np.float32(0))
        h, v = (
            across[i] * trusted / (total[i] + constant),
            upward[i] * trusted / (total[i] + constant),
        )
        vector[i, 0], vector[i, 1] = np.float32(phase_weight) * h, np.float32(phase_weight) * v
        length[i] = np.float32(length_weight) * math.sqrt(h * h + v * v)
    return vector.reshape((*artefacts.shape, 2)), length.reshape(artefacts.shape)


@kernel
def _gradient2(intensity: Array) -> Array:
    squared = np.zeros_like(intensity)
    for y in range(1, len(intensity) - 1):
        above, below = intensity[y - 1, 1:], intensity[y + 1, 1:]
        left, right = intensity[y], intensity[y, 2:]
        row = squared[y, 1:]
        for x in range(len(right)):
            row[x] = np.float32(0.25) * ((right[x] - left[x]) ** 2 + (below[x] - above[x]) ** 2)
    return squared


def contour_weight(contours: Array, share: float) -> Array:
    """Return 1 - share on a blank, up to 1 on the strongest of the squared gradients.

    A one-sided window trails its object. The contours of this very frame do not.
    """
    contours = cv2.GaussianBlur(contours, (5, 5), _CONTOUR_PX)
    half = _CONTOUR_SATURATION * cv2.mean(contours)[0] + 1e-6
    return np.asarray(1 - share + share * np.sqrt(contours / (contours + half)))


def divisive_salience(
    bands: list[Array], planes: list[Array], doubt: Doubt, config: MotionConfig
) -> Salience:
    """Combine the `pooled_energy` of each band, finest first; `planes` are the frame's."""
    intensity, *colours = planes
    contours = [halve(_gradient2(intensity)[None])]
    contours += [coarser := halve(contours[0]), halve(coarser)]
    raw = flow = np.empty(0, np.float32)
    for band, share in reversed(list(enumerate(config.band_shares))):
        artefacts = artefact_energy(contours[band][0], intensity, doubt, band)
        weights = _PHASE_WEIGHTS[band], share
        vector, length = pooled_opponency(bands[band], artefacts, config.noise_grey, *weights)
        raw = length + cv2.pyrUp(raw) if raw.size else length
        flow = vector + cv2.pyrUp(flow) if flow.size else vector
    raw = cv2.GaussianBlur(raw, (7, 7), _POOLING_PX)
    weight = contour_weight(sum(map(_gradient2, colours), contours[0][0]), config.contour_share)
    return Salience(raw, raw * weight, flow, bands[0][2], bands[-1][2])
