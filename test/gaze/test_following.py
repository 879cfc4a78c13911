"""Following by appearance, on generated figures. The benchmark scores real footage."""

import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from displays import DATA, needs_data
from figures import RATE_HZ, SMALL, Watcher, box_at, figure, off_px, stage, wall

from tva_gaze.gaze import Gaze, GazeConfig, Observer
from tva_gaze.model import AttentionModel, Camera, InputError, Task

ANN, TWIN, BEN = figure("red"), figure("red", 1), figure("blue", 2)


def walk(t):
    return box_at(60 + 40 * t)


def following(render, box, **config):
    watcher = Watcher(render, **config)
    watcher.until(0)
    watcher.observer.follow(box)
    return watcher


def worst_px(log, truth):
    return max(off_px(decision.box, truth(t)) for t, decision in log)


@pytest.mark.parametrize("behaviour", ["hold", "scan", "paper"])
def test_a_box_means_that_very_thing_at_once_although_its_copy_moves(behaviour):
    still = box_at(250, 60)
    watcher = following(lambda t: stage((ANN, still), (ANN, walk(t))), still, behaviour=behaviour)
    log = watcher.until(2.5)
    assert worst_px(log, lambda t: still) < 2
    assert {(d.state, d.target_id) for _, d in log} == {("fixating", watcher.gaze.followed_id)}
    assert sum(d.acquired for _, d in log) == 1
    assert all(d.objects["id"][d.winner_index] == d.target_id for _, d in log)


@pytest.mark.parametrize("behaviour", ["hold", "scan", "paper"])
def test_a_boxed_thing_is_lost_under_any_behaviour(behaviour):
    watcher = following(
        lambda t: stage(*[(ANN, walk(t))] * (t < 0.2)), walk(0), behaviour=behaviour
    )
    watcher.until(1.3)
    assert (watcher.last.state, watcher.last.box) == ("lost", None)


def test_a_patch_of_wall_is_followed_where_no_proto_object_lies():
    patch = (200, 150, 40, 30)
    watcher = following(lambda t: np.roll(wall(), round(-30 * t), axis=1), patch)
    assert worst_px(watcher.until(2), lambda t: (200 - 30 * t, 150, 40, 30)) < 3


def test_the_box_grows_with_the_thing():
    def near(t):
        return box_at(100 + 20 * t, scale=1 + t / 4)

    watcher = following(lambda t: stage((ANN, near(t))), near(0))
    assert worst_px(watcher.until(4), near) < 5
    assert watcher.last.box[2:] == pytest.approx(near(4)[2:], rel=0.15)


@pytest.mark.parametrize("other", [TWIN, ANN], ids=["dressed alike", "identical"])
def test_a_lookalike_that_crosses_in_front_does_not_take_over(other):
    watcher = following(
        lambda t: stage((ANN, walk(t)), (other, box_at(260 - 40 * t, 124))), walk(0)
    )
    log = watcher.until(5)
    assert worst_px(log[-RATE_HZ:], walk) < 4
    assert len({d.target_id for _, d in log}) == 1


def test_a_thing_that_speeds_up_past_its_still_copy_is_not_held_back():
    def sprint(t):
        return box_at(60 + 14 * t * t)

    watcher = following(lambda t: stage((ANN, box_at(160, 124)), (ANN, sprint(t))), sprint(0))
    assert worst_px(watcher.until(3.6), sprint) < 8


def test_a_change_of_light_leaves_a_taught_thing_recognised():
    task = following(lambda t: stage((ANN, walk(0))), walk(0)).gaze.task
    dim = (stage((BEN, box_at(80, 60)), (ANN, box_at(220, 170)), seed=1) * 0.8).astype(np.uint8)
    assert off_px(Watcher(lambda t: dim, task).until(1)[-1][1].box, box_at(220, 170)) < 4


def test_it_coasts_behind_a_pillar():
    def render(t):
        image = stage((ANN, walk(t)))
        image[:, 130:160] = wall(1)[:, 130:160]
        return image

    log = following(render, walk(0)).until(4)
    assert {d.state for _, d in log} == {"fixating"}
    assert worst_px(log, walk) < 12
    assert worst_px(log[-RATE_HZ:], walk) < 3


def test_it_is_lost_takes_nothing_else_and_is_found_elsewhere_under_its_id():
    back = box_at(260, 180)

    def render(t):
        ann = [(ANN, walk(t))] if t < 1.5 else [(ANN, back)] if t > 7 else []
        return stage((TWIN, box_at(40 + 30 * t, 45)), (BEN, box_at(280 - 30 * t, 190)), *ann)

    watcher = following(render, walk(0))
    known = watcher.until(2.1)[-1][1].target_id
    assert off_px(watcher.last.box, walk(2.1)) < 8
    watcher.until(2.4)
    gone = watcher.until(7)
    assert {(d.state, d.box, d.target_id, d.winner_index) for _, d in gone} == {
        ("lost", None, 0, -1)
    }
    assert not any(d.goal for t, d in gone if t < 6)
    watcher.until(8)
    assert (watcher.last.state, watcher.last.target_id) == ("fixating", known)
    assert off_px(watcher.last.box, back) < 4


