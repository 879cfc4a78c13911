"""The offline commands, on files and bags."""

import csv
import json
import re
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest
from displays import DATA, needs_data
from films import FRAMES, film
from messages import BagWriter

from tva_gaze.cli.main import main
from tva_gaze.media.video_writer import VideoWriter
from tva_gaze.model import AttentionModel, Camera, Task
from tva_gaze.sim.loop import Loop
from tva_gaze.sim.world import DEMO_THINGS, World


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_video(path, frames=FRAMES):
    video = VideoWriter(path, 30)
    for frame in frames:
        video.write(frame)
    video.close()
    return str(path)


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "clip.mp4")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "frames").mkdir()
    (tmp_path / "frames/metadata.yaml").write_text("place: the garden")
    for index, frame in enumerate(FRAMES):
        cv2.imwrite(f"frames/f{index}.PNG", frame)
    return "frames"


def lines(out="out"):
    with open(f"{out}/attention.jsonl") as file:
        return [json.loads(line) for line in file]


def test_a_folder_gives_the_models_objects_in_natural_order(folder, tmp_path, capsys):
    command = ["run", folder, "--behaviour", "--task"]
    assert main([*command, "red moving", "--out", "out", "--stages"]) == 0
    model = AttentionModel(Camera.from_fov(320, 240, 60), Task.from_words("red moving"))
    for index, (line, frame) in enumerate(zip(lines(), FRAMES, strict=True)):
        scene = model.step(frame, index / 30)
        assert [o["weight"] for o in line["objects"]] == pytest.approx(
            [o.weight for o in scene.objects], rel=1e-4
        )
    assert line["winner"].keys() == vars(scene.winner).keys()
    assert line["winner"]["dynamic"] is True
    assert line["winner"]["contributions"] == pytest.approx(scene.winner.contributions, rel=1e-4)
    assert "assuming 30 Hz" in capsys.readouterr().out
    with open("out/fixations.csv") as file:
        (fixation,) = csv.DictReader(file)
    assert (int(fixation["id"]), float(fixation["duration"])) == (
        line["target_id"],
        pytest.approx(0.63, abs=0.1),
    )
    assert cv2.VideoCapture("out/overlay.mp4").get(cv2.CAP_PROP_FRAME_COUNT) == 24
    assert (tmp_path / "out/scanpath.png").exists()
    assert main([*command, "out/task.yaml", "--config", "out/config.yaml", "--out", "again"]) == 0
    assert lines("again") == lines()


def test_a_tall_and_narrow_clip(tmp_path):
    tall = [np.roll(cv2.resize(FRAMES[0], (33, 1001)), 9 * i, 0) for i in range(4)]
    (tmp_path / "tall").mkdir()
    for index, frame in enumerate(tall):
        cv2.imwrite(f"tall/{index}.png", frame)
    for options in ([], ["--stages"]):
        assert main(["run", "tall", "--out", "out", "--overwrite", *options]) == 0
        assert cv2.VideoCapture("out/overlay.mp4").get(cv2.CAP_PROP_FRAME_COUNT) == 4


