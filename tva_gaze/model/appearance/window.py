"""A part of the image as a grid of cells, at a cost that does not depend on its size in pixels."""

import math
from typing import NamedTuple

import numpy as np

from ...core.jit import kernel
from ..records import Array

CELL_PX = 3
CHANNELS = 32
"""16 directions of the gradient, 8 orientations, and 8 of colour."""
_LEVELS, _HUES = 12, 11
COLOUR_AXES = _LEVELS, _HUES, _HUES
COLOUR_BINS = math.prod(COLOUR_AXES)
_RIM_PX = 2  # one for the gradient, one for the overlap of neighbouring cells
_TENT = np.array([1, 2, 3, 2, 1], np.float32) / 9
_COS, _SIN = (wave(np.arange(8) * np.pi / 8).astype(np.float32) for wave in (np.cos, np.sin))
_SPREAD = np.float32(math.cos(math.pi / 6))  # a gradient counts up to 30 degrees from a direction
_NOISE_FLOOR = np.float32(0.1)
_STRONGEST = np.float32(0.5)
_COLOUR_GAIN = 0.8
_ZERO = np.float32(0)


class Window(NamedTuple):
    """What lies around `centre`."""

    centre: Array
    cell_px: Array
    """The width and height of a cell in the image."""
    features: Array
    """(rows, columns * CHANNELS) float32."""
    colours: Array
    """(rows * CELL_PX, columns * CELL_PX) int16: each sample's colour bin."""


@kernel
def _taps(centre: float, step: float, count: int, side: int) -> tuple[Array, Array]:
    """Return two pixels for each sample along one axis, and the second's share.

    They interpolate where samples are dense, and average where they are sparse.
    """
    pixels, shares = np.empty((count, 2), np.uint32), np.empty(count, np.float32)
    for i in range(count):
        at = centre + (i - (count - 1) / 2) * step - 0.5
        first = math.floor(at - max(step / 4 - 0.5, 0.0))
        second = math.floor(at + max(step / 4 - 0.5, 0.0)) + 1
        shares[i] = (at - first) / (second - first)
        pixels[i, 0], pixels[i, 1] = min(max(first, 0), side - 1), min(max(second, 0), side - 1)
    return pixels, shares


@kernel
def resample(image: Array, centre: Array, step_px: Array, wide: int, high: int) -> Array:
    """Return (3, high, wide) samples of a BGR image around `centre`; its edge is repeated."""
    columns, across = _taps(centre[0], step_px[0], wide, image.shape[1])
    rows, down = _taps(centre[1], step_px[1], high, image.shape[0])
    planes = np.empty((3, high, wide), np.float32)
    for y in range(high):
        upper, lower, v = image[rows[y, 0]], image[rows[y, 1]], down[y]
        for x in range(wide):
            left, right, u = columns[x, 0], columns[x, 1], across[x]
            both = u * v
            neither = np.float32(1) - u - v + both
            for c in range(3):
                planes[c, y, x] = (
                    neither * np.float32(upper[left, c])
                    + (u - both) * np.float32(upper[right, c])
                    + (v - both) * np.float32(lower[left, c])
                    + both * np.float32(lower[right, c])
                )
    return planes


@kernel
def _pixel_maps(planes: Array) -> Array:
    """Return the strongest plane's gradient (x, y, length), then lightness, RG and BY, flattened.

    The hues are damped in the dark, where they are mostly noise.
    """
    wide, count = planes.shape[2], planes.shape[1] * planes.shape[2]
    flat, maps = planes.reshape(3, count), np.zeros((6, count), np.float32)
    dx, dy, length = maps[0, wide:-wide], maps[1, wide:-wide], maps[2, wide:-wide]
    for c in range(3):
        left, right, up, down = (
            flat[c, wide - 1 :],
            flat[c, wide + 1 :],
            flat[c],
            flat[c, 2 * wide :],
        )
        for i in range(len(dx)):
            x, y = right[i] - left[i], down[i] - up[i]
            own, so_far, x_so_far, y_so_far = np.sqrt(x * x + y * y), length[i], dx[i], dy[i]
            dx[i] = x if own > so_far else x_so_far
            dy[i] = y if own > so_far else y_so_far
            length[i] = max(own, so_far)
    blue, green, red, light, rg, by = flat[0], flat[1], flat[2], maps[3], maps[4], maps[5]
    for i in range(count):
        total = blue[i] + green[i] + red[i]
        gain = np.float32(3) / (total + np.float32(90))
        light[i] = np.sqrt(total / np.float32(766))
        rg[i] = (red[i] - green[i]) * gain
        by[i] = (blue[i] - (red[i] + green[i]) * np.float32(0.5)) * gain
    for hue in (rg, by):  # finer near grey, where most things are
        for i in range(count):
            hue[i] /= abs(hue[i]) + np.float32(0.35)
    return maps


