"""Fusion: the paper's two stages, and our binding of bodies and parts."""

import numpy as np
import pytest
from displays import (
    BLUE,
    CAMERA,
    GREEN,
    PX_PER_DEG,
    RED,
    YELLOW,
    blank,
    draw,
    miss_deg,
    place,
    watch,
)

from tva_gaze.model import Config
from tva_gaze.model.fusion import Fusion
from tva_gaze.model.records import RECORD, StaticResult

PAPER = {"bodies": False, "part_contrast": 3, "max_growth": 1e6}


def ellipses(*rows, dynamic=False):
    objects = np.zeros(len(rows), RECORD)
    for name, column in zip(("x", "y", "major", "direction"), np.transpose(rows), strict=True):
        objects[name] = column
    objects["minor"], objects["size"] = objects["major"], 1
    objects["energy"] = objects["dynamic"] = dynamic
    return objects


def test_fusion_measures_the_merged_ellipse_whatever_the_order():
    image = draw(draw(blank(), (305, 240), RED, 1.6), (335, 240), YELLOW, 1.6)
    static = watch(lambda _: image, frames=1)[0].static
    movers = ellipses((320, 240, 35, 0), (500, 100, 20, 90), dynamic=True)
    fused = Fusion(CAMERA, Config())(static, movers)
    assert fused["dynamic"].tolist() == [True, True]
    assert 0.2 < fused["color"][0, 0] < 0.6
    assert fused["color"][1] == pytest.approx((0, 0), abs=0.02)
    owner = np.where(static.cells.owner < 0, -1, 1 - static.cells.owner).astype(np.int32)
    swapped = StaticResult(static.objects[::-1].copy(), static.cells._replace(owner=owner))
    assert Fusion(CAMERA, Config())(swapped, movers[::-1].copy())["major"][::-1] == pytest.approx(
        fused["major"]
    )


def test_fusion_thresholds():
    static = watch(lambda _: draw(blank(), (372, 240), RED, 0.9), frames=1)[0].static

    def count(movers, **values):
        return len(
            Fusion(CAMERA, Config.from_dict({"fusion": {**values, "part_contrast": 3}}))(
                static, movers
            )
        )

    beside = ellipses((320, 240, 40, 0), dynamic=True)
    assert (count(beside), count(beside, th_1=0.01)) == (1, 2)
    nested = ellipses((100, 100, 50, 0), (110, 100, 10, 180), dynamic=True)
    assert (count(nested), count(nested, th_2=0.01)) == (2, 3)


def test_a_wall_does_not_swallow_the_mover_before_it():
    def render(t):
        return draw(draw(blank(), place(3, 0), GREEN, 12), place(3 + 10 * t, 0), RED)

    assert watch(render)[-1].winner.size < 25


def fuse(image, movers, **values):
    static = watch(lambda _: image, frames=1, noise=0)[0].static
    config = Config.from_dict({"fusion": values})
    return Fusion(CAMERA, config)(static, ellipses(*movers, dynamic=True))


def disc(x, radius_px, colour=RED, image=None):
    return draw(blank() if image is None else image, (x, 240), colour, radius_px / PX_PER_DEG)


@pytest.mark.parametrize(
    ("x", "radius", "mover_radius", "merges"),
    [
        (345, 20, 30, True),  # the mover holds the region's centre
        (345, 30, 15, True),  # the region holds the mover's
        (360, 30, 30, False),
        (375, 8, 30, True),  # equation 12, both ways
        (385, 8, 30, False),
        (375, 12, 30, False),
        (375, 32, 8, True),
    ],
)
def test_stage_one_merges_by_the_papers_two_criteria(x, radius, mover_radius, merges):
    assert len(fuse(disc(x, radius), [(320, 240, mover_radius, 0)], **PAPER)) == 2 - merges


