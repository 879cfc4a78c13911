"""The error that stands for bad input."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Something that the user supplied is wrong; the message names the cause."""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """Build the error for a misspelt name, with the nearest known ones."""
    names = sorted(known)
    nearest = difflib.get_close_matches(str(name)[:64], names, n=3, cutoff=0.5)
    hint = f"did you mean {', '.join(nearest)}?" if nearest else f"known: {', '.join(names)}"
    return InputError(f"unknown {kind} {str(name)[:64]!r}; {hint}")
