"""Labelled footage: folders with frames/, and masks/ or boxes.csv."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from tva_gaze.media.sources import open_source
from tva_gaze.model import AttentionModel, Camera, Config
from tva_gaze.model.records import Array
from tva_gaze.settings import Settings
from tva_gaze.sim.optics import Lens, Renderer
from tva_gaze.sim.world import DEMO_THINGS, World

RATE_HZ, FOV_DEG = 30, 60.0


@dataclass
class Clip:
    """One clip. Every third of each set, starting with the second, was kept out of tuning."""

    path: Path
    held_out: bool

    @cached_property
    def frames(self) -> list[Array]:
        """Return the frames, BGR."""
        if (video := self.path / "video.avi").exists():
            return [frame.image for frame in open_source(str(video), Settings())]
        return [cv2.imread(str(file)) for file in sorted((self.path / "frames").iterdir())]

    @cached_property
    def masks(self) -> list[Array]:
        """Return the masks: 255 object, 0 background, 128 ignored."""
        return [
            cv2.imread(str(f), cv2.IMREAD_GRAYSCALE)
            for f in sorted((self.path / "masks").iterdir())
        ]

    @cached_property
    def boxes(self) -> dict[int, Array]:
        """Return left, top, width and height, by frame."""
        return {
            int(row[0]): row[2:]
            for row in np.loadtxt(self.path / "boxes.csv", delimiter=",", skiprows=1)
        }

    def model(self, config: Config | None = None) -> AttentionModel:
        """Return a new model for this clip, with the task `moving`."""
        return AttentionModel(Camera.from_fov(*self.frames[0].shape[1::-1], FOV_DEG), None, config)


def clips(folder: Path, pattern: str) -> list[Clip]:
    """Return the clips of one set."""
    paths = sorted(path.parent for path in folder.glob(f"{pattern}/frames"))
    return [Clip(path, index % 3 == 1) for index, path in enumerate(paths)]


def footage(
    data: Path | None, size: tuple[int, int], moving_camera: bool = False, count: int = 120
) -> list[Array]:
    """Return real frames at a size, or rendered ones without a data folder."""
    if data is None:
        render = Renderer(World(DEMO_THINGS), Lens(*size))
        return [
            render(i / RATE_HZ, np.array([0.3 * i * moving_camera, 0]), np.zeros(2))
            for i in range(count)
        ]
    path = (
        data / "motion/davis_bmx-trees/frames"
        if moving_camera
        else data / "search/pets09_s2l1_a/video.avi"
    )
    return [
        cv2.resize(frame.image, size) for frame in islice(open_source(str(path), Settings()), count)
    ]
