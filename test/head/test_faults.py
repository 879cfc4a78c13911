"""A sound head with one trait changed, under default settings."""

import math
from dataclasses import replace

import numpy as np
import pytest
from limits import assert_within_limits, faults, travel_deg

from tva_gaze.settings import Settings
from tva_gaze.sim.head import Build
from tva_gaze.sim.loop import Loop
from tva_gaze.sim.optics import Lens
from tva_gaze.sim.servo import STARTS, Mechanics
from tva_gaze.sim.world import BLUE, DEMO_THINGS, Passer, Thing, World

pytestmark = pytest.mark.slow
SOUND = Build(servo_lag_s=0.06, camera_delay_s=0.08)
BLANK = np.full((64, 128, 3), 150, np.uint8)
TARGET, SWINGER = Thing(20, 6, appears_s=0.6), DEMO_THINGS[0]
ROOM = World((TARGET,))
outputs = pytest.mark.parametrize("output", ["trajectory", "array"])


def looped(world=ROOM, output="trajectory", task="red", settings=None, **traits):
    settings = Settings.from_dict({"command.type": output, **(settings or {})})
    return Loop(world, task, replace(SOUND, **traits), settings)


def notes(loop):
    return " ".join((loop.controller.notes | loop.observer.gaze.notes).values())


def sway(degrees, period_s):
    return lambda time_s: degrees * math.sin(math.tau * time_s / period_s)


def assert_rests_on(loop, target, after_s=2.5):
    log = loop.run(after_s + 1 - loop.head.time_s)
    assert log.errors_deg(target, after_s).max() < 1
    assert travel_deg(log, after_s) < 0.1
    assert not faults(log)


@outputs
def test_joint_states_in_degrees(output):
    loop = looped(output=output, reports="degrees")
    loop.run(2)
    assert "not degrees" in loop.controller.fault
    assert_within_limits(loop, acceleration=False, speed=output == "array")


@outputs
@pytest.mark.parametrize("panorama", [ROOM.panorama, BLANK], ids=["room", "blank"])
def test_a_frozen_picture(output, panorama):
    loop = looped(World((Thing(22, 0),), panorama), output, freezes_s=0)
    assert np.abs(loop.run(3).bearings).max() < 35
    assert "camera frozen" in loop.controller.fault


@outputs
@pytest.mark.parametrize("panorama", [ROOM.panorama, BLANK], ids=["room", "blank"])
def test_joint_states_that_stay_at_zero(output, panorama):
    loop = looped(World((TARGET,), panorama), output, reports="zeros")
    assert travel_deg(loop.run(4.5), 3) < 0.1
    assert "joint states do not: are they frozen" in loop.controller.fault


@outputs
@pytest.mark.parametrize(("true_deg", "right_deg"), [(25, 9), (100, 25)])
def test_a_lens_that_is_not_as_stated(output, true_deg, right_deg):
    target = Thing(right_deg, 3, radius_deg=true_deg / 30, appears_s=0.6)
    loop = looped(World((target,)), output, lens=Lens(fov_deg=true_deg), stated_fov_deg=60)
    assert_rests_on(loop, target, 4)
    measured = float(notes(loop).partition("the view measures ")[2].split()[0])
    assert measured == pytest.approx(true_deg, rel=0.06)


@pytest.mark.parametrize(
    ("traits", "cause"),
    [
        ({"lens": Lens(fov_deg=25), "stated_fov_deg": 60}, "set fov:="),
        ({"signs": (-1, 1)}, "pan sign"),
    ],
)
def test_before_a_blank_wall_the_target_testifies(traits, cause):
    loop = looped(World((Thing(6, 2, radius_deg=1, appears_s=0.6),), BLANK), **traits)
    assert travel_deg(loop.run(5), 4) < 0.1
    assert cause in loop.controller.fault


def test_a_stop_lasts_until_the_head_is_enabled():
    loop = looped(signs=(1, -1))
    count = len(loop.run(4).commands)
    assert loop.controller.fault
    assert len(loop.run(2).commands) == count
    loop.enable(True)
    loop.run(0.04)
    assert not loop.controller.fault


