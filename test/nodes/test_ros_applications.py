"""Following, the actions and detections, as another program uses them on a real graph."""

import math
import signal
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
import vision_types
from diagnostic_msgs.msg import DiagnosticArray
from figures import figure
from goals import Client, Detector, colour_box, detections_message, towards
from graph import LATCHED, START_S, launched, stamp_s, wait_for
from matplotlib.cbook import get_sample_data
from robot import Robot
from sensor_msgs.msg import Image
from std_msgs.msg import String

from tva_gaze.media.overlay import TARGET
from tva_gaze.model import Task
from tva_gaze.msg import Fixation, HeadState, Labels, Status, Target
from tva_gaze.sim.head import Build
from tva_gaze.sim.optics import separation_deg
from tva_gaze.sim.world import BLUE, GREEN, RED, YELLOW, Thing, World, generated_panorama
from tva_gaze.srv import Teach

pytestmark = pytest.mark.ros
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
POST, BALL, FAR = Thing(-6, -4, BLUE), Thing(12, 3, RED), Thing(50, 5, YELLOW)
URDF = """<robot name="r"><joint name="pan_joint" type="revolute">
<limit lower="-1.1" upper="1.1" velocity="2" effort="1"/></joint></robot>"""


def room_with(picture, width_deg, *bearings):
    room = generated_panorama().copy()
    per_degree = room.shape[1] / 360
    picture = cv2.resize(picture, None, None, *[width_deg * per_degree / picture.shape[1]] * 2)
    high, wide = picture.shape[:2]
    for right_deg, up_deg in bearings:
        left = round((180 + right_deg) * per_degree - wide / 2)
        top = round((90 - up_deg) * per_degree - high / 2)
        room[top : top + high, left : left + wide] = picture
    return room


def stays(robot, bearing, within_deg=1.0, for_s=0.5, timeout_s=8):
    """Wait until the head has truly pointed at a bearing for a while."""
    since_s = time.monotonic()

    def steady():
        nonlocal since_s
        if separation_deg(robot.head.bearing, np.array(bearing)) > within_deg:
            since_s = time.monotonic()
        return time.monotonic() - since_s > for_s

    wait_for(steady, timeout_s, f"the head to stay at {bearing}")


def figure_box(right_deg):
    """Return the box of a figure on the horizon while the head looks straight ahead."""
    return 320 + 554 * math.tan(math.radians(right_deg)) - 26, 240 - 58, 52, 116


