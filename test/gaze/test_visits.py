"""Visits and sweeps in the closed loop: one fixation a thing, a taught thing, and an end."""

import numpy as np
import pytest

from tva_gaze.gaze import Gaze, GazeConfig
from tva_gaze.gaze.view import View
from tva_gaze.head.goal import Odometry
from tva_gaze.model import Camera, Task
from tva_gaze.model.records import RECORD
from tva_gaze.settings import Settings
from tva_gaze.sim.head import Build
from tva_gaze.sim.loop import Loop
from tva_gaze.sim.optics import Lens
from tva_gaze.sim.world import RED, World, generated_panorama

SMALL = Build(Lens(320, 240), frame_rate_hz=15)


def settings(behaviour, pan):
    limits = {"head.pan_limits": [-pan, pan], "head.tilt_limits": [-0.25, 0.25]}
    return Settings.from_dict({"gaze.behaviour": behaviour, **limits})


def fixations(log):
    return [
        (d.target_id, log.bearings[log.times_s.index(t)]) for t, d in log.decisions if d.acquired
    ]


@pytest.mark.parametrize("behaviour", ["hold", "scan"])
def test_a_long_post_gets_one_fixation(behaviour):
    room = generated_panorama().copy()
    room[880:1180, 2250:2275] = RED
    loop = Loop(World((), room), "red", settings=settings(behaviour, 0.5))
    assert [round(bearing[0] / 4) for _, bearing in fixations(loop.run(3.5))] == [5]


def test_scan_finds_a_taught_poster_and_passes_over_one_of_the_same_colours():
    room, tiles = generated_panorama().copy(), np.random.default_rng(0).integers(0, 255, (36, 3))
    for left, order in [(2500, tiles), (1900, tiles[::-1])]:
        room[979:1069, left : left + 90] = order.reshape(6, 6, 3).repeat(15, 0).repeat(15, 1)
    right_deg = (2545 / 4096 - 0.5) * 360
    start = Build(SMALL.lens, start=(-np.radians(right_deg), 0))
    teacher = Loop(World((), room), "moving", start)
    teacher.run(0.2)
    task = teacher.observer.follow((141, 101, 38, 38))
    log = Loop(World((), room), task.to_yaml(), SMALL, settings("scan", 0.9)).run(9)
    assert len({known for known, _ in fixations(log)}) == 1
    assert all(np.abs(bearing - (right_deg, 0)).max() < 2 for _, bearing in fixations(log))


def test_a_sweep_ends_although_matches_keep_coming_that_vanish_when_looked_at():
    gaze = Gaze(Task.from_words("red"), GazeConfig(behaviour="scan"))
    camera, angles, done = Camera.from_fov(640, 480, 60), np.zeros(2), []
    mirage, places = np.zeros(1, RECORD), np.random.default_rng(0)
    mirage[["major", "minor", "size", "cells", "color"]] = 9, 9, 2, 5, (0.9, 0)
    mirage["intensity"], lured = 0.35, False
    for frame in range(600):
        if frame % 3 == 0:
            mirage[["x", "y"]] = places.choice([40, 600]), places.uniform(40, 440)
        view = View(frame / 10, camera, angles, Odometry(np.eye(3), frame))
        decision = gaze.step(mirage, view)
        if decision.goal is not None and not decision.target_id:
            angles = decision.goal.angles
        done.append(decision.swept)
        lured |= bool(decision.target_id)
        if decision.state == "swept":
            break
    assert decision.state == "swept"
    assert done == sorted(done)
    assert lured


def test_a_thing_that_is_seen_as_rim_and_core_gets_one_visit():
    gaze = Gaze(Task.from_words("red"), GazeConfig(behaviour="scan"))
    camera, objects = Camera.from_fov(640, 480, 60), np.zeros(3, RECORD)
    objects[["x", "y", "major", "minor", "size", "cells", "color"]] = [
        (200, 240, 20, 20, 12, 90, (0.9, 0)),
        (202, 240, 12, 12, 4, 40, (0.9, 0)),
        (450, 240, 9, 9, 2, 5, (0.9, 0)),
    ]
    objects["intensity"] = 0.35
    views = (View(frame / 10, camera, None, Odometry(np.eye(3))) for frame in range(40))
    decisions = (gaze.step(objects, view) for view in views)
    assert [d.target["x"][0] for d in decisions if d.acquired][:3] == [200, 450, 200]
