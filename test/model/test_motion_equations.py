"""The motion pathway's stages against the paper's equations, written here on their own."""

import cv2
import numpy as np
import pytest
from scipy import linalg, ndimage

from tva_gaze.model import Config
from tva_gaze.model.motion import salience as published
from tva_gaze.model.motion.divisive import divisive_salience
from tva_gaze.model.motion.energy import oriented_energy, pooled_energy, spatial_taps, temporal_taps
from tva_gaze.model.motion.mean_shift import mean_shift
from tva_gaze.model.motion.segmentation import Grid, segment
from tva_gaze.model.motion.window import Doubt
from tva_gaze.settings import Settings

PAPER = Settings.load("paper").motion
DEFAULT = Config().motion
GRID = Grid(1.0, 1.0, 0.0, 0.0, 1.0)
TEXTURE = ndimage.gaussian_filter(np.random.default_rng(0).normal(0, 100, (48, 48)), 0.8)
VELOCITIES = [(0.6, 0), (-1.5, 0.4), (0, -0.8)]
INNER = np.s_[..., 4:-4, 4:-4]


def drifting(velocity, ages, texture=TEXTURE):
    """Return frames of `ages`, of a texture that moves right and up by `velocity` a frame."""
    shifts = [(age * velocity[1], -age * velocity[0]) for age in ages]
    return np.array([ndimage.shift(texture, by, mode="grid-wrap") for by in shifts], np.float32)


def literal_energy(window, ages, theta, vertical, stretch, zero_mean):
    """Correlate one plane with a complex Gabor of 0.375 cycles a pixel and one octave."""
    factors = []
    for offsets, cycles, scale in (
        (-ages, -np.sin(theta), stretch),
        (np.arange(-4, 5), np.cos(theta), 1.0),
    ):
        envelope = np.exp(-((offsets / scale) ** 2) / (2 * (0.5622 / 0.375) ** 2))
        gabor = envelope * np.exp(2j * np.pi * 0.375 * cycles * offsets / scale)
        if not zero_mean:
            factors.append(np.sqrt(2) * gabor / np.linalg.norm(gabor))
            continue
        gabor -= envelope * gabor.sum() / envelope.sum()  # so that a still picture gives nothing
        pair = np.array([gabor.real, gabor.imag])
        pair = linalg.inv(linalg.sqrtm(pair @ pair.T)) @ pair  # in quadrature, if cut off too
        factors.append(pair[0] + 1j * pair[1])
    gabor = np.outer(*factors)
    gabor = gabor[:, ::-1, None] if vertical else gabor[:, None]
    frames = zip(window.astype(complex), gabor, strict=True)
    return np.abs(sum(ndimage.correlate(frame, taps) for frame, taps in frames))


def literal_bank(window, ages, stretches, zero_mean=True):
    """Return (forward or backward, speed, plane, h, w)."""
    return np.array(
        [
            [
                [literal_energy(window, ages, theta, plane, stretch, zero_mean) for plane in (0, 1)]
                for theta, stretch in zip(thetas, stretches, strict=True)
            ]
            for thetas in np.radians([(30, 60), (150, 120)])
        ]
    )


@pytest.mark.parametrize("velocity", VELOCITIES)
@pytest.mark.parametrize(
    ("config", "ages", "scale", "stretches"),
    [
        (PAPER, np.arange(-4, 5), 1, (1, 1)),
        (PAPER, np.arange(-14, 15), 4, (4, 4)),
        (DEFAULT, np.arange(6), 1, (2.25, 1)),
        (DEFAULT, np.arange(6), 0.8, (1.8, 0.8)),
        (DEFAULT, np.arange(3), 1, (2.25, 1)),
    ],
    ids=["symmetric", "long", "one-sided", "one-sided coarse", "just started"],
)
def test_the_filters_are_the_quadrature_bank(config, ages, scale, stretches, velocity):
    window = drifting(np.divide(velocity, scale), ages)
    literal = literal_bank(window, ages, stretches, config is not PAPER)[INNER]
    own = oriented_energy([window], temporal_taps(config, ages, scale), spatial_taps(config))
    assert np.abs(own[INNER] - literal).max() < 0.01 * literal.mean()
    plane = np.abs(velocity).argmax()
    forward, backward = (literal[:, :, plane] ** 2).sum(axis=(1, 2, 3))
    assert np.sign(forward - backward) == np.sign(velocity[plane])


