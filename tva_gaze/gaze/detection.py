"""What a detector reports. Needs no numba, so that any process can make one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Detection:
    """One thing that a detector has found in one image."""

    box: tuple[float, float, float, float]
    """Left, top, width and height in the image's pixels."""
    label: str = ""
    """Its class. Letter case does not count, and _ is a space."""
    score: float = 1.0
    """How sure the detector is, 0..1: the evidence for the class."""
