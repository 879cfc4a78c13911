"""The odometry that goes with each view."""

from types import SimpleNamespace

import cv2
import numpy as np
from displays import CAMERA

from tva_gaze.gaze.view import ViewLog

TURN = cv2.Rodrigues(np.array([0, 0.1, 0]))[0]


def life(start_s):
    log = ViewLog()
    return [
        log.add(start_s + index / 30, CAMERA, None, SimpleNamespace(turn=turn, delay=0)).odometry
        for index, turn in enumerate((None, TURN, TURN))
    ]


def test_no_turn_is_known_across_a_restart():
    first, second = life(1000), life(1001)
    assert np.allclose(first[2].turn_since(first[1]), TURN)
    assert second[0].turn_since(first[-1]) is None
