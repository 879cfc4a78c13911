"""The retina's Gabor pairs at five angles: the orientation of texture."""

import math

import numpy as np
from scipy.spatial import cKDTree

from ...core.jit import kernel
from ..camera import Camera
from ..pyramid import Pyramid, level_size, level_variance, to_level
from ..records import Array
from .rings import SIGMA_CYCLES, Rings

ANGLES_DEG = (0.0, 36.0, 72.0, 108.0, 144.0)
SIDE = 12
_HALF = SIDE * SIDE // 2
_MIN_PERIOD_PX = 2.7
_STEPS_PER_OCTAVE = 8
_DOUBLED = np.array([f(2 * np.radians(ANGLES_DEG)) for f in (np.cos, np.sin)], np.float32)
_LUMA = np.array([0.114, 0.587, 0.299], np.float32)
_BLANK_GREY_LEVELS = 4.0  # a summed amplitude this small is noise, not texture


def gabor_bank(period_px: float) -> Array:
    """Equation 2 for stripes at each angle, in two phases: (10, SIDE * SIDE), zero mean.

    A grating of amplitude 1 that suits a pair gives a response of 1.
    """
    down, right = np.indices((SIDE, SIDE)).reshape(2, -1) - (SIDE - 1) / 2
    envelope = np.exp(-0.5 * (right**2 + down**2) / (SIGMA_CYCLES * period_px) ** 2)
    envelope /= envelope.sum()
    angles = np.radians(ANGLES_DEG)[:, None]
    wave = np.exp(2j * np.pi / period_px * (right * np.sin(angles) + down * np.cos(angles)))
    pairs = 2 * envelope * (wave - (wave @ envelope)[:, None])
    return np.stack([pairs.real, pairs.imag], axis=1).reshape(-1, SIDE * SIDE)


@kernel
def grey_window(bgr: Array, left: int, top: int, width: int, height: int) -> Array:
    """Return the luma of a part of an image. Beyond the image, its border repeats."""
    grey, rows = np.empty((height, width), np.float32), bgr.reshape(len(bgr), -1)
    start, stop = max(-left, 0), min(bgr.shape[1] - left, width)
    for y in range(height):
        source, row = rows[min(max(top + y, 0), len(bgr) - 1), 3 * (left + start) :], grey[y]
        inside = row[start:stop]
        for x in range(len(inside)):
            blue, green, red = source[3 * x], source[3 * x + 1], source[3 * x + 2]
            inside[x] = _LUMA[0] * blue + _LUMA[1] * green + _LUMA[2] * red
        row[:start], row[stop:] = inside[0], inside[-1]
    return grey


@kernel
def gabor_fields(
    grey: Array, fields: Array, banks: Array, needed: Array, amplitudes: Array
) -> None:
    """Set amplitudes[field, angle] = sqrt(even^2 + odd^2) for the fields that are `needed`.

    `fields` rows hold the field's index, its window's left and top in `grey`, and its bank.
    A half turn keeps an even filter and negates an odd one, so `banks` hold only the upper half.
    """
    patch = np.empty(SIDE * SIDE, np.float32)
    flat = grey.reshape(-1)
    for i in range(len(fields)):
        if not needed[fields[i, 0]]:
            continue
        for y in range(SIDE):
            start = np.uint64((fields[i, 2] + y) * grey.shape[1] + fields[i, 1])
            for x in range(SIDE):
                patch[y * SIDE + x] = flat[start + np.uint64(x)]
        bank = np.uint64(fields[i, 3])
        # Ten sums in one pass, which the compiler keeps in vector registers.
        e0 = o0 = e1 = o1 = e2 = o2 = e3 = o3 = e4 = o4 = np.float32(0)
        for j in range(_HALF):
            upper, lower = patch[j], patch[np.uint64(SIDE * SIDE - 1 - j)]
            both, apart = upper + lower, upper - lower
            e0, o0 = e0 + both * banks[bank, 0, j], o0 + apart * banks[bank, 1, j]
            e1, o1 = e1 + both * banks[bank, 2, j], o1 + apart * banks[bank, 3, j]
            e2, o2 = e2 + both * banks[bank, 4, j], o2 + apart * banks[bank, 5, j]
            e3, o3 = e3 + both * banks[bank, 6, j], o3 + apart * banks[bank, 7, j]
            e4, o4 = e4 + both * banks[bank, 8, j], o4 + apart * banks[bank, 9, j]
        for angle, (even, odd) in enumerate(((e0, o0), (e1, o1), (e2, o2), (e3, o3), (e4, o4))):
            amplitudes[fields[i, 0], angle] = math.sqrt(even * even + odd * odd)


