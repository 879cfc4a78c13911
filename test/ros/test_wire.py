"""The packed messages against rclpy's own serialisation."""

import numpy as np
import pytest
from displays import CAMERA, RED, draw, leaves, place, watch
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Image, JointState

from tva_gaze import msg
from tva_gaze.gaze.view import View
from tva_gaze.head.goal import Goal, Odometry
from tva_gaze.model import InputError
from tva_gaze.model.records import RECORD
from tva_gaze.ros import messages, wire

VIEW = View(7.25, CAMERA, np.array([0.1, -0.2]), Odometry(np.eye(3)[::-1], 4))
FRAME_IDS = pytest.mark.parametrize("frame_id", ["", "a", "abc", "camera", "kamerä_optical"])


@pytest.fixture(scope="module")
def scene():
    return watch(lambda t: draw(leaves().copy(), place(5 + 9 * t, 0), RED))[-1]


def assert_same(message, record):
    assert list(message.get_fields_and_field_types()) == list(RECORD.names)
    for name in RECORD.names:
        assert np.array_equal(getattr(message, name), record[name]), name


@FRAME_IDS
@pytest.mark.parametrize("full", [False, True])
def test_arrays(scene, frame_id, full):
    objects = scene.objects.records[: 3 * full]
    cells = scene.static.cells._replace(owner=scene.static.cells.owner.clip(-1, 3 * full - 1))
    stage = wire.Stage(wire.Header(7, 5, frame_id), VIEW, objects, full - 1, *[cells] * full)
    message = deserialize_message(wire.pack_stage(stage), msg.ProtoObjectArray)
    assert (message.header.frame_id, message.winner_index, message.viewpoint.tilt) == (
        frame_id,
        full - 1,
        -0.2,
    )
    assert (message.camera.width, message.camera.pinhole[2], len(message.cell_owner)) == (
        640,
        319.5,
        7546 * full,
    )
    for one, record in zip(message.objects, objects, strict=True):
        assert_same(one, record)
    back = wire.unpack_stage(serialize_message(message))
    assert (back.header, back.view.camera, back.view.odometry.run) == (stage.header, CAMERA, 4)
    assert all(map(np.array_equal, (back.objects, *back.cells), (objects, *stage.cells)))


def test_an_array_that_would_mislead_a_kernel_is_refused(scene):
    stage = wire.Stage(
        wire.Header(7, 5, ""), VIEW, scene.static.objects[:1], -1, scene.static.cells
    )
    with pytest.raises(InputError, match="do not fit"):
        wire.unpack_stage(wire.pack_stage(stage))


@FRAME_IDS
def test_saccades(scene, frame_id):
    target, goal = scene.objects.records[:1], Goal(7.25, np.array([0.3, 0.4]), np.array([0.5, 0.6]))
    built = messages.saccade_message(
        wire.Header(7, 5, frame_id), VIEW, target, goal, np.array([0.01, 0.02])
    )
    message = deserialize_message(serialize_message(built), msg.Saccade)
    assert_same(message.target, target[0])
    assert (message.pose_valid, message.turn_tilt, message.pan, message.tilt_rate) == (
        True,
        0.02,
        0.3,
        0.6,
    )
    back, sight = messages.read_saccade(message)
    odometry = sight.odometry
    assert (back.stamp_s, *back.angles, *back.rates, odometry.run) == (7.25, 0.3, 0.4, 0.5, 0.6, 4)


@FRAME_IDS
def test_images_and_joint_states(frame_id):
    header = wire.Header(7, 5, frame_id)
    image = deserialize_message(wire.pack_image(header, leaves()), Image)
    assert (image.step, image.encoding, image.data.tobytes()) == (1920, "bgr8", leaves().tobytes())
    back = wire.unpack_image(serialize_message(image), compressed=False)
    assert (back.header, back.width, back.step, bytes(back.data)) == (
        header,
        640,
        1920,
        leaves().tobytes(),
    )
    state = JointState(header=header.message(), name=["ab", frame_id], position=[1.5, 2.5])
    assert wire.unpack_joint_state(serialize_message(state)) == (
        header.stamp_s,
        ["ab", frame_id],
        (1.5, 2.5),
    )
