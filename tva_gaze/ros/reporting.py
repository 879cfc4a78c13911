"""How a node says what is wrong: in the log, and in /diagnostics."""

import time
import traceback
from collections import Counter
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from ..core.errors import InputError
from .wire import plain

_REPEAT_S = 10.0


class ReportingNode(Node):
    """A node that counts what it skips, and keeps a list of its lasting problems."""

    def __init__(self, name: str) -> None:
        super().__init__(name, namespace="tva_gaze")
        self.counts = Counter(frames=0, skipped=0)
        self.problems: dict[str, str] = {}
        """What is wrong now, by kind; shown in the diagnostics."""
        self._notes: dict[str, str] = {}
        self._said: dict[str, float] = {}
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)

    def inform(self, text: str) -> None:
        """Log something that is no problem."""
        self.get_logger().info(plain(text))

    def warn(self, text: str, kind: str = "") -> None:
        """Log a warning, but one of each kind only now and then."""
        if time.monotonic() - self._said.get(kind or text, -_REPEAT_S) >= _REPEAT_S:
            self._said = dict(list(self._said.items())[-50:]) | {kind or text: time.monotonic()}
            self.get_logger().warning(plain(text))

    def report(self, kind: str, text: str, when: bool = True) -> None:
        """State a lasting problem; or, unless there is a text and `when` holds, that it is over."""
        if text and when:
            self.warn(text, kind)
            self.problems[kind] = text
        else:
            self.problems.pop(kind, None)

    def note(self, notes: dict[str, str]) -> None:
        """State, by kind, what has been measured and is no problem. Each kind is logged once."""
        for kind in notes.keys() - self._notes.keys():
            self.inform(notes[kind])
        self._notes |= notes

    def guarded(self, callback: Callable[..., None]) -> Callable[..., None]:
        """Wrap a callback so that a bad message is skipped and counted, and the node lives on."""

        def call(*arguments: Any) -> None:
            try:
                callback(*arguments)
            except Exception as error:
                self.counts["skipped"] += 1
                # As text: the error itself would form a cycle that holds the frame.
                cause = str(error) if isinstance(error, InputError) else traceback.format_exc()
                self.warn(
                    f"skipped a message ({self.counts['skipped']} so far): {cause}",
                    type(error).__name__,
                )

        return call

    def diagnose(self) -> None:
        """Publish the problems and the counts, if anyone listens."""
        if self._diagnostics.get_subscription_count():
            values = {**self.counts, **self._notes}
            status = DiagnosticStatus(
                level=DiagnosticStatus.WARN if self.problems else DiagnosticStatus.OK,
                name=self.get_fully_qualified_name(),
                message=plain("; ".join(self.problems.values())) or "ok",
                values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
            )
            message = DiagnosticArray(status=[status])
            message.header.stamp = self.get_clock().now().to_msg()
            self._diagnostics.publish(message)
