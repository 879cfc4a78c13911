"""What the commands write, and what they must leave alone."""

import json
import os
import resource
import shutil
from contextlib import contextmanager
from pathlib import Path

import cv2
import pytest
from films import FRAMES, film

from tva_gaze.cli.main import main
from tva_gaze.cli.output import Job, Output, folders_for

V1 = Path(__file__).parents[1] / "stored" / "v1"


@pytest.fixture(autouse=True)
def footage(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    film("clip.mp4", FRAMES[:5])
    cv2.imwrite("x.jpg", FRAMES[0])


def run(*arguments):
    return main(["run", *arguments])


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def finished(folder="out"):
    return json.loads(Path(folder, "run.json").read_text())["finished"]


@contextmanager
def refused(capsys, cause):
    before = contents()
    yield
    assert cause in capsys.readouterr().err
    assert contents() == before


@contextmanager
def room_for(size):
    """Let no file grow past a size, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def interrupted(*arguments):
    with room_for(40_000):
        assert run(*arguments) == 1
    assert not finished()


@pytest.mark.parametrize("name", ["config.yaml", "task.yaml", "run.json", "overlay.mp4"])
def test_a_users_file_in_the_way_stays(capsys, name):
    Path(name).write_text('{"mine": 1}')
    with refused(capsys, name):
        assert run("clip.mp4", "--out", ".", "--overwrite") == 1


def test_only_what_a_run_wrote_is_replaced(capsys):
    for name in ("fixations.csv", "overlay-000001.jpg", "overlay.png", "run.json.tmp"):
        Path(name).write_text("mine")
    mine = contents()
    for _ in range(2):
        assert run("clip.mp4", "--out", ".", "--overwrite") == 0
    with refused(capsys, "fixations.csv"):
        assert run("clip.mp4", "--out", ".", "--overwrite", "--behaviour") == 1
    assert run("clip.mp4", "--out", ".", "--overwrite", "--no-overlay") == 0
    assert not Path("overlay.mp4").exists()
    assert mine.items() <= contents().items()
    Path("config.yaml").write_text("retina: {layer: 5}")
    with refused(capsys, "config.yaml"):
        assert run("clip.mp4", "--out", ".", "--overwrite") == 1


def test_the_first_releases_results_can_be_replaced():
    shutil.copytree(V1 / "results", "out")
    Path("out/overlay.png").write_text("mine")  # that run drew none
    assert run("clip.mp4", "--out", "out", "--overwrite", "--task", "blue") == 0
    assert not Path("out/fixations.csv").exists()
    assert Path("out/overlay.png").read_text() == "mine"


@pytest.mark.parametrize(
    "arguments",
    [
        ["a/clip/overlay.mp4", "--out", "a/clip"],
        ["link.mp4", "--out", "a/clip", "--no-overlay"],
        ["a/x", "--out", "a/x"],
        ["clip.mp4", "--out", "a/clip", "--config", "a/clip/config.yaml", "--fov", "50"],
    ],
)
def test_an_input_is_never_replaced(capsys, arguments):
    assert run("clip.mp4", "x.jpg", "--out", "a") == 0
    os.symlink("a/clip/overlay.mp4", "link.mp4")
    with refused(capsys, "is an input"):
        assert run(*arguments, "--overwrite") == 1


def test_a_run_can_be_repeated_from_its_own_files():
    assert run("clip.mp4", "--out", "a", "--task", "red") == 0
    before, own = contents(), ["--task", "a/task.yaml", "--config", "a/config.yaml"]
    assert run("clip.mp4", "--out", "a", "--overwrite", *own) == 0
    assert contents() == before


def test_explain_replaces_only_its_own_picture(capsys):
    cv2.imwrite("photo.png", FRAMES[0])
    for out, cause in (("x.jpg", "is an input"), ("photo.png", "not drawn by")):
        with refused(capsys, cause):
            assert main(["explain", "x.jpg", "--out", out]) == 1
    for _ in range(2):
        assert main(["explain", "x.jpg", "--out", "why.png"]) == 0
    with refused(capsys, "is an input"):
        assert main(["explain", "why.png", "--out", "./why.png"]) == 1
    with refused(capsys, "cannot write why.png"), room_for(1000):
        assert main(["explain", "x.jpg", "--out", "why.png"]) == 1


def test_each_input_gets_a_folder_of_its_own():
    inputs = ["take 1", "take_1", "take:1", "Take_1", ".take_1", "a/b_c", "a_b/c", "d/b_c", "e/c"]
    inputs += ["v.mp4", "v.avi", "v_mp4", "é" * 127, "é" * 126, "..", "/", "rtsp://u:secret@h/v"]
    names = [folder.name for folder in folders_for(inputs, Path("out"))]
    assert len({name.casefold() for name in names}) == len(inputs)
    assert all(0 < len(name.encode()) < 256 and "secret" not in name for name in names)


@pytest.mark.parametrize("name", ["caf\udce9", "100%d [a]", "concat:a", "ü\n" + "n" * 240])
def test_any_path_that_the_file_system_takes(name, capfdbinary):
    os.rename("clip.mp4", f"{name}.mp4")
    assert run(f"{name}.mp4", "x.jpg", "--out", name, "--behaviour") == 0
    results = sorted(path.name for path in Path(name).glob("*/[os]*"))
    assert results == ["overlay.mp4", "overlay.png", "scanpath.png", "scanpath.png"]
    assert os.fsencode(name) in capfdbinary.readouterr().out


@pytest.mark.parametrize("changed", ["camera.yaml", "clip.mp4", "out/attention.jsonl"])
def test_a_run_is_resumed_only_on_the_same_content(capsys, changed):
    shutil.copy(V1 / "camera.yaml", ".")
    command = ["clip.mp4", "--out", "out", "--camera-info", "camera.yaml", "--no-overlay"]
    interrupted(*command)
    path, state = Path(changed), os.stat(changed)
    before = path.read_bytes()
    edits = {"camera.yaml": (b"554.3", b"454.3"), "clip.mp4": (b"Lavf", b"Lave")}
    path.write_bytes(before.replace(*edits.get(changed, (b'"x":', b'"y":'))))
    os.utime(path, ns=(state.st_atime_ns, state.st_mtime_ns))
    with refused(capsys, "--overwrite"):
        assert run(*command) == 1
    path.write_bytes(before)
    assert run(*command) == 0
    assert run(*command, "--out", "whole") == 0
    assert Path("out/attention.jsonl").read_text() == Path("whole/attention.jsonl").read_text()


def test_one_process_at_a_time_has_a_folder(capsys):
    with Output(Path("out"), Job("clip.mp4", {}, {}), [], False).writing([], True, []):
        with refused(capsys, "another run is writing"):
            assert run("clip.mp4", "--out", "out", "--overwrite") == 1
        assert not finished()


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (["x.jpg"], "overlay.png"),
        (["x.jpg", "--behaviour", "--no-overlay"], "scanpath.png"),
        (["clip.mp4", "--stills", "--stages"], "overlay-000000.jpg"),
        (["clip.mp4", "--stages"], "overlay.mp4"),
        (["clip.mp4", "--no-overlay"], "attention.jsonl"),
    ],
)
def test_a_disk_that_fills_at_the_last_byte_is_an_error(capsys, arguments, name):
    if name != "attention.jsonl":  # keep that one the smaller file
        arguments = [*arguments, "--set", "retina.layer=4", "--set", "retina.orientation_layers=3"]
    assert run(*arguments, "--out", "whole") == 0
    with room_for(Path("whole", name).stat().st_size - 1):
        assert run(*arguments, "--out", "out") == 1
    assert f"cannot write out/{name}" in capsys.readouterr().err
    assert not finished()
    assert run(*arguments, "--out", "out") == 0
    assert Path("out", name).read_bytes() == Path("whole", name).read_bytes()
