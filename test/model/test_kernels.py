"""Each kernel against the literal equation, written here on its own."""

import cv2
import numpy as np
import pytest
from displays import CAMERA, FOCAL, leaves

from tva_gaze.core.jit import frozen
from tva_gaze.model import Camera, Config, Task
from tva_gaze.model.ellipses import add_patch, fit_ellipses
from tva_gaze.model.motion.halving import halve
from tva_gaze.model.pyramid import Pyramid, block_means
from tva_gaze.model.records import RECORD
from tva_gaze.model.static.colour import opponent_colour
from tva_gaze.model.static.mosaic import build_mosaic
from tva_gaze.model.static.orientation import GaborFields, grey_window
from tva_gaze.model.static.retina import GaussianFields, gaussian_fields
from tva_gaze.model.static.rings import place_rings
from tva_gaze.model.tva import priority_map

Y, X = np.indices((480, 640))


def field(rings, cell):
    """Return the degrees right of and below a field's centre, and equation 2's envelope."""
    dx = (X - rings.pixels[cell, 0]) / rings.px_per_deg[cell, 0]
    dy = (Y - rings.pixels[cell, 1]) / rings.px_per_deg[cell, 1]
    width = 1.324 * rings.period_deg[cell]
    envelope = np.exp(-4 * np.log(2) * (dx**2 + dy**2) / width**2)
    return dx, dy, envelope / envelope.sum()


@pytest.mark.parametrize(
    ("layer", "cells"), [(3, 167), (4, 548), (5, 1992), (6, 7546), (7, 29397), (8, 115952)]
)
def test_rings_follow_watson(layer, cells):
    rings = place_rings(CAMERA, layer, 0.4)
    eccentricity = np.degrees(np.arctan(np.hypot(*(rings.pixels - (319.5, 239.5)).T) / FOCAL))
    assert len(rings) == cells
    assert 1 / rings.period_deg == pytest.approx(0.25 * 2 ** (layer - 1) / (1 + 0.4 * eccentricity))


def test_the_cells_tile_the_image():
    assert build_mosaic(CAMERA, 6, 0.4).patches[2].sum() == pytest.approx(640 * 480, rel=0.02)


@pytest.mark.parametrize("layer", [3, 5, 6])
def test_gaussian_fields_are_within_two_grey_levels_on_average(layer):
    rings = place_rings(CAMERA, layer, 0.4)
    cells = np.flatnonzero(CAMERA.contains(rings.pixels, 80))[:: len(rings) // 100]
    literal = [np.tensordot(field(rings, cell)[2], leaves(), 2) for cell in cells]
    errors = np.abs(GaussianFields(CAMERA, rings)(Pyramid(leaves(), CAMERA))[cells] - literal)
    assert errors.mean() < 2
    assert errors.max() < 8


@pytest.mark.parametrize("angle", [0, 25, 90, 140])
@pytest.mark.parametrize(("layer", "cell"), [(3, 0), (4, 60), (5, 900), (5, 1500)])
def test_gabor_fields_are_within_a_fifth_of_the_amplitude(layer, cell, angle):
    rings = place_rings(CAMERA, layer, 0.4)
    dx, dy, envelope = field(rings, cell)

    def phase(degrees):
        return (
            2
            * np.pi
            * (dx * np.sin(np.radians(degrees)) + dy * np.cos(np.radians(degrees)))
            / rings.period_deg[cell]
        )

    grating = 128 + 80 * np.cos(phase(angle) + 1)
    literal = [
        2
        * np.hypot(
            *(
                (envelope * np.cos(phase(theta) + phi) * (grating - 128)).sum()
                for phi in (0, np.pi / 2)
            )
        )
        for theta in (0, 36, 72, 108, 144)
    ]
    pyramid = Pyramid(grating.astype(np.uint8), CAMERA)
    amplitudes = GaborFields(CAMERA, [rings], rings).amplitudes(pyramid, np.ones(len(rings), bool))
    assert amplitudes[cell] == pytest.approx(literal, abs=16)


@pytest.mark.parametrize("size", [(8, 8), (33, 47), (120, 160)])
def test_halving_is_opencvs(size):
    image = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)
    high, wide = size[0] // 2, size[1] // 2
    even = image[: 2 * high, : 2 * wide]
    literal = cv2.resize(even, (wide, high), interpolation=cv2.INTER_AREA)
    assert (block_means(frozen(image)) == literal).all()
    literal = cv2.pyrDown(even.astype(np.float32)).transpose(2, 0, 1)
    assert halve(even.transpose(2, 0, 1).copy()) == pytest.approx(literal, abs=1e-3)