def test_a_box_is_followed_lost_and_found_again(peer):
    left, right = (-12, 0), (9, 0)
    light = [1.0]
    world = World((POST,), room_with(figure("red"), 5, left), lambda _: light[0])
    world.panorama[:, 2048:] = room_with(figure("red", 1), 5, right)[:, 2048:]
    targets, fixations = peer.record(Target, "target"), peer.record(Fixation, "fixation")
    status, client = peer.record(Status, "status", LATCHED), Client(peer)
    with (
        Robot(peer, world, Build()) as robot,
        launched("launch", "robot", "task:=blue", "enabled:=false") as launch,
    ):
        wait_for(lambda: len(targets) > 30 and targets[-1].id, START_S, "the post")
        post_id = targets[-1].id
        box = dict(zip(("x", "y", "width", "height"), map(float, figure_box(9)), strict=True))
        assert Task.from_text(peer.call(Teach, "teach", **box, apply=False).task_yaml).example
        now_s = stamp_s(targets[-1])
        for bad, at_s, reason in (
            ((10, 10, 0, 0), 0, "empty"),
            ((700, 10, 30, 30), 0, "outside"),
            ((math.nan, 10, 30, 30), 0, "box"),
            (figure_box(9), now_s - 60, "gone"),
            (figure_box(9), now_s + 60, "no image with that stamp"),
        ):
            refusal = client.follow(bad, at_s)
            assert not refusal.success
            assert reason in refusal.message
        time.sleep(0.3)
        assert (targets[-1].id, status[-1].task) == (post_id, "blue")

        # While disabled; enabling keeps that very one, and so do new limits.
        assert peer.call(Teach, "teach", **box).success
        wait_for(lambda: targets[-1].id not in (0, post_id))
        taught, before_s = targets[-1], stamp_s(targets[-1])
        assert taught.header.frame_id == "camera"
        assert math.degrees(math.asin(taught.direction.x)) == pytest.approx(9, abs=0.7)
        assert not robot.commands
        peer.node.create_publisher(String, "/robot_description", LATCHED).publish(String(data=URDF))
        wait_for(lambda: launch.output.count("with the robot's description") == 2)
        before_s = stamp_s(robot.images[-1])
        peer.enable(True)
        stays(robot, right)
        assert targets[-1].id == taught.id
        assert targets[-1].confidence > 0.5

        # A box of an image from before the head turned.
        answer = client.follow(figure_box(-12), before_s)
        assert answer.success, answer.message
        overlays = peer.record(Image, "overlay", 2)
        stays(robot, left, for_s=1)
        assert (targets[-1].id, status[-1].task_yaml) == (answer.id, answer.task_yaml)
        (fixation,) = (one for one in fixations if one.id == answer.id)
        assert (fixation.box.width, fixation.box.height) == pytest.approx((50, 114), abs=12)
        drawn = np.frombuffer(overlays[-1].data, np.uint8).reshape(480, 640, 3)
        assert np.ptp(np.nonzero((drawn == TARGET).all(axis=2))[0]) == pytest.approx(114, abs=15)

        count, light[0] = len(targets), 0.0
        wait_for(lambda: status[-1].state == targets[-1].state == "lost")
        assert any(one.coasting for one in targets[count:])
        assert (targets[-1].id, targets[-1].box.width, targets[-1].direction.z) == (0, 0, 0)
        light[0] = 1.0
        wait_for(lambda: targets[-1].id == answer.id, what="the same id")

        # An action borrows the head, and the taught thing is taken up again under its id.
        client.find("blue").ends("FOUND")
        stays(robot, left)
        assert targets[-1].id == answer.id

        client.look(towards(0)).ends("REACHED")
        launch.child("tva").kill()
        time.sleep(0.5)
        count = len(targets)
        wait_for(lambda: len(targets) > count and targets[-1].id, 20, "the restart")
        stays(robot, left)
        assert status[-1].task_yaml == answer.task_yaml
    assert not robot.unsafe


