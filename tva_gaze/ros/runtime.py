"""Serves nodes: whatever rclpy's executor serves, and the fast path, all in one thread."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from queue import Queue
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from .fast_path import Waiter

_LONGEST_WAIT_S = 0.25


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


class _Ordinary:
    """rclpy's executor. It waits in a thread of its own, and hands each callback to `serve`."""

    def __init__(self, nodes: Sequence[Any], wake: Callable[[], None]) -> None:
        self._executor, self._wake = SingleThreadedExecutor(), wake
        for node in nodes:
            self._executor.add_node(node)
        self._ready: Queue[Any] = Queue()
        self._awaiting: set[Any] = set()
        self._open = True
        self._failure: Exception | None = None
        self._run = {node: node.guarded(self._step) for node in nodes}
        self._run[None] = self._run[nodes[0]]  # a task of no node
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def _watch(self) -> None:
        try:
            while self._open:
                task, _, node = self._executor.wait_for_ready_callbacks()
                self._ready.put((task, node))
                self._wake()
                self._ready.join()
        except Exception as error:  # a node that has gone deaf must end, and be started again
            self._failure = error

    def _step(self, task: Any) -> None:
        task()
        self._awaiting = {t for t in (*self._awaiting, task) if not (t.done() or t.cancelled())}
        if error := task.exception():
            raise error

    def serve(self, changed: bool) -> None:
        """Run the callback that is ready, if any. `changed` says that others have just run."""
        if self._failure:
            raise self._failure
        if changed and self._awaiting:  # one of them may have set a future that a coroutine awaits
            self._executor.wake()
        if not self._ready.empty():
            task, node = self._ready.get()
            self._run[node](task)
            self._ready.task_done()

    def close(self) -> None:
        """Run nothing more."""
        self._open = False
        if self._thread.is_alive():
            self._executor.create_task(lambda: None)
        while self._thread.is_alive():
            if not self._ready.empty():
                self._ready.get()
                self._ready.task_done()
            self._thread.join(0.005)
        self._executor.shutdown()


class Loop:
    """Serves some nodes. Every callback runs in the calling thread, so none needs a lock."""

    def __init__(self, nodes: Sequence[Any]) -> None:
        self._nodes = nodes
        self._waiter = Waiter(nodes[0].context)
        self._ordinary = _Ordinary(nodes, self._waiter.wake)

    def once(self) -> None:
        """Wait for the next event, and handle all that are due."""
        nodes = self._nodes
        inboxes = [inbox for node in nodes for inbox in node.inboxes]
        # Only a timer needs every message of a simulated clock.
        clocks = [clock for node in nodes for clock in node.clocks if any(node.timers)]
        ticks = [tick for node in nodes for tick in node.ticks]
        timeout_s = min(tick.due_s for tick in ticks) - time.monotonic()
        ready = self._waiter.wait(inboxes + clocks, min(max(timeout_s, 0), _LONGEST_WAIT_S))
        for node in nodes:
            for clock in node.clocks:
                clock.take()
        for inbox in ready:
            if any(inbox in node.inboxes for node in nodes):  # a callback may have closed it
                inbox.take()
        now_s = time.monotonic()
        due = [tick for tick in ticks if tick.due_s <= now_s]
        for tick in due:
            tick.due_s = max(tick.due_s + tick.period_s, now_s + tick.period_s / 2)
            tick.callback()
        self._ordinary.serve(changed=bool(ready or due))

    def spin(self, duration_s: float, until: Callable[[], object] = lambda: False) -> None:
        """Serve for a while."""
        end_s = time.monotonic() + duration_s
        while time.monotonic() < end_s and not until():
            self.once()

    def run(self, stop: threading.Event) -> None:
        """Serve until `stop` is set or a node has finished, then close."""
        try:
            nodes = self._nodes
            self.spin(
                math.inf, lambda: stop.is_set() or any(n.finished or n.failure for n in nodes)
            )
            if failure := next((node.failure for node in nodes if node.failure), None):
                raise failure
        finally:
            stop.set()
            self.close()

    def close(self) -> None:
        """Close the nodes and destroy them."""
        for node in self._nodes:
            node.close()
        self._ordinary.close()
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