@kernel
def _colour_bins(maps: Array, wide: int, high: int) -> Array:
    bins = np.empty((high - 2 * _RIM_PX, wide - 2 * _RIM_PX), np.int16)
    half = np.float32(_HUES / 2)
    for y in range(len(bins)):
        start, row = (y + _RIM_PX) * wide + _RIM_PX, bins[y]
        light, rg, by = maps[3, start:], maps[4, start:], maps[5, start:]
        for x in range(len(row)):
            level = np.int32(light[x] * np.float32(_LEVELS))
            first = np.int32(rg[x] * half + half)
            second = np.int32(by[x] * half + half)
            row[x] = (level * _HUES + first) * _HUES + second
    return bins


@kernel
def _pool(maps: Array, wide: int, columns: int, rows: int) -> Array:
    """Return (19, rows, columns): each cell's 16 directions of gradient, lightness, RG and BY."""
    cells, line = np.empty((19, rows, columns), np.float32), np.empty((19, wide), np.float32)
    for row in range(rows):
        line[:] = 0
        for tap in range(len(_TENT)):
            start, share = (row * CELL_PX + 1 + tap) * wide, _TENT[tap]
            dx, dy, length = maps[0, start:], maps[1, start:], maps[2, start:]
            for k in range(8):
                cos, sin, forward, backward = _COS[k], _SIN[k], line[k], line[k + 8]
                for x in range(wide):
                    along, least = dx[x] * cos + dy[x] * sin, _SPREAD * length[x]
                    forward[x] += share * max(along - least, _ZERO)
                    backward[x] += share * max(-along - least, _ZERO)
            for k in range(3):
                source, summed = maps[3 + k, start:], line[16 + k]
                for x in range(wide):
                    summed[x] += share * source[x]
        for k in range(19):
            summed, pooled = line[k, 1:], cells[k, row]
            for column in range(columns):
                total = _ZERO
                for tap in range(len(_TENT)):
                    total += _TENT[tap] * summed[column * CELL_PX + tap]
                pooled[column] = total
    return cells


@kernel
def _features(cells: Array, colour_gain: float) -> Array:
    """Normalise gradients by their neighbourhood's strength, and spread colour over channels."""
    rows, columns = cells.shape[1:]
    energy = np.zeros((rows, columns), np.float32)
    for k in range(8):
        for y in range(rows):
            for x in range(columns):
                energy[y, x] += (cells[k, y, x] + cells[k + 8, y, x]) ** 2
    features, gain = np.empty((rows, columns, CHANNELS), np.float32), np.float32(colour_gain)
    for y in range(rows):
        for x in range(columns):
            around = energy[max(y - 1, 0), x] + energy[min(y + 1, rows - 1), x] + energy[y, x]
            around += energy[y, max(x - 1, 0)] + energy[y, min(x + 1, columns - 1)]
            scale = np.float32(1) / np.sqrt(around * np.float32(0.2) + _NOISE_FLOOR)
            for k in range(8):
                forward, backward = cells[k, y, x] * scale, cells[k + 8, y, x] * scale
                features[y, x, k] = min(forward, _STRONGEST)
                features[y, x, k + 8] = min(backward, _STRONGEST)
                features[y, x, k + 16] = min(forward + backward, _STRONGEST)
            for k in range(4):
                nearness = np.float32(1) - abs(
                    cells[16, y, x] * np.float32(4) - np.float32(k + 0.8)
                )
                features[y, x, 24 + k] = gain * np.float32(0.6) * max(nearness, _ZERO)
            for k in range(2):
                features[y, x, 28 + k] = gain * max(cells[17 + k, y, x], _ZERO)
                features[y, x, 30 + k] = gain * max(-cells[17 + k, y, x], _ZERO)
    return features.reshape(rows, columns * CHANNELS)


def _maps(
    image: Array, centre: Array, cell_px: Array, columns: int, rows: int
) -> tuple[Array, int, int]:
    wide, high = columns * CELL_PX + 2 * _RIM_PX, rows * CELL_PX + 2 * _RIM_PX
    return _pixel_maps(resample(image, centre, cell_px / CELL_PX, wide, high)), wide, high


def look(image: Array, centre: Array, cell_px: Array, columns: int, rows: int) -> Window:
    """Describe the cells around `centre` in a frozen BGR image."""
    maps, wide, high = _maps(image, centre, cell_px, columns, rows)
    features = _features(_pool(maps, wide, columns, rows), _COLOUR_GAIN)
    return Window(centre, cell_px, features, _colour_bins(maps, wide, high))


def glance(image: Array, columns: int, rows: int) -> Array:
    """Return only the colour bins, of the whole image."""
    size = np.array(image.shape[1::-1], float)
    return _colour_bins(*_maps(image, size / 2, size / (columns, rows), columns, rows))
