"""What an action asks of the gaze, and how it can end."""

from ..model.records import Array
from .selection import Decision, Gaze
from .view import View


class Errand:
    """One goal. An `Arbiter` says when it has the head."""

    def __init__(self) -> None:
        self.outcome = ""
        """Empty until it has ended; then the name of one of its action's constants."""
        self.message = ""
        """Why it failed."""
        self.elapsed_s = 0.0

    def end(self, outcome: str, message: str = "") -> None:
        """Give the outcome, unless there is one already."""
        if not self.outcome:
            self.outcome, self.message = outcome, message

    def ready(self) -> bool:
        """Tell whether it can take the head now. Until it does, it disturbs no other goal."""
        return True

    def wait(self, step_s: float) -> None:
        """Let time pass, with or without frames."""
        self.elapsed_s += step_s

    def step(self, gaze: Gaze, objects: Array, view: View) -> Decision:
        """Decide on a frame while it has the head."""
        raise NotImplementedError
