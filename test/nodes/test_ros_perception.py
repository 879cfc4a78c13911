"""The four nodes of perception, as real processes, fed by another program's camera."""

import array
import json
import subprocess
import time

import cv2
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from displays import BLUE, RED, draw, leaves, noisy
from graph import COMMAND, LATCHED, START_S, header, image_message, launched, stamp_s, wait_for
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from visualization_msgs.msg import MarkerArray

from tva_gaze.media.video_writer import VideoWriter
from tva_gaze.model import AttentionModel, Camera, Task
from tva_gaze.msg import ProtoObjectArray, Saccade, Status
from tva_gaze.nodes.tva import TvaNode
from tva_gaze.ros.memory import STATE_DIR, Memory
from tva_gaze.ros.runtime import ros_context
from tva_gaze.srv import Teach

pytestmark = pytest.mark.ros
PATHWAYS = ("static_proto_objects", "dynamic_proto_objects")
ARRAYS = (*PATHWAYS, "proto_objects", "priority_map")
UNANSWERED_S = 1.5  # a broken frame gets no answer
POST = (150, 330)


def ball(index):
    return 330 + 90 * np.cos(index / 15), 220 + 70 * np.sin(index / 15)


@pytest.fixture(scope="module")
def frames():
    return [noisy(draw(draw(leaves().copy(), POST, BLUE, 3), ball(i), RED), i) for i in range(120)]


@pytest.fixture
def play(peer):
    """Publish at 30 Hz, but never ahead of the pathways: a busy one keeps only the newest frame."""
    answers = [peer.record(ProtoObjectArray, topic, raw=True) for topic in PATHWAYS]

    def publish(publisher, messages):
        for message in messages:
            before, sent_s = np.array([len(heard) for heard in answers]), time.monotonic()
            publisher.publish(message)
            while (waited_s := time.monotonic() - sent_s) < UNANSWERED_S:
                if waited_s > 1 / 30 and all(before < [len(heard) for heard in answers]):
                    break
                time.sleep(0.002)
        time.sleep(0.4)

    return publish


def stamped(frames, start_s):
    return (image_message(frame, start_s + i / 30) for i, frame in enumerate(frames))


@pytest.mark.parametrize("single", [False, True])
def test_footage_comes_out_as_the_models_own_objects(peer, play, frames, single):
    images = peer.node.create_publisher(
        Image, "/camera/image_raw", qos_profile_sensor_data if single else 5
    )
    infos = peer.node.create_publisher(CameraInfo, "/camera/camera_info", 5)
    info = CameraInfo(
        width=320, height=240, k=[300.0, 0.0, 159.5, 0.0, 300.0, 119.5, 0.0, 0.0, 1.0]
    )
    peer.node.create_timer(0.1, lambda: infos.publish(info))
    peer.record(ProtoObjectArray, "proto_objects", raw=True)
    peer.record(ProtoObjectArray, "priority_map")
    saccades = peer.record(Saccade, "saccade")
    with launched("launch", "robot", "task:=red moving", f"single_process:={single}"):
        peer.wait_for_perception(images, 1 if single else 3)
        play(images, stamped(frames, 100))
    assert all(len(peer.heard[topic]) >= 0.95 * len(frames) for topic in ARRAYS)

    model = AttentionModel(Camera(640, 480, 600, 600, 319.5, 239.5), Task.from_words("red moving"))
    expected = [model.step(frame, 100 + i / 30).objects for i, frame in enumerate(frames)]
    same = 0
    for message in peer.heard["priority_map"]:
        own = {(o.x, o.y, o.weight) for o in expected[round((stamp_s(message) - 100) * 30)]}
        # The target alone is where the follower has it.
        rest = {(o.x, o.y, o.weight) for o in message.objects if o.id != saccades[-1].target.id}
        same += rest <= own and len(own - rest) <= 1
        assert message.header.frame_id == "camera"
    # A lost frame changes the motion of the few after it.
    assert same >= len(frames) - 8 * (4 * len(frames) - sum(len(peer.heard[t]) for t in ARRAYS))
    assert same > 0.5 * len(frames)
    assert len(saccades) > 0.9 * len(frames)
    for saccade in saccades:
        x, y = ball(round((stamp_s(saccade) - 100) * 30))
        assert np.hypot(saccade.target.x - x, saccade.target.y - y) < 10
        assert saccade.turn_pan == pytest.approx(-np.arctan((x - 319.5) / 600), abs=0.025)
        assert not saccade.pose_valid


