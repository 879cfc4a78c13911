"""The base's heading between its readings."""

import math
from itertools import pairwise

import numpy as np
import pytest

from tva_gaze.gaze.heading import Heading


@pytest.mark.parametrize("rate_hz", [10, 20, 100])
def test_the_turns_add_up_although_the_readings_trail_the_images(rate_hz):
    def truth(time_s):
        return np.interp(time_s, (0.5, 2.03), (0, 1.5))

    heading, turned, readings_s = Heading(), 0.0, list(np.arange(0, 4, 1 / rate_hz))
    for then_s, now_s in pairwise(np.arange(0.2, 3, 1 / 30)):
        while readings_s[0] < now_s - 0.02:
            half = truth(stamp_s := readings_s.pop(0)) / 2
            heading.add_orientation(stamp_s, np.array([0, 0, math.sin(half), math.cos(half)]))
        turned += heading.turn(then_s, now_s)
        assert turned == pytest.approx(truth(now_s), abs=1 / rate_hz + 0.02)
    assert turned == pytest.approx(1.5)
    assert heading.turn(now_s, now_s + 0.5) is None
