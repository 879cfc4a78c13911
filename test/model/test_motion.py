"""The dorsal pathway on stimuli whose motion is known."""

import cv2
import numpy as np
import pytest
from displays import (
    CAMERA,
    FOCAL,
    HEIGHT,
    PX_PER_DEG,
    RED,
    WIDTH,
    YELLOW,
    angle_between,
    backgrounds,
    blank,
    draw,
    heading,
    leaves,
    miss_deg,
    noisy,
    place,
    watch,
)
from scipy.spatial.transform import Rotation

from tva_gaze.model import AttentionModel, Config

BACKGROUNDS = backgrounds()
MOVERS = {name: (image, RED) for name, image in BACKGROUNDS.items()}
MOVERS["dark on dark"] = (leaves(0.35), (14, 18, 16))


def mover(background, colour, speed, direction, centre):
    return lambda t: draw(
        background.copy(), centre + heading(direction) * speed * PX_PER_DEG * t, colour
    )


def dynamic(scene):
    return [one for one in scene.objects if one.dynamic]


@pytest.mark.parametrize("speed", [3, 10, 25, 45])
@pytest.mark.parametrize("name", MOVERS)
def test_a_mover_is_found_with_its_direction(name, speed):
    for direction in range(0, 360, 45):
        centre = place(9, 2.3 * direction)
        winner = watch(mover(*MOVERS[name], speed, direction, centre), frames=6, noise=2)[-1].winner
        assert miss_deg(winner, centre) < (3 if name == "dark on dark" else 1.5)
        assert angle_between(winner.direction, direction) < 25


@pytest.mark.parametrize("radius", [2, 3.5, 5])
@pytest.mark.parametrize("direction", [0, 90, 225])
@pytest.mark.parametrize("speed", [6, 20])
def test_a_mover_of_two_colours_is_one_object(radius, direction, speed):
    centre, half = place(6, 30), round(radius * PX_PER_DEG)

    def render(t):
        image = blank()
        x, y = np.rint(centre + heading(direction) * speed * PX_PER_DEG * t).astype(int)
        image[y - half : y + half, x - half : x] = RED
        image[y - half : y + half, x : x + half] = YELLOW
        return image

    found = dynamic(watch(render)[-1])
    assert len(found) == 1
    assert miss_deg(found[0], centre) < 0.35 * radius


@pytest.mark.parametrize("noise", [0, 2, 8])
@pytest.mark.parametrize("name", BACKGROUNDS)
def test_a_still_picture_has_no_dynamic_object(name, noise):
    assert not any(map(dynamic, watch(lambda _: BACKGROUNDS[name], frames=40, noise=noise)))


@pytest.mark.parametrize("name", BACKGROUNDS)
def test_light_is_not_motion(name):
    rows = np.arange(HEIGHT)[:, None, None] / HEIGHT

    def render(t):
        gain = (1.25 if t > -1.2 else 1) * (0.5 if t > -0.8 else 1) * (1 + max(t + 0.4, 0) * 2)
        mains = 1 + 0.02 * np.sin(2 * np.pi * (100 * t + 2 * rows))
        return np.clip(BACKGROUNDS[name] * (gain * mains), 0, 255).astype(np.uint8)

    assert not any(map(dynamic, watch(render, frames=45)))


def panned(image, pan_deg):
    matrix = np.array([[FOCAL, 0, 319.5], [0, FOCAL, 239.5], [0, 0, 1]])
    pose = Rotation.from_euler("y", pan_deg, degrees=True)
    homography = matrix @ pose.as_matrix() @ np.linalg.inv(matrix)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(
        image, homography, (WIDTH, HEIGHT), None, flags, cv2.BORDER_REFLECT
    ), pose


@pytest.mark.parametrize("pose_scale", [None, 1.0, 0.9])
@pytest.mark.parametrize("speed", [4, 30, 80])
@pytest.mark.parametrize("name", BACKGROUNDS)
def test_motion_is_relative_to_the_world(name, speed, pose_scale):
    for followed in (False, True)[: 1 + (speed < 60)]:
        model = AttentionModel(CAMERA)
        for i in range(10):
            image, pose = panned(BACKGROUNDS[name], speed * (i - 5) / 30)
            image = draw(image, place(0, 0), RED) if followed else image
            pose = pose_scale and Rotation.from_rotvec(pose.as_rotvec() * pose_scale)
            scene = model.step(noisy(image, i), i / 30, pose)
            assert followed or not dynamic(scene)
        if followed:
            assert miss_deg(scene.winner, place(0, 0)) < 1
            assert angle_between(scene.winner.direction, 0) < 25


@pytest.mark.parametrize("speed", [5, 15, 30])
def test_time_comes_from_stamps(speed):
    render = mover(leaves(), RED, speed, 135, place(5, 0))
    winners = [
        watch(render, frames=rate // 5 + 4, rate_hz=rate)[-1].winner for rate in (10, 30, 60, 120)
    ]
    for winner in winners:
        assert angle_between(winner.direction, 135) < 25
        assert winner.energy == pytest.approx(winners[1].energy, rel=0.35)


@pytest.mark.parametrize("seed", range(1, 5))
def test_a_slow_dark_disc_on_dark_foliage_has_its_direction(seed):
    for direction in range(0, 360, 45):
        centre = place(9, 2.3 * direction + 40 * seed)
        render = mover(leaves(0.35, seed), (14, 18, 16), 3, direction, centre)
        assert angle_between(watch(render, frames=6, noise=2)[-1].winner.direction, direction) < 25


def test_a_faint_mover_is_seen_beside_a_strong_one():
    def render(t):
        image = draw(
            blank(130), place(12, 0) + heading(90) * 12 * PX_PER_DEG * t, (255, 255, 255), 3
        )
        return draw(image, place(12, 180) + heading(0) * 12 * PX_PER_DEG * t, (50, 175, 50))

    assert miss_deg(watch(render, "green moving")[-1].winner, place(12, 180)) < 1


def test_lost_frames_and_a_gap_are_not_motion():
    model = AttentionModel(CAMERA)
    kept = np.flatnonzero(np.random.default_rng(0).random(40) > 0.3)
    for i in kept.tolist():
        image = panned(leaves(), i / 3 - 8 + 5 * (i > 25))[0]
        assert not dynamic(model.step(noisy(image, i), i / 30 + 2 * (i > 25)))


def test_the_papers_window_describes_an_earlier_frame():
    settings = {"look_ahead_frames": 6, "history_frames": 6, "normalisation": "iterated"}
    config = Config.from_dict({"motion": {**settings, "temporal_scales": [1, 2, 4]}})
    scene = watch(mover(blank(), RED, 15, 0, place(0, 0)), frames=16, config=config)[-1]
    assert scene.stamp == pytest.approx(9 / 30)
    assert miss_deg(scene.winner, place(3, 180)) < 0.5
    assert angle_between(scene.winner.direction, 0) < 25