@kernel
def _mark(nearest: Array, wanted: Array, needed: Array) -> None:
    for cell in range(len(nearest)):
        for layer in range(nearest.shape[1]):
            needed[nearest[cell, layer]] |= wanted[cell]


@kernel
def _pool(amplitudes: Array, nearest: Array, wanted: Array, texture: Array) -> None:
    """Give each wanted cell the mean doubled angle of its (layers,) `nearest` fields."""
    for cell in range(len(nearest)):
        if wanted[cell]:
            cosine = sine = np.float32(0)
            total = np.float32(_BLANK_GREY_LEVELS)
            for layer in range(nearest.shape[1]):
                for angle in range(len(ANGLES_DEG)):
                    amplitude = amplitudes[nearest[cell, layer], angle]
                    cosine += amplitude * _DOUBLED[0, angle]
                    sine += amplitude * _DOUBLED[1, angle]
                    total += amplitude
            texture[cell, 0], texture[cell, 1] = 127 * cosine / total, 127 * sine / total


class GaborFields:
    """Filters some layers where asked, and hands the result to the cells of the colour layer."""

    def __init__(self, camera: Camera, layers: list[Rings], cells: Rings) -> None:
        layers = [layer for layer in layers if len(layer)] or [cells]
        starts = np.cumsum([0, *map(len, layers)])
        nearest = [cKDTree(layer.place_deg).query(cells.place_deg)[1] for layer in layers]
        self._nearest = (np.column_stack(nearest) + starts[:-1]).astype(np.uint32)
        pixels = np.concatenate([layer.pixels for layer in layers])
        period_px = np.concatenate([r.period_deg * r.px_per_deg.mean(axis=1) for r in layers])
        # A field finer than the pixels can carry takes the finest period that they can.
        octaves = np.log2(np.maximum(period_px / _MIN_PERIOD_PX, 1))
        levels, steps = np.divmod(np.rint(octaves * _STEPS_PER_OCTAVE), _STEPS_PER_OCTAVE)
        periods = _MIN_PERIOD_PX * 2 ** (np.arange(_STEPS_PER_OCTAVE) / _STEPS_PER_OCTAVE)
        banks = np.array([gabor_bank(period)[:, :_HALF] for period in periods])
        self._count = len(pixels)
        self._groups = []
        for level in np.unique(levels).astype(int).tolist():
            index = np.flatnonzero(levels == level)
            corners = np.rint(to_level(pixels[index], level) - (SIDE - 1) / 2).astype(int)
            corners = np.clip(corners + SIDE // 2, 0, level_size(camera, level)) - SIDE // 2
            # Only the part of the level that these fields read is converted to grey.
            low, high = corners.min(axis=0), corners.max(axis=0) + SIDE
            window = *low.tolist(), *(high - low).tolist()
            fields = np.column_stack([index, corners - low, steps[index]]).astype(np.int32)
            gain = np.exp(2 * np.pi**2 * level_variance(level) / periods**2)[:, None, None]
            self._groups.append((level, window, fields, (banks * gain).astype(np.float32)))

    def amplitudes(self, pyramid: Pyramid, needed: Array) -> Array:
        """Return (fields, 5) amplitudes in grey levels; zero where not `needed`."""
        amplitudes = np.zeros((self._count, len(ANGLES_DEG)), np.float32)
        for level, window, fields, banks in self._groups:
            gabor_fields(grey_window(pyramid[level], *window), fields, banks, needed, amplitudes)
        return amplitudes

    def __call__(self, pyramid: Pyramid, wanted: Array) -> Array:
        """Return (cells, 2) int8: 127 times coherence times cos and sin of twice the angle."""
        needed = np.zeros(self._count, bool)
        _mark(self._nearest, wanted, needed)
        texture = np.zeros((len(wanted), 2), np.int8)
        _pool(self.amplitudes(pyramid, needed), self._nearest, wanted, texture)
        return texture
