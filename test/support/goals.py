"""Another program's use of `find`, `look_at` and `follow`, and a detector that knows the truth."""

import math
import time

import numpy as np
from graph import START_S, header, stamp_s, wait_for
from rclpy.action import ActionClient
from rclpy.duration import Duration

from tva_gaze.action import Find, LookAt
from tva_gaze.msg import Box
from tva_gaze.srv import Follow


class Goal:
    def __init__(self, peer, client, request):
        self.feedback, self._sent_s = [], time.monotonic()
        sent = peer.do(client.send_goal_async, request, lambda m: self.feedback.append(m.feedback))
        wait_for(sent.done, what="the goal's acceptance")
        self.handle = sent.result()
        self._future = peer.do(self.handle.get_result_async)

    def ends(self, outcome, timeout_s=10):
        """Wait for the result, check its outcome and the goal's status, and return it."""
        wait_for(self._future.done, timeout_s, outcome)
        self.took_s, answer = time.monotonic() - self._sent_s, self._future.result()
        assert answer.result.outcome == getattr(answer.result, outcome), answer.result.message
        assert answer.status == {"FOUND": 4, "REACHED": 4, "CANCELED": 5}.get(outcome, 6)
        assert bool(answer.result.message) == (answer.status != 4)
        return answer.result


class Client:
    def __init__(self, peer):
        self._peer = peer
        self._find = ActionClient(peer.node, Find, "find")
        self._look = ActionClient(peer.node, LookAt, "look_at")

    def _send(self, client, request):
        assert client.wait_for_server(START_S)
        return Goal(self._peer, client, request)

    def find(self, task, timeout_s=0):
        timeout = Duration(seconds=timeout_s).to_msg()
        return self._send(self._find, Find.Goal(task=task, timeout=timeout))

    def look(self, vector, frame="base_link", hold_s=0, at_s=0, is_direction=True):
        goal = LookAt.Goal(is_direction=is_direction, hold=Duration(seconds=hold_s).to_msg())
        goal.target.header, point = header(at_s, frame), goal.target.point
        point.x, point.y, point.z = map(float, vector)
        return self._send(self._look, goal)

    def follow(self, box, at_s=0):
        box = Box(**dict(zip(("x", "y", "width", "height"), map(float, box), strict=True)))
        return self._peer.call(Follow, "follow", stamp=header(at_s).stamp, box=box)


def towards(right_deg, up_deg=0):
    """Return a bearing's direction in the base frame."""
    right, up = math.radians(right_deg), math.radians(up_deg)
    return math.cos(right), -math.sin(right), math.tan(up)


def colour_box(image, colour):
    """Return the box of a disc in an `Image`, or None."""
    pixels = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)[::4, ::4]
    rows, columns = np.nonzero(np.abs(pixels.astype(int) - colour).sum(axis=2) < 60)
    if len(rows) < 20:
        return None
    left, top = 4 * columns.min() - 2, 4 * rows.min() - 2
    return left, top, 4 * columns.max() + 2 - left, 4 * rows.max() + 2 - top


def detections_message(types, time_s, found):
    """Return a `Detection2DArray` of (box, [(label, score), ...]) pairs."""
    message = types.Detection2DArray(header=header(time_s))
    for (x, y, wide, high), classes in found:
        one = types.Detection2D(header=message.header)
        one.bbox.center.position.x = float(x + wide / 2)
        one.bbox.center.position.y = float(y + high / 2)
        one.bbox.size_x, one.bbox.size_y = float(wide), float(high)
        for label, score in classes:
            hypothesis = types.ObjectHypothesis(class_id=label, score=score)
            one.results.append(types.ObjectHypothesisWithPose(hypothesis=hypothesis))
        message.detections.append(one)
    return message


class Detector:
    """Names a `Robot`'s discs on /detections, twice a second and 0.5 s after capture."""

    def __init__(self, peer, robot, types, labels):
        self.alive, self._types, self._labels = True, types, labels
        self.publisher = peer.node.create_publisher(types.Detection2DArray, "/detections", 5)
        self._images = robot.images
        peer.node.create_timer(0.5, self._answer)

    def _answer(self):
        if self.alive and self._images:
            image = self._images[max(len(self._images) - 13, 0)]
            boxes = {label: colour_box(image, colour) for label, colour in self._labels.items()}
            found = [(box, [("thing", 0.3), (label, 0.9)]) for label, box in boxes.items() if box]
            self.publisher.publish(detections_message(self._types, stamp_s(image), found))
