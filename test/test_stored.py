"""What users stored with earlier releases opens whole. The samples in stored/ never change."""

import csv
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml
from rosbags.highlevel import AnyReader

from tva_gaze.cli.main import main
from tva_gaze.media.calibration import Calibration
from tva_gaze.model import Task
from tva_gaze.settings import Settings

V1 = Path(__file__).parent / "stored" / "v1"


def plain(value):
    return list(value) if isinstance(value, tuple) else value


@pytest.mark.parametrize("name", ["taught.yaml", "results/task.yaml"])
def test_a_task(name):
    stored, opened = yaml.safe_load((V1 / name).read_text()), Task.from_yaml(V1 / name).to_dict()
    assert {key: opened[key] for key in stored} == stored


@pytest.mark.parametrize("name", ["head.yaml", "tiago.yaml", "paper.yaml", "results/config.yaml"])
def test_a_configuration(name):
    opened = {key: plain(value) for key, _, value in Settings.from_yaml(V1 / name).walk()}
    sections = yaml.safe_load((V1 / name).read_text())
    stored = {f"{s}.{key}": value for s in sections for key, value in sections[s].items()}
    assert {key: opened[key] for key in stored} == stored


def test_a_cameras_calibration():
    camera = Calibration.from_yaml(V1 / "camera.yaml").camera(640, 480, rectified=False)
    assert (camera.fx, camera.cx, *camera.distortion[:2]) == (554.3, 319.5, -0.2, 0.05)


def test_results_keep_every_field(tmp_path):
    for index in range(8):
        frame = cv2.circle(np.full((120, 160, 3), 128, np.uint8), (60, 50), 9, (0, 0, 255), -1)
        cv2.imwrite(str(tmp_path / f"{index}.png"), frame)
    old, new = V1 / "results", tmp_path / "out"
    given = ["--task", "red", "--config", old / "config.yaml", "--behaviour", "--out", new]
    assert main(["run", str(tmp_path), *map(str, given)]) == 0
    before, after = (
        json.loads((f / "attention.jsonl").read_text().splitlines()[-1]) for f in (old, new)
    )
    assert before.keys() <= after.keys()
    assert before["winner"].keys() <= after["winner"].keys()
    before, after = (json.loads((f / "run.json").read_text()) for f in (old, new))
    assert before.keys() <= after.keys()
    before, after = (
        next(csv.reader((f / "fixations.csv").read_text().splitlines())) for f in (old, new)
    )
    assert after[: len(before)] == before


def assert_same(recorded, opened):
    if not hasattr(recorded, "__msgtype__"):
        if isinstance(recorded, list):
            for one, other in zip(recorded, opened, strict=True):
                assert_same(one, other)
        else:
            assert np.array_equal(recorded, opened)
        return
    names = [name for name in vars(recorded) if name.islower() and not name.startswith("_")]
    assert names == list(opened.get_fields_and_field_types())
    for name in names:
        assert_same(getattr(recorded, name), getattr(opened, name))


def test_every_recorded_message():
    serialization = pytest.importorskip("rclpy.serialization")
    types, seen = pytest.importorskip("tva_gaze.msg"), set()
    with AnyReader([V1 / "bag"]) as bag:  # by the definitions that the bag itself holds
        for connection, _, data in bag.messages():
            name = connection.msgtype.rpartition("/")[2]
            opened = serialization.deserialize_message(bytes(data), getattr(types, name))
            assert_same(bag.deserialize(data, connection.msgtype), opened)
            seen.add(name)
    assert seen == {"ProtoObjectArray", "Saccade", "Fixation", "Status", "HeadState"}
