"""The live feed decodes as `run` does."""

import time

import numpy as np
import pytest
from films import FRAMES
from graph import image_message, launched, stamp_s, wait_for
from sensor_msgs.msg import Image

from tva_gaze.msg import ProtoObjectArray

pytestmark = pytest.mark.ros


def test_a_mover_is_found_in_ten_bits_padded_to_30_hz(peer):
    images = peer.node.create_publisher(Image, "/camera/image_raw", 5)
    maps = peer.record(ProtoObjectArray, "priority_map")
    with launched("launch", "robot", "task:=red moving", "single_process:=true") as launch:
        peer.wait_for_perception(images, 1)
        for index in range(3 * len(FRAMES)):
            pixels = FRAMES[index // 3].astype(np.uint16) * 4
            images.publish(image_message(pixels, 100 + index / 30, "bgr16"))
            time.sleep(0.05)
        wait_for(lambda: maps and stamp_s(maps[-1]) > 102)
        launch.says("taking 10 of the 16 bits")
    late = [message for message in maps if stamp_s(message) > 101]
    assert len(late) < 20  # of 41 sent
    assert np.mean([message.winner_index >= 0 for message in late]) > 0.8
