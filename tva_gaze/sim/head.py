"""The virtual head: servos and a late camera in a world, on simulated time."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..core.errors import InputError
from ..model.records import Array
from .optics import Lens, Renderer
from .servo import Mechanics, Servos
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
    mechanics: Mechanics = Mechanics()
    delivery_s: float = 0.0
    """Time that a command takes to reach the controller."""
    stated_fov_deg: float = 0.0
    """What the camera says of its lens, if not the truth."""
    reports: str = "radians"
    """What the joint states hold: radians, degrees, the command, zeros, or nothing at all."""
    zeros_rate_hz: float = 0.0
    """Of a second publisher of joint states."""
    freezes_s: float = math.inf
    """From when the camera repeats one picture under new stamps."""
    odd_stamps_s: tuple[tuple[int, float], ...] = ()
    """Single frames, by number, and the errors of their stamps."""


class VirtualHead:
    """Call `advance`, then take what has gathered in `frames` and `joint_states`."""

    def __init__(self, world: World, build: Build) -> None:
        self.world, self.build = world, build
        self.servos = Servos(build.joints, build.servo_lag_s, build.start, build.mechanics)
        self.time_s = 0.0
        self.filming = True
        self.frames: deque[tuple[float, Array]] = deque(maxlen=8)
        self.joint_states: deque[tuple[float, Array]] = deque(maxlen=100)
        self._render = Renderer(world, build.lens)
        self._in_transit: deque[tuple[float, Array, Array]] = deque()
        self._filmed: deque[tuple[float, Array]] = deque(maxlen=512)
        self._frame_count = self._joint_count = self._zeros_count = 0
        self._commands: deque[tuple[float, Callable[[], None]]] = deque()
        self._picture: Array | None = None
        self.refused = 0

    @property
    def bearing(self) -> Array:
        """Return where the camera truly points, in degrees to the right and up."""
        turned = -np.degrees(self.servos.load) * self.build.signs
        return np.asarray(turned + np.array([self.world.base_turn_deg(self.time_s), 0]))

    def bearing_at(self, time_s: float) -> Array:
        """Return where the camera pointed in the recent image that is nearest to a time."""
        return min(self._filmed, key=lambda shot: abs(shot[0] - time_s))[1]

    def deliver(self, command: Callable[[], None]) -> None:
        """Send off a call of `servos`, which takes effect after the delivery time."""
        self._commands.append((self.time_s + self.build.delivery_s, command))
        self._take_commands()

    def _take_commands(self) -> None:
        while self._commands and self._commands[0][0] <= self.time_s + 1e-9:
            try:
                self._commands.popleft()[1]()
            except InputError:
                self.refused += 1

    def _report_joints(self) -> None:
        build, servos = self.build, self.servos
        if build.reports != "nothing":
            factor = {"degrees": 180 / math.pi, "zeros": 0}.get(build.reports, 1)
            positions = servos.command() if build.reports == "command" else servos.positions
            self.joint_states.append((self.time_s, positions * factor))
        if self.time_s * build.zeros_rate_hz > self._zeros_count:
            self._zeros_count += 1
            self.joint_states.append((self.time_s + 0.003, np.zeros(2)))

    def advance(self, time_s: float) -> None:
        """Run the simulation up to `time_s`."""
        build = self.build
        while self.time_s < time_s:
            frame_s = self._frame_count / build.frame_rate_hz
            joint_s = self._joint_count / build.joint_rate_hz
            self.time_s = min(self.time_s + _STEP_S, time_s, frame_s, joint_s)
            self.servos.advance(self.time_s)
            self._take_commands()
            if self.time_s == joint_s:
                self._joint_count += 1
                self._report_joints()
            if self.time_s == frame_s:
                self._frame_count += 1
                self._in_transit.append((frame_s, self.bearing, np.degrees(self.servos.velocities)))
        due = []
        while self._in_transit and self._in_transit[0][0] + build.camera_delay_s <= time_s:
            due.append(self._in_transit.popleft())
        for shot in due[-2:] * self.filming:
            if self._picture is None or shot[0] < build.freezes_s:
                self._picture = self._render(*shot)
            self._filmed.append(shot[:2])
            odd_s = dict(build.odd_stamps_s).get(round(shot[0] * build.frame_rate_hz), 0)
            self.frames.append((shot[0] + build.stamp_error_s + odd_s, self._picture))
