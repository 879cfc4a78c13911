"""The closed loop in real Gazebo, judged by Gazebo's own poses."""

import os
import shutil
import subprocess
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from graph import LATCHED, START_S, check_the_crowd, launched, wait_for
from gz.msgs11.pose_v_pb2 import Pose_V
from gz.transport14 import Node
from scipy.spatial.transform import Rotation
from std_msgs.msg import Float64

from tva_gaze.core.paths import share
from tva_gaze.msg import ProtoObjectArray, Status

pytestmark = pytest.mark.gazebo
ROOM = share() / "resource" / "gazebo" / "room.sdf"
STILL = {
    model.get("name"): np.array(model.findtext("pose").split()[:3], float)
    for model in ElementTree.parse(ROOM).iter("model")
    if model.findtext("static")
}


class Truth:
    def __init__(self):
        self.samples = []
        self.node = Node()
        self.node.subscribe(Pose_V, "/world/gaze/dynamic_pose/info", self.samples.append)

    @property
    def now_s(self):
        stamp = wait_for(lambda: self.samples, START_S, "Gazebo")[-1].header.stamp
        return stamp.sec + stamp.nsec * 1e-9

    def errors_deg(self, name, duration_s):
        """Let simulated time pass; return the angles between the optical axis and a model."""
        start_s, first = self.now_s, len(self.samples) - 1
        wait_for(lambda: self.now_s >= start_s + duration_s, 20 + 10 * duration_s, "simulated time")
        errors = []
        for sample in self.samples[first:]:
            poses = {pose.name: pose for pose in sample.pose}
            places = {
                n: np.array([p.position.x, p.position.y, p.position.z]) for n, p in poses.items()
            } | STILL
            q = poses["tilt_link"].orientation
            axis = Rotation.from_quat([q.x, q.y, q.z, q.w]).apply([1, 0, 0])
            way = places[name] - places["tilt_link"]
            errors.append(np.degrees(np.arccos(min(axis @ way / np.linalg.norm(way), 1))))
        return np.array(errors)


@pytest.fixture
def truth(monkeypatch, request):
    monkeypatch.setenv("GZ_PARTITION", f"test-{os.getpid()}-{request.node.name}")
    monkeypatch.setenv("GZ_IP", "127.0.0.1")
    observer = Truth()
    yield observer
    observer.node.unsubscribe("/world/gaze/dynamic_pose/info")


def control(request):
    service = [
        "-s",
        "/world/gaze/control",
        "--reqtype",
        "gz.msgs.WorldControl",
        "--reptype",
        "gz.msgs.Boolean",
    ]
    reply = subprocess.check_output(
        ["gz", "service", *service, "--timeout", "10000", "--req", request], text=True
    )
    assert "true" in reply


def test_lands_follows_switches_and_survives_a_pause_and_a_reset(peer, truth):
    status = peer.record(Status, "status", LATCHED)
    with launched("launch", "gazebo", "task:=blue"):
        wait_for(lambda: status and status[-1].state == "fixating", 2 * START_S, "a target")
        truth.errors_deg("blue_post", 2)
        landed = truth.errors_deg("blue_post", 1)

        assert peer.set("task", "red moving").successful
        # From the post, the mover is in view for only a part of its circle.
        wait_for(lambda: (status[-1].task, status[-1].state) == ("red moving", "fixating"), 30)
        truth.errors_deg("red_mover", 2)
        following = truth.errors_deg("red_mover", 13)

        control("pause: true")
        time.sleep(2)
        control("pause: false")
        truth.errors_deg("red_mover", 2)
        after_pause = truth.errors_deg("red_mover", 3)

        control("reset: {all: true}")
        wait_for(lambda: truth.now_s < 10, 20, "the reset")
        truth.errors_deg("red_mover", 4)
        after_reset = truth.errors_deg("red_mover", 3)
        control("pause: true")  # Ctrl-C must work while the clock stands
    medians = [np.median(errors) for errors in (following, after_pause, after_reset)]
    print(
        f"landed {landed.max():.2f}; medians {np.round(medians, 2)}; "
        f"p95 {np.percentile(following, 95):.2f}"
    )
    assert landed.max() < 1
    assert max(medians) < 2
    assert np.percentile(following, 95) < 5


def test_makes_no_move_in_a_still_room(peer, truth, tmp_path):
    tree = ElementTree.parse(ROOM)
    world = tree.find("world")
    for model in world.findall("model"):
        if not model.findtext("static"):
            world.remove(model)
    shutil.copytree(ROOM.parent, tmp_path, dirs_exist_ok=True)
    tree.write(tmp_path / "still.sdf")
    commands, maps = peer.record(Float64, "sim/pan"), peer.record(ProtoObjectArray, "priority_map")
    with launched("launch", "gazebo", f"world:={tmp_path / 'still.sdf'}"):
        wait_for(lambda: len(maps) > 200, 2 * START_S, "frames")
        assert maps[-1].viewpoint.pose_valid
        assert len(maps[-1].objects) > 3
    assert not commands


def test_keeps_the_chosen_figure_of_the_crowd_and_finds_it_again(tmp_path):
    check_the_crowd("gazebo", tmp_path / "crowd.mp4", 4 * START_S)
