"""A small event loop for rclpy.

rclpy's executor costs a third of a millisecond for each message. Here a subscription either
wakes the loop directly or, like joint states and the clock, is read only when it is needed.
Services and parameters still go through the executor.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import rclpy
from rclpy.callback_groups import CallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.signals import SignalHandlerOptions

_LONGEST_WAIT_S = 0.25


class Parked(CallbackGroup):
    """A callback group that the executor never runs."""

    def can_execute(self, entity: Any) -> bool:
        """Keep the executor away."""
        return False


@dataclass(eq=False)
class Inbox:
    """A subscription that its owner empties."""

    subscription: Any
    callback: Callable[[Any], None]

    def take(self) -> bool:
        """Pass on one waiting message; tell whether there was one."""
        subscription = self.subscription
        taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        if taken is not None:
            self.callback(taken[0])
        return taken is not None

    def drain(self) -> None:
        """Pass on every waiting message."""
        for _ in range(self.subscription.qos_profile.depth):
            if not self.take():
                break


@dataclass(eq=False)
class Tick:
    """A call at intervals of real time, which goes on while a simulated clock is paused."""

    period_s: float
    callback: Callable[[], None]
    due_s: float = 0.0

    def restart(self, period_s: float) -> None:
        """Change the interval, counting from now."""
        if period_s != self.period_s:
            self.period_s, self.due_s = period_s, time.monotonic() + period_s


@dataclass
class Hub:
    """What nodes in one thread share, so that they hand over objects instead of messages."""

    listeners: dict[str, list[Callable[[Any], None]]] = field(default_factory=dict)
    feed: Any = None


@contextmanager
def ros_context(argv: list[str]) -> Iterator[None]:
    """Initialise rclpy, leaving signals to the caller: a last command must still go out."""
    rclpy.init(args=argv, signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield
    finally:
        rclpy.shutdown()


class Loop:
    """Serves some nodes in the calling thread."""

    def __init__(self, nodes: Sequence[Any]) -> None:
        self._nodes = nodes
        self._executor = SingleThreadedExecutor()
        for node in nodes:
            self._executor.add_node(node)
        # No request may end a node.
        self._serve = nodes[0].guarded(lambda: self._executor.spin_once(timeout_sec=0))
        self._services = [service.handle for node in nodes for service in node.services]
        self._clients = [client.handle for node in nodes for client in node.clients]
        self._wait_set: Any = None
        self._capacity = -1

    def _wait(self, inboxes: list[Inbox], timeout_s: float) -> None:
        if len(inboxes) != self._capacity:
            self._capacity = len(inboxes)
            sizes = len(inboxes), 0, 0, len(self._clients), len(self._services), 0
            self._wait_set = rclpy_implementation.WaitSet(*sizes, self._nodes[0].context.handle)
        wait_set = self._wait_set
        wait_set.clear_entities()
        for inbox in inboxes:
            wait_set.add_subscription(inbox.subscription.handle)
        for service in self._services:
            wait_set.add_service(service)
        for client in self._clients:
            wait_set.add_client(client)
        wait_set.wait(int(timeout_s * 1e9))

    def once(self) -> None:
        """Wait for the next event, and handle all that are due."""
        inboxes = [inbox for node in self._nodes for inbox in node.inboxes]
        ticks = [tick for node in self._nodes for tick in node.ticks]
        timeout_s = min(tick.due_s for tick in ticks) - time.monotonic()
        self._wait(inboxes, min(max(timeout_s, 0), _LONGEST_WAIT_S))
        wait_set = self._wait_set
        ready = [inbox for i, inbox in enumerate(inboxes) if wait_set.is_ready("subscription", i)]
        if wait_set.get_ready_entities("service") or wait_set.get_ready_entities("client"):
            self._serve()
        for inbox in ready:
            if any(inbox in node.inboxes for node in self._nodes):  # a callback may have closed it
                inbox.take()
        now_s = time.monotonic()
        for tick in ticks:
            if tick.due_s <= now_s:
                tick.due_s = max(tick.due_s + tick.period_s, now_s + tick.period_s / 2)
                tick.callback()

    def spin(self, duration_s: float, until: Callable[[], object] = lambda: False) -> None:
        """Serve for a while."""
        end_s = time.monotonic() + duration_s
        while time.monotonic() < end_s and not until():
            self.once()

    def run(self, stop: threading.Event) -> None:
        """Serve until `stop` is set or a node has finished, then close."""
        try:
            self.spin(math.inf, lambda: stop.is_set() or any(n.finished for n in self._nodes))
        finally:
            stop.set()
            self.close()

    def close(self) -> None:
        """Close the nodes and destroy them."""
        for node in self._nodes:
            node.close()
        self._executor.shutdown()
        for node in self._nodes:
            node.destroy_node()  # or its shared memory stays behind


def spin_threads(groups: list[list[Any]], stop: threading.Event) -> None:
    """Serve each group of nodes in a thread of its own, the first in this one."""
    loops = [Loop(nodes) for nodes in groups if nodes]
    with ThreadPoolExecutor() as pool:
        others = [pool.submit(loop.run, stop) for loop in loops[1:]]
        for loop in loops[:1]:
            loop.run(stop)
        for other in others:
            other.result()