@pytest.mark.parametrize("speed_deg_s", [25, -50])
def test_a_passer_by_does_not_drag_the_head(speed_deg_s):
    target, passer = Thing(0, 0), Passer(-2.5 * speed_deg_s, speed_deg_s)
    log = looped(World((target,), passers=(passer,))).run(5)
    assert log.errors_deg(target).max() < 5
    assert not faults(log)


SMUDGES = tuple(Thing(*b, (50, 50, 50)) for b in [(12, 4), (-10, 8), (5, -12), (-20, -9), (22, -3)])


@pytest.mark.parametrize(
    ("world", "marks", "task"),
    [
        (World(), (Thing(12, 4),), "red"),
        (World(), (Thing(2, 1),), "red"),
        (World((), BLANK), SMUDGES, "dark"),
    ],
)
def test_marks_on_the_lens_are_given_up_and_then_ignored(world, marks, task):
    loop = looped(world, task=task, lens=Lens(marks=marks))
    log = loop.run(7)
    assert np.abs(log.bearings).max() < 2 * max(abs(marks[0].right_deg), 6)
    assert not any(decision.target_id for time_s, decision in log.decisions if time_s > 1.5)
    assert "turns with the camera" in notes(loop)
    assert not faults(log)


def test_a_second_publisher_of_zeros():
    loop = looped(joint_rate_hz=50, zeros_rate_hz=10)
    assert loop.run(3).errors_deg(TARGET, 1.6).max() < 2
    assert "second publisher" in loop.controller.fault


@outputs
def test_backlash(output):
    there, back = replace(TARGET, vanishes_s=2.5), Thing(8, -3, appears_s=2.5)
    loop = looped(World((there, back)), output, mechanics=Mechanics(backlash_deg=3))
    assert loop.run(2.4).errors_deg(there)[-1] < 1
    assert_rests_on(loop, back, 5.5)
    assert "backlash" in notes(loop)


@outputs
@pytest.mark.parametrize("start", STARTS)
def test_a_tilt_that_settles_short(output, start):
    loop = looped(output=output, mechanics=Mechanics(start, sag_deg=(0, 2)))
    assert_rests_on(loop, TARGET)
    assert "tilt_joint settles 2.0 degrees" in notes(loop)
    assert_within_limits(loop)


@outputs
def test_hobby_servos_whose_joint_states_repeat_the_command(output):
    traits = {"servo_lag_s": 0.05, "reports": "command", "mechanics": Mechanics(step_deg=1)}
    loop = looped(World(DEMO_THINGS), output, "red moving", **traits)
    assert np.median(loop.run(6).errors_deg(SWINGER, 1.5)) < 2
    assert "trails the joint states" in notes(loop)
    assert not faults(loop.log)


def test_servos_without_any_joint_states():
    traits = {"servo_lag_s": 0.1, "reports": "nothing", "mechanics": Mechanics(step_deg=1)}
    loop = looped(World(DEMO_THINGS), "array", "red moving", {"head.encoders": False}, **traits)
    assert np.median(loop.run(7).errors_deg(SWINGER, 1.5)) < 2
    assert not faults(loop.log)
    loop.head.servos.blocked = True
    loop.run(4)
    assert "the view does not" in loop.controller.fault


@outputs
@pytest.mark.parametrize("event", ["stall", "clock forward", "clock back"])
def test_a_stall_or_a_step_of_the_clock_in_mid_saccade(output, event):
    loop = looped(output=output)
    loop.epoch_s = 100
    loop.run(0.9)
    assert loop.controller.moving
    if event == "stall":
        loop.tick(0.3)
    else:
        loop.epoch_s += 2 if event == "clock forward" else -2
    assert loop.run(2.5).errors_deg(TARGET)[-1] < 1
    assert not loop.controller.fault
    assert_within_limits(loop, acceleration=output == "trajectory")


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("joint_rate_hz", [10, 100])
@pytest.mark.parametrize("after_s", [0.1, 0.2, 0.36])
def test_a_stop_in_mid_saccade_that_is_delivered_late(start, joint_rate_hz, after_s):
    traits = {"mechanics": Mechanics(start), "joint_rate_hz": joint_rate_hz, "delivery_s": 0.01}
    loop = looped(World((Thing(26, 0),)), lens=Lens(320, 240), **traits)
    while not loop.log.commands:
        loop.run(0.02)
    loop.run(after_s)
    loop.enable(False)
    assert len(loop.run(0.04).commands) == 2
    assert_within_limits(loop)


