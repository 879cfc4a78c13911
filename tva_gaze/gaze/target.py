"""The target as one image shows it, for other programs."""

from typing import NamedTuple

import numpy as np

from ..head.kinematics import Vector
from ..model.boxes import centre_and_size
from ..model.camera import Box
from .selection import Decision
from .view import View


class Target(NamedTuple):
    """What the message of this name holds."""

    id: int
    box: Box
    direction: Vector
    """Of the box's centre: a unit vector in the optical frame."""
    coasting: bool
    confidence: float
    label: str
    score: float
    """Of the detection that covers it now, or 0."""


def target_of(decision: Decision, view: View, likeness: float) -> Target | None:
    """Return the target; None without one, and while it is lost or out of view."""
    if decision.box is None:
        return None
    rows = np.flatnonzero(decision.objects["id"] == decision.target_id)
    return Target(
        decision.target_id,
        decision.box,
        view.camera.rays(centre_and_size(decision.box)[0])[0],
        not len(rows),
        likeness,
        decision.target_label,
        float(decision.labels.scores[rows].max(initial=0)),
    )
