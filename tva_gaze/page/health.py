"""The one state that the live page names, and what the nodes say is wrong."""

import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray

from .. import msg
from ..ros.base import LATCHED, GazeNode, best_effort

_SILENT_S = 1.7  # every node reports once a second
_GAZE = {
    "searching": "Searching for a match.",
    "fixating": "Following the target.",
    "lost": "The target is lost.",
    "swept": "Nothing within reach matches.",
}


class Health:
    """Listens in the node's thread; `describe` may be called from any."""

    def __init__(self, node: GazeNode) -> None:
        self._namespace = node.get_namespace().rstrip("/")
        self.status: Any = None
        self._head: Any = None
        self._reports: dict[str, tuple[float, Any]] = {}
        node.create_subscription(
            msg.Status, "status", lambda m: setattr(self, "status", m), LATCHED
        )
        node.create_subscription(
            msg.HeadState, "head_state", lambda m: setattr(self, "_head", m), LATCHED
        )
        node.listen(DiagnosticArray, "/diagnostics", best_effort(50), self._on_diagnostics)

    def _on_diagnostics(self, message: Any) -> None:
        for report in message.status:
            namespace, slash, name = report.name.rpartition("/")
            if slash and namespace == self._namespace:
                self._reports[name] = time.monotonic(), report

    def _state(self, blind: str, head_silent: bool) -> tuple[str, str]:
        """Return the gravest state that holds, and a sentence for each that does."""
        head, found = self._head, {}
        if head_silent:
            found["disconnected"] = "The head's node, pan_tilt, does not answer."
        if blind:
            found["no images"] = blind
        if head and head.fault and not head_silent:
            # A fault that is not latched ends by itself, and `HeadState` does not say which it is.
            unsure = " Pause keeps the head from going on by itself." if head.enabled else ""
            found["stopped"] = f"Fault: {head.fault.rstrip('.')}.{unsure}".replace("?.", "?")
        if head and not head.enabled and not head_silent:
            found["paused"] = "The head stays still until you resume."
        if not found:
            doing = _GAZE.get(self.status.state, "") if self.status else ""
            found["running"] = doing if head else f"{doing} There is no head to move."
        return next(iter(found)), " ".join(found.values())

    def describe(self, blind: str) -> dict[str, Any]:
        """Return the state and the nodes' reports. `blind` is why there is no picture, if so."""
        since_s, reports = time.monotonic() - _SILENT_S, sorted(self._reports.copy().items())
        silent = [name for name, (heard_s, _) in reports if heard_s < since_s]
        heard = [(name, report) for name, (_, report) in reports if name not in silent]
        state, why = self._state(blind, "pan_tilt" in silent)
        head = None
        if self._head and "pan_tilt" not in silent:
            head = {"enabled": self._head.enabled, "fault": self._head.fault}
        return {
            "state": state,
            "why": why,
            "head": head,
            "headless": self._head is None,
            "warnings": [f"{name} has fallen silent" for name in silent]
            + [f"{name}: {report.message}" for name, report in heard if report.level != report.OK],
            "notes": [
                f"{name}: {item.value}"
                for name, report in heard
                for item in report.values
                if not item.value.isdigit()
            ],
        }
