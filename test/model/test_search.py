"""Visual search and the global effect: what the papers say the model does."""

import numpy as np
import pytest
from displays import (
    BLUE,
    GREEN,
    PX_PER_DEG,
    RED,
    WHITE,
    YELLOW,
    blank,
    draw,
    heading,
    miss_deg,
    place,
    watch,
)

from tva_gaze.model import Config

# task: the odd item, then the distractors. `move` is a direction in degrees.
SEARCHES = {
    "red": ({"colour": RED}, [{"colour": GREEN}, {"colour": BLUE}, {"colour": YELLOW}]),
    "green": ({"colour": GREEN}, [{"colour": RED}, {"colour": BLUE}]),
    "big": ({"radius_deg": 3.2}, [{"radius_deg": 1.6}]),
    "small": ({"radius_deg": 1.3}, [{"radius_deg": 2.8}]),
    "round": ({}, [{"shape": 0.25, "axis_deg": 30}, {"shape": 0.25, "axis_deg": 100}]),
    "elongated": ({"shape": 0.25, "axis_deg": 60}, [{}]),
    "vertical": ({"shape": 0.25, "axis_deg": 90}, [{"shape": 0.25}]),
    "horizontal": ({"shape": 0.25}, [{"shape": 0.25, "axis_deg": 90}, {}]),
    "bright": ({"colour": WHITE}, [{"colour": (20, 20, 20)}]),
    "leftward": ({"move": 180}, [{"move": 0}]),
    "upward": ({"move": 90}, [{"move": 0}, {"move": 270}, {}]),
    "red moving": ({"move": 40}, [{}, {"colour": GREEN, "move": 200}]),
    "red still": ({}, [{"move": 0}, {"colour": GREEN}]),
}


@pytest.mark.parametrize("grey", [95, 128])
@pytest.mark.parametrize("eccentricity", [9, 15, 20])
@pytest.mark.parametrize("task", SEARCHES)
def test_the_odd_item_wins_among_five_distractors(task, eccentricity, grey):
    odd, others = SEARCHES[task]
    for azimuth in (10, 140, 205, 320):
        items = [(place(eccentricity, azimuth), odd)]
        items += [
            (place(12 + i % 2 * 5, azimuth + 60 * i), others[i % len(others)]) for i in range(1, 6)
        ]

        def render(t, items=items):
            image = blank(grey)
            for centre, item in items:
                look = {"colour": RED, **item}
                shift = heading(look.pop("move")) * 12 * PX_PER_DEG * t if "move" in look else 0
                draw(image, centre + shift, **look)
            return image

        frames = 6 if any("move" in item for _, item in items) else 1
        assert miss_deg(watch(render, task, frames, noise=5)[-1].winner, items[0][0]) < 1.0


@pytest.mark.parametrize("pair_axis", [0, 90])
@pytest.mark.parametrize(("eccentricity", "count"), [(0, 2), (26, 1)])
def test_global_effect(eccentricity, count, pair_axis):
    image = blank()
    for side in (-1.5, 1.5):
        right, up = (eccentricity, 0) + side * heading(pair_axis)
        draw(image, place(np.hypot(right, up), np.degrees(np.arctan2(up, right))), WHITE, 1.2)
    objects = watch(
        lambda _: image, "bright", 1, config=Config.from_dict({"retina": {"layer": 6}})
    )[0].objects
    assert len(objects) == count
    centre = np.mean([(o.x, o.y) for o in objects], axis=0)
    assert np.linalg.norm(centre - place(eccentricity, 0)) < 0.6 * PX_PER_DEG


@pytest.mark.parametrize("radius", [1, 2, 6, 12])
def test_a_target_survives_being_looked_at(radius):
    winner = watch(lambda _: draw(blank(), place(0, 0), RED, radius), "red", 1)[0].winner
    assert miss_deg(winner, place(0, 0)) < 0.2
    assert winner.size == pytest.approx(np.pi * radius**2, rel=0.2)


def test_a_task_that_nothing_matches_has_no_winner():
    scene = watch(lambda _: draw(blank(), place(5, 0), RED), "red moving")[-1]
    assert len(scene.objects) == 1
    assert scene.winner is None


@pytest.mark.parametrize("task", ["horizontal", "rightward"])
def test_default_values_match_nothing(task):
    assert watch(lambda _: draw(blank(), place(5, 0), RED), task)[-1].winner is None
