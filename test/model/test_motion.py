"""The dorsal pathway on stimuli whose motion is known."""

from pathlib import Path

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
from tva_gaze.model.motion.warping import warp
from tva_gaze.settings import Settings

pytestmark = pytest.mark.slow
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


def test_rolling_bands_of_flicker_on_a_white_wall_are_not_motion():
    rows = np.arange(HEIGHT)[:, None, None]

    def render(t):
        return (blank(220) * (1 + 0.02 * np.sin(2 * np.pi * (100 * t + rows / 120)))).astype(
            np.uint8
        )

    assert not any(map(dynamic, watch(render, noise=1)))


def test_a_mover_keeps_its_energy_through_a_step_in_exposure():
    render = mover(leaves(), RED, 15, 0, place(5, 0))
    steady = watch(render)[-1].winner
    stepped = watch(lambda t: (render(t) * (0.75 if t < -0.05 else 1)).astype(np.uint8))[-1].winner
    assert stepped.energy == pytest.approx(steady.energy, rel=0.3)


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


def seen(render, frames=8, noise=3.0, **values):
    config = Config.from_dict({"motion": values})
    return watch(render, frames=frames, config=config, noise=noise)[-1]


def test_without_stabilising_a_turning_camera_sees_the_world_move():
    def render(t):
        return (
            draw(blank(), place(5, 0) - (100 * t, 0), RED) // 2 + panned(leaves(), 10 * t)[0] // 2
        )

    assert not dynamic(seen(render))
    assert angle_between(seen(render, stabilise=False).winner.direction, 180) < 25


@pytest.mark.parametrize("speed", [0.1, 0.3, 0.6, 1.5])
def test_a_creeping_camera_is_neither_motion_nor_taken_for_still(speed):
    scenes = watch(lambda t: panned(leaves(), speed * t)[0], frames=10)
    assert not any(map(dynamic, scenes))
    turns = [Rotation.from_matrix(s.motion.turn).as_rotvec(degrees=True)[1] for s in scenes[1:]]
    assert 30 * np.mean(turns) == pytest.approx(speed, abs=0.35)


def test_only_the_colour_planes_see_a_mover_as_bright_as_its_ground():
    render = mover(blank(87), RED, 15, 0, place(5, 0))
    assert miss_deg(seen(render).winner, place(5, 0)) < 1
    assert seen(render, colour=False).winner is None


def test_a_faint_mover_must_exceed_the_noise_and_the_least_energy():
    render = mover(blank(), (150, 150, 150), 15, 0, place(5, 0))
    assert miss_deg(seen(render).winner, place(5, 0)) < 1.5
    assert seen(render, noise_grey=100).winner is None
    assert seen(render, min_energy=0.9).winner is None


def test_only_the_papers_normalisation_makes_movers_out_of_noise():
    def count(normalisation):
        return len(dynamic(seen(lambda _: blank(), normalisation=normalisation, min_energy=0.01)))

    assert count("iterated") > count("divisive") == 0


def test_contours_and_the_lead_undo_the_windows_trail():
    def lag_px(**values):
        movers = seen(mover(leaves(), RED, 30, 0, place(0, 0)), **values).motion.objects
        return 319.5 - np.average(movers["x"], weights=movers["size"] * movers["energy"])

    assert abs(lag_px()) < 7.5 < lag_px(contour_share=0)


def test_history_is_how_long_a_stopped_thing_still_moves():
    def render(t):
        return mover(blank(), RED, 15, 0, place(5, 0))(min(t + 4 / 30, 0))

    assert seen(render, 14, history_frames=3).winner is None
    assert seen(render, 14, history_frames=8, temporal_scales=[2, 2, 2]).winner


FINE = {"band_weights": [1, 0.001, 0.001]}


