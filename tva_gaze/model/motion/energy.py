"""The quadrature Gabor bank over the x-t and y-t planes, and motion opponency.

A filter exp(i 2 pi f (s cos(theta) + t sin(theta))) under a round Gaussian separates into a
temporal and a spatial factor. Its mirror image, pi - theta, needs the same four real products.
"""

import math

import numpy as np

from ...core.jit import kernel
from ..config import MotionConfig
from ..records import Array
from .halving import halve

BANDS = 3
ANGLES = (math.pi / 6, math.pi / 3)
REACH = 4
"""Spatial taps on each side of the centre."""


def sigma_px(config: MotionConfig) -> float:
    """Return the envelope's sigma for the configured bandwidth at half height."""
    ratio = 2**config.bandwidth_octaves
    return math.sqrt(math.log(2) / 2) / math.pi * (ratio + 1) / (ratio - 1) / config.frequency


def _gabor(offsets: Array, sigma: float, frequency: float, zero_mean: bool) -> Array:
    """Return a pair (2, n), cosine and sine: the paper's, or ours that is blind to constants.

    A window cut off on one side leaves the two neither orthogonal nor of equal strength; ours is
    the nearest pair that is, which restores the quadrature.
    """
    envelope = np.exp(-0.5 * (offsets / sigma) ** 2)
    wave = np.exp(2j * np.pi * frequency * offsets)
    if not zero_mean:
        return np.array([wave.real, wave.imag]) * envelope * math.sqrt(2 / (envelope @ envelope))
    gabor = envelope * (wave - wave @ envelope / envelope.sum())
    left, strength, right = np.linalg.svd([gabor.real, gabor.imag], full_matrices=False)
    return np.asarray(left * (strength > 1e-6) @ right)


def spatial_taps(config: MotionConfig) -> Array:
    """Return (angle, even or odd, 0..REACH) taps. Each band applies them at its own level."""
    offsets = np.arange(-REACH, REACH + 1.0)
    pairs = [
        _gabor(offsets, sigma_px(config), config.frequency * math.cos(a), config.zero_mean)
        for a in ANGLES
    ]
    return np.array(pairs, np.float32)[:, :, REACH:].copy()


def temporal_taps(config: MotionConfig, ages: Array, scale: float) -> Array:
    """Return (angle, cosine or sine, frame) taps for frames `ages` before the one described."""
    pairs = [
        _gabor(
            ages,
            sigma_px(config) * stretch,
            config.frequency * math.sin(angle) / stretch,
            config.zero_mean,
        )
        for angle, stretch in zip(ANGLES, (scale * config.slow_stretch, scale), strict=True)
    ]
    return np.array(pairs, np.float32)


@kernel
def filter_in_time(window: Array, taps: Array, padded: Array) -> None:
    """Reduce a (frames, h, w) window by (2, frames) taps into (2, h + 2 REACH, w + 2 REACH)."""
    frames, height, width = window.shape
    for y in range(height):
        cosine, sine = padded[0, y + REACH, REACH:], padded[1, y + REACH, REACH:]
        for x in range(width):
            cosine[x] = sine[x] = 0
        for t in range(frames):
            row, a, b = window[t, y], taps[0, t], taps[1, t]
            for x in range(width):
                cosine[x] += a * row[x]
                sine[x] += b * row[x]
    for part in range(2):  # the border repeats outwards, so that it is no edge
        for y in range(REACH, height + REACH):
            for k in range(REACH):
                padded[part, y, k] = padded[part, y, REACH]
                padded[part, y, width + REACH + k] = padded[part, y, width + REACH - 1]
        for k in range(REACH):
            for x in range(padded.shape[2]):
                padded[part, k, x] = padded[part, REACH, x]
                padded[part, height + REACH + k, x] = padded[part, height + REACH - 1, x]


@kernel
def filter_in_space(padded: Array, taps: Array, step: int, opponent: Array, total: Array) -> None:
    """Add E_forward^2 - E_backward^2 to `opponent` and their sum to `total`, along one plane.

    `step` is 1 for x-t, or the padded width for y-t. The outputs are (h, w).
    """
    height, width = total.shape
    cosine, sine = padded[0].reshape(-1), padded[1].reshape(-1)
    evens = (taps[0, 0], taps[0, 1], taps[0, 2], taps[0, 3], taps[0, 4])
    odds = (taps[1, 0], taps[1, 1], taps[1, 2], taps[1, 3], taps[1, 4])
    row = np.empty(2 * width, np.float32)
    for y in range(height):
        start = (y + REACH) * padded.shape[2] + REACH
        for x in range(width):
            at = np.uint64(start + x)
            cos_even, sin_even = evens[0] * cosine[at], evens[0] * sine[at]
            cos_odd = sin_odd = np.float32(0)
            for k in range(1, REACH + 1):
                after, before = at + np.uint64(k * step), at - np.uint64(k * step)
                cos_even += evens[k] * (cosine[after] + cosine[before])
                sin_even += evens[k] * (sine[after] + sine[before])
                cos_odd += odds[k] * (cosine[after] - cosine[before])
                sin_odd += odds[k] * (sine[after] - sine[before])
            row[x] = np.float32(4) * (cos_odd * sin_even - cos_even * sin_odd)
            row[np.uint64(width + x)] = np.float32(2) * (
                cos_even * cos_even + sin_even * sin_even + cos_odd * cos_odd + sin_odd * sin_odd
            )
        for x in range(width):
            opponent[y, x] += row[x]
            total[y, x] += row[np.uint64(width + x)]


@kernel
def _add_energy(window: Array, in_time: Array, in_space: Array, energy: Array) -> None:
    _, height, width = window.shape
    padded = np.empty((2, height + 2 * REACH, width + 2 * REACH), np.float32)
    for angle in range(len(in_time)):
        filter_in_time(window, in_time[angle], padded)
        for plane in range(2):
            step = -padded.shape[2] if plane else 1
            filter_in_space(padded, in_space[angle], step, energy[plane], energy[2 + plane])
    for edge in (0, 1, -2, -1):  # half a filter cannot tell a direction
        energy[0, :, edge] = 0
        energy[1, edge] = 0


def band_energy(windows: list[Array], in_time: Array, in_space: Array) -> Array:
    """Sum the squared energies of (frames, h, w) `windows` over the speeds whose taps are given.

    Returns (4, h, w): rightward less leftward, upward less downward, and the sum of each pair.
    """
    energy = np.zeros((4, *windows[0].shape[1:]), np.float32)
    for window in windows:
        _add_energy(window, in_time, in_space, energy)
    return energy


def pooled_energy(windows: list[Array], in_time: Array, in_space: Array) -> Array:
    """Ours: return the two differences of `band_energy` and the sum of all, at half resolution."""
    energy = band_energy(windows, in_time, in_space)
    energy[2] += energy[3]
    return halve(energy[:3])


def oriented_energy(windows: list[Array], in_time: Array, in_space: Array) -> Array:
    """Return the paper's E of one band: (forward or backward, speed, x-t or y-t, h, w)."""
    speeds = [
        band_energy(windows, t[None], s[None]) for t, s in zip(in_time, in_space, strict=True)
    ]
    opponent, total = np.split(np.array(speeds), 2, axis=1)
    return np.asarray(np.sqrt(np.maximum([total + opponent, total - opponent], 0) / 2))
