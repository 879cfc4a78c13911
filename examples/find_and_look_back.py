#!/usr/bin/env python3
"""A client of tva_gaze: finds a thing, saves its picture, and looks back to where it began.

tva-gaze launch sim task:=blue
python3 find_and_look_back.py yellow found.png --ros-args -r image:=/tva_gaze/sim/image
"""

import math
import sys
from collections import deque
from typing import Any

import cv2
import rclpy
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.utilities import remove_ros_args
from sensor_msgs.msg import Image

from tva_gaze.action import Find, LookAt
from tva_gaze.media.images import decode
from tva_gaze.msg import ProtoObjectArray

LIMIT_S = 40


def ask(node: Node, kind: Any, name: str, goal: Any) -> Any:
    """Send a goal; return its result, or exit with the reason."""

    def answer(future: Any) -> Any:
        rclpy.spin_until_future_complete(node, future, timeout_sec=LIMIT_S + 5)
        return future.result() or sys.exit(f"{name} does not answer")

    client = ActionClient(node, kind, f"/tva_gaze/{name}")
    if not client.wait_for_server(10):
        sys.exit(f"there is no action {name}: is tva_gaze running?")
    result = answer(answer(client.send_goal_async(goal)).get_result_async()).result
    return sys.exit(f"{name}: {result.message}") if result.message else result


def main(task: str, path: str) -> None:
    """Do the errand."""
    node, images, maps = Node("find_and_look_back"), deque(maxlen=60), deque(maxlen=1)

    def keep(message: Any) -> None:
        (images if isinstance(message, Image) else maps).append(message)

    node.create_subscription(Image, "image", keep, 10)
    first = node.create_subscription(ProtoObjectArray, "/tva_gaze/priority_map", keep, 1)
    while not (images and maps):
        rclpy.spin_once(node)
    node.destroy_subscription(first)

    find = Find.Goal(task=task)
    find.timeout.sec = LIMIT_S
    target = ask(node, Find, "find", find).target

    def apart_s(image: Image) -> float:
        one, other = image.header.stamp, target.header.stamp
        return abs(one.sec - other.sec + (one.nanosec - other.nanosec) * 1e-9)

    box, picture = target.box, decode(min(images, key=apart_s))
    left, top = int(box.x), int(box.y)
    if not cv2.imwrite(path, picture[top : top + int(box.height), left : left + int(box.width)]):
        sys.exit(f"cannot write {path}")
    print(f"found {task} as id {target.id}; its picture is {path}")

    back = LookAt.Goal(is_direction=True)
    back.target.header.frame_id = "base_link"
    pan, tilt, point = maps[0].viewpoint.pan, maps[0].viewpoint.tilt, back.target.point
    point.x, point.y, point.z = math.cos(pan), math.sin(pan), -math.tan(tilt)
    ask(node, LookAt, "look_at", back)
    print("looking back")


if __name__ == "__main__":
    rclpy.init()
    if len(arguments := remove_ros_args()[1:]) != 2:
        sys.exit(__doc__)
    main(*arguments)