def drift_energy(px_per_frame, period_px, **values):
    """Return the saliency of a faint patch of drifting stripes, which saturates nothing."""
    y, x = np.indices((HEIGHT, WIDTH))
    patch = 12 * np.exp(-((x - 320) ** 2 + (y - 240) ** 2) / (2 * 50**2))

    def render(t):
        return (128 + patch * np.sin((x - 30 * t * px_per_frame) * 2 * np.pi / period_px)).astype(
            "u1"
        )

    values = {"noise_grey": 30, "stabilise": False, "contour_share": 0, **values}
    return seen(render, 9, 0, **values).motion_saliency.max()


@pytest.mark.parametrize(
    ("px_per_frame", "period_px", "better", "worse"),
    [
        (1, 8, {"px_per_deg": 5}, {}),
        (2, 22, {"frequency": 0.2}, {}),
        (2, 30, {"bandwidth_octaves": 2, **FINE}, {"bandwidth_octaves": 0.7, **FINE}),
        (0.5, 13, {}, {"slow_stretch": 1}),
        (0.4, 13, {"temporal_scales": [2, 1, 1], "history_frames": 8}, {"history_frames": 8}),
        (8, 56, {"band_weights": [0.1, 0.1, 1]}, {}),
    ],
    ids=lambda value: next(iter(value), "") if isinstance(value, dict) else None,
)
def test_each_filter_parameter_tunes_as_described(px_per_frame, period_px, better, worse):
    energies = [drift_energy(px_per_frame, period_px, **values) for values in (better, worse)]
    assert energies[0] > 1.3 * energies[1]


def test_the_saliency_map_covers_a_plain_body_and_stops_at_its_edge():
    def render(t):
        return draw(leaves().copy(), place(15 * t, 0), RED, 3.5)

    saliency = seen(render).motion_saliency
    y, x = np.indices((HEIGHT, WIDTH))
    radius_deg = np.hypot(x - 319.5, y - 239.5) / PX_PER_DEG
    saliency = cv2.resize(saliency, (WIDTH, HEIGHT))
    assert saliency[radius_deg < 3].min() > 1.5 * saliency[radius_deg > 7].max()


def test_an_older_frame_is_warped_as_remap_would():
    fine = cv2.blur(leaves()[::2, ::2, 1].astype(np.float32), (3, 3))
    turn = np.array([[1.02, 0.03], [-0.03, 0.99]])
    mesh = np.dstack(np.mgrid[:121:8, :161:8][::-1]) @ turn.T + (3.3, -2.1)
    places = 2 * (np.dstack(np.mgrid[:120, :160][::-1]) @ turn.T + (3.3, -2.1))
    literal = cv2.remap(fine, places.astype(np.float32), None, cv2.INTER_LINEAR, borderValue=np.nan)
    result = np.empty((120, 160), np.float32)
    warp(fine, mesh, np.full_like(result, 7), 1.1, result)
    assert np.mean(np.abs(result - np.nan_to_num(1.1 * literal, nan=7)) < 1) > 0.998


@pytest.mark.parametrize(
    "name", ["config/paper.yaml", "test/stored/v1/paper.yaml", "test/stored/v1/head.yaml"]
)
def test_the_papers_and_stored_configurations_find_a_mover(name):
    config = Settings.from_yaml(Path(__file__).parents[2] / name).updated(
        {"retina.orientation_layers": 3}
    )
    ahead = config.motion.look_ahead_frames
    render = mover(leaves(), RED, 10, 90, place(3, 0))
    scene = watch(lambda t: render(t + ahead / 30), frames=ahead + 8, config=config, noise=0)[-1]
    assert miss_deg(scene.winner, place(3, 0)) < 2
    assert angle_between(scene.winner.direction, 90) < 45


def test_the_papers_window_describes_an_earlier_frame():
    settings = {"look_ahead_frames": 6, "history_frames": 6, "normalisation": "iterated"}
    config = Config.from_dict({"motion": {**settings, "temporal_scales": [1, 2, 4]}})
    scene = watch(mover(blank(), RED, 15, 0, place(0, 0)), frames=16, config=config)[-1]
    assert scene.stamp == pytest.approx(9 / 30)
    assert miss_deg(scene.winner, place(3, 180)) < 0.5
    assert angle_between(scene.winner.direction, 0) < 25
