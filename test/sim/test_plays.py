"""Footage of each kind on the live head's screen, and the crowd's score."""

import time
from contextlib import closing

import cv2
import numpy as np
import pytest
from films import film
from servers import camera, download, serving

from tva_gaze.media import sources, streams
from tva_gaze.media.cues import Cue
from tva_gaze.model import InputError
from tva_gaze.settings import Settings
from tva_gaze.sim import crowd
from tva_gaze.sim.cards import bearing_of
from tva_gaze.sim.plays import FootagePlay

STEPS = [np.full((48, 64, 3), 40 * number, np.uint8) for number in range(6)]


def playing(name, cue=None):
    return closing(FootagePlay(str(name), Settings(), None, cue, kept_s=60))


def grey(play, time_s):
    (card,) = play.cards(time_s)
    return card.picture.mean()


def shown(play, count):
    """Start it, and return the first steps that it has shown, without repeats."""
    play.start(0.0)
    began_s = time.monotonic()
    while True:
        times_s = np.arange(-0.01, time.monotonic() - began_s, 0.002)
        steps = np.array([round(grey(play, time_s) / 40) for time_s in times_s])
        changes = steps[np.diff(steps, prepend=-1) != 0].tolist()
        if len(changes) >= count or play.error or times_s[-1] > 20:
            return changes[:count]
        time.sleep(0.05)


def test_a_picture_stays(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), STEPS[2][..., 0])
    with playing(tmp_path / "a.png") as play:
        play.start(0.0)
        assert grey(play, 0) == grey(play, 100) == 80


def test_a_video_waits_on_the_cue_and_then_repeats(tmp_path):
    with playing(film(tmp_path / "a.mp4", STEPS), Cue(3, (50, 8, 30, 10))) as play:
        assert grey(play, 100) == pytest.approx(120, abs=4)
        assert play.chosen[1] == (50, 8, 14, 10)
        assert shown(play, 6) == [3, 4, 5, 0, 1, 2]


def test_a_download_repeats_until_it_is_gone(tmp_path):
    whole = download(film(tmp_path / "a.mkv", STEPS[:3]).read_bytes())
    with serving(whole, whole) as url, playing(url) as play:
        assert shown(play, 7)[:3] == [0, 1, 2]
        assert grey(play, 100) == pytest.approx(80, abs=4)
        assert play.error
        assert "secret" not in play.error


def test_a_network_camera_is_shown_as_it_comes():
    with serving(camera(range(250))) as url, playing(url) as play:
        steps = shown(play, 2)
    assert steps[0] < steps[1]


def test_a_number_is_a_webcam_whose_frames_cannot_be_named(monkeypatch):
    def webcam(name):
        def images():
            for number in range(250):
                time.sleep(0.01)
                yield None, np.full((48, 64, 3), number, np.uint8)

        assert name == "3"
        return streams.Connection(images(), 30.0)

    monkeypatch.setattr(sources, "webcam", webcam)
    with playing(3) as play:
        steps = shown(play, 2)
    assert steps[0] < steps[1]
    with pytest.raises(InputError, match="no frame to name"):
        playing(3, Cue(0, (1, 1, 9, 9)))


@pytest.mark.parametrize(
    ("cue", "cause"), [(Cue(6, (1, 1, 9, 9)), "the last is 5"), (Cue(0, (70, 1, 9, 9)), "outside")]
)
def test_a_cue_that_the_footage_lacks_is_refused(tmp_path, cue, cause):
    with pytest.raises(InputError, match=cause):
        playing(film(tmp_path / "a.mp4", STEPS), cue)


def test_the_score_tells_the_chosen_figure_from_a_lookalike():
    def summary(walker):
        score = crowd.Score()
        for time_s in np.arange(0, crowd.PERIOD_S, 0.5):
            rays, (x, _, wide, high) = walker.body(time_s)
            bearing = bearing_of(rays, (x + wide / 2, high / 2))
            score.add(time_s, bearing, 7, bearing)
        return score.summary()

    assert "in 100% " in summary(crowd.CHOSEN)
    assert "under 1 id; 0 frames on something else; found 0.5 s" in summary(crowd.CHOSEN)
    assert "; 0 frames" not in summary(crowd.WALKERS[0])
