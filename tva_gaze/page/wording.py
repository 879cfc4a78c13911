"""Tasks and explanations in an operator's words."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ..model import InputError, ProtoObject, Task
from ..model.records import Array
from ..model.tasks.entries import Entry
from ..model.tasks.explanation import explain
from ..model.tasks.labels import LABEL, LABEL_WORD, Labels
from ..model.tasks.words import WORDS, canonical

_FEATURES = {
    "color": ("Colour", "RG {:+.2f}, BY {:+.2f}"),
    "intensity": ("Brightness", "{:.0%}"),
    "orientation": ("Texture", "{:.0f}° from horizontal"),
    "energy": ("Motion", "{:.1%} energy"),
    "direction": ("Direction", "{:.0f}°, {}"),
    "location": ("Place", "{:.1f}° {}, {:.1f}° {}"),
    "size": ("Size", "{:.1f} square degrees"),
    "shape": ("Shape", "{:.0%} round"),
    "axis": ("Long axis", "{:.0f}° from horizontal"),
    LABEL: ("Label", "{}"),
}
"""Each feature's title, and how its value is written."""
_FLANKS = {"mean": "about", "at_least": "at least", "at_most": "at most"}
_STILL = "it is not moving"
_TOO_LITTLE_OR_MUCH = {
    "intensity": ("it is too dark", "it is too bright"),
    "energy": ("it moves too faintly", "it is moving"),
    "size": ("it is too small", "it is too big"),
    "shape": ("it is too elongated", "it is too round"),
}
_OTHER = {
    "color": "it has another colour",
    "orientation": "its texture does not run that way",
    "direction": "it moves another way",
    "location": "it is in another part of the picture",
    "axis": "it does not lie that way",
}
_HEADINGS = (
    "right",
    "up and right",
    "up",
    "up and left",
    "left",
    "down and left",
    "down",
    "down and right",
)
_MAX_LISTED = 20


def swatch(colour: Sequence[float], intensity: float | None = None) -> str:
    """Return the #rrggbb of an opponent colour; without an intensity, its brightest."""
    rg, by = colour
    rgb = np.clip(1 - max(abs(rg), by) + np.array([max(rg, 0), max(-rg, 0), by]), 0, 1)
    rgb = rgb if intensity is None else np.minimum(rgb * intensity / rgb.mean(), 1)
    return "#" + np.rint(255 * rgb).astype(np.uint8).tobytes().hex()


def vocabulary() -> dict[str, list[str]]:
    """Return the task words, by the title of their feature."""
    groups: dict[str, list[str]] = {}
    for word, entries in WORDS.items():
        groups.setdefault(_FEATURES[entries[0]["feature"]][0], []).append(word)
    return groups


def read_task(text: str) -> Task:
    """Read words or a file's content, never a path. A refusal names every unknown word."""
    try:
        return Task.from_text(text)
    except InputError as error:
        words = dict.fromkeys(map(canonical, re.findall(r"[^\s,]+", LABEL_WORD.sub(" ", text))))
        others = [repr(word[:64]) for word in words if word not in WORDS][1:_MAX_LISTED]
        if others and str(error).startswith("unknown task word"):
            raise InputError(f"{error}\nAlso unknown: {', '.join(others)}") from None
        raise


def _written(feature: str, numbers: Sequence[float]) -> str:
    parts: Sequence[object] = numbers
    if feature == "direction":
        parts = numbers[0], _HEADINGS[round(numbers[0] / 45) % len(_HEADINGS)]
    elif feature == "location":
        x, y = numbers
        parts = abs(x), "left" if x < 0 else "right", abs(y), "down" if y < 0 else "up"
    return _FEATURES[feature][1].format(*parts)


def _entry(entry: Entry) -> dict[str, Any]:
    wanted = entry.label or f"{_FLANKS[entry.flank]} {_written(entry.feature, entry.mean)}"
    return {
        "title": _FEATURES[entry.feature][0],
        "text": wanted if entry.required else f"{wanted}, if possible",
        "swatch": swatch(entry.mean) if entry.feature == "color" else None,
    }


@lru_cache(maxsize=2)
def describe_task(task_yaml: str) -> dict[str, Any]:
    """Return a task file's text, its content, and a line for each entry."""
    task = Task.from_text(task_yaml)
    return {"yaml": task_yaml, "content": task.to_dict(), "lines": [*map(_entry, task.entries)]}


def _complaint(feature: str, one: ProtoObject, task: Task) -> str:
    wanted = [entry for entry in task.entries if entry.feature == feature and entry.required]
    if feature == LABEL:
        return f"no detector calls it {' or '.join(entry.label for entry in wanted)}"
    if feature in ("energy", "direction") and not one.dynamic:
        return _STILL
    if feature in _OTHER:
        return _OTHER[feature]
    value = getattr(one, feature)
    nearest = min((entry.mean[0] for entry in wanted), key=lambda mean: abs(mean - value))
    return _TOO_LITTLE_OR_MUCH[feature][value > nearest]


def _value(feature: str, one: ProtoObject, label: str) -> str:
    if feature == LABEL:
        return label or "none"
    if feature in ("energy", "direction") and not one.dynamic:
        return "still"
    return _written(feature, np.atleast_1d(getattr(one, feature)).tolist())


def describe_object(
    objects: Array, index: int, winner_index: int, task: Task, labels: Labels
) -> dict[str, Any]:
    """Return why one object of a priority map won or lost."""
    one = ProtoObject.from_record(objects[index])
    verdict, reasons = explain(objects, index, winner_index, task, labels)
    failed = [reason.feature for reason in reasons if reason.failed and index != winner_index]
    if failed:
        complaints = dict.fromkeys(_complaint(feature, one, task) for feature in failed)
        verdict = f"does not match: {' and '.join(complaints)}"
    elif verdict.startswith("matches") and task.example:  # where weight does not decide
        verdict = "matches, but is not taken for the taught thing"
    elif verdict.startswith("matches"):
        share = one.weight / (objects["weight"][winner_index] or 1)
        verdict = f"matches, but has only {share:.0%} of the winner's weight"
    lines = [
        {
            "title": _FEATURES[reason.feature][0],
            "text": _value(reason.feature, one, labels.names[index]),
            "swatch": swatch(one.color, one.intensity) if reason.feature == "color" else None,
            "evidence": reason.evidence,
            "share": reason.share,
            "failed": reason.feature in failed,
        }
        for reason in reasons
    ]
    return {"id": one.id, "task": task.name, "verdict": verdict, "lines": lines}
