"""The virtual head: servos and a late camera in a world, on simulated time."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from ..model.records import Array
from .optics import Lens, Renderer
from .servo import Servos
from .world import World

_STEP_S = 0.005


@dataclass(frozen=True)
class Build:
    """The head's true properties, which the controller is not told."""

    lens: Lens = Lens()
    joints: tuple[str, ...] = ("pan_joint", "tilt_joint")
    signs: tuple[int, int] = (1, 1)
    start: tuple[float, float] = (0.0, 0.0)
    servo_lag_s: float = 0.08
    frame_rate_hz: float = 30.0
    joint_rate_hz: float = 100.0
    camera_delay_s: float = 0.1
    stamp_error_s: float = 0.0


class VirtualHead:
    """Call `advance`, then take what has gathered in `frames` and `joint_states`."""

    def __init__(self, world: World, build: Build) -> None:
        self.world, self.build = world, build
        self.servos = Servos(build.joints, build.servo_lag_s, build.start)
        self.time_s = 0.0
        self.filming = True
        self.frames: deque[tuple[float, Array]] = deque(maxlen=8)
        self.joint_states: deque[tuple[float, Array]] = deque(maxlen=100)
        self._render = Renderer(world, build.lens)
        self._in_transit: deque[tuple[float, Array, Array]] = deque()
        self._frame_count = self._joint_count = 0

    @property
    def bearing(self) -> Array:
        """Return where the camera truly points, in degrees to the right and up."""
        turned = -np.degrees(self.servos.positions) * self.build.signs
        return np.asarray(turned + np.array([self.world.base_turn_deg(self.time_s), 0]))

    def advance(self, time_s: float) -> None:
        """Run the simulation up to `time_s`."""
        build = self.build
        while self.time_s < time_s:
            frame_s = self._frame_count / build.frame_rate_hz
            joint_s = self._joint_count / build.joint_rate_hz
            self.time_s = min(self.time_s + _STEP_S, time_s, frame_s, joint_s)
            self.servos.advance(self.time_s)
            if self.time_s == joint_s:
                self._joint_count += 1
                self.joint_states.append((joint_s, self.servos.positions))
            if self.time_s == frame_s:
                self._frame_count += 1
                self._in_transit.append((frame_s, self.bearing, np.degrees(self.servos.velocities)))
        due = []
        while self._in_transit and self._in_transit[0][0] + build.camera_delay_s <= time_s:
            due.append(self._in_transit.popleft())
        for shot in due[-2:] * self.filming:
            self.frames.append((shot[0] + build.stamp_error_s, self._render(*shot)))
