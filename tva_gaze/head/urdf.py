"""Joint limits from the robot's own description."""

import math
from xml.etree import ElementTree

from ..core.errors import InputError
from ..core.schema import as_number
from .config import HeadConfig


def stricter_limits(head: HeadConfig, urdf: str) -> HeadConfig:
    """Return `head` with, for each limit, the stricter of its own and the URDF's."""
    try:
        joints = {
            joint.get("name"): joint
            for joint in ElementTree.fromstring(urdf.strip()).findall("joint")
        }
    except ElementTree.ParseError as error:
        raise InputError(f"robot_description is not valid XML: {error}") from None
    changes: dict[str, object] = {}
    speed = head.max_speed
    for name, key in zip(head.joints, ("pan_limits", "tilt_limits"), strict=True):
        if name not in joints:
            continue
        low, high = getattr(head, key)
        bounds = (
            ("limit", "lower", "upper"),
            ("safety_controller", "soft_lower_limit", "soft_upper_limit"),
        )
        for tag, lower, upper in bounds:
            for element in joints[name].findall(tag):
                speed = min(
                    speed,
                    as_number(f"{name}'s velocity", element.get("velocity", 0), 0) or math.inf,
                )
                if joints[name].get("type") != "continuous":
                    low = max(low, as_number(f"{name}'s {lower}", element.get(lower, low)))
                    high = min(high, as_number(f"{name}'s {upper}", element.get(upper, high)))
        changes[key] = low, high
    try:
        return head.updated({**changes, "max_speed": speed})
    except InputError as error:
        raise InputError(f"robot_description leaves the head no room: {error}") from None