@pytest.mark.parametrize("options", [[], ["--behaviour"], ["--set", "motion.look_ahead_frames=2"]])
@pytest.mark.parametrize("codec", ["mpeg4", "libx264"])
def test_10_hz_padded_to_30_is_as_a_true_10_hz(tmp_path, codec, options):
    true = film(tmp_path / "true.mp4", FRAMES, codec, 10)
    padded = film(tmp_path / "padded.mp4", [f for f in FRAMES for _ in range(3)], codec)
    assert main(["run", str(true), str(padded), "--out", "out", "--no-overlay", *options]) == 0
    true, padded = lines("out/true"), lines("out/padded")
    assert [line["frame"] for line in padded] == list(range(3 * len(true)))
    for line in padded[24:]:
        wanted = true[line["frame"] // 3]["winner"]
        assert line["stamp"] == pytest.approx(line["frame"] / 30, abs=1e-3)
        assert line["winner"]["x"] == pytest.approx(wanted["x"], abs=3)
        assert line["winner"]["energy"] == pytest.approx(wanted["energy"], rel=0.25)
        assert line.get("target_id", 1)


def test_stills_are_unrelated_and_may_differ_in_size(folder):
    cv2.imwrite("frames/f99.png", FRAMES[0][:200, :150])
    assert main(["run", folder, "--stills", "--out", "out"]) == 0
    assert [line["winner"] for line in lines()] == [None] * 25


def test_the_papers_configuration_describes_each_frame_once(folder):
    assert main(["run", folder, "--config", "paper", "--out", "out"]) == 0
    assert [line["frame"] for line in lines()] == list(range(10))
    assert lines()[-1]["winner"]["x"] == pytest.approx(168, abs=5)


def test_results_are_not_overwritten_unasked(video, capsys):
    assert main(["run", video, "--out", "out"]) == 0
    first = lines()
    assert main(["run", video, "--out", "out", "--task", "blue"]) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert main(["run", "missing.mp4", "--out", "out", "--overwrite"]) == 1
    assert lines() == first
    assert main(["run", video, "--out", "out", "--task", "blue", "--overwrite"]) == 0
    assert lines()[-1]["winner"]["x"] == pytest.approx(60, abs=3)


def test_many_inputs_go_on_past_a_bad_one_and_are_finished_later(video, folder, tmp_path, capsys):
    command = ["run", "late.mp4", video, folder, "--out", "out"]
    assert main(command) == 1
    write_video(tmp_path / "late.mp4")
    assert main(command) == 0
    assert capsys.readouterr().out.count("already done") == 2
    assert [len(lines(f"out/{name}")) for name in ("late", "clip", "frames")] == [24] * 3


def test_an_interrupted_run_keeps_its_lines_and_resumes(tmp_path):
    command = [
        "run",
        write_video(tmp_path / "long.mp4", FRAMES * 25),
        "--out",
        "out",
        "--no-overlay",
    ]
    process = subprocess.Popen(
        [sys.executable, "-m", "tva_gaze.cli", *command], stderr=subprocess.PIPE, text=True
    )
    written = tmp_path / "out/attention.jsonl"
    while process.poll() is None and not (written.exists() and written.stat().st_size):
        time.sleep(0.01)
    process.send_signal(signal.SIGTERM)
    assert "unfinished" in process.communicate()[1]
    kept = lines()
    assert 0 < len(kept) < 600
    assert not json.loads((tmp_path / "out/run.json").read_text())["finished"]
    assert main(command) == 0
    assert lines()[: len(kept)] == kept
    assert [line["frame"] for line in lines()] == list(range(600))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nothing.mp4"], "no such file"),
        (["~draft.mp4"], "no such file"),
        (["empty.mp4"], "empty"),
        (["junk.mp4"], "not a video"),
        (["notes.txt"], "not a video"),
        (["junk.png"], "not a picture"),
        (["junk.bag"], "not a ROS 1 bag"),
        (["clip.mp4", "--task", "rad"], "did you mean red"),
        (["clip.mp4", "--fov", "0"], "between 1 and 170"),
        (["clip.mp4", "--fps", "1000"], "frame rate"),
        (["clip.mp4", "--set", "retina.kk=1"], "retina.k"),
        (["clip.mp4", "--camera-info", "junk.png"], "name: value"),
    ],
)
def test_bad_input_gets_one_clear_message(video, tmp_path, capsys, arguments, cause):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.txt").write_text("some words\n" * 200)
    for suffix in ("mp4", "png", "bag"):
        (tmp_path / f"junk.{suffix}").write_text("junk")
    assert main(["run", *arguments, "--out", "out"]) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_url(tmp_path):
    write_video(tmp_path / "clip.avi")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assert main(["run", f"http://127.0.0.1:{server.server_port}/clip.avi", "--out", "out"]) == 0
        server.shutdown()
    assert len(lines()) == 24


def test_teach_explain_and_task(video, tmp_path, capsys):
    assert main(["teach", video, "--frame", "10", "--box", "158,88,24,24"]) == 0
    (tmp_path / "taught.yaml").write_text(capsys.readouterr().out)
    assert main(["explain", video, "--frame", "20", "--task", "taught.yaml", "--at", "60,170"]) == 0
    text = capsys.readouterr().out
    assert re.search(r"at \((18[7-9]|19[0-2]), (99|100)\).*wins", text)
    assert "does not match: color" in text
    assert cv2.imread("explain-1.png") is not None
    assert main(["teach", video, "--frame", "99", "--box", "1,1,9,9"]) == 1
    assert "the last is 23" in capsys.readouterr().err
    assert main(["task", "big", "red"]) == 0
    assert Task.from_text(capsys.readouterr().out) == Task.from_words("big red")