def test_the_papers_merged_ellipse_has_both_parents_moments_and_plain_means():
    image = disc(345, 20)
    (merged,) = fuse(image, [(320, 240, 30, 70)], **PAPER)
    y, x = np.indices(image.shape[:2])
    points = np.vstack(
        [np.argwhere(np.hypot(x - u, y - 240) < r) for u, r in ((345, 20), (320, 30))]
    )
    minor, major = 2 * np.sqrt(np.linalg.eigvalsh(np.cov(points.T)))
    assert merged[["x", "major", "minor"]].item() == pytest.approx(
        (points[:, 1].mean(), major, minor), abs=0.7
    )
    inside = np.hypot((x - merged["x"]) / major, (y - 240) / minor) < 1
    blue, green, red = image[inside].T.astype(float)
    assert merged["color"][0] == pytest.approx(np.mean((red - green) / red), abs=0.04)
    assert merged["intensity"] == pytest.approx(np.mean(red + green + blue) / 765, abs=0.01)
    assert merged["direction"] == 70


def test_a_region_merges_only_up_to_max_growth():
    counts = [len(fuse(disc(330, 45), [(320, 240, 20, 0)], max_growth=g)) for g in (4, 6)]
    assert counts == [2, 1]


@pytest.mark.parametrize("mover", [(330, 240, 35, 0), (337, 240, 11, 0)], ids=["trail", "rim"])
def test_a_mover_takes_the_outline_of_its_body(mover):
    (body,) = fuse(disc(320, 20), [mover])
    assert body[["x", "major"]].item() == pytest.approx((320, 20), abs=2)


def test_what_looks_like_the_background_is_not_the_body():
    image = disc(330, 15, RED, disc(300, 15, (90, 90, 90)))
    assert fuse(image, [(315, 240, 40, 0)])[0][["x", "major"]].item() == pytest.approx(
        (330, 15), abs=2
    )


def test_a_red_thing_with_grey_windows_is_red():
    image = disc(320, 30)
    for x in (297, 314, 331):
        image[215:265, x : x + 8] = 128
    ours, papers = (
        fuse(image, [(320, 240, 32, 0)], bodies=b)[0]["color"][0] for b in (True, False)
    )
    assert ours > 0.65 > 0.55 > papers


def test_the_front_and_back_of_a_plain_body_are_one_mover():
    edges = [(285, 240, 25, 0), (355, 240, 25, 0)]
    assert fuse(disc(320, 38), edges)["dynamic"].sum() == 1
    assert fuse(blank(), edges)["dynamic"].sum() == 2


@pytest.mark.parametrize("direction", [-1, 1])
def test_two_walkers_side_by_side_are_two_movers(direction):
    def render(t):
        image = blank(170)
        for x in (345, 371):
            draw(image, (x + 130 * direction * t, 220), (40, 35, 35), 1.4, 0.35, 90)
        return image

    movers = [one.x for one in watch(render)[-1].objects if one.dynamic]
    assert sorted(movers) == pytest.approx([345, 371], abs=4)


@pytest.mark.parametrize(("word", "colour"), [("green", GREEN), ("red", RED)])
def test_a_shirt_moves_with_its_wearer(word, colour):
    def render(t):
        image = draw(draw(blank(), place(14, 180), colour), (340 + 90 * t, 240), BLUE, 3.5, 0.6, 90)
        return draw(image, (340 + 90 * t, 228), colour, 1.3)

    shirt = watch(render, f"{word} moving")[-1].winner
    assert miss_deg(shirt, (340, 228)) < 0.5
    assert abs((shirt.direction + 180) % 360 - 180) < 20
    assert watch(render)[-1].winner.size > 25
    blended = Config.from_dict({"fusion.part_contrast": 3})
    assert watch(render, f"{word} moving", config=blended)[-1].winner is None


def test_a_still_thing_beside_a_mover_stays_still():
    def render(t):
        return draw(draw(blank(), (320, 205), RED, 0.8), (320 + 90 * t, 240), BLUE, 2.5)

    assert miss_deg(watch(render, "red still")[-1].winner, (320, 205)) < 0.5
