"""Only one `pan_tilt` may have a head: of two, the one that started later gives way."""

import time
import uuid
from typing import Any

from std_msgs.msg import Header as Claim

from ..media.timing import seconds
from .base import GazeNode, best_effort
from .wire import Header

_PERIOD_S = 0.25
_LISTEN_S = 1.0


class HeadClaim:
    """Announces this node's age, in its namespace and beside the head's command topic.

    The graph alone cannot tell a rival from a killed predecessor, whose entry lingers.
    """

    def __init__(self, node: GazeNode) -> None:
        # A restart under the same launch keeps its seniority.
        self._name, self._born_s = node.remembered.get(
            "claim", (uuid.uuid4().hex, time.monotonic())
        )
        node.remember("claim", [self._name, self._born_s])
        self.refusal = ""
        """Why this node must end, if an older one has the head."""
        topics = "claim", f"{node.settings.topics.command}/tva_gaze_claim"
        self._publishers = [node.create_publisher(Claim, t, best_effort(1)) for t in topics]
        self._inboxes = [
            node.listen(Claim, t, best_effort(8), self._hear, wake=False) for t in topics
        ]
        node.every(_PERIOD_S, self._exchange)

    @property
    def pending(self) -> bool:
        """Tell whether a rival may be there and not heard yet."""
        return time.monotonic() - self._born_s < _LISTEN_S

    def _exchange(self) -> None:
        claim = Header.at(time.monotonic() - self._born_s, self._name).message()
        for publisher, inbox in zip(self._publishers, self._inboxes, strict=True):
            inbox.drain()
            if publisher.get_subscription_count() > 1:
                publisher.publish(claim)

    def _hear(self, claim: Any) -> None:
        # A claim is up to a period old. Of two that started together, both may give way.
        older = seconds(claim.stamp) + _PERIOD_S > time.monotonic() - self._born_s
        if claim.frame_id != self._name and older:
            self.refusal = (
                "another pan_tilt already has this head or this namespace: end its launch, "
                "or give this one another namespace:= and command:="
            )
