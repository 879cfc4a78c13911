"""What the live page says, without a browser."""

import numpy as np
import pytest

from tva_gaze.model import Config, InputError, Task
from tva_gaze.model.records import RECORD
from tva_gaze.model.static.colour import opponent_colour
from tva_gaze.model.tasks.labels import Labels
from tva_gaze.model.tasks.words import WORDS
from tva_gaze.model.tva import priority_map
from tva_gaze.page.figures import Figures
from tva_gaze.page.wording import describe_object, describe_task, read_task, swatch, vocabulary


@pytest.mark.parametrize("colour", ["#d72323", "#1e50d2", "#32af32", "#e1d228", "#808080"])
def test_a_swatch_is_the_colour_that_was_seen(colour):
    red, green, blue = bytes.fromhex(colour[1:])
    *hue, intensity = opponent_colour(blue, green, red)
    assert swatch(hue, intensity) == colour


@pytest.mark.parametrize(
    ("words", "changed", "verdict"),
    [
        ("red moving", {}, "it is not moving"),
        ("leftward", {}, "it is not moving"),
        ("leftward", {"dynamic": True, "energy": 0.5}, "it moves another way"),
        ("still", {"dynamic": True, "energy": 0.5}, "it is moving"),
        ("blue big", {}, "it has another colour and it is too small"),
        ("small", {"size": 90}, "it is too big"),
        ("bright", {}, "it is too dark"),
        ("elongated", {}, "it is too round"),
        ("left", {}, "it is in another part of the picture"),
        ("label:person", {}, "no detector calls it person"),
    ],
)
def test_a_failure_is_said_in_plain_words(words, changed, verdict):
    task, objects = Task.from_words(words), np.zeros(1, RECORD)
    red_disc = {"color": (0.85, 0), "intensity": 0.4, "size": 2, "shape": 1, "cells": 9}
    for name, value in (red_disc | changed).items():
        objects[name] = value
    objects, _ = priority_map(objects, task, Config().tva)[:2]
    why = describe_object(objects, 0, -1, task, Labels.none(1))
    assert why["verdict"] == f"does not match: {verdict}"


def test_places_and_directions_are_said_without_signs():
    objects = np.zeros(1, RECORD)
    objects["location"], objects["direction"], objects["dynamic"] = (-5.9, -0.6), 193, True
    why = describe_object(objects, 0, 0, Task.from_words("moving"), Labels.none(1))
    texts = {line["title"]: line["text"] for line in why["lines"]}
    assert (texts["Place"], texts["Direction"]) == ("5.9° left, 0.6° down", "193°, left")


def test_every_word_is_listed_and_its_task_described():
    words = [word for group in vocabulary().values() for word in group]
    assert sorted(words) == sorted(WORDS)
    for word in [*words, "label:cup"]:
        task = describe_task(read_task(word).to_yaml())
        assert len(task["lines"]) == len(task["content"]["features"])


def test_every_unknown_word_is_named():
    with pytest.raises(InputError, match=r"(?s)'redd'.*Also unknown: 'movng', 'bigg'$"):
        read_task("redd, round label:cup Movng bigg")


@pytest.mark.parametrize(
    ("new", "ranked", "lost"),
    [("1", "1", 0), ("100", "1", 0), ("111110", "1", 0), ("1", "10", 0.5), ("10", "1110", 0.25)],
)
def test_copies_that_pad_a_camera_are_not_lost_frames(new, ranked, lost):
    figures = Figures()
    numbers = [number for number in range(600) if new[number % len(new)] == "1"]
    for index, number in enumerate(numbers):
        figures.add_picture(number / 30, number)
        if ranked[index % len(ranked)] == "1":
            figures.add_ranked(number / 30, number / 30 + 0.05)
    assert figures.describe(1 / 30)["lost"] == pytest.approx(lost, abs=0.01)
