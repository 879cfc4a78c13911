"""Bags as other recorders than `ros2 bag` leave them."""

import pytest
from films import FRAMES
from messages import BagWriter

from tva_gaze.media.sources import open_source
from tva_gaze.settings import Settings


def matrix(focal_px):
    return [[focal_px, 0, 159.5], [0, focal_px, 119.5], [0, 0, 1]]


@pytest.mark.parametrize("kind", ["message-zstd", "zstd", "mcap", "sqlite3"])
@pytest.mark.parametrize("by_file", [False, True])
def test_a_bag_without_its_metadata(tmp_path, kind, by_file):
    with BagWriter(tmp_path / "bag", kind) as bag:
        for index in range(3):
            bag.image(FRAMES[index], 1 + index / 30)
    (tmp_path / "bag/metadata.yaml").unlink()
    path = next((tmp_path / "bag").iterdir()) if by_file else tmp_path / "bag"
    images = [frame.image for frame in open_source(str(path), Settings())]
    assert [(a == b).all() for a, b in zip(images, FRAMES, strict=False)] == [True] * 3


def opened(path, images, infos, settings=None):
    """Record topics given as NAME or NAME@FRAME_ID; the nth calibration has a focal length of n."""
    with BagWriter(path, "mcap") as bag:
        for number, entry in enumerate([*infos, *images], 1):
            topic, _, bag.frame_id = entry.partition("@")
            if entry in infos:
                projection = (400, 0, 159.5, 0, 0, 400, 119.5, 0, 0, 0, 1, 0)
                bag.info((320, 240), matrix(200 + number), 2, topic, projection)
            else:
                bag.image(FRAMES[0], 1, topic=topic)
    source = open_source(str(path), settings or Settings(), topic=images[0].partition("@")[0])
    return next(iter(source)).camera.fx - 200, " ".join(source.notes)


@pytest.mark.parametrize(
    ("images", "infos"),
    [
        (["/cam/image"], ["/calibration"]),
        (["/cam/image", "/depth/image"], ["cam/camera_info", "/depth/camera_info"]),
        (["/cam/image/raw", "/cam/image/raw/compressed"], ["/cam/info"]),
        (
            ["/device_0/sensor_1/Color_0/image/data", "/device_0/sensor_0/Depth_0/image/data"],
            [f"/device_0/sensor_{s}_0/info/camera_info" for s in ("1/Color", "0/Depth")],
        ),
        (["/left@l", "/right@r"], ["/left_info@l", "/right_info@r"]),
    ],
)
def test_the_cameras_own_calibration_is_found(tmp_path, images, infos):
    assert opened(tmp_path / "bag", images, infos)[0] == 1


@pytest.mark.parametrize(
    ("images", "infos"),
    [
        (["/rear/image@c", "/front/image@c"], ["/front/camera_info@c"]),
        (["/left", "/right"], ["/info_a", "/info_b"]),
    ],
)
def test_a_doubtful_calibration_is_named_and_can_be_chosen(tmp_path, images, infos):
    topic = infos[0].partition("@")[0]
    focal, notes = opened(tmp_path / "bag", images, infos)
    assert focal == pytest.approx(77, abs=1)  # of 60 degrees
    assert topic in notes
    settings = Settings.from_dict({"topics.camera_info": topic})
    assert opened(tmp_path / "again", images, infos, settings)[0] == 1


@pytest.mark.parametrize(
    ("name", "focal"), [("image_rect", 400), ("image_rect_color", 400), ("image_direct", 201)]
)
def test_a_rectified_topic_takes_p(tmp_path, name, focal):
    assert opened(tmp_path / "bag", [f"/cam/{name}"], ["/cam/camera_info"])[0] == focal - 200