def test_tasks_displays_and_bad_input_on_a_live_graph(peer, play, frames):
    images = peer.node.create_publisher(Image, "/camera/image_raw", 5)
    maps = peer.record(ProtoObjectArray, "priority_map")
    status = peer.record(Status, "status", LATCHED)
    diagnostics = peer.record(DiagnosticArray, "/diagnostics")

    def winner_after(messages):
        before = len(maps)
        play(images, messages)
        assert len(maps) > before
        return maps[-1].objects[maps[-1].winner_index] if maps[-1].winner_index >= 0 else None

    with launched("launch", "robot", "task:=red moving") as launch:
        peer.wait_for_perception(images)
        assert not peer.call(Teach, "teach", x=1.0, y=1.0, width=9.0, height=9.0).success
        refusal = peer.set("task", "red movng")
        assert not refusal.successful
        assert "moving" in refusal.reason
        assert not peer.set("gaze.behaviour", "dance").successful
        assert winner_after(stamped(frames[:20], 10)).dynamic

        assert peer.set("task", "blue").successful
        overlays, markers = peer.record(Image, "overlay", 5), peer.record(MarkerArray, "markers")
        assert winner_after(stamped(frames[:60], 5)).x == pytest.approx(
            POST[0], abs=5
        )  # time went back
        assert (status[-1].state, status[-1].task) == ("fixating", "blue")
        assert overlays[-1].width == 640
        assert len(markers[-1].markers) > 2

        x, y = ball(59)
        assert "outside" in peer.call(Teach, "teach", x=900.0, y=1.0, width=9.0, height=9.0).message
        assert peer.call(Teach, "teach", x=x - 22, y=y - 22, width=44.0, height=44.0).success
        assert winner_after(stamped(frames[60:80], 7)).x == pytest.approx(ball(79)[0], abs=8)

        short, unknown = image_message(frames[0], 8), image_message(frames[0], 8.1, "sepia")
        short.step = 100
        assert peer.set("task", "red").successful
        assert (
            winner_after([short, unknown, *stamped([f[::2, ::2] for f in frames[:10]], 9)]).x < 320
        )
        launch.says("step is 100 bytes")
        wait_for(
            lambda: any(
                v.key == "skipped" and v.value == "2"
                for d in diagnostics
                for v in d.status[0].values
            )
        )
        assert len({d.status[0].name for d in diagnostics}) == 5

        assert peer.set("task", "red moving").successful
        assert winner_after(image_message(frame, 0) for frame in frames[:45]).dynamic
        launch.says("using arrival times")
        winner_after(
            image_message(frames[i][..., 1], 20 + i / 30, "mono8")
            for i in range(120)
            if i % 3 < 2 or i < 30
        )
        launch.says("images are grey")
        launch.says("were lost")


def test_a_missing_camera_is_named_with_the_likely_topic(peer):
    peer.node.create_publisher(Image, "/eye/image", 5)
    with launched("launch", "robot", "single_process:=true") as launch:
        launch.says(
            "no images on /camera/image_raw: nothing publishes it; try image:=/eye/image", START_S
        )


def test_compressed_images(peer, play, frames):
    images = peer.node.create_publisher(CompressedImage, "/camera/image_raw/compressed", 5)
    maps = peer.record(ProtoObjectArray, "priority_map")
    jpegs = [cv2.imencode(".jpg", frame)[1].tobytes() for frame in frames[:20]]
    jpegs[5] = jpegs[5][:9000]
    with launched("launch", "robot", "compressed:=true", "single_process:=true") as launch:
        peer.wait_for_perception(images, 1)
        play(
            images,
            [
                CompressedImage(header=header(1 + i / 30), format="jpeg", data=array.array("B", j))
                for i, j in enumerate(jpegs)
            ],
        )
        launch.says("truncated")
    assert maps[-1].objects[maps[-1].winner_index].x == pytest.approx(ball(19)[0], abs=8)


