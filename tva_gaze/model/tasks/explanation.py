"""Why an object won or lost."""

from dataclasses import dataclass

import numpy as np

from ..objects import ProtoObject
from ..records import FEATURES, Array
from ..tva import sensory_evidence
from .labels import LABEL, Labels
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


def _reason(
    feature: str, value: str, own: list[tuple[bool, float]], share: float, min_match: float
) -> Reason:
    required, best = max(own, default=(False, None))
    failed = bool(required and best is not None and best < min_match)
    return Reason(feature, value, None if best is None else float(best), share, failed)


def explain(
    objects: Array, index: int, winner_index: int, task: Task, labels: Labels | None = None
) -> tuple[str, list[Reason]]:
    """Return a verdict on one object of a priority map, and a reason for each feature.

    The class is among them if the object has one in `labels`, or if the task asks for one.
    """
    one = ProtoObject.from_record(objects[index])
    evidence = sensory_evidence(objects[index : index + 1].copy(), task.table)[0]
    entries, reasons = [entry for entry in task.entries if not entry.label], []
    shares = {name: part / (one.weight or 1) for name, part in one.contributions.items()}
    for feature in FEATURES:
        own = [
            (e.required, v) for e, v in zip(entries, evidence, strict=True) if e.feature == feature
        ]
        value = ", ".join(f"{number:.2f}" for number in np.atleast_1d(getattr(one, feature)))
        value = "none" if feature == "direction" and not one.dynamic else value
        reasons.append(_reason(feature, value, own, shares[feature], task.min_match))
    labels = labels or Labels.none(len(objects))
    if labels.names[index] or task.label_entries:
        own = [(e.required, labels.evidence(e.label)[index]) for e in task.label_entries]
        share = max(1 - sum(shares.values()), 0.0) if any(value for _, value in own) else 0.0
        reasons.append(_reason(LABEL, labels.names[index] or "none", own, share, task.min_match))
    if task.example and index == winner_index:
        return "wins: it looks most like the taught picture", reasons
    if index == winner_index:
        return "wins: the heaviest object that matches", reasons
    if failed := [reason.feature for reason in reasons if reason.failed]:
        return f"does not match: {' and '.join(failed)} below min_match {task.min_match:g}", reasons
    if task.example and not one.match:
        return "does not match: it does not look like the taught picture", reasons
    return f"matches, but the winner weighs {objects['weight'][winner_index]:.2f}", reasons
