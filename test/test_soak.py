"""The closed loop under one fault after another. `make soak` runs it for half an hour."""

import os
import random
import time

import pytest
from graph import LATCHED, START_S, launched, wait_for
from robot import Robot

from tva_gaze.msg import Status
from tva_gaze.sim.head import Build
from tva_gaze.sim.world import BLUE, Thing, World

pytestmark = pytest.mark.ros
DURATION_S = float(os.environ.get("TVA_GAZE_SOAK_S", "0"))
NODES = ("static_features", "motion_energy", "fusion", "tva", "pan_tilt")
MOVER, POST = Thing(4, 3, swing_deg=(11, 4)), Thing(-6, -8, BLUE)


def test_tracking_comes_back_after_every_fault(peer):
    status, dice, recoveries = peer.record(Status, "status", LATCHED), random.Random(0), []
    with (
        Robot(peer, World((MOVER, POST)), Build(), clock=True) as robot,
        launched(
            "launch", "robot", "use_sim_time:=true", "task:=blue", "behaviour:=paper"
        ) as launch,
    ):

        def recovers(thing, fault):
            start_s = since_s = time.monotonic()
            count = robot.commands + 2 * (thing is MOVER)
            while time.monotonic() - since_s < 0.8 or robot.commands < count:
                since_s = time.monotonic() if robot.error_deg(thing) > 3 else since_s
                assert max(since_s, time.monotonic() - 1) - start_s < 5, (
                    f"no tracking after {fault}"
                )
                time.sleep(0.02)
            recoveries.append(since_s - start_s)

        def spoil(how, fault):
            robot.spoil = how
            time.sleep(1.5)
            robot.spoil = lambda message: message
            recovers(MOVER, fault)

        def halved(message):
            message.step //= dice.choice((1, 2))
            return message

        def passing_faults():
            assert peer.set("task", "blue").successful
            recovers(POST, "a new task")
            assert peer.set("task", "red moving").successful
            recovers(MOVER, "a new task")
            spoil(lambda message: message if dice.random() > 0.3 else None, "lost frames")
            spoil(lambda _: None, "a gap")
            spoil(halved, "broken frames")
            for jump_s in (60, -100 if robot.epoch_s > 500 else 100):
                robot.epoch_s += jump_s
                time.sleep(0.7)
                recovers(MOVER, f"a clock jump of {jump_s} s")

        def megabytes():
            return sum(launch.child(name).memory_info().rss for name in NODES) / 1e6

        wait_for(lambda: robot.error_deg(POST) < 1, START_S, "the first landing")
        assert peer.set("gaze.behaviour", "hold").successful
        # Memory is compared within one life of the nodes, so the killing comes afterwards.
        passing_faults()
        start_s, before = time.monotonic(), megabytes()
        while time.monotonic() - start_s < 0.7 * DURATION_S:
            passing_faults()
        growth = megabytes() / before - 1
        while True:
            for name in NODES:
                launch.child(name).kill()
                time.sleep(1.2)
                recovers(MOVER, f"killing {name}")
            assert (status[-1].task, status[-1].behaviour) == ("red moving", "hold")
            if time.monotonic() - start_s >= DURATION_S:
                break
    print(
        f"{len(recoveries)} faults, slowest recovery {max(recoveries):.1f} s, "
        f"{robot.commands} commands, memory {growth:+.1%}"
    )
    assert not robot.unsafe
    assert growth < 0.05
