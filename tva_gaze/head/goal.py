"""What perception tells the head: where to point, and how the view has turned."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .kinematics import Vector, rotation_vector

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
class Glimpse:
    """What a goal's image showed, by which the watchdog judges the head."""

    odometry: Odometry
    target_id: int = 0
    location_deg: tuple[float, float] = (0.0, 0.0)
    """Of the target when last seen: right of and above the optical axis."""
    record: bytes = b""
    """Of the target. It stays the same to the bit while the target is hidden."""

    @classmethod
    def of(cls, odometry: Odometry, target: NDArray[Any] | None) -> "Glimpse":
        """Build from the target's record, if there is one."""
        if target is None:
            return cls(odometry)
        location = tuple(target["location"][0].tolist())
        return cls(odometry, int(target["id"][0]), location, target.tobytes())

    def turn_since(self, earlier: "Glimpse") -> Vector | None:
        """Return the camera's rotation vector since an earlier frame, by the background."""
        turn = self.odometry.turn_since(earlier.odometry)
        return None if turn is None else rotation_vector(turn).round(9)

    def target_turn_since(self, earlier: "Glimpse") -> Vector | None:
        """Return the same by the target, were it still; None unless both have the same."""
        right, up = np.radians(np.subtract(self.location_deg, earlier.location_deg))
        seen = self.target_id == earlier.target_id != 0 and any(earlier.location_deg)
        return np.array([-up, -right, 0]) if seen else None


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
