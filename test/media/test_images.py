"""Image encodings, calibrations and stamps."""

import struct
import zlib
from contextlib import suppress
from io import BytesIO
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from displays import DATA, RED, blank, draw, miss_deg, needs_data, place, watch
from hypothesis import given
from hypothesis import strategies as st
from messages import encoded
from PIL import Image, ImageOps

from tva_gaze.media.calibration import Calibration, CameraFinder
from tva_gaze.media.images import ENCODINGS, Decoder, decode, decode_file
from tva_gaze.media.timing import CaptureClock, Padding
from tva_gaze.model import AttentionModel, InputError, Task
from tva_gaze.settings import CameraConfig

PATCH = draw(draw(blank(), place(9, 30), RED), place(9, 200), (220, 30, 30))


@pytest.mark.parametrize(("padding", "big_endian"), [(0, False), (10, True)])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_red_patch_wins_in_every_encoding(encoding, padding, big_endian):
    image = decode(encoded(PATCH, encoding, padding, big_endian))
    if image.ndim == 2:
        assert np.array_equal(image, PATCH[..., 1])
    else:
        assert np.abs(image.astype(int) - PATCH).mean() < 1.5
        assert miss_deg(watch(lambda _: image, "red", 1)[0].winner, place(9, 30)) < 0.5


@pytest.mark.parametrize("step", [1230, 1232, 1280])
def test_padded_rows_decode_exactly(step):
    image = np.random.default_rng(0).integers(0, 256, (308, 410, 3), np.uint8)
    assert np.array_equal(decode(encoded(image, "rgb8", step - 1230)), image)


def test_twelve_bits_in_sixteen_are_not_black():
    message = encoded(PATCH, "mono16")
    message.data = (np.frombuffer(message.data, np.uint16) >> 4).tobytes()
    assert np.abs(decode(message).astype(int) - PATCH[..., 1]).max() <= 1


def deep(image, bits):
    return np.rint(image * ((2**bits - 1) / 255)).astype(np.uint16)


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_any_depth_in_sixteen_bits_is_the_same_picture(bits):
    image = deep(PATCH, bits)
    opaque = np.dstack([image, np.full(image.shape[:2], 65535, np.uint16)])
    for suffix, pixels in ((".png", image), (".tiff", image), (".png", opaque)):
        assert np.array_equal(decode_file(cv2.imencode(suffix, pixels)[1].tobytes()), PATCH)
    for suffix in (".png", ".tiff", ".pgm"):
        data = cv2.imencode(suffix, image[..., 1])[1].tobytes()
        assert np.array_equal(decode_file(data), PATCH[..., [1, 1, 1]])
    for encoding, pixels in (("bgr16", image), ("bgra16", opaque)):
        message = SimpleNamespace(**vars(encoded(PATCH, encoding)) | {"data": pixels.tobytes()})
        assert np.array_equal(decode(message), PATCH)
    assert np.array_equal(decode(compressed(image, "bgr16; png compressed bgr16")), PATCH)


def test_the_depth_never_falls_unless_it_is_given():
    notes = []
    frames = [np.array([[2000, peak]], np.uint16) for peak in (4000, 4200, 4000, 900, 4200)]
    found, given = Decoder(report=notes.append), Decoder(14)
    assert [found.to_8_bits(frame)[0, 0] for frame in frames] == [125, 31, 31, 31, 31]
    assert [given.to_8_bits(frame)[0, 0] for frame in frames] == [31] * 5
    assert [note[:9] for note in notes] == ["taking 12", "taking 14"]


def test_a_motion_photo_is_its_jpeg():
    jpeg = cv2.imencode(".jpg", PATCH)[1].tobytes()
    video = b"\0\0\0\x18ftypmp42\xff\xd9 \xff\xda and so on"
    assert np.array_equal(decode_file(jpeg + video), decode_file(jpeg))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_turned_upright(kind, orientation):
    stored, exif, data = Image.fromarray(PATCH[::4, ::4, ::-1]), Image.Exif(), BytesIO()
    exif[0x0112] = orientation
    stored.save(data, kind, exif=exif.tobytes(), lossless=True, quality=100, subsampling=0)
    stored.info["exif"] = exif.tobytes()
    wanted = np.asarray(ImageOps.exif_transpose(stored))[..., ::-1]
    assert np.abs(decode_file(data.getvalue()).astype(int) - wanted).max() < 9