@pytest.mark.parametrize("start", STARTS)
def test_pursuit_under_each_start_of_a_trajectory(start):
    loop = looped(World(DEMO_THINGS), task="red moving", mechanics=Mechanics(start))
    assert np.median(loop.run(6).errors_deg(SWINGER, 1.5)) < 1.5
    assert_within_limits(loop)


def test_a_controller_with_a_third_joint():
    loop = looped(mechanics=Mechanics(third_joint=True))
    loop.run(2)
    assert loop.head.refused
    assert "allow_partial_joints_goal" in loop.controller.fault


@outputs
def test_enabling_a_head_that_was_turned_by_hand_starts_afresh(output):
    loop = looped(output=output)
    loop.run(2)
    loop.enable(False)
    for pan in np.linspace(-0.35, 0.8, 40):
        loop.run(0.02)
        loop.head.servos.hold([pan, 0])
    loop.run(0.3)
    loop.enable(True)
    assert travel_deg(loop.run(5.5), 3.2) < 0.5


@pytest.mark.parametrize("error_s", [-0.053, 0.4, 1000, -1000])
def test_one_odd_stamp_changes_nothing(error_s):
    world = World((Thing(3, 1), Thing(-12, 5, BLUE)))
    loop = looped(world, odd_stamps_s=((45, error_s),))
    loop.epoch_s = 2000
    log = loop.run(2.2)
    blues = {int(one["id"]) for _, d in log.decisions for one in d.objects if one["color"][1] > 0.6}
    assert len(blues) == len({d.target_id for _, d in log.decisions[3:]}) == 1
    assert not faults(log)


@pytest.mark.parametrize("spoilt", ["stamp", "pose"])
def test_the_gaze_itself_bridges_an_odd_stamp_and_a_missing_pose(spoilt):
    loop, ids = (
        looped(World((replace(SWINGER, right_deg=-10, period_s=9),)), task="red moving"),
        set(),
    )
    loop.head.advance(0.5)
    for index in range(15, 45):
        loop.head.advance(index / 30 + 0.09)
        stamp_s, image = loop.head.frames.pop()
        stamp_s -= 0.053 * (spoilt == "stamp" and index == 30)
        angles = None if spoilt == "pose" and index == 30 else np.zeros(2)
        scene, view = loop.observer.see(image, stamp_s, loop.camera, angles)
        target_id = loop.observer.gaze.step(scene.objects.records, view).target_id
        if index > 25:
            ids.add(target_id)
            assert scene.winner
    assert len(ids) == 1
    assert 0 not in ids


@outputs
def test_a_base_that_sways_quickly_is_no_fault(output):
    log = looped(replace(ROOM, base_turn_deg=sway(5, 1)), output).run(7)
    assert not faults(log)


@outputs
def test_a_still_target_is_held_from_a_swaying_base(output):
    log = looped(replace(ROOM, base_turn_deg=sway(10, 4)), output).run(7)
    assert np.median(log.errors_deg(TARGET, 1.5)) < 1
    assert not faults(log)


def test_with_odometry_a_target_keeps_its_id_out_of_view_before_a_blank_wall():
    target = Thing(0, 0)
    world = World(
        (target,), BLANK, base_turn_deg=lambda t: np.interp(t, (1, 3, 4, 6), (0, 90, 90, 0))
    )
    settings = {"topics.odometry": "/odom", "head.pan_limits": [-0.5, 0.5]}
    log = looped(world, settings=settings).run(7.5)
    assert log.errors_deg(target).max() > 45
    assert log.errors_deg(target)[-1] < 1
    assert log.decisions[-1][1].target_id == log.decisions[20][1].target_id != 0
