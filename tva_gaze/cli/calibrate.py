"""`tva-gaze calibrate`: measures a live head by a few small moves."""

import math
import sys
from argparse import Namespace
from pathlib import Path
from statistics import median

from ..bringup import findings
from ..bringup.probe import Probe, probing
from ..core.errors import InputError
from ..core.yaml_io import user_path
from ..head.calibration import SWING, Measurement, Recording, gentle, require_texture, stops
from ..head.control import Controller
from ..head.goal import AHEAD, Goal
from ..head.kinematics import Vector
from ..media.writing import write_file
from ..ros.arguments import split_pairs
from ..ros.outputs import Output
from ..settings import Settings, inline_yaml

_FIRST_IMAGE_S = 2.5
_REST_S = 0.6
_MOVE_S = 8.0
_OTHER_CLOCK_S = 1.0


def _require_alone(probe: Probe) -> None:
    """Refuse while a `pan_tilt` of any namespace commands this head."""
    for name in probe.settings.command_topics.values():
        publishers = probe.get_publishers_info_by_topic(probe.resolve_topic_name(name))
        if any(publisher.node_name == "pan_tilt" for publisher in publishers):
            raise InputError("pan_tilt is running and would fight these moves: end its launch")


def _require_ready(probe: Probe) -> None:
    judged = [*findings.joints(probe), *findings.commands(probe)]
    if probe.shot is None:
        judged += findings.camera(probe)
    if faults := [text for level, text in judged if level == findings.FAULT]:
        raise InputError("; ".join(faults))
    _require_alone(probe)


def _agrees() -> bool:
    print(
        f"The head will turn slowly, {math.degrees(SWING):.0f} degrees to each side on each joint."
    )
    print("Is it free to move? [y/N] ", end="", flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _record(probe: Probe, shift_s: float) -> Recording:
    """Make the moves, under the same guards as `pan_tilt`."""
    recording, output = Recording(probe.head), Output(probe)
    joints, probe.estimate = probe.joints, None  # the controller makes its own
    controller = Controller(gentle(probe.head), probe.settings.command, 0.1, joints=joints)
    place: Vector | None = None

    def step() -> None:
        now_s = probe.now_s()
        if place is not None:
            controller.look(now_s, Goal(now_s, place, AHEAD))
        command = controller.step(now_s)
        output.send(command)
        if command and command.plan not in recording.plans:
            recording.plans.append(command.plan)

    def note_angles() -> None:
        if (angles := joints.angles(joints.newest_s)) is not None:
            recording.add_angles(joints.newest_s, angles)

    probe.feed.listeners.append(
        lambda shot: recording.add_frame(shot.stamp_s + shift_s, shot.image)
    )
    probe.every(1 / probe.settings.command.rate_hz, step)
    probe.every(0.005, note_angles)
    probe.loop.spin(1.0)  # for the controller to discover the new publisher
    try:
        for place in stops(probe.head, joints.latest()):  # noqa: B007 (`step` reads it)
            _require_alone(probe)
            probe.loop.spin(_REST_S)
            probe.loop.spin(_MOVE_S, until=lambda: controller.settled or controller.fault)
            if controller.fault:
                raise InputError(controller.fault)
        probe.loop.spin(2 * _REST_S)
    finally:
        place = None
        controller.release()
        probe.loop.spin(1.0, until=lambda: not controller.moving)
    return recording


def _report(found: Measurement, offset_s: float) -> None:
    print(f"Signs of pan and tilt  {found.signs[0]:+d}, {found.signs[1]:+d}")
    print(f"Camera's roll          {found.roll_deg:.1f} degrees")
    print(f"Field of view          {found.fov_deg:.1f} degrees")
    print(f"Stamps' offset         {offset_s * 1000:+.0f} ms")
    print(f"Servos' lag            {found.servo_lag_s * 1000:.0f} ms")


def _measure(probe: Probe, agreed: bool) -> Settings:
    """Ask, move, fit and report; return the settings with what was found."""
    probe.loop.spin(_FIRST_IMAGE_S, until=lambda: probe.leads_s)
    _require_ready(probe)
    if probe.shot is None or not probe.leads_s:
        raise InputError("no image came together with a joint state")
    require_texture(probe.shot.image)
    stops(probe.head, probe.joints.latest())  # refuses before asking
    lead_s, settings = median(probe.leads_s), probe.settings
    if not (agreed or _agrees()):
        raise InputError("nothing moved: answer y, or give --yes")
    shift_s = -lead_s if abs(lead_s) > _OTHER_CLOCK_S else 0.0
    found = _record(probe, shift_s).fit(probe.shot.camera)
    offset_s = settings.camera.stamp_offset_s + shift_s + found.stamp_offset_s
    _report(found, offset_s)
    stated_deg = probe.shot.camera.fov_deg[0]
    if not probe.notes and abs(found.fov_deg / stated_deg - 1) > 0.05:
        print(f"Check the camera's calibration: it says {stated_deg:.1f} degrees, and prevails.")
    head = {
        "signs": found.signs,
        "mount_rpy_deg": (round(found.roll_deg, 2), *settings.head.mount_rpy_deg[1:]),
        "servo_lag_s": round(found.servo_lag_s, 3),
    }
    camera = {"fov_deg": round(found.fov_deg, 2), "stamp_offset_s": round(offset_s, 3)}
    return settings.updated({"head": head, "camera": camera})


def _pairs(path: Path, given: list[str]) -> list[str]:
    """Return the arguments under which a file that is to be replaced keeps all its other values."""
    if not path.exists():
        return given
    pairs, defaults = split_pairs(given), {name: value for name, _, value in Settings().walk()}
    config = pairs.pop("config", "")
    # What another configuration leaves at its default, such as the limits, is not its say.
    stated = [
        f"{name}:={value if isinstance(value, str) else inline_yaml(value)}"
        for name, _, value in Settings.load(config).walk()
        if value != defaults[name]
    ]
    return [f"config:={path.absolute()}", *stated, *(f"{n}:={v}" for n, v in pairs.items())]


def calibrate(arguments: Namespace) -> int:
    """Measure the head, and write a configuration."""
    path = user_path(arguments.out)
    if path.exists() and not arguments.overwrite:
        raise InputError(f"{path} exists: give another --out, or --overwrite")
    if not path.parent.is_dir():
        raise InputError(f"{path.parent} is not a folder")
    with probing(_pairs(path, arguments.pairs)) as probe:
        write_file(path, _measure(probe, arguments.yes).to_yaml().encode())
    print(f"Wrote {path}. Next: tva-gaze launch robot config:={path}")
    return 0
