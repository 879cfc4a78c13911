"""Reading messages without rclpy's executor. All use of rclpy's private names is here.

The executor builds its wait set anew, twice, for each message. That is too slow for what comes
with every frame or faster: images, the stages' results, joint states and the clock.
"""

from collections.abc import Callable, Sequence
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation


class Parked(CallbackGroup):
    """A callback group that the executor never runs."""

    def can_execute(self, entity: Any) -> bool:
        """Keep the executor away."""
        return False


class Inbox:
    """A subscription that its owner empties, and the executor leaves alone."""

    def __init__(self, subscription: Any, callback: Callable[[Any], None]) -> None:
        self.subscription, self._callback = subscription, callback
        for entity in (subscription, *subscription.event_handlers):
            entity.callback_group = Parked()

    def take(self) -> bool:
        """Pass on one waiting message; tell whether there was one."""
        subscription = self.subscription
        taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        if taken is not None:
            self._callback(taken[0])
        return taken is not None

    def drain(self) -> None:
        """Pass on every waiting message."""
        for _ in range(self.subscription.qos_profile.depth):
            if not self.take():
                break


class Waiter:
    """Waits for inboxes. Any thread may `wake` it."""

    def __init__(self, context: Any) -> None:
        self._context = context.handle
        self._guard = rclpy_implementation.GuardCondition(self._context)
        self.wake: Callable[[], None] = self._guard.trigger_guard_condition
        self._wait_set: Any = None
        self._capacity = -1

    def wait(self, inboxes: Sequence[Inbox], timeout_s: float) -> list[Inbox]:
        """Return the inboxes that hold a message; none after a timeout or a waking."""
        if len(inboxes) != self._capacity:
            self._capacity = len(inboxes)
            self._wait_set = rclpy_implementation.WaitSet(
                len(inboxes), 1, 0, 0, 0, 0, self._context
            )
        wait_set = self._wait_set
        wait_set.clear_entities()
        wait_set.add_guard_condition(self._guard)
        for inbox in inboxes:
            wait_set.add_subscription(inbox.subscription.handle)
        wait_set.wait(int(timeout_s * 1e9))
        return [inbox for i, inbox in enumerate(inboxes) if wait_set.is_ready("subscription", i)]


def parameter_overrides(node: Any) -> dict[str, Any]:
    """Return the parameters that a node was started with, declared or not."""
    return {name: parameter.value for name, parameter in node._parameter_overrides.items()}
