"""Task words, and the ordinary task entries that they stand for."""

import re
from typing import Any

from ...core.errors import InputError, unknown

Entries = list[dict[str, Any]]

_SHADES = {
    "red": [(0.93, 0.01, 0.12, 0.21), (0.69, 0.02, 0.1, 0.09)],
    "orange": [(0.49, -0.46, 0.07, 0.17), (0.62, -0.24, 0.09, 0.08)],
    "yellow": [(0.11, -0.76, 0.16, 0.19), (0.15, -0.44, 0.09, 0.09)],
    "green": [
        (-0.93, 0.26, 0.19, 0.29),
        (-0.4, -0.33, 0.16, 0.24),
        (-0.15, -0.38, 0.09, 0.15),
    ],
    "cyan": [(-0.8, 0.8, 0.25, 0.27)],
    "blue": [
        (-0.25, 0.87, 0.21, 0.16),
        (-0.19, 0.58, 0.16, 0.1),
        (-0.1, 0.44, 0.09, 0.07),
    ],
    "purple": [(0.58, 0.87, 0.26, 0.19), (0.19, 0.39, 0.08, 0.12)],
    "magenta": [(0.9, 0.85, 0.2, 0.25)],
    "pink": [(0.45, 0.2, 0.16, 0.11), (0.29, -0.02, 0.07, 0.08)],
    "brown": [(0.4, -0.19, 0.1, 0.15), (0.25, -0.29, 0.07, 0.09)],
    "grey": [(0.02, 0.03, 0.1, 0.12)],
    "white": [(-0.04, 0.02, 0.1, 0.12)],
    "black": [(-0.02, 0.23, 0.26, 0.35)],
}
"""Rows of RG, BY and their two sigmas, from the vivid shade to the dull one.

They and `_LIGHTNESS` are fitted to colour names in photographs (docs/benchmarks.md), but for cyan
and magenta, which have no name there.
"""
COLOURS = {name: (shades[0][:2], shades[0][2:]) for name, shades in _SHADES.items()}
_SYNONYMS = {
    "gray": "grey",
    "violet": "purple",
    "large": "big",
    "centre": "central",
    "center": "central",
}

_LIGHTNESS: dict[str, dict[str, Any]] = {
    "red": {"at_least": 0.19, "sigma": 0.03},
    "orange": {"at_least": 0.41, "sigma": 0.04},
    "yellow": {"at_least": 0.41, "sigma": 0.04},
    "green": {"at_least": 0.21, "sigma": 0.04},
    "blue": {"at_least": 0.23, "sigma": 0.04},
    "purple": {"at_least": 0.29, "sigma": 0.04},
    "pink": {"at_least": 0.59, "sigma": 0.05},
    "brown": {"mean": 0.3, "sigma": 0.09},
    "grey": {"mean": 0.47, "sigma": 0.1},
    "white": {"at_least": 0.74, "sigma": 0.04},
    "black": {"at_most": 0.16, "sigma": 0.03},
    "cyan": {"at_least": 0.23, "sigma": 0.04},
    "magenta": {"at_least": 0.23, "sigma": 0.04},
}
_MOVING: Entries = [
    {"feature": "energy", "at_least": 0.005, "sigma": 0.001, "pertinence": 0.1},
    {"feature": "energy", "at_least": 1.0, "sigma": 0.4, "pertinence": 2, "required": False},
]
_DIRECTIONS = {"rightward": 0, "upward": 90, "leftward": 180, "downward": 270}
_PLACES = {"left": (-25, 0), "right": (25, 0), "top": (0, 20), "bottom": (0, -20)}

WORDS: dict[str, Entries] = {
    **{
        name: [
            *({"feature": "color", "mean": s[:2], "sigma": s[2:], "pertinence": 2} for s in shades),
            {"feature": "intensity", **_LIGHTNESS[name], "pertinence": 0.5},
        ]
        for name, shades in _SHADES.items()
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
    # Entries of one feature are alternatives, so in "dark red" the lightness must be dark's alone.
    lit = "bright" in words or "dark" in words
    for word in sorted(words):
        own = [e for e in WORDS[word] if not (lit and word in COLOURS and e["feature"] != "color")]
        entries += [entry for entry in own if entry not in entries]
    return entries
