"""What a probe has found wrong with a robot's set-up, each fault with its fix."""

import math
from collections.abc import Iterator
from statistics import median
from typing import Any

from ..media.images import is_grey
from ..media.timing import MAX_RATE_HZ, MIN_RATE_HZ
from ..ros.arguments import ALIASES
from ..ros.feed import NOTABLE_LOSS, Shot, silence_cause
from ..ros.outputs import COMMAND_TYPES
from ..settings import CameraConfig
from .probe import Probe

OK, NOTE, FAULT = "ok", "note", "FAULT"
Finding = tuple[str, str]
_MAX_LATE_S, _MAX_EARLY_S = 0.25, 0.15
_JOINT_WORDS = ("pan", "yaw", "head_1"), ("tilt", "pitch", "head_2")


def _alternatives(probe: Probe, kind: str, parameter: str, topic: str) -> str:
    """Return, as arguments to try, the other topics of a type that have someone at the far end."""
    argument = next((short for short, full in ALIASES.items() if full == parameter), parameter)
    count = probe.count_subscribers if "command" in parameter else probe.count_publishers
    others = [
        f"{argument}:={name}"
        for name, kinds in probe.get_topic_names_and_types()
        if name != topic and kinds[0].endswith(f"/{kind}") and count(name)
    ]
    return f"try {' or '.join(others)}" if others else ""


def _stream(probe: Probe, shot: Shot) -> Iterator[Finding]:
    feed, clock, topic = probe.feed, probe.feed.clock, probe.feed.topic
    rate_hz, loss = 1 / (clock.period_s or math.inf), clock.lost / (clock.lost + clock.frames)
    size = f"{shot.camera.width}x{shot.camera.height}"
    qos = "reliable" if feed.reliable else "best effort"
    yield OK, f"{topic}: {size} {feed.format}, {rate_hz:.1f} Hz, {qos}, {loss:.0%} lost"
    if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
        yield FAULT, f"{topic}: set the camera to between {MIN_RATE_HZ:g} and {MAX_RATE_HZ:g} Hz"
    if loss > NOTABLE_LOSS:
        fix = "publish it reliably, or give the camera fastdds_shm.xml (docs/robot.md)"
        yield FAULT, f"{topic} loses frames: {fix}"
    if len(publishers := _publishers(probe, topic)) > 1:
        yield NOTE, f"{topic} has several publishers, and needs one: {' and '.join(publishers)}"
    if is_grey(shot.image):
        yield NOTE, f"{topic} is grey: colour words will match nothing"
    if clock.by_arrival:
        fix = "mend the driver, or run `tva-gaze calibrate` to measure its delay"
        yield FAULT, f"{topic} has zero or repeated stamps: {fix}"


def _calibration(probe: Probe, shot: Shot) -> Finding:
    config, topic = probe.settings.camera, probe.feed.info_topic
    if not probe.notes:
        wide_deg = shot.camera.fov_deg[0]
        return OK, f"{config.calibration or topic}: calibrated, {wide_deg:.1f} degrees wide"
    if config.fov_deg != CameraConfig.fov_deg:
        return NOTE, f"{topic}: {probe.notes[-1]}"
    fix = _alternatives(probe, "CameraInfo", "topics.camera_info", topic)
    return FAULT, f"{topic}: {probe.notes[-1]}; {fix or 'set fov:=, or run `tva-gaze calibrate`'}"


def camera(probe: Probe) -> Iterator[Finding]:
    """Judge the images and their calibration."""
    if "skipped" in probe.problems:
        yield FAULT, f"{probe.feed.topic}: {probe.problems['skipped']}"
    if probe.shot:
        yield from _stream(probe, probe.shot)
        yield _calibration(probe, probe.shot)
    elif not probe.feed.clock.frames:
        yield FAULT, silence_cause(probe, probe.feed.topic, probe.settings.compressed)


def _likely_joints(names: list[str]) -> str:
    pan, tilt = (
        next((name for name in names if any(word in name.lower() for word in words)), None)
        for words in _JOINT_WORDS
    )
    return f"try 'head.joints:=[{pan}, {tilt}]'" if pan and tilt else "set head.joints"


def _publishers(probe: Probe, topic: str) -> list[str]:
    return [publisher.node_name for publisher in probe.get_publishers_info_by_topic(topic)]


