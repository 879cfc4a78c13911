"""Who has the head, and how each errand ends, in the closed loop on simulated time."""

import math

import numpy as np
import pytest

from tva_gaze.gaze.arbiter import Arbiter
from tva_gaze.gaze.finding import Find
from tva_gaze.gaze.looking import Look, NotYetError
from tva_gaze.head.goal import Glimpse
from tva_gaze.model import Task
from tva_gaze.settings import Settings
from tva_gaze.sim.head import Build
from tva_gaze.sim.loop import Loop
from tva_gaze.sim.optics import Lens, separation_deg
from tva_gaze.sim.servo import Mechanics
from tva_gaze.sim.world import BLUE, GREEN, RED, Thing, World

pytestmark = pytest.mark.slow
SMALL = {"lens": Lens(width=320, height=240), "frame_rate_hz": 15}
POST, MOVER = Thing(-6, -4, BLUE), Thing(8, 3, RED, swing_deg=(8, 2))


class Errands(Loop):
    def __init__(self, things, task, settings=None, **build):
        self.settings = settings or Settings()
        super().__init__(World(things), task, Build(**SMALL, **build), self.settings)
        self.arbiter, self.heeded = Arbiter(self.observer.gaze, self.settings.head), True
        self.run(2)

    def _see(self, stamp_s, image):
        angles = self.controller.joints.angles(stamp_s)
        scene, view = self.observer.see(image, stamp_s, self.camera, angles)
        decision = self.arbiter.step(scene.objects.records, view)
        self.log.decisions.append((self.head.time_s, decision))
        if decision.goal is not None and self.heeded:
            sight = Glimpse.of(view.odometry, decision.target)
            self.controller.look(self.now_s, decision.goal, sight)

    def tick(self, step_s):
        super().tick(step_s)
        self.arbiter.hear(self.controller.enabled, self.controller.fault)
        self.arbiter.tick(self.now_s)

    def start(self, errand):
        self.arbiter.add(errand, self.now_s)
        return errand

    def look(self, right_deg, hold_s=0):
        right = math.radians(right_deg)
        vector = np.array([math.cos(right), -math.sin(right), 0])
        return self.start(Look(self.arbiter, lambda: vector, hold_s))

    def find(self, words):
        return self.start(Find(self.arbiter, Task.from_words(words), 0, self.settings.tva))

    def outcome(self, errand):
        while not errand.outcome:
            assert errand.elapsed_s < 30
            self.tick(0.02)
        return errand.outcome


def test_a_look_wins_against_a_held_target_without_a_tug_of_war():
    loop = Errands((MOVER,), "red moving")
    assert loop.log.errors_deg(MOVER)[-1] < 2
    look = loop.look(-10, hold_s=2)  # the target stays in view
    assert loop.outcome(look) == "REACHED"
    assert max(separation_deg(b, np.array([-10, 0])) for b in loop.log.bearings[-100:]) < 1
    assert loop.run(2).errors_deg(MOVER)[-1] < 2


def test_a_find_after_a_look_does_not_set_out_for_the_standing_target():
    loop = Errands((Thing(-22, 0, GREEN), Thing(8, 0, RED)), "red")
    loop.look(-15, hold_s=30)
    loop.run(1.5)
    count = len(loop.log.bearings)
    assert loop.outcome(loop.find("green")) == "FOUND"
    assert max(right_deg for right_deg, _ in loop.log.bearings[count:]) < -14


def test_coarse_servos_arrive_as_near_as_they_can():
    loop = Errands((), "red", mechanics=Mechanics(step_deg=2))
    assert loop.outcome(look := loop.look(45)) == "REACHED"
    assert math.degrees(look.error) < 1.1


def test_a_head_that_does_not_move_ends_both_errands():
    loop = Errands((), "red")
    loop.heeded = False
    assert loop.outcome(look := loop.look(30)) == "TIMED_OUT"
    assert "30 degrees" in look.message
    assert loop.outcome(loop.find("blue")) == "UNAVAILABLE"


def test_a_goal_that_is_slow_to_locate_yields_to_a_newer_one():
    def never():
        raise NotYetError("no such frame")

    loop = Errands((), "red")
    running, slow = loop.look(10, hold_s=30), loop.start(Look(loop.arbiter, never, 0))
    assert (loop.outcome(slow), slow.message) == ("INVALID_GOAL", "no such frame")
    assert not running.outcome
    slow = loop.start(Look(loop.arbiter, never, 0))
    assert loop.outcome(loop.look(0)) == "REACHED"
    assert running.outcome == slow.outcome == "PREEMPTED"


def test_find_prefers_what_it_looks_at_to_a_heavier_match():
    small = Thing(12, 0, GREEN, 1.5)
    loop = Errands((small, Thing(2, 4, GREEN, 4)), "red")
    assert loop.outcome(loop.look(12)) == "REACHED"
    assert loop.outcome(find := loop.find("green")) == "FOUND"
    assert find.elapsed_s < 0.4
    assert loop.log.errors_deg(small)[-1] < 1


def test_an_absent_thing_takes_one_sweep_of_the_whole_field():
    loop = Errands((POST,), "blue")
    assert loop.outcome(find := loop.find("green")) == "NOT_FOUND"
    rights, ups = np.transpose(loop.log.bearings)
    assert min(rights.max(), -rights.min()) > 72 - 30
    assert min(ups.max(), -ups.min()) > 32 - 23
    assert find.elapsed_s < 12


@pytest.mark.parametrize("place", [(-65, 25), (60, -28)])
def test_find_reaches_the_corners(place):
    loop = Errands((POST, thing := Thing(*place, GREEN)), "blue")
    assert loop.outcome(loop.find("green")) == "FOUND"
    assert loop.log.errors_deg(thing)[-1] < 2
