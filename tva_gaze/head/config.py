"""The parameters of the head and of its commands."""

from dataclasses import dataclass

from ..core.errors import InputError
from ..core.schema import Section, parameter


@dataclass(frozen=True)
class HeadConfig(Section):
    """The head. Pairs are pan, then tilt; angles are the joints' own."""

    joints: tuple[str, ...] = parameter(
        ("pan_joint", "tilt_joint"), "", "Names of the joints", length=2
    )
    signs: tuple[int, ...] = parameter(
        (1, 1),
        "",
        "1 if positive pan looks left or positive tilt down, else -1",
        choices=(1, -1),
        length=2,
    )
    zero_offsets: tuple[float, ...] = parameter(
        (0.0, 0.0), "rad", "Joint angles that look straight ahead", (-7, 7), length=2
    )
    mount_rpy_deg: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0),
        "degrees",
        "Roll, pitch and yaw of the camera on the tilt link (REP 103)",
        (-180, 180),
        length=3,
    )
    pan_limits: tuple[float, ...] = parameter(
        (-1.3, 1.3), "rad", "Lowest and highest pan", (-7, 7), length=2
    )
    tilt_limits: tuple[float, ...] = parameter(
        (-0.6, 0.6), "rad", "Lowest and highest tilt", (-7, 7), length=2
    )
    limit_margin: float = parameter(0.05, "rad", "Distance kept from the limits", (0.01, 1))
    max_speed: float = parameter(1.6, "rad/s", "Speed limit of each joint", (0.05, 20))
    max_acceleration: float = parameter(
        12.0, "rad/s^2", "Acceleration limit of each joint", (0.1, 200)
    )
    servo_lag_s: float = parameter(
        0.07,
        "s",
        "How far the joints trail a moving command; pursuit starts from this and adapts",
        (0, 1),
    )

    encoders: bool = parameter(
        True, "", "The head has joint states; if not, they are estimated from its commands"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("pan_limits", "tilt_limits"):
            low, high = getattr(self, name)
            if high - low <= 2 * self.limit_margin:
                raise InputError(
                    f"head.{name} must be [low, high], more than twice head.limit_margin apart"
                )
        if len(set(self.joints) - {""}) != 2:
            raise InputError("head.joints must name two different joints")
        if max(map(abs, self.mount_rpy_deg[1:])) > 80:
            raise InputError("the pitch and yaw of head.mount_rpy_deg must be within 80 degrees")


@dataclass(frozen=True)
class CommandConfig(Section):
    """What `pan_tilt` sends."""

    type: str = parameter(
        "trajectory",
        "",
        "JointTrajectory; Float64MultiArray; a Float64 on each joint's topic; "
        "FLIR's JointState; PointStamped",
        choices=("trajectory", "array", "float", "flir", "point"),
    )
    rate_hz: float = parameter(
        50.0, "Hz", "Rate of every type but `trajectory`, while the head moves", (5, 200)
    )
    tilt_first: bool = parameter(False, "", "The forward controller lists tilt before pan")
    point_frame: str = parameter(
        "base_link", "", "Frame of the look-at point, in which the head at zero looks along x"
    )
    point_origin_m: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0), "m", "Position of the camera in that frame", (-100, 100), length=3
    )
    point_range_m: float = parameter(3.0, "m", "Distance of the look-at point", (0.1, 1000))
    stale_s: float = parameter(
        0.4, "s", "Silence of saccades or joint states after which the head holds still", (0.1, 5)
    )
    max_age_s: float = parameter(
        1.2, "s", "Age of an image beyond which the head does not act on it", (0.1, 10)
    )

    @property
    def streamed(self) -> bool:
        """Tell whether the head takes one point at a time, and not a whole plan."""
        return self.type != "trajectory"
