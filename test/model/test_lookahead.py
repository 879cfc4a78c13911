"""The look-ahead's bookkeeping."""

from tva_gaze.model.lookahead import LookAhead


def test_each_frame_is_fresh_once_through_a_start_and_a_reset():
    waiting, delays = LookAhead(), [0, 1, 2, 2, 2, 0, 1, 2, 2]
    steps = [(waiting.step(frame, delay), waiting.fresh) for frame, delay in enumerate(delays)]
    assert [frame for frame, _ in steps] == [0, 0, 0, 1, 2, 5, 5, 5, 6]
    assert [frame for frame, fresh in steps if fresh] == [0, 1, 2, 5, 6]
