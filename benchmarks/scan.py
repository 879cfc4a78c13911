"""Taught a real thing in a panorama, does `scan` find it from elsewhere, and nothing else?"""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from tva_gaze.model import AttentionModel, Camera, Task
from tva_gaze.settings import Settings
from tva_gaze.sim.head import Build
from tva_gaze.sim.loop import Loop
from tva_gaze.sim.optics import Lens, Renderer
from tva_gaze.sim.world import World

from .report import table

THINGS = {  # model-labelled: the panorama, then degrees right, up, wide and high
    "Green tractor, one of two": ("autoshop_01_1k.png", -57.2, -2.2, 7, 9.5),
    "Dark car, one of two": ("autoshop_01_1k.png", 25.8, -4.5, 12, 9.5),
    "Yellow box": ("empty_warehouse_01_1k.png", -12.7, -4.6, 2.5, 4),
    "White door, one of two": ("empty_warehouse_01_1k.png", -1.8, -3.6, 5, 13.5),
    "Bin": ("leadenhall_market_1k.png", -53.7, -8.4, 7, 9.5),
    "Red door, one of several": ("leadenhall_market_1k.png", 46.5, 2.7, 8, 23),
    "Hut": ("potsdamer_platz_1k.png", -53.7, 0.7, 23, 9),
    "Bench": ("potsdamer_platz_1k.png", 41.6, -6.5, 6.5, 4),
    "Yellow tree": ("spruit_sunrise_4k.jpg", -60.3, 7.5, 21, 15),
    "Conifer": ("spruit_sunrise_4k.jpg", -11, 9, 12, 18),
}
_TAUGHT_OFF_DEG, _AWAY_DEG, _SCAN_S = 10.0, 70.0, 20.0


def _taught(world: World, bearing: np.ndarray, size_deg: np.ndarray) -> Task:
    """Teach from one image, in which the thing is right of the centre."""
    camera, off_deg = Camera.from_fov(640, 480, 60.0), np.array([_TAUGHT_OFF_DEG, 0])
    image = Renderer(world, Lens())(0.0, bearing - off_deg, np.zeros(2))
    corners = camera.fx * np.tan(np.radians(np.outer((-0.5, 0.5), size_deg) + off_deg))
    box = np.concatenate([np.add(corners[0], (320, 240)), corners[1] - corners[0]])
    return Task.from_example(AttentionModel(camera).step(image, 0.0), box)


def visits(panorama: Path, *degrees: float) -> list[tuple[float, bool]]:
    """Return the time of each fixation of a new head, and whether it was on the thing."""
    world, (bearing, size_deg) = World((), cv2.imread(str(panorama))), np.reshape(degrees, (2, 2))
    start = np.radians(np.copysign(_AWAY_DEG, bearing[0]) - bearing[0]), 0.0
    settings = Settings.from_dict({"gaze.behaviour": "scan"})
    loop = Loop(world, _taught(world, bearing, size_deg).to_yaml(), Build(start=start), settings)
    log = loop.run(_SCAN_S)
    times_s = [time_s for time_s, decision in log.decisions if decision.acquired]
    errors = [np.abs(log.bearings[log.times_s.index(time_s)] - bearing) for time_s in times_s]
    return [(t, bool((e < size_deg / 2 + 1).all())) for t, e in zip(times_s, errors, strict=True)]


def _rows(data: Path) -> Iterator[list[object]]:
    found, right, fixations = 0, 0, 0
    for name, (panorama, *degrees) in THINGS.items():
        made = visits(data / "panoramas" / panorama, *degrees)
        times_s = [time_s for time_s, on_it in made if on_it]
        found, right, fixations = found + bool(times_s), right + len(times_s), fixations + len(made)
        yield [name, times_s[0] if times_s else "not found", f"{len(times_s)} of {len(made)}"]
    yield ["All", f"{found} of {len(THINGS)} found", f"{right} of {fixations}"]


def run(data: Path) -> None:
    """Print when each thing was found, and the share of right fixations."""
    table("Scan for a taught thing, 20 s", ["Thing", "Found after, s", "Right"], _rows(data))
