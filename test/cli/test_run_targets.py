"""`run` with a box to follow, a table of detections, and the virtual head."""

import csv
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from figures import RATE_HZ, SMALL, box_at, figure, off_px, stage, wall
from films import film

from tva_gaze.cli.main import main
from tva_gaze.gaze import Observer
from tva_gaze.model import Task

COUNT = 36


def chosen(frame):
    return box_at(110 + 3 * frame)


def other(frame):
    return box_at(250 - frame, 60)


FRAMES = [stage((figure("red", 1), other(i)), (figure("red"), chosen(i))) for i in range(COUNT)]


@pytest.fixture(autouse=True)
def footage(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("frames").mkdir()
    for index, frame in enumerate(FRAMES):
        cv2.imwrite(f"frames/{index}.bmp", frame)


def run(*arguments, given=("frames", "--fps", RATE_HZ), out="out"):
    return main(["run", *map(str, (*given, *arguments)), "--out", out])


def lines(out="out"):
    return [json.loads(line) for line in Path(out, "attention.jsonl").read_text().splitlines()]


def fixations():
    with open("out/fixations.csv") as file:
        return list(csv.DictReader(file))


def cue(frame, box):
    return "--follow", f"{frame}:{','.join(map(str, box))}"


def table(frames, label="Person"):
    with open("found.csv", "w", newline="") as file:
        rows = [(i, *other(i), 0.9, label) for i in frames]
        csv.writer(file).writerows([("frame", "x", "y", "w", "h", "score", "label"), *rows])
    return "--detections", "found.csv"


def test_a_box_is_followed_from_its_own_frame_as_in_python():
    assert run(*cue(4, chosen(4))) == 0
    observer, written = Observer(Task.from_words("moving")), lines()
    for index, frame in enumerate(FRAMES):
        box = observer.step(frame, index / RATE_HZ, SMALL).box
        if index == 4:
            observer.follow(box := chosen(4))
        assert written[index]["target_box"] == (box and pytest.approx(box, abs=0.01))
    assert {(line["state"], line["target_id"]) for line in written[4:]} == {
        ("fixating", observer.gaze.followed_id)
    }
    assert off_px(written[-1]["target_box"], chosen(COUNT - 1)) < 4
    assert int(fixations()[-1]["id"]) == observer.gaze.followed_id
    picture = cv2.VideoCapture("out/overlay.mp4")
    picture.set(cv2.CAP_PROP_POS_FRAMES, 4)
    x, y, wide, _ = map(int, chosen(4))
    assert picture.read()[1][y, x : x + wide].mean(0) == pytest.approx((255, 0, 255), abs=80)


@pytest.mark.parametrize("options", [[], ["--set", "motion.look_ahead_frames=2"]])
def test_a_box_and_detections_on_frames_that_only_pad_the_rate(options):
    film("padded.mp4", [frame for frame in FRAMES for _ in range(3)])
    rows = "".join(f"{3 * i + 1},{','.join(map(str, chosen(i)))},1,cat\n" for i in range(12, COUNT))
    Path("found.csv").write_text(f"frame,x,y,w,h,score,label\n{rows}")
    more = "--detections", "found.csv", "--no-overlay"
    assert run(*cue(47, chosen(15)), *more, *options, given=["padded.mp4"]) == 0
    assert "copies" in Path("out/run.json").read_text()
    for line in lines()[47:]:
        assert off_px(line["target_box"], chosen(line["frame"] // 3)) < 5
    assert line["target_label"] == "cat"


@pytest.mark.parametrize("options", [[], ["--steer"]])
@pytest.mark.parametrize("stride", [1, 7])
def test_a_label_picks_the_detected_one_and_stays_text(stride, options):
    given = table(range(0, COUNT, stride), '=Cat"s')
    assert run("--task", "label:'=cat\"s'", *given, "--no-overlay", *options) == 0
    for line in lines()[15:]:
        assert off_px(line["target_box"], other(line["frame"])) < 8
        assert line["winner"]["label"] == line["target_label"] == '=cat"s'
    assert [row["label"] for row in fixations()] == ["'=cat\"s"]


def test_an_accent_may_be_a_character_of_its_own():
    assert run("--task", "label:caf\u00e9", *table([0], "Cafe\u0301"), given=["frames/0.bmp"]) == 0
    assert lines()[0]["winner"]["label"] == "caf\u00e9"


def test_a_label_ends_with_its_rows_and_a_missing_one_is_named(capsys):
    assert run("--task", "label:dog", *table(range(10)), "--no-overlay") == 0
    labelled = [any(one["label"] for one in line["objects"]) for line in lines()]
    assert labelled == [True] * 10 + [False] * (COUNT - 10)
    assert "no detection has the label dog; the table has: person" in capsys.readouterr().out


def test_other_detections_or_another_box_are_another_job(capsys):
    given = "frames/0.bmp", "frames/1.bmp"
    assert run(*table([0]), given=given) == run(*table([0]), given=given) == 0
    assert capsys.readouterr().out.count("already done") == 2
    assert run(*table([0], "dog"), given=given) == 1
    assert run(*table([0]), *cue(0, chosen(0)), given=given) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--follow", "1,2,3,4"], "FRAME:X,Y,W,H"),
        (["--follow", "3:1,2,3"], "X,Y,W,H"),
        (["--follow", "3:1,2,nan,4"], "--follow"),
        (["--follow", "3:400,2,30,40"], "outside the 320x240 image"),
        (["--follow", "3:4,2,0,40", "--steer"], "empty"),
        (["--task", "label:person"], "--detections"),
        (["--detections", "none.csv"], "cannot read none.csv"),
        (["--steer", "--stills"], "each picture"),
        (["--steer", "--duration", "0"], "--duration"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(capsys, arguments, cause):
    assert run(*arguments) == 1
    assert cause in capsys.readouterr().err
    assert not Path("out").exists()


def test_a_frame_that_never_comes(capsys):
    assert run(*cue(99, chosen(0)), "--no-overlay") == 1
    assert f"no frame 99 to follow from: the last is {COUNT - 1}" in capsys.readouterr().err
    assert not json.loads(Path("out/run.json").read_text())["finished"]


def test_the_steered_head_keeps_its_fovea_on_the_box_and_repeats():
    assert run("--steer", *cue(2, chosen(2))) == 0
    assert [line["frame"] for line in lines()] == list(range(COUNT))
    for line in lines()[20:]:
        x, y, wide, high = truth = chosen(line["frame"])
        assert off_px(line["target_box"], truth) < 4
        assert line["fovea"] == pytest.approx((x + wide / 2, y + high / 2), abs=wide / 2)
    assert line["pan"] < -10  # to the right
    assert cv2.VideoCapture("out/overlay.mp4").get(cv2.CAP_PROP_FRAME_WIDTH) > 1200
    assert run("--steer", *cue(2, chosen(2)), "--no-overlay", out="again") == 0
    assert lines("again") == lines()


def test_a_still_picture_gets_a_scanpath_that_the_fovea_takes():
    places, picture = (
        [(70, 70), (240, 90), (150, 190)],
        cv2.cvtColor(wall()[..., 1], cv2.COLOR_GRAY2BGR),
    )
    for place in places:
        cv2.circle(picture, place, 9, (30, 30, 220), -1)
    cv2.imwrite("x.png", picture)
    assert run("--steer", "--task", "red", "--duration", 6, "--no-overlay", given=["x.png"]) == 0
    visits = fixations()[:3]
    seen = [(float(row["x"]), float(row["y"])) for row in visits]
    assert np.array(sorted(seen)) == pytest.approx(np.array(sorted(places)), abs=4)
    for row, place in zip(visits, seen, strict=True):
        assert lines()[int(row["frame"]) + 15]["fovea"] == pytest.approx(place, abs=5)


@pytest.mark.parametrize(("task", "said"), [("moving", True), ("red", False)])
def test_a_picture_under_the_default_task_says_why_it_has_no_winner(capsys, task, said):
    assert run("--task", task, given=["frames/0.bmp"]) == 0
    assert ("nothing moves in a picture" in capsys.readouterr().out) == said


def test_a_taught_file_has_the_appearance_and_finds_that_one(capsys):
    box = ",".join(map(str, other(5)))
    assert main(["teach", "frames", "--fps", str(RATE_HZ), "--frame", "5", "--box", box]) == 0
    Path("it.yaml").write_text(capsys.readouterr().out)
    assert Task.from_yaml("it.yaml").example
    assert run("--task", "it.yaml", "--behaviour", "--no-overlay") == 0
    assert off_px(lines()[-1]["target_box"], other(COUNT - 1)) < 5
