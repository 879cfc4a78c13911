"""A network camera that drops, stalls or is read slowly. It is served on this host."""

import json
import time
from itertools import islice

import numpy as np
import pytest
from films import FRAMES, film
from servers import camera, download, serving

from tva_gaze.cli.main import main
from tva_gaze.media import streams
from tva_gaze.media.sources import open_source
from tva_gaze.settings import Settings


def number(frame):
    return round(frame.image.mean())


@pytest.mark.parametrize("stall_s", [0, 8])
def test_a_lost_stream_is_said_and_reconnected(stall_s):
    sent, said, stamps = {}, [], []
    first = camera(range(30), sent, lambda: time.sleep(stall_s))
    with serving(first, camera(range(100, 250))) as url:
        source = open_source(url, Settings())
        source.warn = lambda text: said.append((text, time.monotonic()))
        for frame in source:
            stamps.append(frame.stamp_s)
            if number(frame) > 110:
                break
    (lost, lost_s), (back, _) = said
    assert ("lost" in lost, "back" in back) == (True, True)
    assert lost_s - sent[29] < 3
    assert min(np.diff(stamps)) > 0


def test_a_reader_that_pauses_gets_the_newest_frame_at_its_time():
    sent = {}
    with serving(camera(range(250), sent)) as url:
        frames = iter(open_source(url, Settings()))
        *_, before = islice(frames, 10)
        time.sleep(1)
        newest, after = max(sent), list(islice(frames, 5))
        frames.close()
    assert number(after[0]) >= newest - 3
    for frame in after:
        true_s = sent[number(frame)] - sent[number(before)]
        assert frame.stamp_s - before.stamp_s == pytest.approx(true_s, abs=0.15)


def run_on(url, out, capsys):
    status = main(["run", url, "--out", str(out), "--no-overlay"])
    record, said = (out / "run.json").read_text(), "".join(capsys.readouterr())
    assert "secret" not in record + said
    return status, json.loads(record)["finished"], said


def test_a_stream_that_stays_away_leaves_the_run_unfinished(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(streams, "GIVE_UP_S", 1.0)
    with serving(camera(range(30))) as url:
        status, finished, said = run_on(url, tmp_path, capsys)
    assert (status, finished) == (1, False)
    assert "lost" in said


def test_a_download_that_breaks_off_is_completed_later(tmp_path, capsys):
    data = film(tmp_path / "a.mkv", FRAMES * 3).read_bytes()
    with serving(download(data, 0.6), download(data)) as url:
        assert run_on(url, tmp_path / "out", capsys)[:2] == (1, False)
        assert run_on(url, tmp_path / "out", capsys)[:2] == (0, True)
    assert len((tmp_path / "out/attention.jsonl").read_text().splitlines()) == 72