@pytest.mark.parametrize("side", [9000, 30000])
def test_a_huge_picture_is_refused_by_its_header(side):
    data = cv2.imencode(".png", PATCH)[1].tobytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(InputError, match="outside the limits"):
        decode_file(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


def test_bayer_that_was_made_grey_stays_grey_and_is_said():
    notes = []
    message = compressed(PATCH[..., 1], "bayer_rggb8; jpeg compressed mono8", ".jpg")
    assert Decoder(report=notes.append).message(message).ndim == 2
    assert "grey" in notes[0]


def compressed(image, name, suffix=".png"):
    return SimpleNamespace(format=name, data=cv2.imencode(suffix, image)[1].tobytes())


@pytest.mark.parametrize(
    ("name", "suffix"),
    [
        ("rgb8; jpeg compressed bgr8", ".jpg"),
        ("jpeg", ".jpg"),
        ("jpg", ".jpg"),
        ("png", ".png"),
        ("", ".jpg"),
    ],
)
def test_compressed_formats(name, suffix):
    assert np.abs(decode(compressed(PATCH, name, suffix)).astype(int) - PATCH).mean() < 1


def test_compressed_bayer_gets_its_colour():
    mosaic = np.frombuffer(encoded(PATCH, "bayer_grbg8").data, np.uint8).reshape(480, 640)
    assert (
        np.abs(
            decode(compressed(mosaic, "bayer_grbg8; png compressed ")).astype(int) - PATCH
        ).mean()
        < 1
    )


@pytest.mark.parametrize(
    ("message", "change", "cause"),
    [
        (encoded(PATCH, "rgb8"), {"step": 640}, "step is 640"),
        (encoded(PATCH, "rgb8"), {"data": b"123"}, "holds 3 bytes"),
        (encoded(PATCH, "rgb8"), {"encoding": "32FC1"}, "depth"),
        (encoded(PATCH, "rgb8"), {"width": 10**5}, "outside the limits"),
        (compressed(PATCH, "16UC1; compressedDepth"), {}, "not a picture"),
        (compressed(PATCH, "zstd"), {}, "not a picture"),
        (compressed(PATCH, ""), {"data": b"\0\0\0\1\x67" * 9}, "H.264"),
        (compressed(PATCH, "vp9"), {"data": b"\x82\x49\x83" * 9}, "vp9"),
        (compressed(PATCH, "png"), {"data": compressed(PATCH, "").data[:900]}, "truncated"),
        (
            compressed(PATCH, "jpeg"),
            {"data": compressed(PATCH, "", ".jpg").data[:3000]},
            "truncated",
        ),
    ],
)
def test_a_bad_image_is_named(message, change, cause):
    with pytest.raises(InputError, match=cause):
        decode(SimpleNamespace(**vars(message) | change))


@given(
    st.sampled_from(sorted(ENCODINGS)),
    st.integers(30, 35),
    st.integers(30, 35),
    st.integers(0, 300),
    st.integers(0, 12000),
    st.booleans(),
)
def test_any_raw_image_is_a_picture_or_a_clear_error(encoding, width, height, step, length, big):
    with suppress(InputError):
        image = decode(
            SimpleNamespace(
                encoding=encoding,
                width=width,
                height=height,
                step=step,
                is_bigendian=big,
                data=bytes(length),
            )
        )
        assert (image.shape[:2], image.dtype) == ((height, width), np.uint8)


@given(
    st.sampled_from([".jpg", ".png"]),
    st.integers(0, 900),
    st.binary(max_size=8),
    st.integers(0, 2000),
)
def test_any_damaged_file_is_a_picture_or_a_clear_error(suffix, at, junk, length):
    data = compressed(PATCH[::10, ::10], "", suffix).data
    with suppress(InputError):
        assert (
            decode(
                SimpleNamespace(
                    format="", data=(data[:at] + junk + data[at + len(junk) :])[:length]
                )
            ).dtype
            == np.uint8
        )


K = (500.0, 0, 322, 0, 500, 236, 0, 0, 1)


def test_one_bearing_full_size_binned_cropped_and_scaled():
    views = [
        (PATCH, {}),
        (cv2.resize(PATCH, (320, 240), interpolation=cv2.INTER_AREA), {"binning": (2, 2)}),
        (cv2.resize(PATCH, (320, 240), interpolation=cv2.INTER_AREA), {}),
        (PATCH[100:400, 200:600], {"roi": (200, 100, 400, 300)}),
        (
            cv2.resize(PATCH[100:400, 200:600], (200, 150), interpolation=cv2.INTER_AREA),
            {"roi": (200, 100, 400, 300), "binning": (2, 2)},
        ),
    ]
    bearings = []
    for image, fields in views:
        camera = Calibration(640, 480, K, (-0.2, 0.05, 0, 0, 0), **fields).camera(
            *image.shape[1::-1], rectified=False
        )
        bearings.append(
            AttentionModel(camera, Task.from_words("red")).step(image, 0).winner.location
        )
    assert np.ptp(bearings, axis=0).max() < 0.15


@pytest.mark.parametrize(
    ("calibration", "cause"),
    [
        (None, "no calibration"),
        (Calibration(640, 480, (0,) * 9), "not calibrated"),
        (Calibration(1280, 720, K), "is for 1280x720"),
        (Calibration(640, 480, (250.0, 0, 160, 0, 250, 120, 0, 0, 1)), "principal point"),
        (Calibration(640, 480, K, model="kannala"), "distortion model"),
    ],
)
def test_an_unusable_calibration_is_reported(calibration, cause):
    notes = []
    finder = CameraFinder(CameraConfig(), notes.append)
    finder.calibration = calibration
    assert finder(640, 480).fov_deg[0] == pytest.approx(60)
    assert cause in notes[0]


def test_rectified_images_take_p():
    camera = Calibration(
        640, 480, K, (-0.3,), (400.0, 0, 310, 0, 0, 400, 240, 0, 0, 0, 1, 0)
    ).camera(640, 480, rectified=True)
    assert (camera.fx, camera.cx, any(camera.distortion)) == (400, 310, False)


@needs_data
def test_real_calibration_files(tmp_path):
    for path in (DATA / "calib").iterdir():
        calibration = Calibration.from_yaml(path)
        (tmp_path / "saved.yaml").write_bytes(
            path.read_text().replace("\n", "\r\n\r\n").encode("utf-8-sig")
        )
        assert Calibration.from_yaml(tmp_path / "saved.yaml") == calibration
        camera = calibration.camera(calibration.width, calibration.height, rectified=False)
        model = AttentionModel(camera, Task.from_words("red moving"))
        x = 0.8 * camera.width
        y = 0.3 * camera.height
        for index in range(-7, 1):
            scene = model.step(
                draw(
                    np.full((camera.height, camera.width, 3), 120, np.uint8),
                    (x + 3 * index, y),
                    RED,
                ),
                index / 30,
            )
        assert miss_deg(scene.winner, (x, y)) < 0.7, path


def test_zero_and_stuck_stamps_fall_back_to_arrival_and_losses_are_counted():
    clock = CaptureClock(0)
    assert [clock(0, arrival) for arrival in (5.0, 5.1)] == [5.0, 5.1]
    assert [clock(2, arrival) for arrival in (5.2, 5.3, 5.4)][-1] == 5.4
    clock = CaptureClock(0.5)
    times = [clock(1 + index / 30, 0) for index in range(30) if index not in (10, 20, 21)]
    assert times[0] == 1.5
    assert clock.lost == 3


@pytest.mark.parametrize("copies", [[2], [1], [0, 0, 0, 0, 1], [2, 3], [9]])
def test_copies_in_a_rhythm_are_padding_until_the_scene_stands_still(copies):
    padding, said, wanted = Padding(), [], []
    for step, count in enumerate([*(copies * 20)[:20], 40]):
        for copy in range(1 + count):
            said.append(padding(np.roll(PATCH, 4 * step, 1), len(said) / 30))
            wanted.append(copy > 0)
    assert said[20:-40] == wanted[20:-40]
    assert not any(said[-28:])


def test_a_scene_that_stops_or_never_moves_is_not_padding():
    padding, shifts = Padding(), [0] * 20 + [*range(20)] + [20] * 20 + [*range(20)]
    assert not any(padding(np.roll(PATCH, shift, 1), i / 30) for i, shift in enumerate(shifts))