def test_replay_loops_and_never_commands_a_head(peer, frames, tmp_path):
    video = VideoWriter(tmp_path / "clip.mp4", 30)
    for frame in frames[:45]:
        video.write(frame)
    video.close()
    maps = peer.record(ProtoObjectArray, "priority_map")
    replay = "launch", "replay", f"bag:={tmp_path / 'clip.mp4'}"
    # The player does not wait for a busy node, so it plays slowly where frames are counted.
    with launched(*replay, "loop:=true", "rate:=0.3") as launch:
        wait_for(lambda: len(maps) > 140, START_S, "three laps")
        assert not any("pan_tilt" in child.cmdline() for child in launch.children())
        assert not any(
            "Trajectory" in kinds[0] for _, kinds in peer.node.get_topic_names_and_types()
        )
    laps = np.split(
        [m.winner_index >= 0 for m in maps],
        np.flatnonzero(np.diff([stamp_s(m) for m in maps]) < 0) + 1,
    )
    assert len(laps[0]) >= 44
    assert min(lap.sum() for lap in laps[:3]) >= 0.95 * laps[0].sum() > 35

    with launched(*replay, "rate:=2") as launch:
        assert launch.finish(START_S) == 0
    assert "played 45 frames" in launch.output


def test_a_task_with_any_name_is_applied_and_survives_a_restart(peer):
    status = peer.record(Status, "status", LATCHED)
    features = [{"feature": "color", "mean": "red", "sigma": 0.3}]
    names = {
        "nul\0": "nul\ufffd",
        "half \ud83d": "half \ufffd",
        "ball \U0001f3c0": "ball \U0001f3c0",
    }
    with launched("launch", "robot", "nodes:=perception") as launch:
        for name, shown in names.items():
            assert peer.set("task", json.dumps({"name": name, "features": features})).successful
            wait_for(lambda shown=shown: status and status[-1].task == shown, what=shown)
        refusal = peer.set("task", json.dumps({"features": features, "\ud83d": 1}))
        assert not refusal.successful
        assert "unknown" in refusal.reason
        count = len(status)
        launch.child("tva").kill()
        wait_for(lambda: len(status) > count, START_S, "the restart")
        assert status[-1].task == "ball \U0001f3c0"


@pytest.mark.parametrize("task", ["features: [", "\ud83d", "gone.yaml", 7])
def test_nothing_remembered_can_end_a_launch(task, tmp_path, monkeypatch):
    monkeypatch.setenv(STATE_DIR, str(tmp_path))
    Memory("tva").keep("task", task)
    Memory("tva").keep("gaze.behaviour", "scan")
    with ros_context([]):
        node = TvaNode(None)
        assert node.get_parameter("task").value == "moving"
        node.destroy_node()
    assert Memory("tva").values == {"task": None, "gaze.behaviour": "scan"}


@pytest.mark.parametrize(
    ("topic", "given", "rectified"),
    [
        ("image_rect", (), True),
        ("image_rect", ("camera.rectified:=false",), False),
        ("image_raw", (), False),
    ],
)
def test_p_applies_to_a_rectified_topic(peer, frames, topic, given, rectified):
    images = peer.node.create_publisher(Image, f"/eye/{topic}", 5)
    infos = peer.node.create_publisher(CameraInfo, "/eye/camera_info", 5)
    info = CameraInfo(width=640, height=480, distortion_model="plumb_bob", d=[-0.2, 0.0, 0.0, 0.0])
    info.k = [600.0, 0.0, 319.5, 0.0, 600.0, 239.5, 0.0, 0.0, 1.0]
    info.p = [500.0, 0.0, 319.5, 0.0, 0.0, 500.0, 239.5, 0.0, 0.0, 0.0, 1.0, 0.0]
    peer.node.create_timer(0.05, lambda: infos.publish(info))
    peer.node.create_timer(0.1, lambda: images.publish(image_message(frames[0], time.time())))
    arrays = peer.record(ProtoObjectArray, "static_proto_objects")
    with launched("launch", "robot", f"image:=/eye/{topic}", "single_process:=true", *given):
        wait_for(lambda: arrays and arrays[-1].camera.pinhole[0] in (500, 600), START_S)
    camera = arrays[-1].camera
    assert (camera.pinhole[0], camera.distortion[0]) == ((500, 0) if rectified else (600, -0.2))
    if rectified:
        check = [*COMMAND, "check", f"image:=/eye/{topic}"]
        report = subprocess.run(check, capture_output=True, text=True, check=False).stdout
        assert "65.2 degrees wide" in report