def test_an_identical_thing_seen_beside_it_is_not_taken_for_it():
    def render(t):
        return stage((ANN, box_at(240, 60)), *[(ANN, walk(t))] * (t < 1.5))

    watcher = following(render, walk(0))
    watcher.until(2.5)
    assert {d.state for _, d in watcher.until(4)} == {"lost"}


def test_a_box_in_an_earlier_image_catches_up_although_the_buffer_was_reused():
    observer, buffer = Observer(Task.from_words("moving")), np.empty((240, 320, 3), np.uint8)
    for frame in range(60):
        buffer[:] = stage((ANN, walk(frame / RATE_HZ)))
        decision = observer.step(buffer, frame / RATE_HZ, SMALL)
        if frame == 58:
            observer.follow(walk(1.0), 1.0)
    assert off_px(decision.box, walk(59 / RATE_HZ)) < 3


def test_large_images_catch_up_too():
    observer, camera = Observer(Task.from_words("moving")), Camera.from_fov(1280, 960, 60)
    for frame in range(12):
        image = cv2.resize(stage((ANN, walk(frame / RATE_HZ))), (1280, 960))
        decision = observer.step(image, frame / RATE_HZ, camera)
        if frame == 9:
            observer.follow(np.multiply(walk(0), 4), 0.0)
    assert off_px(decision.box, np.multiply(walk(11 / RATE_HZ), 4)) < 10


def test_a_refusal_names_its_cause_and_leaves_the_old_target():
    def render(t):
        image = stage((ANN, walk(t)))
        image[170:, 200:] = 90
        return image

    with pytest.raises(InputError, match="no recent image"):
        Watcher(render).observer.follow(walk(0))
    watcher = following(render, walk(0), recall_s=1)
    known, task = watcher.until(1.5)[-1][1].target_id, watcher.gaze.task
    for box, stamp_s, cause in [
        ((9, 9, 0, 20), None, "empty"),
        ((9, 9, 20, -5), None, "empty"),
        ((320, 9, 20, 20), None, "outside"),
        ((9, np.nan, 20, 20), None, "number"),
        ((240, 195, 30, 25), None, "flat"),
        (walk(0), 0.0, "gone"),
        (walk(0), 1.03, "no image with that stamp"),
        (walk(0), np.nan, "stamp"),
    ]:
        with pytest.raises(InputError, match=cause):
            watcher.observer.follow(box, stamp_s)
    assert worst_px(watcher.until(2), walk) < 3
    assert (watcher.last.target_id, watcher.gaze.task) == (known, task)


@pytest.mark.parametrize(
    "box",
    [(-10, 90, 40, 50), (0, 0, 320, 240), (58, 110, 3, 3), (0, 118, 320, 1), (319, 239, 9, 9)],
)
def test_any_box_is_clipped_and_held_or_refused_as_flat(box):
    image = cv2.cvtColor(stage((ANN, walk(0))), cv2.COLOR_BGR2GRAY)
    image[-1, -1] = 255
    watcher = following(lambda t: image, box)
    watcher.until(0.5)
    x, y, wide, high = watcher.last.box
    assert 0 <= x < x + wide <= 320
    assert 0 <= y < y + high <= 240
    assert Task.from_text(watcher.gaze.task.to_yaml()) == watcher.gaze.task


def test_a_taught_file_finds_its_thing_after_a_restart_and_rejects_the_rest(tmp_path):
    taught = following(lambda t: stage((ANN, walk(0))), walk(0)).gaze.task
    (tmp_path / "ann.yaml").write_bytes(taught.to_yaml().replace("\n", "\r\n").encode("utf-8-sig"))
    task, there = Task.from_yaml(tmp_path / "ann.yaml"), box_at(220, 70, 1.15)
    assert task == taught

    def render(t):
        others = (BEN, box_at(40 + 30 * t, 190)), (figure("grey", 3), box_at(100, 60))
        return stage(*others, *[(ANN, there)] * (t > 2), seed=1)

    watcher = Watcher(render, task)
    assert {(d.state, d.box) for _, d in watcher.until(2)} == {("searching", None)}
    assert off_px(watcher.until(3)[-1][1].box, there) < 4
    model = AttentionModel(SMALL, task)
    assert off_px(model.step(render(3), 0).winner.box, there) < 15
    assert AttentionModel(SMALL, task).step(wall(1), 0).winner is None


def test_a_scene_and_the_gaze_teach_the_same_task():
    watcher = Watcher(lambda t: stage((ANN, walk(t))))
    watcher.until(0.6)
    taught = watcher.gaze.teach(walk(0.6))
    assert taught == Task.from_example(watcher.observer.scene, walk(0.6))
    assert watcher.gaze.task.example is None
    x, y, wide, high = map(round, taught.example.box)
    picture = cv2.resize(taught.example.picture[y : y + high, x : x + wide], ANN.shape[1::-1])
    assert np.abs(picture.astype(int) - ANN).mean() < 15


