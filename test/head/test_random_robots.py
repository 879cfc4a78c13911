"""Seeded random robots, sound and faulty. TVA_GAZE_ROBOTS sets how many of each."""

import math
import os
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from displays import PANORAMAS
from limits import assert_within_limits, faults, travel_deg

from tva_gaze.settings import Settings
from tva_gaze.sim.head import Build
from tva_gaze.sim.loop import Loop
from tva_gaze.sim.optics import Lens
from tva_gaze.sim.servo import STARTS, Mechanics
from tva_gaze.sim.world import Passer, Thing, World, generated_panorama

pytestmark = pytest.mark.slow
SEEDS = range(int(os.environ.get("TVA_GAZE_ROBOTS", "20")))
MAGENTA = (215, 35, 215)
BLANK = np.full((64, 128, 3), 150, np.uint8)
photograph = cache(lambda path: cv2.imread(str(path)))


def sound_robot(rng):
    return Build(
        Lens(320, 240, rng.uniform(50, 80), noise_grey=rng.uniform(0.5, 3)),
        servo_lag_s=rng.uniform(0.02, 0.12),
        joint_rate_hz=rng.choice((10, 25, 50, 100, 100)),
        camera_delay_s=rng.uniform(0.03, 0.2),
        stamp_error_s=rng.uniform(-0.015, 0.015),
        mechanics=Mechanics(rng.choice(STARTS)),
        delivery_s=rng.choice((0, 0.005, 0.01)),
    )


def scenery(rng):
    kind, index = rng.random(), rng.integers(5)
    if kind < 0.2:
        return BLANK
    return photograph(PANORAMAS[index]) if kind < 0.7 and PANORAMAS else generated_panorama()


def a_target(rng, fov_deg):
    right, up = rng.uniform(-1, 1, 2) * (0.36, 0.24) * fov_deg
    return Thing(right, up, MAGENTA, fov_deg / 25, appears_s=0.5)


def run(rng, world, build, duration_s, **settings):
    settings["command.type"] = rng.choice(("trajectory", "trajectory", "array"))
    loop, jitter_s = Loop(world, "magenta", build, Settings.from_dict(settings)), rng.choice((0, 8))
    while loop.head.time_s < duration_s:
        loop.tick(0.02 + rng.uniform(-1, 1) * jitter_s / 1000)
    print(settings, build, world.things, loop.log.faults)
    return loop


def a_base(rng):
    degrees, period_s, start_s = rng.uniform(2, 12), rng.uniform(1, 5), rng.uniform(0, 3)
    rate = rng.uniform(-30, 30)
    return rng.choice(
        [
            lambda _: 0.0,
            lambda t: min(degrees, 6 * period_s) * math.sin(math.tau * (t + start_s) / period_s),
            lambda t: rate * min(max(t - start_s, 0), period_s / 2),
        ]
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_a_sound_robot_is_never_stopped(seed):
    rng = np.random.default_rng(seed)
    build = replace(sound_robot(rng), frame_rate_hz=rng.choice((5, 15, 30, 30)))
    target, dark_s = a_target(rng, build.lens.fov_deg), rng.uniform(0.5, 12)
    if rng.random() < 0.4:
        swing = {"swing_deg": rng.uniform(-12, 12, 2) * (1, 0.3), "period_s": rng.uniform(2, 8)}
        target = replace(target, **swing)
    speed = rng.uniform(15, 70) * rng.choice((-1, 1))
    passers = [Passer(-speed * rng.uniform(0.3, 4), speed, rng.uniform(10, 40))][: rng.integers(2)]
    world = World(
        (target, a_target(rng, 90))[: rng.integers(1, 3)],
        scenery(rng),
        lambda t: 0.02 if dark_s < t < dark_s + 1 else 1,
        a_base(rng),
        tuple(passers),
    )
    loop = run(rng, world, build, 6, **{"gaze.behaviour": rng.choice(("hold", "hold", "scan"))})
    assert not faults(loop.log)
    assert_within_limits(loop)


def with_a_trait(rng, build):
    lens, mechanics = build.lens, build.mechanics
    traits = [
        {"reports": rng.choice(("degrees", "zeros"))},
        {"reports": "command", "mechanics": replace(mechanics, step_deg=1)},
        {"freezes_s": rng.uniform(0.55, 1.1)},
        {"lens": replace(lens, fov_deg=rng.uniform(25, 100)), "stated_fov_deg": 60},
        {"lens": replace(lens, roll_deg=rng.choice((-90, 90, 180)))},
        {"signs": tuple(rng.permutation((-1, rng.choice((-1, 1)))))},
        {"stamp_error_s": -rng.uniform(0.05, 0.5)},
        {"zeros_rate_hz": 10, "joint_rate_hz": 50},
        {"mechanics": replace(mechanics, backlash_deg=rng.uniform(1, 3))},
        {"mechanics": replace(mechanics, sag_deg=(0, rng.uniform(-2, 2)))},
        {"mechanics": replace(mechanics, third_joint=True)},
        {"odd_stamps_s": ((int(rng.integers(10, 40)), -0.053),)},
    ]
    return replace(build, **traits[rng.integers(len(traits))])


# 26 has frozen joint states before a wall that blurs; 111 late stamps before a blank one.
@pytest.mark.parametrize("seed", sorted({*SEEDS, 26, 111}))
def test_a_faulty_robot_keeps_the_limits_and_comes_to_rest(seed):
    rng = np.random.default_rng([1, seed])
    build = sound_robot(rng)
    for _ in range(rng.integers(1, 3)):
        build = with_a_trait(rng, build)
    target = a_target(rng, 0.75 * build.lens.fov_deg)
    loop = run(rng, World((target,), scenery(rng)), build, target.appears_s + 5.5)
    truthful = build.reports == "radians" and not build.zeros_rate_hz
    assert_within_limits(loop, acceleration=truthful, speed=build.reports in ("radians", "command"))
    assert travel_deg(loop.log, target.appears_s + 5) < 0.3
    assert loop.controller.fault or loop.log.errors_deg(target)[-1] < 1.5