def test_the_actions(peer, tmp_path):
    status, client = peer.record(Status, "status", LATCHED), Client(peer)
    states = peer.record(HeadState, "head_state", LATCHED)
    fixations, blue = peer.record(Fixation, "fixation"), (POST.right_deg, POST.up_deg)
    limits = "head.pan_limits:=[-1.0, 1.0]", "head.tilt_limits:=[-0.3, 0.3]"
    with (
        Robot(peer, World((POST, BALL, FAR)), Build()) as robot,
        launched("launch", "robot", "task:=blue", "single_process:=true", *limits),
    ):
        wait_for(lambda: fixations, START_S, "the post")
        stays(robot, blue)
        commands, before_s = robot.commands, stamp_s(robot.images[-1])
        for task in ("blue", "blue round"):
            assert client.find(task).ends("FOUND").target.id == fixations[0].id
        assert (len(fixations), robot.commands) == (1, commands)

        # Refusals give their reason, and leave a running goal alone.
        away = client.look(towards(39, -4), hold_s=2)
        assert "pan -120" in client.look(towards(120)).ends("OUT_OF_REACH").message
        for goal, reason in (
            (client.look((0, 0, 0)), "zero"),
            (client.look((math.nan, 0, 1), "camera"), "finite"),
            (client.look((1, 0, 0), "nowhere"), "nowhere"),
            (client.look((0, 0, 1), "camera", at_s=before_s - 60), "old"),
            (client.look((1, 0, 0), hold_s=-1), "negative"),
            (client.find("bleu"), "blue"),
            (client.find("label:person"), "topics.detections"),
        ):
            assert reason in goal.ends("INVALID_GOAL").message
        stays(robot, (39, -4), for_s=1.5)
        assert away.ends("REACHED").error < math.radians(1)
        assert away.feedback[-1].arrived
        print(f"look_at: {separation_deg(robot.head.bearing, np.array((39, -4))):.2f} degrees off")
        stays(robot, (39, -4), for_s=1, timeout_s=1.5)  # the gaze goes on from there
        client.look((0, 0, 2), "camera", at_s=before_s, is_direction=False).ends("REACHED")
        stays(robot, blue)

        # Out of view, and asked twice.
        result = (first := client.find("yellow")).ends("FOUND", 30)
        image = next(one for one in list(robot.images) if one.header == result.target.header)
        x, y, wide, high = colour_box(image, YELLOW)
        box = result.target.box
        assert math.hypot(x + wide / 2 - 320, y + high / 2 - 240) < 25
        assert math.hypot(box.x + box.width / 2 - 320, box.y + box.height / 2 - 240) < 25
        assert result.target.direction.z > 0.999
        assert first.feedback
        again = client.find("yellow")
        assert again.ends("FOUND").target.id == result.target.id
        assert not any(one.swept for one in again.feedback)
        wait_for(lambda: (status[-1].task, status[-1].behaviour) == ("blue", "hold"))

        (absent := client.find("green")).ends("NOT_FOUND", 30)
        swept = [one.swept for one in absent.feedback]
        assert swept == sorted(swept)
        assert swept[-1] > 0.5
        print(f"find: {first.took_s:.1f} s, again {again.took_s:.2f}, absent {absent.took_s:.1f}")
        assert "0.3 s" in client.find("green", 0.3).ends("TIMED_OUT").message

        older, newer = client.look(towards(-20), hold_s=30), client.find("green")
        older.ends("PREEMPTED")
        assert peer.set("task", "red").successful  # it waits for its turn
        wait_for(lambda: len(newer.feedback) > 3)
        assert status[-1].task == "green"
        newer.handle.cancel_goal_async()
        newer.ends("CANCELED")
        wait_for(lambda: status[-1].task == "red")

        running = client.find("green")
        peer.enable(False)
        assert "disabled" in running.ends("UNAVAILABLE").message
        assert "disabled" in client.look(towards(0)).ends("UNAVAILABLE").message
        peer.enable(True)
        client.look(towards(10)).ends("REACHED")
        stays(robot, (BALL.right_deg, BALL.up_deg))
        assert not states[-1].fault

        script = [sys.executable, EXAMPLES / "find_and_look_back.py", "blue", tmp_path / "it.png"]
        subprocess.run(
            [*script, "--ros-args", "-r", "image:=/camera/image_raw"], timeout=60, check=True
        )
        picture = cv2.imread(str(tmp_path / "it.png"))
        assert np.abs(np.median(picture, axis=(0, 1)) - BLUE).max() < 25
        assert robot.error_deg(BALL) < 1.5

        robot.spoil = lambda _: None
        assert "no images" in client.find("green").ends("UNAVAILABLE").message
    assert not robot.unsafe


def test_a_target_keeps_its_id_while_the_base_turns_away_and_back(peer):
    ball, turn_s = Thing(0, 0, RED), [math.inf]

    def base_turn_deg(time_s):
        return np.interp(time_s - turn_s[0], (0, 2, 3, 5), (0, 90, 90, 0))

    world = World((ball,), np.full((64, 128, 3), 150, np.uint8), base_turn_deg=base_turn_deg)
    targets = peer.record(Target, "target")
    options = "task:=red", "topics.odometry:=/odom", "head.pan_limits:=[-0.5, 0.5]"
    with Robot(peer, world, Build()) as robot, launched("launch", "robot", *options):
        wait_for(lambda: len(targets) > 30 and targets[-1].id, START_S, "the ball")
        for boxed in (False, True):
            before = Client(peer).follow((296, 216, 48, 48)).id if boxed else targets[-1].id
            turn_s[0] = robot.head.time_s
            wait_for(lambda: robot.error_deg(ball) > 45 and not targets[-1].id, what="its leaving")
            wait_for(lambda: robot.head.time_s > turn_s[0] + 5)
            stays(robot, (0, 0))
            assert targets[-1].id == before != 0
    assert not robot.unsafe


