"""What a probe has found wrong with a robot's set-up, each fault with its fix."""

import math
from collections.abc import Iterator
from statistics import median

from ..media.images import is_grey
from ..media.timing import MAX_RATE_HZ, MIN_RATE_HZ
from .feed import silence_cause
from .outputs import COMMAND_TYPES
from .probe import Probe

OK, NOTE, FAULT = "ok", "note", "FAULT"
Finding = tuple[str, str]
_MAX_LOSS = 0.05
_MAX_LATE_S, _MAX_EARLY_S = 0.25, 0.15


def _alternatives(
    probe: Probe, kind: str, argument: str, topic: str, listened: bool = False
) -> str:
    count = probe.count_subscribers if listened else probe.count_publishers
    others = [
        n
        for n, kinds in probe.get_topic_names_and_types()
        if n != topic and kinds[0].endswith(f"/{kind}") and count(n)
    ]
    return f"; try {' or '.join(f'{argument}:={name}' for name in others)}" if others else ""


def camera(probe: Probe) -> Iterator[Finding]:
    """Judge the images and their calibration."""
    feed, shot, settings = probe.feed, probe.shot, probe.settings
    if "skipped" in probe.problems:
        yield FAULT, f"{feed.topic}: {probe.problems['skipped']}"
    if shot is None:
        if not feed.clock.frames:
            yield FAULT, silence_cause(probe, feed.topic, settings.compressed)
        return
    clock, size = feed.clock, f"{shot.camera.width}x{shot.camera.height}"
    rate_hz, loss = 1 / (clock.period_s or math.inf), clock.lost / (clock.lost + clock.frames)
    qos = "reliable" if feed.reliable else "best effort"
    yield OK, f"{feed.topic}: {size} {feed.format}, {rate_hz:.1f} Hz, {qos}, {loss:.0%} lost"
    if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
        yield (
            FAULT,
            f"{feed.topic}: set the camera to between {MIN_RATE_HZ:g} and {MAX_RATE_HZ:g} Hz",
        )
    if loss > _MAX_LOSS:
        yield (
            FAULT,
            (
                f"{feed.topic} loses frames: publish it reliably, "
                "or give the camera fastdds_shm.xml (docs/robot.md)"
            ),
        )
    if is_grey(shot.image):
        yield NOTE, f"{feed.topic} is grey: colour words will match nothing"
    if clock.by_arrival:
        yield (
            FAULT,
            (
                f"{feed.topic} has zero or repeated stamps: mend the driver, "
                "or run `tva-gaze calibrate` to measure its delay"
            ),
        )
    info = probe.resolve_topic_name(settings.info_topic)
    if not probe.notes:
        yield (
            OK,
            (
                f"{settings.camera.calibration or info}: calibrated, "
                f"{shot.camera.fov_deg[0]:.1f} degrees wide"
            ),
        )
    else:
        measured = settings.camera.fov_deg != type(settings.camera).fov_deg
        hint = (
            _alternatives(probe, "CameraInfo", "camera_info", info)
            or "; set fov:=, or run `tva-gaze calibrate`"
        )
        yield (
            (NOTE, f"{info}: {probe.notes[-1]}")
            if measured
            else (FAULT, f"{info}: {probe.notes[-1]}{hint}")
        )


def joints(probe: Probe) -> Iterator[Finding]:
    """Judge the joint states, and their clock against this machine's."""
    topic, wanted = probe.resolve_topic_name(probe.settings.topics.joint_states), probe.head.joints
    if not probe.joint_names:
        hint = (
            _alternatives(probe, "JointState", "joint_states", topic)
            or "; is the head's driver running?"
        )
        yield FAULT, f"no joint states on {topic}{hint}"
    elif missing := [name for name in wanted if name not in probe.joint_names]:
        names = sorted(probe.joint_names, key=lambda name: ("head" not in name.lower(), name))
        guess = [
            next((n for n in names if any(w in n.lower() for w in words)), None)
            for words in (("pan", "yaw", "head_1"), ("tilt", "pitch", "head_2"))
        ]
        hint = f"try 'head.joints:=[{guess[0]}, {guess[1]}]'" if all(guess) else "set head.joints"
        yield FAULT, f"{topic} has {', '.join(names[:20])}, but not {' or '.join(missing)}; {hint}"
    elif not math.isfinite(age_s := probe.now_s() - probe.joints.newest_s):
        yield (
            FAULT,
            f"{topic} has no usable positions of {' and '.join(wanted)}, or its stamps stand still",
        )
    elif abs(age_s) > probe.settings.command.stale_s:
        fix = (
            "try use_sim_time:=true"
            if probe.count_publishers("/clock")
            else "synchronise the clocks"
        )
        yield (
            FAULT,
            f"{topic}: the newest stamp is {age_s:.2f} s behind this machine's clock; {fix}",
        )
    else:
        yield (
            OK,
            (
                f"{topic}: {' and '.join(wanted)}; "
                f"limits {probe.head.pan_limits} and {probe.head.tilt_limits}"
            ),
        )
    if "description" in probe.problems:
        yield FAULT, probe.problems["description"]


def stamps(probe: Probe) -> Iterator[Finding]:
    """Judge the images' stamps against the joint states' clock."""
    if probe.leads_s:
        lead_s = median(probe.leads_s)
        text = (
            f"{probe.feed.topic}: stamps are {abs(lead_s) * 1000:.0f} ms "
            f"{'behind' if lead_s < 0 else 'ahead of'} the joint states on arrival"
        )
        fine = -_MAX_LATE_S <= lead_s <= _MAX_EARLY_S
        if fine or (
            probe.settings.camera.stamp_offset_s and -probe.settings.command.max_age_s < lead_s < 0
        ):
            yield OK, text
        else:
            yield (
                FAULT,
                (
                    f"{text}; `tva-gaze calibrate` tells delay from a wrong clock, "
                    "and sets camera.stamp_offset_s"
                ),
            )


def commands(probe: Probe) -> Iterator[Finding]:
    """Judge whether anything would hear the commands."""
    settings = probe.settings
    kind = COMMAND_TYPES[settings.command.type].__name__
    for argument, name in list(
        {
            "command": settings.topics.command,
            "topics.tilt_command": settings.topics.tilt_command,
        }.items()
    )[: 1 + (kind == "Float64")]:
        topic = probe.resolve_topic_name(name)
        heard = {
            info.topic_type.rpartition("/")[2]
            for info in probe.get_subscriptions_info_by_topic(topic)
        }
        if kind in heard:
            yield OK, f"{topic}: something listens for {kind}"
        elif heard:
            yield FAULT, f"{topic} takes {heard.pop()}, not {kind}: set command.type"
        else:
            hint = (
                _alternatives(probe, kind, argument, topic, listened=True)
                or "; is the controller active?"
            )
            yield FAULT, f"nothing listens to {topic}{hint}"
