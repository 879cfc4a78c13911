"""A task from one example: which features tell the thing in a box from the rest of the scene."""

import math
from typing import Any

import numpy as np

from ...core.errors import InputError
from ..appearance.pictures import take_picture
from ..boxes import centre_and_size, checked_box, measure
from ..camera import Box, Camera
from ..records import Array, centres, join
from ..tva import sensory_evidence
from .entries import Criteria, Entry
from .words import WORDS, Entries

_SIGMAS = np.array([0.12, 0.12, 0.2])  # of RG, BY and intensity, under changing light
_MIN_MATCH = 0.05  # one example says little about how the colour varies
_MAX_PARTS = 2
_WHOLE_SPHERE = 41253.0  # square degrees


def _with_thirds(box: Box) -> Array:
    """Return a box, then its thirds along its longer side."""
    boxes, along = np.array([box] * 4), int(box[3] > box[2])
    boxes[1:, 2 + along] /= 3
    boxes[1:, along] += np.arange(3) * boxes[1:, 2 + along]
    return boxes


def _looks(records: Array) -> Array:
    return np.column_stack([records["color"], records["intensity"]])


def _rarity(entry: dict[str, Any], rest: Array) -> float:
    """Return 1 if nothing in `rest` gives evidence for the entry, falling as more does."""
    evidence = sensory_evidence(rest, Criteria((Entry.from_dict(entry),)).table)[:, 0]
    return float(1 / (1 + evidence.sum() / (1 + 0.1 * len(rest))))


def _hint(feature: str, mean: Any, sigma: Any, pertinence: float) -> dict[str, Any]:
    entry = {"feature": feature, "mean": mean, "sigma": sigma, "pertinence": pertinence}
    return {**entry, "required": False}


def _appearance(parts: Array, rest: Array) -> Entries:
    """Describe the parts whose colours are rarest in the rest of the scene."""
    looks = _looks(parts) / _SIGMAS
    alike = np.exp(-0.5 * ((looks[:, None] - _looks(rest) / _SIGMAS) ** 2).sum(axis=2))
    merit = parts["size"] ** 0.5 / (0.3 + alike.sum(axis=1))
    best = merit.max()
    entries: Entries = []
    while len(entries) < 2 * _MAX_PARTS and merit.max() >= 0.3 * best:
        index = merit.argmax()
        part, share = parts[index], math.sqrt(merit[index] / best)
        sigma = _SIGMAS[:2] + 0.15 * np.abs(part["color"])
        entries += [
            {**_hint("color", part["color"].tolist(), sigma.tolist(), 3 * share), "required": True},
            _hint("intensity", part["intensity"], _SIGMAS[2], share),
        ]
        merit *= 1 - np.exp(-0.25 * ((looks - looks[index]) ** 2).sum(axis=1))
    return entries


def _geometry(whole: np.void, box_size: float) -> Entries:
    """Describe the outline, loosely: it changes as the thing turns, nears or leaves the fovea."""
    largest = min(4 * max(box_size, whole["size"]) + 5, _WHOLE_SPHERE)
    size = min(whole["size"], largest)
    entries: Entries = [
        {"feature": "size", "at_most": largest, "sigma": largest / 2, "pertinence": 0},
        _hint("size", size, 0.8 * size + 1, 1),
        _hint("shape", whole["shape"], 0.2, 0.7),
    ]
    return entries + [_hint("axis", whole["axis"], 20, 0.7)] * int(whole["shape"] < 0.6)


def _motion(whole: np.void) -> Entries:
    """Favour movers, without requiring it. Fusion blends a mover's colours, so allow the blend."""
    blend = {**_hint("color", whole["color"].tolist(), 0.2, 0.5), "required": True}
    return [blend, *({**entry, "pertinence": 3, "required": False} for entry in WORDS["moving"])]


def _rounded(value: Any) -> Any:
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return round(float(value), 3) + 0.0 if isinstance(value, float | np.floating) else value


def describe_box(objects: Array, camera: Camera, image: Array | None, box: Any) -> dict[str, Any]:
    """Return the content of a task file that finds the thing in `box`.

    `objects` are the frame's records. Without its frozen BGR `image`, the task has no picture.
    """
    box = checked_box(box, camera)
    taught = {} if image is None else {"appearance": take_picture(image, camera, box).to_dict()}
    measured, (centre, size) = (
        measure(_with_thirds(box), camera, image, objects),
        centre_and_size(box),
    )
    own = measured[0]
    mine = (np.abs(centres(objects) - centre) <= size / 2).all(axis=1)
    mine &= objects["size"] < 2.5 * (own["size"] + 2)
    parts = objects.compress(mine)
    if image is not None and (not len(parts) or parts["dynamic"].any()):
        measured["dynamic"] = False  # fusion has blended a mover's colours
        parts = join(parts, measured[min(len(parts), 1) :])
    if not len(parts):
        raise InputError("the box is empty: nothing in it stands out from its surroundings")
    moving = parts[parts["dynamic"]]
    whole = max(moving if len(moving) else parts, key=lambda part: part["size"])
    rest = objects.compress(~mine)
    entries = _appearance(parts, rest) + _geometry(whole, float(own["size"]))
    entries += _motion(whole) if len(moving) else []
    for entry in entries:
        entry["pertinence"] *= _rarity(entry, rest)
    features = [{key: _rounded(value) for key, value in entry.items()} for entry in entries]
    return {"features": features, "min_match": _MIN_MATCH, **taught}
