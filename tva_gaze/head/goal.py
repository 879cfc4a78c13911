"""What perception tells the head: where to point, and how the view has turned."""

from dataclasses import dataclass

import numpy as np

from .kinematics import Vector

AHEAD = np.zeros(2)
AHEAD.flags.writeable = False


@dataclass(frozen=True, eq=False)
class Odometry:
    """The camera's orientation as the images alone show it."""

    orientation: Vector
    """A rotation matrix. Only differences within one run mean anything."""
    run: int = 0
    """Rises whenever a frame could not be registered."""

    def advanced(self, turn: Vector | None) -> "Odometry":
        """Return the odometry one frame later."""
        if turn is None:
            return Odometry(np.eye(3), self.run + 1)
        return Odometry(self.orientation @ turn, self.run)

    def turn_since(self, earlier: "Odometry") -> Vector | None:
        """Return this optical frame in an earlier one, if the images showed every step."""
        return earlier.orientation.T @ self.orientation if earlier.run == self.run else None


@dataclass(frozen=True, eq=False)
class Goal:
    """Where the head should point."""

    stamp_s: float
    """The capture time of the image on which this rests."""
    angles: Vector
    rates: Vector

    def at(self, stamp_s: float) -> Vector:
        """Return the angles predicted for another moment."""
        return self.angles + self.rates * (stamp_s - self.stamp_s)
