"""Live footage waits while a thing is taught, so the thing sets off from rest."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from displays import DATA, needs_data

from tva_gaze.media.cues import Cue
from tva_gaze.media.sources import open_source
from tva_gaze.model import Task
from tva_gaze.settings import Settings
from tva_gaze.sim.screen import widened
from tva_gaze.sim.steering import Steering


@needs_data
@pytest.mark.parametrize(("person", "taught"), [(16, 115), (17, 132)])
def test_a_walker_who_sets_off_at_once_is_kept(person, taught):
    clip, settings = DATA / "follow/mot_pets09_s2l1", widened(Settings())
    rows = np.loadtxt(clip / "boxes.csv", delimiter=",", skiprows=1)
    boxes = {int(row[0]): row[2:] for row in rows if row[1] == person}
    first, *rest = islice(open_source(str(clip / "video.avi"), settings), taught, taught + 20)
    frames = [first, *[replace(first, index=-1)] * 15, *rest]
    cue = Cue(taught, tuple(boxes[taught]))
    *_, last = Steering(frames, 10, Task.from_words("moving"), settings, cue)
    box, truth = np.array(last.in_footage().box), boxes[last.frame.index]
    assert (np.abs(box[:2] + box[2:] / 2 - truth[:2] - truth[2:] / 2) < truth[2:] / 2).all()
