"""Lets a service or an action wait without blocking its node."""

from rclpy.task import Future


class Pulse:
    """`await pulse.next()` returns after the node's next `beat`."""

    def __init__(self) -> None:
        self._future: Future | None = None

    def next(self) -> Future:
        """Return what to await."""
        self._future = self._future or Future()
        return self._future

    def beat(self) -> None:
        """Let all who wait go on."""
        future, self._future = self._future, None
        if future:
            future.set_result(None)
