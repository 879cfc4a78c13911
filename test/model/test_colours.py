"""Colour words on dull things, and on photographs."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from displays import DATA, blank, draw, miss_deg, needs_data, place, watch

from tva_gaze.model import Config

DULL = {"green": "5f7850", "blue": "506484", "brown": "735a46", "red": "8c3c3c"}  # as RGB


def paint(code):
    return tuple(bytes.fromhex(code))[::-1]


def winner(image, words, **static):
    return watch(lambda _: image, words, 1, config=Config.from_dict({"static": static}))[0].winner


@pytest.mark.parametrize("light", [0.85, 1, 1.15])
@pytest.mark.parametrize("word", DULL)
def test_a_dull_thing_on_grey_has_its_name_and_no_other(word, light):
    image = (draw(blank(100), place(8, 40), paint(DULL[word]), 3) * light).astype(np.uint8)
    assert miss_deg(winner(image, word), place(8, 40)) < 0.5
    assert not any(winner(image, other) for other in DULL if other != word)


def test_in_plain_rgb_a_dull_thing_melts_into_its_ground():
    image = draw(blank(100), place(8, 40), paint(DULL["green"]), 3)
    assert winner(image, "green", chroma_gain=1) is None


@pytest.mark.parametrize("eccentricity", [0, 10, 20])
def test_a_shaded_vivid_ball_is_one_object_without_a_halo(eccentricity):
    x, y = place(eccentricity, 0)
    shading = np.clip(1 - (np.arange(480) - y) / 160, 0.8, 1.15)[:, None, None]
    inside = draw(blank(0), (x, y), (1, 1, 1), 3)
    image = np.where(inside, shading * (30, 30, 200), 128).astype(np.uint8)
    (ball,) = watch(lambda _: image, "red", 1)[0].objects
    assert miss_deg(ball, (x, y)) < 0.3
    assert ball.size == pytest.approx(9 * np.pi, rel=0.25)


def test_dark_and_bright_choose_among_a_colours_shades():
    image = draw(draw(blank(), place(9, 0), paint("500a0a")), place(9, 180), paint("ff2828"))
    assert miss_deg(winner(image, "dark red"), place(9, 0)) < 1
    assert winner(draw(blank(), place(9, 180), paint("ff2828")), "dark red") is None


@needs_data
def test_photographs():
    script = (
        "import sys, pathlib; from benchmarks.colours import *; "
        "print(*shares(answers(pathlib.Path(sys.argv[1]), model_finder(Config()))))"
    )
    command = [sys.executable, "-c", script, DATA / "colours"]
    found, silent = map(
        float, subprocess.check_output(command, cwd=Path(__file__).parents[2]).split()
    )
    assert found >= 0.92
    assert silent >= 0.98