def write_bag(path, kind):
    with BagWriter(path, kind) as bag:
        for index, frame in enumerate(FRAMES):
            bag.image(frame, 50 + index / 30)
            bag.info((320, 240), [[200, 0, 159.5], [0, 200, 119.5], [0, 0, 1]], 50.01 + index / 30)
    return str(path)


@pytest.mark.parametrize("kind", ["sqlite3", "mcap", "zstd", "ros1", "ros1-bz2", "ros1-lz4"])
def test_bags_whole_and_truncated(tmp_path, kind, capsys):
    path = tmp_path / ("run.bag" if "ros1" in kind else "run")
    assert main(["run", write_bag(path, kind), "--task", "blue", "--out", "out"]) == 0
    whole = lines()
    assert [line["stamp"] for line in whole] == pytest.approx(50 + np.arange(24) / 30)
    assert whole[0]["winner"]["location"][0] == pytest.approx(
        np.degrees(np.arctan(-99.5 / 200)), abs=0.5
    )
    file = path if "ros1" in kind else next(path.glob("run*"))
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 6 // 10])
    status = main(["run", str(path), "--task", "blue", "--out", "cut"])
    assert "truncated" in "".join(capsys.readouterr())
    if kind != "zstd":
        assert status == 0
        assert 8 < len(lines("cut")) < 24
        assert lines("cut") == whole[: len(lines("cut"))]


def test_several_cameras_are_listed_as_flags(tmp_path, capsys):
    with BagWriter(tmp_path / "two", "mcap") as bag:
        bag.image(FRAMES[0], 1)
        bag.jpeg(cv2.imencode(".jpg", FRAMES[0])[1], 1, "/rear/compressed")
    assert main(["run", "two", "--out", "out"]) == 1
    assert "--topic /rear/compressed" in capsys.readouterr().err
    assert main(["run", "two", "--out", "out", "--topic", "/rear/compressed", "--task", "red"]) == 0
    assert lines()[0]["winner"]["x"] == pytest.approx(150, abs=2)


def test_a_recording_of_the_closed_loop_gives_the_same_targets(tmp_path):
    loop = Loop(World(DEMO_THINGS), "red moving")
    advance = loop.head.advance
    with BagWriter(tmp_path / "loop", "mcap") as bag:

        def advance_and_record(time_s):
            advance(time_s)
            for stamp_s, positions in loop.head.joint_states:
                bag.joints(positions, 9 + stamp_s)
            for stamp_s, image in loop.head.frames:
                bag.image(image, 9 + stamp_s, 9 + time_s, encoding="bgr8")

        loop.head.advance = advance_and_record
        live = [decision.target for _, decision in loop.run(5).decisions]
    assert (
        main(["run", "loop", "--task", "red moving", "--behaviour", "--out", "out", "--no-overlay"])
        == 0
    )
    same = []
    for target, line in zip(live, lines(), strict=True):
        again = [(o["x"], o["y"]) for o in line["objects"] if o["id"] == line["target_id"]]
        same.append(
            not again
            if target is None
            else bool(again) and np.hypot(*np.subtract(again[0], target[["x", "y"]].item())) < 2
        )
    assert np.mean(same) >= 0.95


@needs_data
def test_each_real_bag_gives_a_result_or_its_cause(capsys):
    for bag in (DATA / "bags").iterdir():
        status, message = main(["run", str(bag), "--out", bag.name]), capsys.readouterr().err
        for topic in message.split("--topic")[1:]:
            out = f"{bag.name}-{topic.strip().replace('/', '_')}"
            usable = "depth" not in topic and "synthetic" not in bag.name
            assert main(
                ["run", str(bag), "--topic", topic.strip(), "--task", "red", "--out", out]
            ) == (not usable)
            assert usable or "no usable frame; frame 0" in capsys.readouterr().err
            assert "hand_color" not in topic or lines(out)[0]["winner"]
        assert status == 0 or any(
            cause in message for cause in ("choose one", "has no images", "not a picture")
        )
