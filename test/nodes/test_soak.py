"""The closed loop under one fault and request after another. `make soak` takes half an hour."""

import math
import os
import random
import time
from pathlib import Path

import pytest
from goals import Client, Detector, colour_box, detections_message, towards
from graph import LATCHED, START_S, launched, page_status, stamp_s, wait_for
from robot import Robot

from tva_gaze.msg import HeadState, Status, Target
from tva_gaze.sim.head import Build
from tva_gaze.sim.world import BLUE, RED, Thing, World

pytestmark = pytest.mark.ros
DURATION_S = float(os.environ.get("TVA_GAZE_SOAK_S", "0"))
NODES = ("static_features", "motion_energy", "fusion", "tva", "pan_tilt", "view")
MOVER, POST = Thing(4, 3, swing_deg=(11, 4)), Thing(-6, -8, BLUE)
LABELS = {"ball": RED, "post": BLUE}
RECOVERY_S, STEADY_S = 5, 0.8


class Soak:
    def __init__(self, peer, robot, launch, vision):
        self.peer, self.robot, self.launch = peer, robot, launch
        self.page, self.dice, self.recoveries_s = launch.page(), random.Random(0), []
        self.status = peer.record(Status, "status", LATCHED)
        self.head = peer.record(HeadState, "head_state", LATCHED)
        self.targets, self.client = peer.record(Target, "target", 1), Client(peer)
        self.vision, self.detector = vision, Detector(peer, robot, vision, LABELS)

    def recovers(self, thing, fault, start_s=None):
        """Wait until new commands come, and the gaze stays within 3 degrees of the thing."""
        start_s, since_s = start_s or time.monotonic(), time.monotonic()
        count = self.robot.commands + 2 * (thing is MOVER)
        while time.monotonic() - since_s < STEADY_S:
            if self.robot.error_deg(thing) > 3 or self.robot.commands < count:
                since_s = time.monotonic()
            assert since_s - start_s < RECOVERY_S, f"no tracking after {fault}"
            time.sleep(0.02)
        assert not self.robot.unsafe, f"an unsafe command after {fault}"
        self.recoveries_s.append(since_s - start_s)
        wait_for(lambda: page_status(self.page + "frame") == 200, RECOVERY_S, "the page")

    def spoil(self, how, fault):
        self.robot.spoil = how
        time.sleep(1.5)
        self.robot.spoil = lambda message: message
        self.recovers(MOVER, fault)

    def broken(self, message):
        message.step //= self.dice.choice((1, 2))
        return message

    def ask_for(self, task, thing):
        assert self.peer.set("task", task).successful
        self.recovers(thing, f"the task {task}")

    def follow_the_mover(self):
        image = self.robot.images[-10]
        x, y, wide, high = colour_box(image, RED)
        answer = self.client.follow((x - 4, y - 4, wide + 8, high + 8), stamp_s(image))
        assert answer.success, answer.message
        self.recovers(MOVER, "a box")
        return answer

    def detections(self):
        self.ask_for("label:post", POST)
        bad = [((math.nan, 1, 9, 9), [("post", 0.9)])] * 100
        self.detector.publisher.publish(
            detections_message(self.vision, stamp_s(self.robot.images[-1]), bad)
        )
        self.recovers(POST, "bad detections")
        assert self.targets[-1].label == "post"

    def actions(self, followed_id):
        older = self.client.look(towards(-15), hold_s=30)
        wait_for(lambda: older.feedback and older.feedback[-1].arrived, what="the look")
        newer = self.client.find("label:post")
        older.ends("PREEMPTED")
        assert newer.ends("FOUND").target.label == "post"
        self.recovers(MOVER, "a find")
        (cancelled := self.client.look(towards(0), hold_s=30)).handle.cancel_goal_async()
        cancelled.ends("CANCELED")
        self.client.look(towards(4)).ends("REACHED")
        self.recovers(MOVER, "a look")
        assert self.targets[-1].id == followed_id

    def round(self, boxed):
        """Use all that an application can, then spoil the input with a box's or words' target."""
        del self.targets[:-1]
        self.detections()
        self.actions(self.follow_the_mover().id)
        if not boxed:
            self.ask_for("red moving", MOVER)
        self.detector.alive = self.dice.random() < 0.5
        self.passing_faults()
        self.detector.alive = True

    def passing_faults(self):
        self.spoil(lambda message: message if self.dice.random() > 0.3 else None, "lost frames")
        self.spoil(lambda _: None, "a gap")
        self.spoil(self.broken, "broken frames")
        for jump_s in (60, -100):
            self.robot.epoch_s += jump_s if self.robot.epoch_s + jump_s > 0 else 1000
            start_s = time.monotonic()
            time.sleep(0.7)
            self.recovers(MOVER, f"a clock jump of {jump_s} s", start_s)

    def kill(self, name):
        victim = self.launch.child(name)
        locks = [f.path for f in victim.open_files() if f.path.startswith("/dev/shm/fast")]
        segments = [Path(lock.removesuffix("_el")) for lock in locks if "port" not in lock]
        assert segments
        victim.kill()
        wait_for(lambda: not any(map(Path.exists, segments)), RECOVERY_S, f"{name}'s memory to go")

    def kill_each(self):
        task = self.status[-1].task_yaml
        for name in NODES:
            start_s = time.monotonic()
            self.kill(name)
            time.sleep(max(start_s + 1.2 - time.monotonic(), 0))  # the last command runs out
            self.recovers(MOVER, f"killing {name}", start_s)
        assert (self.status[-1].task_yaml, self.status[-1].behaviour) == (task, "hold")

    def kill_while_paused(self):
        self.peer.enable(False)
        time.sleep(1)  # until the old process has nothing more to say
        count, states = self.robot.commands, len(self.head)
        self.kill("pan_tilt")
        wait_for(lambda: len(self.head) > states, RECOVERY_S, "pan_tilt")
        time.sleep(1)
        assert (self.head[-1].enabled, self.robot.commands) == (False, count)
        self.peer.enable(True)
        self.recovers(MOVER, "a pause")

    def megabytes(self):
        return sum(self.launch.child(name).memory_info().rss for name in NODES) / 1e6


def test_tracking_comes_back_after_every_fault(peer, vision):
    arguments = "use_sim_time:=true", "task:=blue", "behaviour:=paper", "view:=true", "view_port:=0"
    with (
        Robot(peer, World((MOVER, POST)), Build(), clock=True) as robot,
        launched("launch", "robot", *arguments, "topics.detections:=/detections") as launch,
    ):
        soak = Soak(peer, robot, launch, vision)
        wait_for(lambda: robot.error_deg(POST) < 1, START_S, "the first landing")
        assert peer.set("gaze.behaviour", "hold").successful
        # Memory is compared within one life of the nodes, so the killing comes afterwards.
        soak.round(boxed=True)
        start_s, before = time.monotonic(), soak.megabytes()
        while time.monotonic() - start_s < 0.7 * DURATION_S:
            soak.round(boxed=soak.dice.random() < 0.5)
        growth = soak.megabytes() / before - 1
        assert growth < 0.05
        while True:
            soak.kill_each()
            soak.kill_while_paused()
            if time.monotonic() - start_s >= DURATION_S:
                break
            soak.round(boxed=soak.dice.random() < 0.5)
    print(
        f"{len(soak.recoveries_s)} faults, slowest recovery {max(soak.recoveries_s):.1f} s, "
        f"{robot.commands} commands, memory {growth:+.1%}"
    )
    assert not robot.unsafe
