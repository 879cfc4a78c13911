"""What every node has: a guard around its callbacks, and the base's odometry or IMU."""

import math
import weakref

import numpy as np
import pytest
from graph import header
from nav_msgs.msg import Odometry
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Imu

from tva_gaze.core.errors import InputError
from tva_gaze.gaze.heading import Heading
from tva_gaze.ros.base import GazeNode
from tva_gaze.ros.robot import follow_base
from tva_gaze.ros.runtime import Loop, ros_context

pytestmark = pytest.mark.ros
RATE = 0.8
MOUNT = Rotation.from_euler("xyz", (170, 20, 60), degrees=True)


def reading(kind, time_s):
    message = (Odometry if kind == "odometry" else Imu)(header=header(time_s))
    if kind == "gyroscope":
        for vector, up in ((message.angular_velocity, RATE), (message.linear_acceleration, 9.8)):
            vector.x, vector.y, vector.z = MOUNT.inv().apply((0, 0, up)).tolist()
    else:
        turned = message.pose.pose.orientation if kind == "odometry" else message.orientation
        pose = Rotation.from_euler("z", math.remainder(RATE * time_s, math.tau)) * MOUNT
        turned.x, turned.y, turned.z, turned.w = pose.as_quat().tolist()
    return message


@pytest.mark.parametrize("kind", ["odometry", "imu", "gyroscope"])
def test_the_heading_is_right_however_the_sensor_is_mounted(kind):
    heading, name = Heading(), "odometry" if kind == "odometry" else "imu"
    with ros_context(["test", "--ros-args", "-p", f"topics.{name}:=/base"]):
        node = GazeNode("listener", None, ("topics",))
        loop, inbox = Loop([node]), follow_base(node, lambda: heading)
        publisher = node.create_publisher(type(reading(kind, 0)), "/base", 200)
        loop.spin(5, until=publisher.get_subscription_count)
        for index in range(100):
            publisher.publish(reading(kind, 3 + index / 50))
        loop.spin(0.2)
        inbox.drain()
        loop.close()
    assert heading.turn(3.1, 4.9) == pytest.approx(1.8 * RATE)
    assert heading.turn(4, 6) is None


def test_a_skipped_frame_is_freed_at_once():
    def refuse(frame):
        raise InputError("a broken frame")

    with ros_context(["test"]):
        node, frame = GazeNode("listener", None, ()), np.zeros(9)
        kept = weakref.ref(frame)
        node.guarded(refuse)(frame)
        del frame
        assert (kept(), node.counts["skipped"]) == (None, 1)
        node.destroy_node()
