"""The class that every node derives from."""

from collections.abc import Callable
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from .fast_path import Inbox, Parked
from .parameters import ConfiguredNode
from .runtime import Hub, Tick
from .wire import Header

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def best_effort(depth: int) -> QoSProfile:
    """Return a profile that suits any publisher."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


class GazeNode(ConfiguredNode):
    """A node that a `Loop` serves: all that rclpy makes, and its inboxes and ticks besides."""

    def __init__(
        self, name: str, hub: Hub | None, sections: tuple[str, ...], live: tuple[str, ...] = ()
    ) -> None:
        super().__init__(name, sections, live)
        self.hub, self.finished = hub, False
        self.failure: Exception | None = None
        """Set it to end the process with that error, once the nodes have closed."""
        self.inboxes: list[Inbox] = []
        self.ticks: list[Tick] = []
        self.clocks = [Inbox(s, s.callback) for s in self.subscriptions]
        """On simulated time, rclpy's subscription to /clock, which is read only when needed."""
        self.every(1.0, self.diagnose)

    def now_s(self) -> float:
        """Return the time on the ROS clock."""
        for clock in self.clocks:
            clock.take()
        return self.get_clock().now().nanoseconds / 1e9

    def listen(
        self,
        kind: Any,
        topic: str,
        qos: Any,
        callback: Callable[[Any], None],
        raw: bool = False,
        wake: bool = True,
    ) -> Inbox:
        """Subscribe on the fast path, for what comes with every frame or faster.

        Unless `wake`, messages wait until the caller drains the inbox.
        """
        subscription = self.create_subscription(
            kind, topic, lambda _: None, qos, callback_group=Parked(), raw=raw
        )
        inbox = Inbox(subscription, self.guarded(callback))
        if wake:
            self.inboxes.append(inbox)
        return inbox

    def ignore(self, inbox: Inbox | None) -> None:
        """Unsubscribe."""
        if inbox:
            self.inboxes = [other for other in self.inboxes if other is not inbox]
            self.destroy_subscription(inbox.subscription)

    def every(self, period_s: float, callback: Callable[[], None]) -> Tick:
        """Call back at intervals of real time."""
        self.ticks.append(Tick(period_s, self.guarded(callback)))
        return self.ticks[-1]

    def header(self) -> Any:
        """Return a header for this moment."""
        return Header.at(self.now_s()).message()

    def close(self) -> None:
        """Do what must be done before the process ends."""