def test_opponency_is_equations_5_and_6():
    energy = np.random.default_rng(0).uniform(0.1, 9, (2, 2, 2, 3, 4))
    literal = np.zeros((3, 4, 4))
    for y, x, speed, plane in np.ndindex(3, 4, 2, 2):
        forward, backward = energy[:, speed, plane, y, x]
        ratio = (forward - backward) / (forward + backward)
        literal[y, x, plane if ratio > 0 else plane + 2] += abs(ratio)
    assert published.opponency(energy, 0) == pytest.approx(literal)


@pytest.mark.parametrize("velocity", VELOCITIES)
def test_the_divisive_opponency_is_its_equation(velocity):
    """From frames to magnitude, with the first band alone and a scene that can have no artefact."""
    ages, config = np.arange(6), DEFAULT.updated({"band_weights": [1, 0.001, 0.001]})
    patch = TEXTURE * np.pad(np.outer(*[np.hanning(20)] * 2), 14)
    window = drifting(velocity, ages, patch)
    forward, backward = (literal_bank(window, ages, (2.25, 1)) ** 2).sum(axis=1)
    right, up, total = map(cv2.pyrDown, (*(forward - backward), (forward + backward).sum(axis=0)))
    literal = np.hypot(right, up) / (total + 1 + 8 * total.mean())
    bands = [pooled_energy([window], temporal_taps(config, ages, 1), spatial_taps(config))]
    bands += [np.zeros((3, side, side), np.float32) for side in (12, 6)]
    maps = divisive_salience(bands, [np.zeros((48, 48), np.float32)], Doubt(0.0, 0.0), config)
    assert maps.raw == pytest.approx(ndimage.gaussian_filter(literal, 1.2, truncate=2.5), abs=0.005)
    assert maps.magnitude == pytest.approx(0.05 * maps.raw, abs=1e-4)  # a frame without contours
    heading = maps.flow.sum(axis=(0, 1))
    assert heading @ velocity > 0.95 * np.linalg.norm(heading) * np.linalg.norm(velocity)


def literal_centre_surround(one):
    return sum((one - ndimage.uniform_filter(one, size, mode="mirror")).clip(0) for size in (7, 15))


def literal_normalisation(one):
    one = one / one.max()
    for _ in range(5):
        near, far = (
            ndimage.gaussian_filter(one, share * one.shape[1], mode="mirror")
            for share in (0.02, 0.25)
        )
        one = (one + 0.25 * near - 2.25 * far - 0.02).clip(0)
    return one / 1.25**5


def test_centre_surround_is_the_difference_from_the_neighbourhoods_mean():
    maps = np.random.default_rng(0).random((20, 30, 4), np.float32)
    literal = np.dstack([literal_centre_surround(maps[..., i]) for i in range(4)])
    assert published.centre_surround(maps) == pytest.approx(literal, abs=1e-5)
    assert published.centre_surround(np.ones_like(maps)) == pytest.approx(0, abs=1e-6)


def test_normalisation_lets_one_peak_beat_many():
    maps = np.zeros((60, 80, 4), np.float32)
    maps[28:33, 38:43, :2] = 1
    maps[..., 1] = np.tile(maps[25:35, 35:45, 1], (6, 8))
    one, many = published.iterated_normalisation(maps).max(axis=(0, 1))[:2]
    assert one > 3 * many


def test_the_papers_salience_is_equations_7_to_9():
    bands = [
        np.random.default_rng(0).uniform(1, 1.2, (2, 2, 2, 48 >> b, 64 >> b)).astype("f4")
        for b in range(3)
    ]
    right = up = left = down = 0
    for level, energy in enumerate(bands):
        energy[..., :: 16 >> level, :: 32 >> level] *= np.random.default_rng(level).uniform(
            1, 9, (2, 2, 2, 3, 2)
        )
        maps = published.opponency(energy, 0.001).transpose(2, 0, 1)
        maps = [literal_normalisation(literal_centre_surround(one)) / 3 for one in maps]
        for _ in range(level):
            maps = list(map(cv2.pyrUp, maps))
        right, up, left, down = np.add((right, up, left, down), maps) if level else maps
    e_h, e_v = cv2.pyrDown(right - left), cv2.pyrDown(up - down)
    own = published.salience(bands, PAPER)
    assert own.flow == pytest.approx(np.dstack([e_h, e_v]), abs=2e-4)
    assert own.magnitude == pytest.approx(np.hypot(e_h, e_v), abs=2e-4)
    assert own.magnitude.max() > 0.02


