"""From the filters' energies to salient motion, as the paper prints it: equations 5 to 10."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from ..config import MotionConfig
from ..records import Array

_SURROUND_RADII_PX = (3, 7)  # of Frintrop et al. (2007), whom the paper follows
# Itti and Koch (2001), whom the paper follows: gains, and sigmas as shares of the map's width.
_EXCITATION, _INHIBITION = (0.5**2, 0.02), (1.5**2, 0.25)
_DOG_BIAS, _DOG_ROUNDS = 0.02, 5
_NEGLIGIBLE = 1e-4  # the gain of a blur at which a frequency is left out


class Salience(NamedTuple):
    """Maps at half the finest band's resolution."""

    raw: Array
    """The magnitude before contours count."""
    magnitude: Array
    """Equation 9, 0..1."""
    flow: Array
    """(h, w, 2): E_h and E_v, whose angle is the phase of equation 10."""
    fine: Array
    """Ours: the finest band's energy in all directions."""
    coarse: Array
    """Ours: the coarsest band's, at its own resolution. Its ratio to `fine` rises with speed."""


def opponency(energy: Array, noise: float) -> Array:
    """Equations 5 and 6: (h, w, 4) maps R, U, L and D of one band's `oriented_energy`."""
    forward, backward = energy
    contrast = (forward - backward) / (forward + backward + noise)
    return np.dstack([*contrast.clip(0).sum(axis=0), *(-contrast).clip(0).sum(axis=0)])


def centre_surround(maps: Array) -> Array:
    """CS: sum, over two scales, how far each point exceeds the mean of its neighbourhood."""
    means = [cv2.blur(maps, (2 * radius + 1,) * 2) for radius in _SURROUND_RADII_PX]
    return np.asarray(sum(np.maximum(maps - mean, 0) for mean in means))


@lru_cache(maxsize=16)
def _blurring(length: int, sigma_px: float) -> tuple[Array, Array]:
    """Return two thin factors of a Gaussian blur's matrix, which passes few frequencies."""
    matrix = cv2.GaussianBlur(np.eye(length), (1, 0), 0, sigmaY=sigma_px)
    left, strength, right = np.linalg.svd(matrix)
    kept = strength > _NEGLIGIBLE
    return (left * strength)[:, kept].astype(np.float32), right[kept].astype(np.float32)


def _blur(maps: Array, sigma_px: float) -> Array:
    """Blur (n, h, w) maps, many times faster than a filter as wide as they are."""
    (up, down), (out, back) = (_blurring(side, sigma_px) for side in maps.shape[1:])
    return np.asarray(up @ (down @ maps @ back.T) @ out.T)


def iterated_normalisation(maps: Array) -> Array:
    """N: bring each of (h, w, 4) maps to one range, then let its peaks inhibit each other."""
    maps = np.array(cv2.split(maps))
    maps /= np.maximum(maps.max(axis=(1, 2), keepdims=True), 1e-12)
    for _ in range(_DOG_ROUNDS):
        excitation, inhibition = (
            gain * _blur(maps, share * maps.shape[2]) for gain, share in (_EXCITATION, _INHIBITION)
        )
        maps = np.maximum(maps + excitation - inhibition - _DOG_BIAS, 0)
    return np.dstack([*maps / (1 + _EXCITATION[0]) ** _DOG_ROUNDS])


def salience(bands: list[Array], config: MotionConfig) -> Salience:
    """Combine the `oriented_energy` of each band, finest first."""
    summed: Array = np.empty(0, np.float32)
    for energy, weight in zip(bands[::-1], config.band_shares[::-1], strict=True):
        maps = weight * iterated_normalisation(
            centre_surround(opponency(energy, config.noise_grey))
        )
        summed = maps + cv2.pyrUp(summed) if summed.size else maps
    right, up, left, down = cv2.split(cv2.pyrDown(summed))
    flow = np.dstack([right - left, up - down])  # equations 7 and 8
    magnitude = np.linalg.norm(flow, axis=2)  # equation 9
    blank = np.zeros_like(magnitude)
    return Salience(magnitude, magnitude, flow, blank, blank)
