"""Detections as proto-objects, and their class as a feature."""

import numpy as np
import pytest
from figures import RATE_HZ, SMALL, Watcher, box_at, figure, off_px, stage, wall

from tva_gaze.gaze import Detection, Observer
from tva_gaze.gaze.detections import MAX_DETECTIONS
from tva_gaze.model import InputError, ProtoObject, Task
from tva_gaze.model.tasks.explanation import explain

RED, BLUE = figure("red"), figure("blue", 2)


def walk(t):
    return box_at(60 + 40 * t)


def labelled(decision, label):
    return [ProtoObject.from_record(o) for o in decision.objects[decision.labels.names == label]]


def test_class_combines_with_colour_and_motion_and_is_explained():
    def boxes(t):
        return [walk(t), box_at(250, 50), box_at(280 - 40 * t, 190), box_at(40 + 40 * t, 50)]

    def detect(t):
        return [
            Detection(b, n, 0.9) for b, n in zip(boxes(t), ["Person"] * 3 + ["dog"], strict=True)
        ]

    def render(t):
        shirts = [np.full_like(RED, (30, 30, 220)), RED, BLUE, RED]
        return stage(*zip(shirts, boxes(t), strict=True))

    watcher = Watcher(render, "label:person red moving")
    watcher.until(1, detect)
    last, task = watcher.last, watcher.gaze.task
    assert off_px(last.box, walk(1)) < 3
    assert last.target_label == "person"
    assert watcher.gaze.detections.labels_seen == {"person", "dog"}
    assert (last.objects["match"] >= task.min_match).sum() == 1
    reasons = explain(last.objects, last.winner_index, last.winner_index, task, last.labels)[1]
    assert (reasons[-1].feature, reasons[-1].value, reasons[-1].evidence) == (
        "label",
        "person",
        0.9,
    )
    assert reasons[-1].share > 0.2
    assert sum(reason.share for reason in reasons) == pytest.approx(1, abs=1e-5)
    dog = last.labels.names.tolist().index("dog")
    assert "label" in explain(last.objects, dog, last.winner_index, task, last.labels)[0]


def test_a_detection_lends_its_class_or_is_measured_like_any_object():
    image = np.full((240, 320, 3), 128, np.uint8)
    image[100:140, 140:180] = (220, 60, 30)
    image[30:90:4, 30:60] = image[31:90:4, 30:60] = 250
    plain = Observer(Task.from_words("blue")).step(image, 0, SMALL)
    found = [Detection((140, 100, 40, 40), "cube"), Detection((38, 40, 14, 40), "blind")]
    decision = Observer(Task.from_words("blue")).step(image, 0, SMALL, detections=found[:1])
    assert len(decision.objects) == len(plain.objects)
    assert decision.labels.names[decision.winner_index] == "cube"
    (blind,) = labelled(
        Observer(Task.from_words("blue")).step(image, 0, SMALL, None, found), "blind"
    )
    assert blind.box == pytest.approx(found[1].box)
    assert (blind.axis, blind.shape, blind.dynamic) == (90, pytest.approx(0.35), False)
    assert blind.location[0] < -20
    assert blind.intensity > 0.5
    assert blind.cells >= 1


def test_slow_late_detections_are_carried_forward_and_bridged():
    watcher = Watcher(lambda t: stage((RED, walk(t))), "label:person")
    for frame in range(5 * RATE_HZ):
        if frame % 8 == 0 and frame:
            then_s = (frame - 8) / RATE_HZ
            watcher.gaze.detect([Detection(walk(then_s), "person")], then_s)
        watcher.until(frame / RATE_HZ)
    late = watcher.log[2 * RATE_HZ :]
    assert max(off_px(labelled(d, "person")[0].box, walk(t)) for t, d in late) < 3
    assert max(off_px(d.box, walk(t)) for t, d in late) < 6
    assert len({d.target_id for _, d in late}) == 1


def test_a_late_detection_is_placed_by_the_pose_at_its_capture():
    observer, blank = Observer(Task.from_words("label:cup")), np.full((240, 320, 3), 99, np.uint8)
    for frame in range(16):
        if frame == 15:
            observer.gaze.detect([Detection((149.5, 109.5, 20, 20), "cup")], 0.0)
        decision = observer.step(blank, frame / 30, SMALL, np.radians([frame, 0]))
    assert labelled(decision, "cup")[0].location == pytest.approx((15, 0), abs=0.1)


def test_detections_correct_a_loose_box():
    watcher = Watcher(lambda t: stage((RED, walk(t))))
    watcher.until(0)
    watcher.observer.follow(box_at(64, 126, 1.25))
    watcher.until(4, lambda t: [Detection(walk(t), "person")])
    assert off_px(watcher.last.box, walk(4)) < 3
    assert watcher.last.box[3] == pytest.approx(walk(4)[3], rel=0.1)


def test_a_dead_detector_and_a_missing_label_are_reported():
    watcher = Watcher(lambda t: stage((RED, walk(t / 2))), "label:person")
    watcher.until(3.2)
    assert "needs a detector" in watcher.gaze.notes["detector"]
    watcher.until(4, lambda t: [Detection(walk(t / 2), "<b>Walker</b>")])
    assert watcher.gaze.notes == {
        "label": "no detection has had the label person; so far: <b>walker</b>"
    }
    watcher.until(5, lambda t: [Detection(walk(t / 2), "person")])
    assert not watcher.gaze.notes
    watcher.until(8.2)
    assert "silent" in watcher.gaze.notes["detector"]
    assert off_px(watcher.last.box, walk(4.1)) < 4


def test_bad_detections_are_skipped_and_counted():
    observer = Observer(Task.from_words("label:a"))
    bad = [(np.nan, 1, 9, 9), (1, 1, 0, 9), (1, 1, 9, -9), (400, 1, 9, 9), (1, 1, np.inf, 9)]
    found = [Detection(box, "a") for box in [*bad, (-5, 9, 30, 30)]]
    decision = observer.step(wall(), 9, SMALL, None, [*found, Detection((1, 1, 9, 9), "a", np.nan)])
    assert [one.box for one in labelled(decision, "a")] == [pytest.approx((0, 9, 25, 30), abs=1e-4)]
    observer.gaze.detect(found[-1:], 1.0)
    many = [Detection((i % 300, i % 200, 15, 15), "b", i / 5000) for i in range(5000)]
    decision = observer.step(wall(), 9.1, SMALL, None, many)
    assert observer.gaze.detections.skipped == 7
    assert len(labelled(decision, "b")) == MAX_DETECTIONS
    assert decision.labels.scores[decision.labels.names == "b"].min() > 0.95
    for wrong in ([(1, 2, 3, 4)], [Detection((1, 2, 3))], 7):
        with pytest.raises(InputError, match="list of Detection"):
            observer.step(wall(), 9.2, SMALL, detections=wrong)
