"""The closed loop on the virtual head, on simulated time."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from displays import PANORAMAS
from limits import faults

from tva_gaze.gaze import Detection
from tva_gaze.model import Task
from tva_gaze.settings import Settings
from tva_gaze.sim.head import Build
from tva_gaze.sim.loop import Loop
from tva_gaze.sim.optics import Lens, separation_deg
from tva_gaze.sim.world import BLUE, DEMO_THINGS, GREEN, Thing, World, generated_panorama

pytestmark = pytest.mark.slow
MAGENTA = (215, 35, 215)  # in none of the photographs, where red things abound
SWINGER = DEMO_THINGS[0]
OUTPUTS = ["trajectory", "array"]


@pytest.fixture(params=[None, *PANORAMAS], ids=lambda path: path.stem[:8] if path else "generated")
def panorama(request):
    return cv2.imread(str(request.param)) if request.param else generated_panorama()


def configured(**values):
    return Settings.from_dict({name.replace("__", "."): value for name, value in values.items()})


def acquisitions(log):
    return [np.array(log.bearings)[log.times_s.index(t)] for t, d in log.decisions if d.acquired]


def assert_lands(loop, target):
    log = loop.run(3.5)
    way = target.bearing(0) / np.linalg.norm(target.bearing(0))
    assert log.errors_deg(target, target.appears_s + 1).max() < 1
    assert (np.array(log.bearings) @ way).max() < np.linalg.norm(target.bearing(0)) + 2
    assert log.commands[-1].stamp_s < target.appears_s + 1.6
    assert len(acquisitions(log)) == 1
    return log


@pytest.mark.parametrize(("bearing", "output"), [((25, 0), "trajectory"), ((-19, 16), "array")])
def test_lands_on_a_target_although_images_are_late(panorama, bearing, output):
    target = Thing(*bearing, MAGENTA, appears_s=0.7)
    loop = Loop(
        World((target,), panorama),
        "magenta",
        Build(camera_delay_s=0.2),
        configured(command__type=output),
    )
    log = assert_lands(loop, target)
    assert output != "trajectory" or len(log.commands) <= 2


def test_signs_mount_and_distortion_are_configuration():
    target = Thing(-16, 18, appears_s=0.7)
    build = Build(
        Lens(roll_deg=90, radial_distortion=-0.2, fov_deg=70), signs=(-1, -1), joint_rate_hz=10
    )
    settings = configured(head__signs=[-1, -1], head__mount_rpy_deg=[90, 0, 0])
    assert_lands(Loop(World((target,)), "red", build, settings), target)


def assert_pursues(loop, duration_s):
    log = loop.run(duration_s)
    errors = log.errors_deg(SWINGER, 1.5)
    assert np.median(errors) < 1.5
    assert np.percentile(errors, 95) < 4
    assert not faults(log)
    return log


def test_follows_the_red_mover_past_its_still_twin(panorama):
    assert_pursues(Loop(World(DEMO_THINGS, panorama), "red moving"), 11)


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_slow_crossing_of_the_twin_keeps_the_id(output):
    loop = Loop(World(DEMO_THINGS), "red moving", settings=configured(command__type=output))
    log = assert_pursues(loop, 14)
    assert len({decision.target_id for time_s, decision in log.decisions if time_s > 1.5}) == 1


def flicker(time_s):
    return (1 + 0.02 * math.sin(57 * time_s)) * (1.25 if time_s % 5 > 2 else 1)


def test_light_causes_no_command_and_a_mover_then_does(panorama):
    mover = replace(SWINGER, appears_s=6.3)
    loop = Loop(World((mover,), panorama, flicker), "moving")
    assert not loop.run(6.3).commands
    assert np.median(loop.run(3).errors_deg(mover, 7.8)) < 1.5


def test_rests_while_the_camera_is_silent_and_then_resumes(panorama):
    loop = Loop(World((SWINGER,), panorama), "red moving")
    loop.run(3)
    loop.head.filming = False
    resting = loop.run(1).bearings[-1]
    assert separation_deg(loop.run(2).bearings[-1], resting) < 0.05
    loop.head.filming = True
    assert np.median(loop.run(3).errors_deg(SWINGER, 7.5)) < 1.5


def test_scan_visits_all_before_any_twice(panorama):
    things = tuple(
        Thing(*b, MAGENTA) for b in [(10, 5), (-15, -8), (48, 12), (-60, 20), (-42, -22)]
    )
    loop = Loop(World(things, panorama), "magenta", settings=configured(gaze__behaviour="scan"))
    while len(acquisitions(loop.log)) < 6 and loop.head.time_s < 40:
        loop.run(1)
    seen = [
        [separation_deg(b, t.bearing(0)) < 2.5 for t in things].index(True)
        for b in acquisitions(loop.log)
    ]
    assert sorted(seen[:5]) == [0, 1, 2, 3, 4]
    assert len(seen) > 5


def test_scan_reports_a_sweep_without_a_match():
    log = Loop(
        World(), "red", settings=configured(gaze__behaviour="scan", head__pan_limits=[-0.7, 0.7])
    ).run(7)
    assert [log.decisions[0][1].state, log.decisions[-1][1].state] == ["searching", "swept"]


def test_the_papers_cycle_saccades_without_pursuit():
    target = Thing(20, -10)
    log = Loop(World((target,)), "red", settings=configured(gaze__behaviour="paper")).run(2)
    assert log.errors_deg(target)[-1] < 1
    assert not any(d.goal.rates.any() for _, d in log.decisions if d.goal)


def test_hold_goes_back_when_the_target_has_gone():
    log = Loop(World((Thing(20, 0, vanishes_s=1.5),)), "red").run(8)
    states = [d.state for _, d in log.decisions]
    assert list(dict.fromkeys(states)) == ["searching", "fixating", "lost"]
    assert np.abs(log.bearings[-1]).max() < 0.5


def test_a_new_task_takes_over_at_once():
    things = (Thing(10, 0), Thing(-8, 5, BLUE))
    loop = Loop(World(things), "red")
    loop.run(1.2)
    loop.observer.gaze.task = Task.from_words("blue")
    assert loop.run(1.2).errors_deg(things[1])[-1] < 1


def test_a_location_picks_the_target_up_but_does_not_drop_it():
    things = (Thing(-18, 0), Thing(8, 0))
    log = Loop(World(things), "left red").run(4)
    assert log.errors_deg(things[0], 1.2).max() < 1
    assert log.decisions[-1][1].state == "fixating"


def test_identity_survives_a_saccade_and_an_occlusion():
    cover = Thing(20, 0, GREEN, 4, appears_s=1.5, vanishes_s=2.0)
    log = Loop(World((Thing(20, 0), cover)), "red").run(3)
    assert len({int(d.target["id"][0]) for _, d in log.decisions[3:]}) == 1


@pytest.mark.parametrize("period_s", [0.37, 0.083])
def test_a_jittering_centred_target_causes_no_command(period_s):
    target = Thing(0, 0, swing_deg=(0.2, 0.1), period_s=period_s)
    assert not Loop(World((target,)), "red").run(60).commands


def test_a_target_out_of_reach_is_passed_over():
    near = Thing(-8, 0, radius_deg=1.2)
    log = Loop(
        World((Thing(22, 0, radius_deg=4), near)),
        "red",
        settings=configured(head__pan_limits=[-0.3, 0.3]),
    ).run(2)
    assert log.errors_deg(near)[-1] < 1


def test_a_head_that_never_arrives_is_reported_and_goes_on():
    target = Thing(20, 0)
    loop = Loop(World((target,)), "red")
    loop.head.servos.blocked = True
    log = loop.run(4.5)
    assert "did not arrive" in loop.controller.fault
    assert log.decisions[-1][1].timed_out
    loop.head.servos.blocked = False
    assert loop.run(3).errors_deg(target)[-1] < 1
    assert not loop.controller.fault


def test_a_head_turned_by_another_node_sees_nothing_move(panorama):
    loop = Loop(World((), panorama), "moving")
    for step in range(150):
        loop.head.servos.hold([0.7 * math.sin(step / 25), 0.2 * math.sin(step / 15)])
        loop.run(0.02)
    assert not any(d.objects["dynamic"].any() for _, d in loop.log.decisions)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"signs": (-1, 1)}, "pan sign"),
        ({"signs": (1, -1)}, "tilt sign"),
        ({"lens": Lens(roll_deg=90)}, "rolled by 90"),
        ({"stamp_error_s": -0.3}, "add +0.30"),
        ({"stamp_error_s": 0.3, "camera_delay_s": 0.32}, "add -0.30"),
    ],
)
def test_a_wrong_set_up_stops_the_head_and_is_named(panorama, fault, cause):
    loop = Loop(
        World((Thing(15, 10, MAGENTA, appears_s=0.6),), panorama), "magenta", Build(**fault)
    )
    log = loop.run(4)
    assert cause in loop.controller.fault
    assert log.commands[-1].stamp_s < 2.2
    assert np.abs(log.bearings).max(axis=0)[0] < 50


def test_a_turning_base_keeps_identities_and_causes_no_saccade(panorama):
    world = World((Thing(22, 4, MAGENTA),), panorama, base_turn_deg=lambda t: 30 * t)
    log = Loop(world, "moving").run(1.6)
    assert not log.commands
    ids = {
        int(i)
        for _, d in log.decisions
        for i in d.objects["id"][(d.objects["color"].min(axis=1) > 0.55) & (d.objects["size"] > 5)]
    }
    assert len(ids) == 1


def test_a_slow_detectors_class_is_learnt_on_a_thing_that_swings():
    ball, post, images = Thing(4, 3, swing_deg=(11, 4)), Thing(-6, -8, BLUE), []

    class WithDetector(Loop):
        """It answers twice a second, 0.4 s late."""

        def _see(self, stamp_s, image):
            images.append((stamp_s, image))
            super()._see(stamp_s, image)
            if len(images) % 15 == 0:
                then_s, seen = images[-13]
                masks = {
                    label: cv2.inRange(seen, np.subtract(colour, 30), np.add(colour, 30))
                    for label, colour in (("ball", ball.colour), ("post", post.colour))
                }
                found = [Detection(cv2.boundingRect(m), label, 0.9) for label, m in masks.items()]
                self.observer.gaze.detect(found, then_s)

    loop = WithDetector(World((ball, post)), "label:post")
    loop.run(2.5)
    loop.observer.gaze.task = Task.from_words("label:ball")
    assert np.median(loop.run(7).errors_deg(ball, 6)) < 1.5


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_thing_that_is_waved_about_does_not_fling_the_head(output):
    waved = Thing(0, 0, swing_deg=(7, 0), period_s=1.1)
    log = Loop(World((waved,)), "red", settings=configured(command__type=output)).run(6)
    assert np.abs(log.bearings[200:]).max() < 10
