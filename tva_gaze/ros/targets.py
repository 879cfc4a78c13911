"""The topics `target`, `labels` and `fixation`: what the gaze has chosen, for other programs."""

from typing import Any

import numpy as np
from sensor_msgs.msg import RegionOfInterest

from .. import msg
from ..gaze.selection import Decision, Gaze
from ..gaze.target import Target, target_of
from .base import GazeNode
from .messages import object_message
from .wire import Header, Stage, plain


def target_message(header: Header, state: str, target: Target | None) -> Any:
    """Return a `Target`. Without one, it has only the header and the state."""
    message = msg.Target(header=header.message(), state=state)
    if target:
        box, direction = message.box, message.direction
        box.x, box.y, box.width, box.height = map(float, target.box)
        direction.x, direction.y, direction.z = target.direction.tolist()
        message.id, message.coasting = target.id, target.coasting
        message.confidence, message.score = target.confidence, target.score
        message.label = plain(target.label)
    return message


def _labels_message(header: Header, decision: Decision) -> Any:
    rows = np.flatnonzero(decision.labels.names != "")
    objects, labels = decision.objects[rows], decision.labels.take(rows)
    beyond_the_nine = np.maximum(objects["weight"] - objects["contributions"].sum(axis=1), 0)
    return msg.Labels(
        header=header.message(),
        ids=objects["id"].tolist(),
        labels=[plain(name) for name in labels.names],
        scores=labels.scores.tolist(),
        contributions=beyond_the_nine.tolist(),
    )


class Targets:
    """Publishes for each frame. `target` and `labels` are made only while someone listens."""

    def __init__(self, node: GazeNode, gaze: Gaze) -> None:
        self._gaze = gaze
        self._targets = node.create_publisher(msg.Target, "target", 10)
        self._labels = node.create_publisher(msg.Labels, "labels", 10)
        self._fixations = node.create_publisher(msg.Fixation, "fixation", 10)

    def publish(self, stage: Stage, decision: Decision) -> None:
        """Take a frame's decision."""
        if self._labels.get_subscription_count():
            self._labels.publish(_labels_message(stage.header, decision))
        if self._targets.get_subscription_count():
            target = target_of(decision, stage.view, self._gaze.likeness)
            self._targets.publish(target_message(stage.header, decision.state, target))
        if decision.acquired and decision.target is not None and decision.box:
            left, top, wide, high = decision.box
            x, y, right, bottom = (round(edge) for edge in (left, top, left + wide, top + high))
            fixation = msg.Fixation(
                header=stage.header.message(),
                id=decision.target_id,
                box=RegionOfInterest(x_offset=x, y_offset=y, width=right - x, height=bottom - y),
                target=object_message(decision.target),
                task=self._gaze.active_task.name,
            )
            self._fixations.publish(fixation)
