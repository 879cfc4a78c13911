"""The parameters of the choice of target."""

import math
from dataclasses import dataclass

from ..core.schema import Section, parameter

ON_TARGET = math.radians(1.5)


@dataclass(frozen=True)
class GazeConfig(Section):
    """The choice of target over time."""

    behaviour: str = parameter(
        "hold",
        "",
        "Stay on the best match, visit all matches, or follow the papers' cycle",
        choices=("hold", "scan", "paper"),
    )
    dwell_s: float = parameter(
        1.0, "s", "Least time on a target before another may take over", (0, 600)
    )
    switch_margin: float = parameter(
        1.3, "", "Factor by which a rival must outweigh the held target", (1, 100)
    )
    patience_s: float = parameter(
        0.8, "s", "How long a target is kept while it is not seen", (0.1, 60)
    )
    keep_s: float = parameter(
        10.0,
        "s",
        "How long a target that is seen but no longer matches is kept, if nothing else does",
        (0, 1e6),
    )
    recall_s: float = parameter(
        3.0,
        "s",
        "How old the image of a box or of a detection may be; a second takes 14 MB at 640x480",
        (0.5, 30),
    )
    aim: tuple[float, ...] = parameter(
        (0.5, 0.5),
        "",
        "Where in the target's box to look, from its left and top; [0.5, 0.1] is a person's head",
        (0, 1),
        length=2,
    )
    return_after_s: float = parameter(
        4.0, "s", "Time without a match after which `hold` goes back to where it started", (0, 1e6)
    )
    arrival_timeout_s: float = parameter(
        4.0, "s", "Time allowed for the head to arrive before the gaze goes on", (0.5, 600)
    )
    dead_band_deg: float = parameter(0.5, "degrees", "Error that causes no command", (0.05, 10))

    @property
    def arrival_rad(self) -> float:
        """Return the error within which the head counts as being on its target."""
        return ON_TARGET + math.radians(self.dead_band_deg)