def test_a_fresh_start_keeps_only_a_taught_target_and_new_words_end_it():
    watcher = following(lambda t: stage((ANN, walk(t)), (BEN, box_at(250, 60))), walk(0))
    known = watcher.until(0.5)[-1][1].target_id
    watcher.gaze.start_afresh()
    assert watcher.until(0.6)[0][1].target_id == known
    watcher.gaze.task = Task.from_words("blue")
    assert off_px(watcher.until(1.2)[-1][1].box, box_at(250, 60)) < 15
    assert watcher.gaze.followed_id not in (0, known)
    watcher.gaze.start_afresh()
    assert watcher.gaze.followed_id == 0


def test_it_is_found_again_when_the_footage_starts_over():
    watcher = following(lambda t: stage((ANN, walk(t))), walk(0))
    known, watcher.frame = watcher.until(4)[-1][1].target_id, -1
    assert off_px(watcher.until(1)[-1][1].box, walk(1)) < 4
    assert watcher.last.target_id == known


def test_frames_without_an_image_are_bridged():
    observer, gaze, boxes = Observer(Task.from_words("moving")), Gaze(Task.from_words("red")), []
    for frame in range(30):
        scene, view = observer.see(stage((ANN, walk(frame / RATE_HZ))), frame / RATE_HZ, SMALL)
        view = replace(view, image=None) if frame % 3 == 1 else view
        boxes.append(gaze.step(scene.objects.records, view).box)
        if frame == 1:
            gaze.follow(walk(0))
    assert max(off_px(boxes[frame], walk(frame / RATE_HZ)) for frame in range(2, 30)) < 4


def stops(t):
    return walk(min(t, 1.5))


def test_a_mover_that_stops_is_kept_for_the_stated_time():
    watcher = Watcher(lambda t: stage((ANN, stops(t))), keep_s=3)
    watcher.until(1)
    log = watcher.until(4.4)
    assert worst_px(log, stops) < 14
    assert len({d.target_id for _, d in log}) == 1
    assert sum(d.acquired for _, d in watcher.log) == 1
    assert watcher.until(5.3)[-1][1].box is None


def test_a_mover_that_stops_gives_way_to_one_that_moves():
    def ben(t):
        return box_at(280 - 40 * max(t - 3, 0), 190)

    watcher = Watcher(lambda t: stage((ANN, stops(t)), (BEN, ben(t))))
    assert off_px(watcher.until(3)[-1][1].box, stops(3)) < 14
    assert off_px(watcher.until(4.5)[-1][1].box, ben(4.5)) < 14


def test_aim_moves_the_goal_and_not_the_box():
    box = box_at(160, 120, 2)
    turns = []
    for aim in [(0.5, 0.5), (0.5, 0.1)]:
        watcher = following(lambda t: stage((ANN, box)), box, aim=aim)
        assert off_px(watcher.until(0.5)[-1][1].box, box) < 2
        turns.append(watcher.last.turn)
    assert turns[1] - turns[0] == pytest.approx([0, -0.4 * box[3] / SMALL.fy], abs=0.005)
    with pytest.raises(InputError, match="aim"):
        GazeConfig().updated({"aim": [0.5, 2]})


def test_warming_up_compiles_all_that_following_needs():
    script = """
import sys; sys.path.insert(0, sys.argv[1])
from tva_gaze.gaze import Detection
assert "numba" not in sys.modules
from figures import *
from numba.core.dispatcher import Dispatcher
from tva_gaze.gaze.warmup import warm_gaze
def compiled():
    modules = [m for n, m in list(sys.modules.items()) if n.startswith("tva_gaze")]
    kernels = [k for m in modules for k in vars(m).values() if isinstance(k, Dispatcher)]
    return {(k.__name__, str(types)) for k in kernels for types in k.signatures}
def render(t):
    return stage(*[(figure("red"), box_at(60 + 40 * t))] * (t < 2), (figure("red"), box_at(99, 40)))
Observer(Task.from_words("red")).see(render(0), 0, SMALL)
watcher = Watcher(render)
for frame in range(9):
    watcher.observer.see(render(frame / 15), frame / 15 - 9, SMALL)
warm_gaze()
before = compiled()
watcher.until(1, lambda t: [Detection(box_at(60 + 40 * t), "a"), Detection((1, 2, 30, 40))])
watcher.observer.follow(box_at(100))
watcher.until(3.5)
watcher.gaze.task = Task.from_words("left red")
watcher.until(4)
print(compiled() - before)
"""
    support = sys.modules["figures"].__file__.rpartition("/")[0]
    assert subprocess.check_output([sys.executable, "-c", script, support], text=True) == "set()\n"


@needs_data
def test_a_real_jogger_is_held_through_a_pole():
    frames = sorted((DATA / "follow/otb_jogging/frames").iterdir())[10:110]
    rows = np.loadtxt(DATA / "follow/otb_jogging/boxes.csv", delimiter=",", skiprows=1)
    truth, observer = rows[rows[:, 1] == 1][10:110, 2:], Observer(Task.from_words("moving"))
    for index, path in enumerate(frames):
        box = observer.step(cv2.imread(str(path)), index / 30, Camera.from_fov(352, 288, 60)).box
        if index == 0:
            observer.follow(truth[0])
    assert off_px(box, truth[-1]) < 12
