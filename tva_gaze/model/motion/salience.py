"""From opponent energies to salient motion: equations 5 to 10."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ...core.jit import kernel
from ..config import MotionConfig
from ..records import Array
from .window import Doubt

_SURROUND = (31, 31)
_SURROUND_WEIGHT = 0.5
_CROWDING = 8.0  # a band's mean energy, in multiples of which a point must stand out
_SLIP_ENERGY = 30.0  # the energy of a unit gradient that slips by one pixel
_FLICKER_PX = 0.03  # flicker across a contour looks like a slip of this much
_AT_RIM = 4.0  # registration is extrapolated there, and the view is new
_FLICKER = 0.01  # bands of mains flicker roll through the image with this share of its brightness
_CONTOUR_SATURATION = 30.0
_PHASE_WEIGHTS = (0.1, 0.4, 1.0)  # fast things alias in the fine bands
_DOG_ROUNDS = 5


class Salience(NamedTuple):
    """Maps at half the finest band's resolution."""

    raw: Array
    """The magnitude before contours count."""
    magnitude: Array
    """Equation 9, 0..1."""
    flow: Array
    """(h, w, 2): E_h and E_v, whose angle is the phase of equation 10."""
    fine: Array
    """The finest band's energy in all directions."""
    coarse: Array
    """The coarsest band's, at its own resolution. Its ratio to `fine` rises with speed."""


@kernel
def opponency(
    across: Array, upward: Array, total: Array, slip: Array, constant: float, rectified: Array
) -> None:
    """Equation 5: fill (h, w, 4) with R, U, L and D, the parts of opponent / (total + constant).

    Energy that `slip`, the error of registration, could have made does not count.
    """
    zero = np.float32(0)
    for y in range(rectified.shape[0]):
        for x in range(rectified.shape[1]):
            trusted = max(total[y, x] - slip[y, x], zero) / (total[y, x] + np.float32(1e-6))
            scale = trusted / (total[y, x] + np.float32(constant))
            h, v = across[y, x] * scale, upward[y, x] * scale
            rectified[y, x, 0], rectified[y, x, 1] = max(h, zero), max(v, zero)
            rectified[y, x, 2], rectified[y, x, 3] = max(-h, zero), max(-v, zero)


@kernel
def combine_directions(maps: Array, vector: Array, length: Array) -> None:
    """Equations 7 to 9 for one band: E_h = R - L, E_v = U - D, of the maps' positive parts."""
    zero = np.float32(0)
    for y in range(maps.shape[0]):
        for x in range(maps.shape[1]):
            h = max(maps[y, x, 0], zero) - max(maps[y, x, 2], zero)
            v = max(maps[y, x, 1], zero) - max(maps[y, x, 3], zero)
            vector[y, x, 0], vector[y, x, 1], length[y, x] = h, v, math.sqrt(h * h + v * v)


def centre_surround(maps: Array) -> Array:
    """Subtract from each point the mean of its neighbourhood; each band has its own scale."""
    return cv2.scaleAdd(cv2.blur(maps, _SURROUND), -_SURROUND_WEIGHT, maps)


def iterated_normalisation(maps: Array) -> Array:
    """The papers' operator N, with Itti and Koch's constants, on each of (h, w, 4) maps."""
    maps = np.maximum(maps, 0)
    maps /= np.maximum(maps.max(axis=(0, 1)), 1e-12)
    width = maps.shape[1]
    for _ in range(_DOG_ROUNDS):
        excitation = 0.5**2 * cv2.GaussianBlur(maps, (0, 0), 0.02 * width)
        inhibition = 1.5**2 * cv2.GaussianBlur(maps, (0, 0), 0.25 * width)
        maps = np.maximum(maps + excitation - inhibition - 0.02, 0)
    return np.asarray(maps / (1 + 0.5**2) ** _DOG_ROUNDS, np.float32)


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


@kernel
def _artefacts(contours: Array, intensity: Array, doubt: Doubt, band: int) -> Array:
    """Return the energy that a still scene could show in a band.

    A slip matters less in coarser bands. Uneven light matters more, and most where it clips.
    """
    (height, width), scale, rim = contours.shape, 1 << band, 4 >> band
    at_edges = doubt.slip_px**2 / scale + (_FLICKER_PX + doubt.exposure / 2) ** 2 * scale
    uneven = (255 * (_FLICKER * scale + 0.1 * doubt.exposure)) ** 2
    energy = np.empty_like(contours)
    for y in range(height):
        for x in range(width):
            bright = (intensity[2 * scale * y, 2 * scale * x] / 255) ** 2
            own = _SLIP_ENERGY * at_edges * contours[y, x] + uneven * (bright + 16 * bright**8)
            energy[y, x] = (
                own if rim <= y < height - rim and rim <= x < width - rim else own * _AT_RIM
            )
    return energy


def salience(
    bands: list[Array], planes: list[Array], doubt: Doubt, config: MotionConfig
) -> Salience:
    """Combine the `band_energy` of each band, finest first; `planes` are the frame described."""
    intensity, *colours = planes
    edges = cv2.pyrDown(_gradient2(intensity))
    contours = [edges, cv2.pyrDown(edges)]
    contours.append(cv2.pyrDown(contours[1]))
    totals = []
    iterated = config.normalisation == "iterated"
    raw = flow = np.empty(0, np.float32)
    for band in reversed(range(len(bands))):
        across, upward, total = (cv2.pyrDown(plane) for plane in bands[band])
        constant = config.noise_grey**2 + (0 if iterated else _CROWDING * cv2.mean(total)[0])
        maps = np.empty((*total.shape, 4), np.float32)
        slip = _artefacts(contours[band], intensity, doubt, band)
        opponency(across, upward, total, slip, constant, maps)
        totals.append(total)
        maps = centre_surround(maps)
        vector, length = np.empty((*total.shape, 2), np.float32), np.empty_like(total)
        combine_directions(iterated_normalisation(maps) if iterated else maps, vector, length)
        length *= config.band_weights[band] / sum(config.band_weights)
        vector *= _PHASE_WEIGHTS[band]
        raw = length + cv2.pyrUp(raw) if raw.size else length
        flow = vector + cv2.pyrUp(flow) if flow.size else vector
    # A one-sided window trails its object. The contours of this very frame do not.
    edges = cv2.GaussianBlur(sum(map(_gradient2, colours), edges), (5, 5), 1.0)
    gate = np.sqrt(edges / (edges + _CONTOUR_SATURATION * (cv2.mean(edges)[0] + 0.1)))
    gated = raw * (1 - config.contour_share + config.contour_share * gate)
    raw, gated = (cv2.GaussianBlur(each, (7, 7), 1.2) for each in (raw, gated))
    return Salience(raw, gated, flow, totals[-1], totals[0])


def saliency_map(maps: Salience) -> Array:
    """Return the magnitude as users see it, spread over whole bodies.

    Limbs and very fast things have energy without a clear direction; it counts where there is
    directed energy nearby. Then the gaps between a body's moving edges are closed.
    """
    undirected = maps.fine / (maps.fine + (_CROWDING * cv2.mean(maps.fine)[0] + 1))
    nearby = cv2.blur(cv2.blur(maps.raw, (15, 15)), (15, 15))
    support = np.sqrt(np.maximum(nearby * maps.magnitude / (maps.raw + 1e-6), 0))
    closed = cv2.morphologyEx(
        maps.magnitude + undirected * support, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8)
    )
    return np.square(cv2.GaussianBlur(np.sqrt(closed), (0, 0), 1.5))
