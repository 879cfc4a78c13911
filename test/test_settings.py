"""Settings that follow from other settings."""

import pytest

from tva_gaze.settings import Settings


@pytest.mark.parametrize(
    ("topic", "rectified"),
    [
        ("/camera/image_rect", True),
        ("/camera/image_rect_color/compressed", True),
        ("/camera/infra1/image_rect_raw", True),
        ("/zed/rgb/color/rect/image", True),
        ("/camera/image_raw", False),
        ("/direct/image_corrected", False),
        ("/rect_detector/image_raw", False),
        ("/camera/image_unrectified", False),
    ],
)
def test_a_topics_name_says_whether_it_is_rectified_unless_the_user_does(topic, rectified):
    assert Settings().camera.for_topic(topic).rectified is rectified
    for given, meant in (("True", True), ("false", False), ("null", rectified)):
        camera = Settings.load("", {"camera.rectified": given}).camera
        assert camera.for_topic(topic).rectified is meant
