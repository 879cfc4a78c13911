"""Video files."""

import os
import struct

import av
import numpy as np
import pytest
from displays import DATA, needs_data
from films import FRAMES, film

from tva_gaze.media.sources import open_source
from tva_gaze.media.video_writer import VideoWriter
from tva_gaze.model import InputError
from tva_gaze.settings import Settings


def read(path):
    source = open_source(str(path), Settings())
    return list(source), source


@pytest.mark.parametrize("sound_s", [0, 3])
@pytest.mark.parametrize("codec", ["mpeg4", "libx264"])
@pytest.mark.parametrize("suffix", ["mkv", "mp4", "avi", "ts"])
def test_a_whole_video_draws_no_complaint(tmp_path, suffix, codec, sound_s):
    frames, source = read(film(tmp_path / f"a.{suffix}", codec=codec, sound_s=sound_s))
    assert (source.damage, source.skipped) == ("", 0)
    assert [frame.stamp_s for frame in frames] == pytest.approx(np.arange(24) / 30, abs=2e-3)
    assert np.abs(frames[-1].image.astype(int) - FRAMES[-1]).mean() < 6


@pytest.mark.parametrize("suffix", ["mkv", "mp4", "avi"])
def test_a_variable_rate_keeps_its_times(tmp_path, suffix):
    ticks = [*range(12), *range(12, 60, 4)]
    frames, source = read(film(tmp_path / f"a.{suffix}", ticks=ticks))
    assert [30 * frame.stamp_s for frame in frames] == pytest.approx(ticks, abs=0.05)
    assert not source.damage


def test_a_video_written_with_gaps_keeps_its_pace(tmp_path):
    video = VideoWriter(tmp_path / "a.mp4", 30)
    for tick, frame in zip([0, 1, 5, 5, 4, 20], FRAMES, strict=False):
        video.write(frame, 100 + tick / 30)
    video.close()
    stamps_s = [frame.stamp_s for frame in read(tmp_path / "a.mp4")[0]]
    assert 30 * np.array(stamps_s) == pytest.approx([0, 1, 5, 6, 7, 20], abs=0.05)


@pytest.mark.parametrize("suffix", ["mkv", "mp4", "avi"])
def test_a_truncated_video_is_said_and_read_as_far_as_it_goes(tmp_path, suffix):
    index_first = {"movflags": "faststart"} if suffix == "mp4" else {}
    path = film(tmp_path / f"a.{suffix}", FRAMES * 3, **index_first)
    os.truncate(path, path.stat().st_size * 6 // 10)
    frames, source = read(path)
    assert 24 < len(frames) < 60
    assert "truncated" in source.damage


def test_a_phones_upright_video_is_upright(tmp_path):
    data = film(tmp_path / "a.mp4").read_bytes()
    at = data.index(b"tkhd") + 44
    clockwise = struct.pack(">9i", 0, 1 << 16, 0, -1 << 16, 0, 0, 0, 0, 1 << 30)
    (tmp_path / "a.mp4").write_bytes(data[:at] + clockwise + data[at + 36 :])
    frames, _ = read(tmp_path / "a.mp4")
    assert np.abs(frames[0].image.astype(int) - np.rot90(FRAMES[0], -1)).mean() < 6


def test_a_title_that_is_not_utf_8(tmp_path):
    path = film(tmp_path / "a.avi")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"Caf\xe9"))
    assert len(read(path)[0]) == 24


def encode(path, codec, frame, **options):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 30, options=options)
        context = stream.codec_context
        context.width, context.height = frame.width, frame.height
        context.pix_fmt = frame.format.name
        container.mux([*stream.encode(frame), *stream.encode()])
    return path


def test_the_stated_colour_space_applies(tmp_path):
    planes = np.repeat(np.uint8([173, 42, 26]), [64, 16, 16])[:, None].repeat(64, 1)  # BT.709 green
    frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
    tag = {"x264-params": "colormatrix=bt709"}
    (read_back,), _ = read(encode(tmp_path / "a.mp4", "libx264", frame, **tag))
    assert read_back.image[32, 32].tolist() == pytest.approx([0, 255, 0], abs=3)


def test_twelve_bits_in_a_video_of_sixteen(tmp_path):
    frame = av.VideoFrame(320, 240, "gray16le")
    frame.planes[0].update(FRAMES[0][..., 1].astype("<u2") * 16)
    (read_back,), _ = read(encode(tmp_path / "a.mkv", "ffv1", frame))
    assert np.abs(read_back.image[..., 1].astype(int) - FRAMES[0][..., 1]).max() <= 1


def test_a_huge_video_is_refused(tmp_path):
    path = encode(tmp_path / "a.mov", "png", av.VideoFrame(8400, 3200, "monob"))
    with pytest.raises(InputError, match="outside the limits"):
        read(path)


@needs_data
def test_real_footage_is_whole_and_has_no_padding():
    frames, source = read(DATA / "search/pets09_s2l1_a/video.avi")
    assert (len(frames), source.damage, any(f.padding for f in frames)) == (150, "", False)
