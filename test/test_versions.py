"""The oldest libraries against the newest, which `make test-humble` names a Python for."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

import cv2
import pytest

NEWEST, DATA = os.environ.get("TVA_GAZE_NEWEST_PYTHON"), os.environ.get("TVA_GAZE_DATA")
pytestmark = pytest.mark.skipif(not (NEWEST and DATA), reason="needs a second Python and footage")


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """Decoded once: the decoders are not on trial."""
    root = tmp_path_factory.mktemp("clips")
    for clip in Path(DATA).glob("motion/*/frames"):
        (root / clip.parent.name).mkdir()
        for file in sorted(clip.iterdir())[:20]:
            cv2.imwrite(str(root / clip.parent.name / f"{file.stem}.bmp"), cv2.imread(str(file)))
    return sorted(root.iterdir())


def winners(python, clips, task, out):
    command = [python, "-m", "tva_gaze.cli", "run", *clips, "--task", task, "--no-overlay"]
    own = {n: v for n, v in os.environ.items() if not n.startswith(("_ROS_", "LD_"))}
    subprocess.run([*command, "--out", out], env=own, check=True)
    text = "".join(file.read_text() for file in sorted(out.glob("*/attention.jsonl")))
    return [json.loads(line)["winner"] for line in text.splitlines()]


def distance_px(one, other):
    if one and other:
        return math.dist((one["x"], one["y"]), (other["x"], other["y"]))
    return math.inf if one or other else 0


@pytest.mark.parametrize("task", ["moving", "dark"])
def test_real_footage_gives_the_same_winners(tmp_path, clips, task):
    old = winners(sys.executable, clips, task, tmp_path / "old")
    new = winners(NEWEST, clips, task, tmp_path / "new")
    assert sum(map(bool, new)) > len(new) / 2
    same = sum(distance_px(*pair) < 1 for pair in zip(old, new, strict=True))
    print(f"{task}: the same winner within a pixel in {same} of {len(new)} frames")
    assert same >= 0.98 * len(new)