@pytest.mark.skipif(vision_types.INSTALLED, reason="vision_msgs is installed")
def test_detections_without_vision_msgs_are_refused_clearly():
    with launched("launch", "robot", "topics.detections:=/faces", "single_process:=true") as launch:
        assert launch.finish(START_S) != 0
    assert "needs the package vision_msgs" in launch.output
    assert "Traceback" not in launch.output


def test_detectors(peer, vision, monkeypatch):
    face = cv2.imread(str(get_sample_data("grace_hopper.jpg", asfileobj=False)))[60:400, 110:410]
    world = World((POST, Thing(45, 3, GREEN, 2.5)), room_with(face, 14, (-20, 5)))
    targets, labels = peer.record(Target, "target"), peer.record(Labels, "labels")
    diagnostics, client = peer.record(DiagnosticArray, "/diagnostics"), Client(peer)

    def tva():
        return next(d.status[0] for d in diagnostics[::-1] if d.status[0].name.endswith("/tva"))

    def counts():
        values = {one.key: one.value for one in tva().values}
        return np.array([values["skipped"], values["skipped_detections"]], int)

    options = "topics.detections:=/detections", "task:=label:cup", "single_process:=true"
    with (
        Robot(peer, world, Build()) as robot,
        launched("launch", "robot", *options, "head.tilt_limits:=[-0.3, 0.3]") as launch,
    ):
        detector = Detector(peer, robot, vision, {"Post": BLUE, "apple": GREEN})
        launch.says("no detection has had the label cup; so far: post", START_S)
        assert peer.set("task", "label:post").successful
        stays(robot, (POST.right_deg, POST.up_deg))
        assert (targets[-1].label, targets[-1].score) == ("post", pytest.approx(0.9))
        assert (list(labels[-1].ids), labels[-1].labels) == ([targets[-1].id], ["post"])
        assert labels[-1].contributions[0] > 0

        before = counts()  # results for images from before the start are counted too
        now_s, named = stamp_s(targets[-1]), [("post", 0.9)]
        bad = [((math.nan, 1, 9, 9), named), ((50, 50, 0, 0), named)]
        detector.publisher.publish(detections_message(vision, now_s, bad))
        detector.publisher.publish(detections_message(vision, 0, [((50, 50, 9, 9), named)]))
        wait_for(lambda: all(counts() - before >= (1, 2)))
        launch.says("have no stamp")

        assert client.find("label:apple").ends("FOUND", 30).target.label == "apple"
        assert peer.set("task", "blue central").successful  # the portrait has blue in it too
        client.look(towards(0)).ends("REACHED")
        detector.alive = False
        stays(robot, (POST.right_deg, POST.up_deg))
        wait_for(lambda: "fallen silent" in tva().message)

        remaps = "-r", "image:=/camera/image_raw", "-r", "/faces:=/detections"
        command = [sys.executable, EXAMPLES / "face_detector.py", "--ros-args", *remaps]
        monkeypatch.setenv("PYTHONPATH", f"{sys.prefix}/contrib", prepend=":")  # from `make setup`
        with subprocess.Popen(command) as example:
            try:
                assert peer.set("task", "label:face").successful
                stays(robot, (-20, 5), 2.5, timeout_s=20)
                assert targets[-1].label == "face"
                wait_for(lambda: "silent" not in tva().message)
            finally:
                example.send_signal(signal.SIGINT)
        assert example.returncode == 0
    assert not robot.unsafe
