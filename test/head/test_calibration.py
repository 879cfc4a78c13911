"""Calibration of virtual heads with hidden random properties."""

import cv2
import numpy as np
import pytest
from displays import CAMERA, PANORAMAS, blank, noisy
from test_loop import MAGENTA, assert_lands

from tva_gaze.head.calibration import Recording, gentle, require_texture, stops
from tva_gaze.head.goal import AHEAD
from tva_gaze.head.planning import Planner
from tva_gaze.model import Camera, InputError
from tva_gaze.settings import Settings
from tva_gaze.sim.head import Build, VirtualHead
from tva_gaze.sim.loop import Loop
from tva_gaze.sim.optics import Lens
from tva_gaze.sim.world import DEMO_THINGS, Thing, World, generated_panorama


def record(head):
    config = Settings().head
    recording, planner = Recording(config), Planner(gentle(config))
    for place in stops(config, head.servos.positions):
        plan = planner.follow(
            head.time_s, (head.servos.positions, AHEAD), lambda _, p=place: p, AHEAD, 0
        )
        recording.plans.append(plan)
        times = np.subtract(plan.stamps_s, head.time_s)
        head.servos.follow(
            config.joints, list(zip(times, plan.angles, plan.rates, strict=True))[1:]
        )
        while head.time_s < plan.stamps_s[-1] + 0.5:
            head.advance(head.time_s + 0.02)
            while head.frames:
                recording.add_frame(*head.frames.popleft())
            while head.joint_states:
                recording.add_angles(*head.joint_states.popleft())
    return recording


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))]
)
def test_hidden_values_are_found_and_the_head_then_lands(seed):
    rng = np.random.default_rng(seed)
    lens = Lens(
        fov_deg=rng.uniform(50, 95),
        roll_deg=rng.uniform(-85, 85) if seed % 2 else rng.uniform(-8, 8),
    )
    signs = tuple(rng.choice((-1, 1), 2).tolist())
    hidden = {
        "servo_lag_s": rng.uniform(0.02, 0.12),
        "stamp_error_s": rng.uniform(-0.9, 0.9),
        "joint_rate_hz": rng.choice((25, 100)),
    }
    build = Build(lens, signs=signs, camera_delay_s=0.2, **hidden)
    panorama = cv2.imread(str(PANORAMAS[seed])) if seed < len(PANORAMAS) else generated_panorama()
    found = record(VirtualHead(World(DEMO_THINGS, panorama), build)).fit(CAMERA)
    print(
        found.roll_deg - lens.roll_deg,
        found.fov_deg / lens.fov_deg,
        found.stamp_offset_s + build.stamp_error_s,
    )
    assert found.signs == signs
    assert found.roll_deg == pytest.approx(lens.roll_deg, abs=1)
    assert found.fov_deg == pytest.approx(lens.fov_deg, rel=0.03)
    assert found.stamp_offset_s == pytest.approx(-build.stamp_error_s, abs=0.015)
    assert found.servo_lag_s == pytest.approx(build.servo_lag_s, abs=0.025)

    head = {
        "signs": found.signs,
        "mount_rpy_deg": [found.roll_deg, 0, 0],
        "servo_lag_s": found.servo_lag_s,
    }
    target = Thing(13, -10, MAGENTA, appears_s=0.7)
    loop = Loop(
        World((target,), panorama),
        "magenta",
        build,
        Settings.from_dict({"head": head, "camera.stamp_offset_s": found.stamp_offset_s}),
    )
    loop.camera = Camera.from_fov(640, 480, found.fov_deg)
    assert_lands(loop, target)


def test_a_blank_wall_and_a_stuck_head_are_refused():
    with pytest.raises(InputError, match="too blank"):
        require_texture(noisy(blank(), 0, 6))
    head = VirtualHead(World(), Build())
    head.servos.blocked = True
    with pytest.raises(InputError, match="pan_joint did not move"):
        record(head).fit(CAMERA)
