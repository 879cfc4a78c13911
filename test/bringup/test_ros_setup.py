"""`check` and `calibrate` before a live robot, and a robot across two hosts."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from graph import COMMAND, START_S, header, launched, wait_for
from robot import Robot
from sensor_msgs.msg import JointState

from tva_gaze.settings import Settings
from tva_gaze.sim.head import Build
from tva_gaze.sim.optics import Lens
from tva_gaze.sim.servo import Mechanics
from tva_gaze.sim.world import DEMO_THINGS, World

pytestmark = pytest.mark.ros


def command(*arguments, answer="", timeout_s=60):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=answer,
        capture_output=True,
        text=True,
        timeout=timeout_s,
        check=False,
    )
    print(done.stdout, done.stderr)
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout + done.stderr


def test_check_without_a_robot():
    status, text = command("check", timeout_s=10)
    assert status == 1
    assert "no images on /camera/image_raw" in text


def test_check_names_each_fix_and_moves_nothing(peer):
    with Robot(peer, World(), Build(joints=("head_yaw", "head_pitch"))) as robot:
        status, text = command("check", "image:=/eye", "command:=/neck")
        assert status == 1
        for fix in (
            "image:=/camera/image_raw",
            "head.joints:=[head_yaw, head_pitch]",
            "command:=/head_controller/joint_trajectory",
        ):
            assert fix in text
        assert command("check", "head.joints:=[head_yaw, head_pitch]", "fov:=61")[0] == 0
    assert robot.commands == 0


def test_calibrate_asks_and_writes_what_launch_takes(peer, tmp_path):
    out = tmp_path / "head.yaml"
    build = Build(Lens(fov_deg=75, roll_deg=12), signs=(1, -1), stamp_error_s=-0.3)
    with Robot(peer, World(DEMO_THINGS), build) as robot:
        assert "behind the joint states on arrival; `tva-gaze calibrate`" in command("check")[1]
        assert command("calibrate", "--out", out, answer="\n")[0] == 1
        assert robot.commands == 0
        assert command("calibrate", "--out", out, answer="y\n")[0] == 0
        assert np.abs(robot.head.bearing).max() < 0.3
        settings = Settings.from_yaml(out)
        assert settings.head.signs == (1, -1)
        assert settings.head.mount_rpy_deg[0] == pytest.approx(12, abs=1)
        assert settings.camera.fov_deg == pytest.approx(75, rel=0.03)
        assert settings.camera.stamp_offset_s == pytest.approx(0.3, abs=0.015)
        with launched("launch", "robot", f"config:={out}", "task:=blue"):
            wait_for(lambda: robot.error_deg(DEMO_THINGS[3]) < 1, START_S, "the landing")
            assert (
                "pan_tilt is running" in command("calibrate", "--yes", "--out", tmp_path / "b")[1]
            )
    assert not robot.unsafe


def test_calibrate_refuses_a_blank_wall(peer, tmp_path):
    with Robot(peer, World((), np.full((64, 128, 3), 150, np.uint8)), Build()) as robot:
        status, text = command("calibrate", "--yes", "--out", tmp_path / "head.yaml")
    assert (status, robot.commands) == (1, 0)
    assert "too blank" in text


def test_calibrate_refuses_a_head_far_outside_the_limits(peer, tmp_path):
    with Robot(peer, World(), Build(start=(2.4, 0))) as robot:
        status, text = command("calibrate", "--yes", "--out", tmp_path / "head.yaml")
    assert (status, robot.commands) == (1, 0)
    assert "pan_joint reads 2.40" in text


@pytest.mark.skipif(os.geteuid() != 0, reason="making network namespaces needs root")
def test_the_head_holds_while_the_link_to_perception_is_cut():
    script = Path(__file__).parents[1] / "support" / "two_hosts.py"
    subprocess.run(["unshare", "--net", sys.executable, script], check=True, timeout=2 * START_S)


def test_check_names_units_and_a_controller_that_would_refuse(peer):
    peer.node.declare_parameter("joints", ["pan_joint", "tilt_joint", "lift_joint"])
    peer.node.declare_parameter("allow_partial_joints_goal", False)
    with Robot(peer, World(), Build(start=(0.3, 0), reports="degrees")):
        status, text = command("check", "fov:=61")
    assert status == 1
    assert "pan_joint reads 17.19" in text
    assert "not degrees" in text
    assert "set its allow_partial_joints_goal" in text


def test_check_names_a_second_publisher_of_joint_states(peer):
    zeros = peer.node.create_publisher(JointState, "/joint_states", 1)
    names = ["pan_joint", "tilt_joint"]
    peer.node.create_timer(
        0.1,
        lambda: zeros.publish(
            JointState(header=header(time.time()), name=names, position=[0.0, 0.0])
        ),
    )
    with Robot(peer, World(), Build()):
        assert "a second publisher reports the head's joints" in command("check")[1]


def test_calibrating_again_changes_only_what_was_measured(peer, tmp_path):
    out = tmp_path / "head.yaml"
    out.write_text("head: {pan_limits: [-0.4, 0.4], max_speed: 0.7}\ngaze: {dwell_s: 3}\n")
    with Robot(peer, World(), Build(signs=(-1, 1))):
        assert command("calibrate", "--yes", "--overwrite", "--out", out)[0] == 0
    settings = Settings.from_yaml(out)
    assert settings.head.signs == (-1, 1)
    assert (settings.head.pan_limits, settings.head.max_speed) == ((-0.4, 0.4), 0.7)
    assert settings.gaze.dwell_s == 3


def test_servos_without_joint_states_are_calibrated_and_then_follow(peer, tmp_path):
    out, mover = tmp_path / "head.yaml", DEMO_THINGS[0]
    build = Build(
        Lens(fov_deg=66), signs=(1, -1), reports="nothing", mechanics=Mechanics(step_deg=1)
    )
    with Robot(peer, World(DEMO_THINGS), build) as robot:
        assert command("calibrate", "--yes", "--out", out, "config:=hobby_servos")[0] == 0
        with launched("launch", "robot", f"config:={out}", "task:=red moving"):
            wait_for(lambda: robot.error_deg(mover) < 1, START_S, "the mover")
            time.sleep(2)
            errors = [time.sleep(0.05) or robot.error_deg(mover) for _ in range(120)]
    print(np.median(errors))
    assert np.median(errors) < 2
