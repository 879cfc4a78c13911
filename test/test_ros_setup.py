"""`check` and `calibrate` before a live robot, and a robot across two hosts."""

import os
import socket
import subprocess
import time

import numpy as np
import pytest
from graph import COMMAND, START_S, Peer, launched, wait_for
from robot import Robot

from tva_gaze.settings import Settings
from tva_gaze.sim.head import Build
from tva_gaze.sim.optics import Lens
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
    out, build = (
        tmp_path / "head.yaml",
        Build(Lens(fov_deg=75, roll_deg=12), signs=(1, -1), stamp_error_s=-0.3),
    )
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
    assert not robot.unsafe


def test_calibrate_refuses_a_blank_wall(peer, tmp_path):
    with Robot(peer, World((), np.full((64, 128, 3), 150, np.uint8)), Build()) as robot:
        status, text = command("calibrate", "--yes", "--out", tmp_path / "head.yaml")
    assert (status, robot.commands) == (1, 0)
    assert "too blank" in text


@pytest.fixture
def other_host(monkeypatch):
    """Make a second network namespace, joined to this one by a link of its own."""
    if os.geteuid() or [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("needs root, in a network namespace that has only loopback")
    holder = subprocess.Popen(["unshare", "--net", "sleep", "300"])
    wait_for(lambda: os.readlink(f"/proc/{holder.pid}/ns/net") != os.readlink("/proc/self/ns/net"))
    enter = ["nsenter", "--net", "--target", str(holder.pid)]
    subprocess.run(
        f"ip link add near type veth peer name far netns {holder.pid}".split(), check=True
    )
    for prefix, link, address in (([], "near", "192.0.2.1/24"), (enter, "far", "192.0.2.2/24")):
        for words in (f"addr add {address} dev {link}", f"link set {link} up", "link set lo up"):
            subprocess.run([*prefix, "ip", *words.split()], check=True)
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    monkeypatch.setenv("ROS_DOMAIN_ID", "48")
    peer = Peer()
    yield peer, enter
    peer.close()
    subprocess.run(["ip", "link", "delete", "near"], check=True)
    holder.kill()
    holder.wait()


def test_the_head_holds_while_the_link_to_perception_is_cut(other_host):
    (peer, enter), mover = other_host, DEMO_THINGS[0]
    remote = "nodes:=perception", "compressed:=true", "single_process:=true", "task:=red moving"
    with (
        Robot(peer, World(DEMO_THINGS[:1]), Build(), compressed=True) as robot,
        launched("launch", "robot", "nodes:=head"),
        launched("launch", "robot", *remote, prefix=enter),
    ):
        wait_for(lambda: robot.commands > 12, START_S, "pursuit")
        subprocess.run([*enter, "ip", "link", "set", "far", "down"], check=True)
        time.sleep(1.1)
        resting, count = robot.head.bearing, robot.commands
        time.sleep(2)
        assert np.abs(robot.head.bearing - resting).max() < 0.1
        assert robot.commands == count
        subprocess.run([*enter, "ip", "link", "set", "far", "up"], check=True)
        wait_for(
            lambda: robot.commands > count + 8 and robot.error_deg(mover) < 2, 10, "pursuit again"
        )
    assert not robot.unsafe
