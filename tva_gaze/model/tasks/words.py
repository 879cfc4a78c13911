"""Task words, and the ordinary task entries that they stand for."""

import re
from typing import Any

from ...core.errors import InputError, unknown

Entries = list[dict[str, Any]]

COLOURS = {
    "red": ((0.85, 0.0), (0.25, 0.18)),
    "orange": ((0.47, -0.45), (0.13, 0.15)),
    "yellow": ((0.05, -0.8), (0.13, 0.25)),
    "green": ((-0.7, -0.1), (0.28, 0.25)),
    "cyan": ((-0.8, 0.8), (0.25, 0.27)),
    "blue": ((-0.15, 0.85), (0.2, 0.25)),
    "purple": ((0.55, 0.85), (0.2, 0.25)),
    "magenta": ((0.9, 0.85), (0.2, 0.25)),
    "pink": ((0.42, 0.18), (0.14, 0.12)),
    "brown": ((0.42, -0.27), (0.12, 0.12)),
    "grey": ((0.0, 0.0), (0.1, 0.1)),
    "white": ((0.0, 0.0), (0.1, 0.1)),
    "black": ((0.0, 0.0), (0.3, 0.3)),
}
"""Mean and sigma in RG and BY. The means lie between a pure hue and the paler real thing."""
_SYNONYMS = {
    "gray": "grey",
    "violet": "purple",
    "large": "big",
    "centre": "central",
    "center": "central",
}

_LIGHTNESS: dict[str, dict[str, Any]] = {
    "white": {"at_least": 0.85, "sigma": 0.11},
    "grey": {"mean": 0.48, "sigma": 0.15},
    "black": {"at_most": 0.08, "sigma": 0.07},
    "brown": {"at_most": 0.33, "sigma": 0.07},
    "orange": {"at_least": 0.45, "sigma": 0.09},
    "pink": {"at_least": 0.7, "sigma": 0.12},
}
_MOVING: Entries = [
    {"feature": "energy", "at_least": 0.005, "sigma": 0.001, "pertinence": 0.1},
    {"feature": "energy", "at_least": 1.0, "sigma": 0.4, "pertinence": 2, "required": False},
]
_DIRECTIONS = {"rightward": 0, "upward": 90, "leftward": 180, "downward": 270}
_PLACES = {"left": (-25, 0), "right": (25, 0), "top": (0, 20), "bottom": (0, -20)}

WORDS: dict[str, Entries] = {
    **{
        name: [{"feature": "color", "mean": mean, "sigma": sigma, "pertinence": 2}]
        + ([{"feature": "intensity", **_LIGHTNESS[name]}] if name in _LIGHTNESS else [])
        for name, (mean, sigma) in COLOURS.items()
    },
    **{
        name: [*_MOVING, {"feature": "direction", "mean": mean, "sigma": 30, "pertinence": 2}]
        for name, mean in _DIRECTIONS.items()
    },
    **{
        name: [{"feature": "location", "mean": mean, "sigma": [abs(m) * 0.52 or 90 for m in mean]}]
        for name, mean in _PLACES.items()
    },
    "central": [{"feature": "location", "mean": (0, 0), "sigma": 6}],
    "bright": [{"feature": "intensity", "at_least": 0.9, "sigma": 0.19}],
    "dark": [{"feature": "intensity", "at_most": 0.08, "sigma": 0.14}],
    "big": [
        {"feature": "size", "at_least": 20, "sigma": 6, "pertinence": 0.5},
        {"feature": "size", "at_least": 80, "sigma": 30, "pertinence": 2, "required": False},
    ],
    "small": [
        {"feature": "size", "at_most": 6, "sigma": 6, "pertinence": 0.5},
        {"feature": "size", "at_most": 2, "sigma": 4, "pertinence": 2, "required": False},
    ],
    "round": [{"feature": "shape", "at_least": 0.9, "sigma": 0.14, "pertinence": 2}],
    "elongated": [{"feature": "shape", "at_most": 0.3, "sigma": 0.17, "pertinence": 2}],
    "horizontal": [{"feature": "axis", "mean": 0, "sigma": 20, "pertinence": 2}],
    "vertical": [{"feature": "axis", "mean": 90, "sigma": 20, "pertinence": 2}],
    "moving": _MOVING,
    "still": [{"feature": "energy", "at_most": 0, "sigma": 0.001}],
}


def canonical(word: str) -> str:
    """Fold letter case and synonyms."""
    word = word.strip().lower()
    word = word[:-1] if word.endswith("wards") else word
    return _SYNONYMS.get(word, word)


def split_words(text: str) -> list[str]:
    """Return the distinct words of a task, checked."""
    words = list(dict.fromkeys(map(canonical, re.findall(r"[^\s,\ufeff]+", text))))
    if not words:
        raise InputError('the task is empty: give words such as "big red moving"')
    for word in words:
        if word not in WORDS:
            raise unknown("task word", word, WORDS)
    return words


def expand(words: list[str]) -> Entries:
    """Return the entries for some words, the same in whichever order they come."""
    entries: Entries = []
    places = [_PLACES[word] for word in words if word in _PLACES]
    if len(places) == 2 and all(corner := [a + b for a, b in zip(*places, strict=True)]):
        # "top left" is one place, whereas "left right" are two.
        entries.append(
            {"feature": "location", "mean": corner, "sigma": [abs(m) * 0.6 for m in corner]}
        )
        words = [word for word in words if word not in _PLACES]
    for word in sorted(words):
        entries += [entry for entry in WORDS[word] if entry not in entries]
    return entries
