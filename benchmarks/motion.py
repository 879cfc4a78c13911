"""Does the saliency cover what moves (AUC), and does the winner lie on it (hit)?"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from tva_gaze.media.sources import open_source
from tva_gaze.model import AttentionModel, Camera, Config, Task
from tva_gaze.model.records import Array
from tva_gaze.settings import Settings

from . import peers
from .clips import FOV_DEG, RATE_HZ, Clip, clips
from .report import table

SETS = ("ucsd", "sbi", "davis")
_FIRST_FRAME, _LEVELS = 5, 2048
Answers = Iterable[tuple[int, Array, tuple[float, float] | None]]
"""A frame's index, saliency and chosen point."""

BOXED = (
    ("follow/mot_pets09_s2l1", "moving"),
    ("follow/mot_tud_stadtmitte", "moving"),
    ("search/otb_basketball", "green moving"),
    ("motion/davis_breakdance", "red moving"),
    ("motion/davis_breakdance", "green moving"),
    ("motion/davis_bmx-trees", "green moving"),
)
DEPARTURES = {
    "No registration": {"motion.stabilise": False},
    "Equations 5 to 8 as printed": {
        "motion.zero_mean": False,
        "motion.noise_grey": 0.001,
        "motion.normalisation": "iterated",
        "motion.min_energy": 0,
    },
    "Threshold on the frame, and mean shift": {"motion.segmentation": "mean_shift"},
    "No contour weighting": {"motion.contour_share": 0},
    "No colour planes": {"motion.colour": False},
    "Equal band weights": {"motion.band_weights": [1, 1, 1]},
    "The papers' time scales, one-sided": {
        "motion.temporal_scales": [1, 2, 4],
        "motion.slow_stretch": 1,
        "motion.history_frames": 12,
    },
    "Unbounded fusion": {"fusion.max_growth": 1e6},
    "All merged regions count alike": {"fusion.bodies": False},
    "Clustering in plain RGB": {"static.chroma_gain": 1},
    "Retina layer 5": {"retina.layer": 5},
}


def model_answers(clip: Clip, config: Config | None = None) -> Answers:
    """Run the model. With a look-ahead, the last frames go undescribed."""
    model = clip.model(config)
    for index, frame in enumerate(clip.frames):
        scene = model.step(frame, index / RATE_HZ)
        yield (
            round(scene.stamp * RATE_HZ),
            scene.motion_saliency,
            scene.winner and (scene.winner.x, scene.winner.y),
        )


def _peer_answers(clip: Clip, saliency: peers.Saliency) -> Answers:
    for index, frame in enumerate(clip.frames):
        response = saliency(frame)
        x, y = (
            np.add(cv2.minMaxLoc(response)[3], 0.5) * frame.shape[1] / response.shape[1] - 0.5
        ).tolist()
        yield index, response, (x, y)


def tally(clip: Clip, answers: Answers) -> tuple[Array, list[bool]]:
    """Return the histograms of saliency on background and object, and each frame's hit."""
    counts, hits = np.zeros((2, _LEVELS)), []
    for index, saliency, point in answers:
        if index < _FIRST_FRAME:
            continue
        mask = clip.masks[index]
        scaled = cv2.resize(saliency / max(saliency.max(), 1e-12), mask.shape[::-1])
        # The root makes the levels finer among the many low values.
        levels = (np.sqrt(np.maximum(scaled, 0)) * (_LEVELS - 1)).astype(np.int32)
        counts += [np.bincount(levels[mask == label], minlength=_LEVELS) for label in (0, 255)]
        rows, columns = np.nonzero(mask == 255)
        if len(rows):
            hits.append(
                point is not None
                and np.hypot(columns - point[0], rows - point[1]).min() <= mask.shape[1] / 60
            )
    return counts, hits


def auc(counts: Array) -> float:
    """Return the area under the ROC curve of two histograms."""
    background, target = counts
    return float(
        target @ (np.cumsum(background) - background / 2) / target.sum() / background.sum()
    )


def _score(clip: Clip, answers: Answers) -> tuple[float, float]:
    counts, hits = tally(clip, answers)
    return (auc(counts), float(np.mean(hits))) if hits else (np.nan, np.nan)


def _cell(scores: list[tuple[float, float]]) -> str:
    return "{:.3f} / {:.2f}".format(*np.nanmean(scores, axis=0)) if scores else ""


def _rows(data: Path, methods: dict[str, Callable[[Clip], Answers]]) -> Iterator[list[str]]:
    sets = [clips(data / "motion", f"{name}_*") for name in SETS]
    for name, method in methods.items():
        yield [name, *(_cell([_score(clip, method(clip)) for clip in group]) for group in sets)]


def _in_boxes(path: Path, words: str) -> list[object]:
    """Return how often a task has a winner in a clip's first 200 frames, and it is in a box."""
    truth = np.loadtxt(path / "boxes.csv", delimiter=",", skiprows=1)
    source = path / "frames" if (path / "frames").is_dir() else path / "video.avi"
    frames = [frame.image for frame in islice(open_source(str(source), Settings()), 200)]
    camera = Camera.from_fov(*frames[0].shape[1::-1], FOV_DEG)
    model, judged = AttentionModel(camera, Task.from_words(words)), []
    for index, frame in enumerate(frames):
        winner, boxes = model.step(frame, index / RATE_HZ).winner, truth[truth[:, 0] == index, 2:6]
        if index >= _FIRST_FRAME and len(boxes):
            offsets = np.subtract((winner.x, winner.y) if winner else np.nan, boxes[:, :2])
            judged.append((bool(winner), ((offsets >= 0) & (offsets <= boxes[:, 2:])).all(1).any()))
    return [path.name, f"`{words}`", *np.mean(judged, axis=0).tolist()]


def run(data: Path) -> None:
    """Print the model's scores beside the peers'."""
    methods = {
        "tva_gaze": model_answers,
        "Frame difference": lambda clip: _peer_answers(clip, peers.frame_difference()),
        "OpenCV MOG2": lambda clip: _peer_answers(clip, peers.mog2()),
        "DIS flow less a homography": lambda clip: _peer_answers(clip, peers.residual_flow()),
    }
    table("Motion: AUC / hit", ["Method", *map(str.upper, SETS)], _rows(data, methods))
    rows = (_in_boxes(data / clip, words) for clip, words in BOXED)
    table("Movers by their words", ["Clip", "Task", "Has a winner", "In a true box"], rows)


def run_departures(data: Path) -> None:
    """Print the scores with each departure from the papers undone."""
    configs = {name: Config.from_dict(values) for name, values in DEPARTURES.items()}
    methods = {
        name: lambda clip, config=config: model_answers(clip, config)
        for name, config in configs.items()
    }
    table(
        "With one departure undone: AUC / hit",
        ["Setting", *map(str.upper, SETS)],
        _rows(data, methods),
    )
