"""A detector's class, the tenth feature: as a task asks for it, and as objects carry it."""

import difflib
import re
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from ...core.errors import InputError, unknown
from ..records import Array
from .words import WORDS, Entries, canonical, expand, split_words

LABEL = "label"
MAX_LABEL_CHARS = 100
LABEL_WORD = re.compile(
    r"""(?:^|(?<=[\s,\ufeff]))label\s*:\s*(?:"([^"]*)"|'([^']*)'|([^\s,]*))""", re.IGNORECASE
)
_PERTINENCE = 2
_MISSPELT = 0.6
_NO_NAME = np.array([""], object)


def fold(label: str) -> str:
    """Return a label as it is compared: letter case does not count, and _ is a space."""
    return " ".join(normalize("NFC", label).replace("_", " ").casefold().split())


def checked_label(value: Any) -> str:
    """Read a label that a task asks for. A detector may number its classes."""
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError("a label must be text, such as person; put it in quotes")
    if not 0 < len(label := fold(str(value))) <= MAX_LABEL_CHARS:
        raise InputError(f"a label has 1 to {MAX_LABEL_CHARS} characters, as in label:person")
    return label


class Labels(NamedTuple):
    """The classes of a frame's proto-objects, row for row. They are not part of the records."""

    names: Array
    """Of Python strings, folded; empty where no detection covers the object."""
    scores: Array

    @classmethod
    def none(cls, count: int) -> "Labels":
        """Return the labels of objects that have none."""
        return cls(_NO_NAME.repeat(count), np.zeros(count))

    def take(self, rows: Array) -> "Labels":
        """Return the labels of some rows."""
        return Labels(self.names[rows], self.scores[rows])

    def padded(self, count: int) -> "Labels":
        """Return these labels, then none up to `count` rows."""
        labels = Labels.none(count)
        labels.names[: len(self.names)], labels.scores[: len(self.names)] = self
        return labels

    def evidence(self, label: str) -> Array:
        """Return the detector's score for the objects of a class, and 0 for the others."""
        return np.asarray(self.scores * (self.names == label))


def _hint_at_detectors(text: str) -> None:
    for word in (canonical(word)[:64] for word in re.findall(r"[^\s,\ufeff]+", text)):
        if word not in WORDS:
            near = difflib.get_close_matches(word, list(WORDS), cutoff=_MISSPELT)
            refusal = unknown("task word", word, near) if near else f"unknown task word {word!r}."
            raise InputError(
                f"{refusal} A kind of thing needs a detector: write label:{word}, and give "
                "detections with topics.detections or run --detections"
                + ("" if near else f". The words are: {', '.join(sorted(WORDS))}")
            )


def read_words(text: str) -> tuple[Entries, str]:
    """Return the entries and the name of a task such as "label:person red moving"."""
    labels = list(dict.fromkeys(checked_label("".join(m)) for m in LABEL_WORD.findall(text)))
    rest = LABEL_WORD.sub(" ", text)
    _hint_at_detectors(rest)
    words = split_words(rest) if not labels or re.search(r"[^\s,\ufeff]", rest) else []
    entries = [{"feature": LABEL, "mean": one, "pertinence": _PERTINENCE} for one in sorted(labels)]
    named = [f"{LABEL}:{one.replace(' ', '_')}" for one in labels]
    return entries + expand(words), " ".join(named + words)
