"""Why an object won or lost."""

from dataclasses import dataclass

import numpy as np

from ..objects import ProtoObject
from ..records import FEATURES, Array
from ..tva import sensory_evidence
from .task import Task


@dataclass(frozen=True)
class Reason:
    """One feature of one object."""

    feature: str
    value: str
    evidence: float | None
    """The best among the feature's required entries, or else its others; None if it has none."""
    share: float
    """Of the object's weight."""
    failed: bool
    """This feature keeps the object from matching."""


def explain(objects: Array, index: int, winner_index: int, task: Task) -> tuple[str, list[Reason]]:
    """Return a verdict on one object of a priority map, and a reason for each feature."""
    one = ProtoObject.from_record(objects[index])
    evidence = sensory_evidence(objects[index : index + 1].copy(), task.table)[0]
    reasons = []
    for feature in FEATURES:
        own = [
            (e.required, value)
            for e, value in zip(task.entries, evidence, strict=True)
            if e.feature == feature
        ]
        required, best = max(own, default=(False, None))
        value = ", ".join(f"{number:.2f}" for number in np.atleast_1d(getattr(one, feature)))
        reasons.append(
            Reason(
                feature,
                "none" if feature == "direction" and not one.dynamic else value,
                None if best is None else float(best),
                one.contributions[feature] / one.weight if one.weight else 0.0,
                bool(required and best is not None and best < task.min_match),
            )
        )
    if index == winner_index:
        return "wins: the heaviest object that matches", reasons
    if failed := [reason.feature for reason in reasons if reason.failed]:
        return f"does not match: {' and '.join(failed)} below min_match {task.min_match:g}", reasons
    return f"matches, but the winner weighs {objects['weight'][winner_index]:.2f}", reasons
