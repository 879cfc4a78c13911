"""The crowd and footage before the virtual head, through the real graph."""

import signal

import cv2
import numpy as np
import psutil
import pytest
from figures import RATE_HZ, box_at, figure, stage
from films import film
from graph import START_S, check_the_crowd, launched, wait_for
from sensor_msgs.msg import JointState

from tva_gaze.msg import Target

pytestmark = pytest.mark.ros


def test_the_demo_keeps_the_chosen_figure_and_finds_it_again(tmp_path):
    check_the_crowd("sim", tmp_path / "demo.mp4", 2 * START_S)


def test_a_box_in_a_video_is_followed_past_its_lookalike(peer, tmp_path):
    places = np.minimum(110 + 3 * np.arange(900), 250)
    twin = figure("red", 1), box_at(180, 60)
    frames = [stage(twin, (figure("red"), box_at(x))) for x in places]
    video = film(tmp_path / "a.mp4", frames, rate_hz=RATE_HZ)
    targets, joints = peer.record(Target, "target"), peer.record(JointState, "sim/joint_states")
    cue = ",".join(map(str, box_at(places[2])))
    pan = -np.arctan((250 - 160) / 160 * np.tan(np.radians(40)))
    with launched("launch", "sim", f"footage:={video}", f"follow:=2:{cue}") as launch:
        launch.says("Playing from", START_S)
        wait_for(lambda: joints and abs(joints[-1].position[0] - pan) < 0.03, 30, "its last place")
        assert targets[-1].state == "fixating"


def test_footage_has_no_discs(peer, tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), stage()[..., 1])
    targets = peer.record(Target, "target")
    pairs = f"footage:={tmp_path / 'a.png'}", "task:=red", "single_process:=true"
    with launched("launch", "sim", *pairs):
        wait_for(lambda: len(targets) > 30, START_S, "frames")
    assert {target.state for target in targets} == {"searching"}


def test_missing_footage_is_named(tmp_path):
    with launched("launch", "sim", f"footage:={tmp_path / 'a.png'}") as launch:
        assert launch.finish(START_S) == 1
    assert "a.png: no such file" in launch.output
    assert "Traceback" not in launch.output


def test_two_signals_at_once_still_end_every_node():
    with launched("launch", "sim", "scene:=empty", "single_process:=true") as launch:
        wait_for(lambda: len(launch.children()) >= 2, START_S, "the nodes")
        children = launch.children()
        for number in (signal.SIGSTOP, signal.SIGINT, signal.SIGTERM, signal.SIGCONT):
            launch.process.send_signal(number)
        assert launch.finish(15) == 0
    assert not psutil.wait_procs(children, 2)[1]
