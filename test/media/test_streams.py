"""A network camera that drops, stalls or is read slowly. It is served on this host."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import cv2
import numpy as np
import pytest
from films import FRAMES, film

from tva_gaze.cli.main import main
from tva_gaze.media import streams
from tva_gaze.media.sources import open_source
from tva_gaze.settings import Settings


@contextmanager
def serving(*answers):
    """Give each connection the next answer, and refuse any further."""
    waiting = list(answers)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(OSError):
                waiting.pop(0)(self) if waiting else self.send_error(503)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://user:secret@127.0.0.1:{server.server_port}/video"
        finally:
            server.shutdown()


def camera(numbers, sent=None, then=lambda: None):
    """Send JPEGs at 30 Hz, each as bright as its number."""

    def answer(request):
        request.send_response(200)
        request.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        request.end_headers()
        for number in numbers:
            jpeg = cv2.imencode(".jpg", np.full((48, 64, 3), number, np.uint8))[1].tobytes()
            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            if sent is not None:
                sent[number] = time.monotonic()
            request.wfile.write(head.encode() + jpeg + b"\r\n")
            time.sleep(1 / 30)
        then()

    return answer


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

    def download(share):
        def answer(request):
            request.send_response(200)
            request.send_header("Content-Length", len(data))
            request.end_headers()
            request.wfile.write(data[: int(share * len(data))])

        return answer

    with serving(download(0.6), download(1)) as url:
        assert run_on(url, tmp_path / "out", capsys)[:2] == (1, False)
        assert run_on(url, tmp_path / "out", capsys)[:2] == (0, True)
    assert len((tmp_path / "out/attention.jsonl").read_text().splitlines()) == 72