def test_a_field_in_the_last_corner_reads_its_own_pixels():
    image = np.random.default_rng(0).integers(0, 256, (6, 7, 3), np.uint8)
    taps, bgr = np.full((1, 2, 5), 0.2, np.float32), np.empty((1, 3), np.uint8)
    gaussian_fields(frozen(image), np.arange(1), np.array([[2, 1]], np.int32), taps, bgr)
    assert bgr[0] == pytest.approx(image[1:, 2:].mean(axis=(0, 1)), abs=0.51)


@pytest.mark.parametrize(("left", "top"), [(-6, -6), (3, 2), (14, 9)])
def test_a_grey_window_repeats_the_border(left, top):
    image = np.random.default_rng(0).integers(0, 256, (15, 20, 3), np.uint8)
    literal = np.pad(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), 6, "edge")[top + 6 :, left + 6 :]
    assert grey_window(frozen(image), left, top, 12, 12) == pytest.approx(
        literal[:12, :12], abs=0.6
    )


def test_colour_space():
    assert opponent_colour(50, 100, 200) == pytest.approx((0.5, -0.25, 350 / 765))
    assert opponent_colour(0, 0, 20)[:2] == (0, 0)


def test_moments_give_the_ellipse_back():
    mask = cv2.ellipse(np.zeros((200, 200), np.uint8), ((90, 110), (140, 60), -30), 1, -1)
    moments, objects = np.zeros((1, 6)), np.zeros(1, RECORD)
    for y, x in np.argwhere(mask).astype(float):
        add_patch(moments, 0, x, y, 1.0, 1.0)
    fit_ellipses(moments, objects)
    assert objects[["x", "y", "major", "minor", "axis"]].item() == pytest.approx(
        (90, 110, 70, 30, 30), abs=0.8
    )


def test_weights_are_equations_15_to_17():
    objects = np.zeros(1, RECORD)
    for name, value in {
        "color": (0.6, 0.1),
        "direction": 350,
        "size": 30,
        "cells": 200,
        "dynamic": True,
    }.items():
        objects[name] = value
    entries = [
        {"feature": "color", "mean": [1, 0], "sigma": [0.5, 0.2], "pertinence": 2},
        {"feature": "color", "mean": [-1, 0], "sigma": 0.5},
        {"feature": "direction", "mean": 20, "sigma": 30, "pertinence": 3},
        {"feature": "size", "at_least": 20, "sigma": 1},
        {"feature": "size", "at_most": 10, "sigma": 10, "required": False},
    ]
    evidence = np.exp(-0.5 * np.array([0.8**2 + 0.5**2, 3.2**2 + 0.2**2, 1, 0, 4]))
    (one,), winner = priority_map(objects, Task.from_dict({"features": entries}), Config().tva)
    assert one["weight"] == pytest.approx(200**0.2 * evidence @ [2, 1, 3, 1, 1], rel=1e-5)
    assert one["contributions"].sum() == pytest.approx(one["weight"], rel=1e-5)
    assert one["match"] == pytest.approx(evidence[2], rel=1e-5)
    assert winner == 0


@pytest.mark.parametrize(
    ("model", "distortion"),
    [
        ("plumb_bob", (-0.28, 0.07, 0.002, -0.001, 0.01)),
        ("rational_polynomial", (0.3, -0.1, 0.001, 0.002, 0.02, 0.5, -0.05, 0.01)),
        ("equidistant", (-0.01, 0.02, -0.02, 0.01)),
    ],
)
def test_projection_is_opencvs(model, distortion):
    camera = Camera(752, 480, 460, 455, 367, 248, distortion, model)
    pixels = np.random.default_rng(0).uniform(0, (752, 480), (50, 2))
    rays = camera.rays(pixels)
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    assert project(rays[:, None], np.zeros(3), np.zeros(3), camera.matrix, np.array(distortion))[0][
        :, 0
    ] == pytest.approx(pixels, abs=0.01)
    assert camera.pixels(rays) == pytest.approx(pixels, abs=0.01)
