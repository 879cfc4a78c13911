"""The yardstick as one plain rclpy node: images and joint states in, a point out."""

from contextlib import suppress
from typing import Any

import numpy as np
import rclpy
from geometry_msgs.msg import Point, PointStamped
from sensor_msgs.msg import Image, JointState

from tva_gaze.core.environment import prepare_transport

from .peers import Yardstick

prepare_transport()  # the same advantage as the nodes have
rclpy.init()
node, yardstick, latest = rclpy.create_node("yardstick"), Yardstick(), {}
points = node.create_publisher(PointStamped, "/point", 5)


def _on_image(message: Any) -> None:
    image = np.asarray(message.data).reshape(message.height, message.width, 3)
    x, y = yardstick(image).tolist()
    points.publish(PointStamped(header=message.header, point=Point(x=x, y=y)))


node.create_subscription(Image, "/camera/image_raw", _on_image, 1)
node.create_subscription(
    JointState, "/joint_states", lambda message: latest.update(joints=message), 10
)
with suppress(KeyboardInterrupt, rclpy.executors.ExternalShutdownException):
    rclpy.spin(node)
