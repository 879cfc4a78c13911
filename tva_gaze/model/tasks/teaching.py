"""A task from one example: which features tell the thing in a box from the rest of the scene."""

import math
from typing import Any

import numpy as np

from ...core.errors import InputError
from ...core.schema import as_number
from ..camera import Camera
from ..config import RetinaConfig
from ..ellipses import locate, quadratic_forms
from ..fusion import measure_ellipses
from ..percept import Percept
from ..records import RECORD, Array, Cells, centres
from ..static.appearance import SUMS, set_appearance
from ..static.mosaic import build_mosaic
from ..tva import sensory_evidence
from .entries import Criteria, Entry
from .words import WORDS, Entries

_SIGMAS = np.array([0.12, 0.12, 0.2])  # of RG, BY and intensity, under changing light
_MIN_MATCH = 0.05  # one example says little about how the colour varies
_MAX_PARTS = 2
_MIN_CONTRAST = 0.04


def _checked_box(camera: Camera, box: Any) -> tuple[Array, Array]:
    """Return the low and high corners of the part of `box` that is in the image."""
    if isinstance(box, str) or not hasattr(box, "__len__") or len(box) != 4:
        raise InputError("a box is four numbers: left, top, width, height")
    x, y, width, height = (as_number("the box", value) for value in box)
    if min(width, height) < 1:
        raise InputError(f"the box is empty: it is {width:g} by {height:g} pixels")
    size = camera.width, camera.height
    low, high = np.maximum((x, y), 0), np.minimum((x + width, y + height), size)
    if (high - low).min() < 1:
        raise InputError(f"the box lies outside the {size[0]}x{size[1]} image")
    return low, high


def _inscribed(
    camera: Camera, retina: RetinaConfig, cells: Cells, low: Array, high: Array
) -> Array:
    """Measure the box's own ellipse, and one three times as large for its surroundings."""
    ellipses, sums = np.zeros(2, RECORD), np.zeros((2, SUMS))
    half = (high - low) / 2
    ellipses["x"], ellipses["y"] = low + half
    ellipses["major"], ellipses["minor"] = np.outer((half.max(), half.min()), (1, 3))
    ellipses["axis"], ellipses["shape"] = 90 * half.argmax(), half.min() / half.max()
    patches = build_mosaic(camera, retina.layer, retina.k).patches
    measure_ellipses(quadratic_forms(ellipses), patches, cells, sums)
    set_appearance(sums, ellipses)
    locate(ellipses, camera)
    return ellipses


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
    largest = 4 * max(box_size, whole["size"]) + 5
    entries: Entries = [
        {"feature": "size", "at_most": largest, "sigma": largest / 2, "pertinence": 0},
        _hint("size", whole["size"], 0.8 * whole["size"] + 1, 1),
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


def describe_box(percept: Percept, box: Any) -> dict[str, Any]:
    """Return the content of a task file that finds the thing in `box`."""
    camera, seen, objects = percept.camera, percept.static, percept.objects.records
    low, high = _checked_box(camera, box)
    own, around = _inscribed(camera, percept.config.retina, seen.cells, low, high)

    def boxed(records: Array, growth: float) -> Array:
        inside = ((centres(records) >= low) & (centres(records) <= high)).all(axis=1)
        return np.asarray(inside & (records["size"] < growth * (own["size"] + 2)))

    static = seen.objects
    mine = boxed(objects, 2.5)
    parts = np.concatenate([objects[mine], static[boxed(static, 2)]])
    if not len(parts):
        if np.ptp(_looks(np.array([own, around])), axis=0).max() < _MIN_CONTRAST:
            raise InputError("the box is empty: nothing in it stands out from its surroundings")
        parts = np.array([own])
    moving = parts[parts["dynamic"]]
    whole = max(moving if len(moving) else parts, key=lambda part: part["size"])
    rest = objects.compress(~mine)
    entries = _appearance(parts, rest) + _geometry(whole, float(own["size"]))
    entries += _motion(whole) if len(moving) else []
    for entry in entries:
        entry["pertinence"] *= _rarity(entry, rest)
    features = [{key: _rounded(value) for key, value in entry.items()} for entry in entries]
    return {"features": features, "min_match": _MIN_MATCH}