def blobs(*rows, sigma=3):
    """Return the maps of Gaussians at x, y, of a height, that move in a direction."""
    y, x = np.indices((30, 48))
    each = [h * np.exp(-((x - u) ** 2 + (y - v) ** 2) / (2 * sigma**2)) for u, v, h, _ in rows]
    phase = np.radians([row[3] for row in rows])[np.argmax(each, axis=0)]
    magnitude = np.max(each, axis=0).astype(np.float32)
    flow = (np.dstack([np.cos(phase), np.sin(phase)]) * magnitude[..., None]).astype(np.float32)
    return published.Salience(magnitude, magnitude, flow, magnitude, magnitude * 0)


@pytest.mark.parametrize("scale", [0.01, 1])
@pytest.mark.parametrize(("threshold", "count"), [(0.1, 3), (0.2, 2), (0.3, 1)])
def test_the_papers_threshold_is_a_share_of_the_maximum(threshold, count, scale):
    maps = blobs((8, 15, scale, 0), (26, 15, 0.27 * scale, 0), (40, 15, 0.15 * scale, 0), sigma=2)
    kept, _ = mean_shift(maps, threshold, 4.5)
    assert (kept == (maps.magnitude.ravel() >= threshold * scale)).all()
    assert len(segment(maps, GRID, PAPER.updated({"threshold": threshold}))) == count


@pytest.mark.parametrize("radius", [2.5, 4.5])
def test_the_papers_clusters_are_those_of_mean_shift(radius):
    maps = blobs((10, 12, 1, 0), (17, 14, 0.8, 170), (30, 15, 0.5, 90), (38, 17, 0.6, 100))
    y, x = np.nonzero(maps.magnitude >= 0.2)
    energy = maps.magnitude[y, x]
    points = np.column_stack(
        [x / radius, y / radius, 2 * energy, maps.flow[y, x] / energy[:, None]]
    )
    modes = points
    for _ in range(100):
        within = np.linalg.norm(modes[:, None] - points, axis=2) < 1
        modes = within @ points / within.sum(axis=1, keepdims=True)
    adjacent = np.abs(x[:, None] - x) + np.abs(y[:, None] - y) <= 1
    together = adjacent & (np.linalg.norm(modes[:, None] - modes, axis=2) < 1)
    for _ in range(6):
        together = together @ together
    clusters = np.unique(together, axis=0)
    centres = sorted(np.average([x[c], y[c]], 1, energy[c]).tolist() for c in clusters)
    found = segment(maps, GRID, PAPER.updated({"mean_shift_deg": radius}))
    assert len(clusters) >= 3
    assert sorted(found[["x", "y"]].tolist()) == pytest.approx(np.array(centres), abs=1e-3)


def test_a_mean_shift_window_as_wide_as_their_gap_joins_two_peaks():
    maps = blobs((20, 15, 1, 0), (30, 15, 1, 0))
    narrow, wide = (segment(maps, GRID, PAPER.updated({"mean_shift_deg": r})) for r in (4.5, 10))
    assert len(narrow) > len(wide) == 1


def test_the_default_threshold_is_a_share_of_each_peak():
    maps = blobs((12, 15, 0.8, 30), (36, 15, 0.15, 200))
    for threshold in (0.2, 0.5):
        found = segment(maps, GRID, DEFAULT.updated({"threshold": threshold}))
        # The variance of a Gaussian that is cut off at this share of its height.
        variance = 9 * (1 + threshold * np.log(threshold) / (1 - threshold))
        assert found["major"] == pytest.approx([2 * np.sqrt(variance + 1 / 12)] * 2, rel=0.06)
        assert found["direction"] == pytest.approx([30, 200], abs=0.01)
        assert found["energy"] == pytest.approx([1, 0.15 * (1 + threshold) / 2 / 0.2], rel=0.05)
    assert len(segment(maps, GRID, DEFAULT.updated({"min_energy": 0.2}))) == 1


@pytest.mark.parametrize(("apart", "count"), [(5, 1), (10, 2)])
def test_a_deep_valley_keeps_two_peaks_apart(apart, count):
    assert len(segment(blobs((15, 15, 0.3, 0), (15 + apart, 15, 0.3, 0)), GRID, DEFAULT)) == count
