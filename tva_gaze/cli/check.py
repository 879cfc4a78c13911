"""`tva-gaze check`: looks at a live robot and moves nothing."""

from argparse import Namespace

from ..bringup import findings
from ..bringup.probe import probing

_JUDGES = findings.camera, findings.joints, findings.stamps, findings.commands


def check(arguments: Namespace) -> int:
    """Print the findings; return 1 if any is a fault."""
    with probing(arguments.pairs) as probe:
        found = [finding for judge in _JUDGES for finding in judge(probe)]
    for level, text in found:
        print(f"{level:6}{text}")
    return int(any(level == findings.FAULT for level, _ in found))