def _second_publisher(probe: Probe, topic: str) -> str:
    """Several may share the topic, as long as one alone reports each joint of the head."""
    publishers, layouts = _publishers(probe, topic), probe.joints.layouts
    twice = any(sum(name in names for names in layouts) > 1 for name in probe.head.joints)
    if len(publishers) > 1 and (twice or len(publishers) > len(layouts) == 1):
        names = " and ".join(publishers)
        return f"a second publisher reports the head's joints: stop one of {names}"
    return probe.joints.contested


def _joint_states(probe: Probe) -> Finding:
    topic, head = probe.resolve_topic_name(probe.settings.topics.joint_states), probe.head
    names = sorted(
        set().union(*probe.joints.layouts), key=lambda name: ("head" not in name.lower(), name)
    )
    wanted, age_s = " and ".join(head.joints), probe.joints_age_s()
    if not names:
        fix = _alternatives(probe, "JointState", "topics.joint_states", topic)
        return FAULT, f"no joint states on {topic}; {fix or 'is the driver of the head running?'}"
    if missing := " or ".join(name for name in head.joints if name not in names):
        fix = _likely_joints(names)
        return FAULT, f"{topic} has {', '.join(names[:20])}, but not {missing}; {fix}"
    if not math.isfinite(age_s):
        return FAULT, f"{topic} has no usable positions of {wanted}, or its stamps stand still"
    if abs(age_s) > probe.settings.command.stale_s:
        simulated = probe.count_publishers("/clock")
        fix = "try use_sim_time:=true" if simulated else "synchronise the clocks"
        return FAULT, f"{topic}: the newest stamp is {age_s:.2f} s old; {fix}"
    if trouble := probe.joints.implausible or _second_publisher(probe, topic):
        return FAULT, f"{topic}: {trouble}"
    return OK, f"{topic}: {wanted}; limits {head.pan_limits} and {head.tilt_limits}"


def joints(probe: Probe) -> Iterator[Finding]:
    """Judge the joint states, their clock against this machine's, and the robot's description."""
    estimated = NOTE, "no joint states: the pose is estimated from the commands and the images"
    yield _joint_states(probe) if probe.head.encoders else estimated
    if "description" in probe.problems:
        yield FAULT, probe.problems["description"]


def stamps(probe: Probe) -> Iterator[Finding]:
    """Judge the images' stamps against the joint states' clock."""
    if not probe.leads_s:
        return
    lead_s, settings = median(probe.leads_s), probe.settings
    apart = f"{abs(lead_s) * 1000:.0f} ms {'behind' if lead_s < 0 else 'ahead of'}"
    text = f"{probe.feed.topic}: stamps are {apart} the joint states on arrival"
    # Once an offset has been measured, what remains is the camera's true delay.
    latest_s = settings.command.max_age_s if settings.camera.stamp_offset_s else _MAX_LATE_S
    if -latest_s <= lead_s <= _MAX_EARLY_S:
        yield OK, text
    else:
        fix = "`tva-gaze calibrate` tells delay from a wrong clock, and sets camera.stamp_offset_s"
        yield FAULT, f"{text}; {fix}"


def _refusal(probe: Probe, listeners: list[Any]) -> str:
    """Return why a joint_trajectory_controller would refuse every command, or nothing."""
    for listener in listeners:
        values = probe.parameters_of(listener, "joints", "allow_partial_joints_goal")
        theirs = list(values[0].string_array_value) if len(values) == 2 else []
        has = f"{listener.node_name} has the joints {', '.join(theirs)}"
        if theirs and set(probe.head.joints) - set(theirs):
            return f"{has}; {_likely_joints(theirs)}"
        if len(theirs) > 2 and not values[1].bool_value:
            return f"{has}, and refuses commands for two: set its allow_partial_joints_goal"
    return ""


def commands(probe: Probe) -> Iterator[Finding]:
    """Judge whether anything would hear the commands."""
    kind = COMMAND_TYPES[probe.settings.command.type].__name__
    for parameter, name in probe.settings.command_topics.items():
        topic = probe.resolve_topic_name(name)
        listeners = probe.get_subscriptions_info_by_topic(topic)
        heard = {listener.topic_type.rpartition("/")[2] for listener in listeners}
        if kind in heard:
            refusal = _refusal(probe, listeners) if kind == "JointTrajectory" else ""
            heeded = OK, f"{topic}: something listens for {kind}"
            yield (FAULT, f"{topic}: {refusal}") if refusal else heeded
        elif heard:
            yield FAULT, f"{topic} takes {heard.pop()}, not {kind}: set command.type"
        else:
            fix = _alternatives(probe, kind, parameter, topic)
            yield FAULT, f"nothing listens to {topic}; {fix or 'is the controller active?'}"
