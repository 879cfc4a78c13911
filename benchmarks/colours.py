"""Does a colour word find its colour in a photograph, and stay silent where there is none?"""

import csv
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from tva_gaze.model import AttentionModel, Camera, Config, Scene, Task
from tva_gaze.model.records import Array
from tva_gaze.model.tasks.words import COLOURS
from tva_gaze.model.tva import priority_map

from . import peers
from .clips import FOV_DEG
from .report import table

Finder = Callable[[Array, str], tuple[float, float] | None]
_TOLERANCE_PX = 2  # in the map of names
LIGHTS = {
    "15% darker": (0.85, 0.85, 0.85),
    "15% brighter": (1.15, 1.15, 1.15),
    "Warmer: red +5%, blue -5%": (0.95, 1, 1.05),
    "Cooler: red -5%, blue +5%": (1.05, 1, 0.95),
}
_WORDS = (*COLOURS, "big", "small")
_task = cache(Task.from_words)


def _pictures(folder: Path) -> Iterator[tuple[str, Array]]:
    for path in sorted((folder / "pictures").iterdir()):
        yield path.stem, cv2.imread(str(path))


@cache
def _model(size: tuple[int, int], config: Config) -> AttentionModel:
    return AttentionModel(Camera.from_fov(*size, FOV_DEG), None, config)


def _see(picture: Array, config: Config, words: str = "moving") -> Scene:
    model = _model(picture.shape[1::-1], config)
    model.reset()
    model.task = _task(words)
    return model.step(picture, 0)


def model_finder(config: Config) -> Finder:
    """Return the winner of a word, in a picture seen as one still frame."""

    def find(picture: Array, word: str) -> tuple[float, float] | None:
        winner = _see(picture, config, word).winner
        return winner and (winner.x, winner.y)

    return find


def answers(folder: Path, find: Finder) -> Array:
    """Return rows of: held out of the fit, colour present, answered rightly."""
    questions = list(csv.DictReader((folder / "questions.csv").read_text().splitlines()))
    rows = []
    for number, (name, picture) in enumerate(_pictures(folder)):
        names = cv2.imread(str(folder / "names" / f"{name}.png"), cv2.IMREAD_GRAYSCALE)
        for question in (q for q in questions if q["picture"] == name):
            point, present = find(picture, question["word"]), question["present"] == "1"
            right = point is None and not present
            if point and present:
                place = np.add(point, 0.5) * names.shape[1] / picture.shape[1] - 0.5
                named = np.argwhere(names == int(question["index"]))[:, ::-1]
                right = np.linalg.norm(named - place, axis=1).min() <= _TOLERANCE_PX
            rows.append((number % 3 == 1, present, right))
    return np.array(rows)


def shares(rows: Array) -> tuple[float, float]:
    """Return the share found where the colour is present, and silent where it is absent."""
    _, present, right = rows.T
    return float(right[present].mean()), float(right[~present].mean())


def _scores(folder: Path) -> Iterator[list[object]]:
    def row(label: str, rows: Array) -> list[object]:
        return [label, *(f"{share:.3f}" for share in shares(rows)), len(rows)]

    rows = answers(folder, model_finder(Config()))
    yield row("tva_gaze", rows)
    yield row("... pictures used in the fit", rows[~rows[:, 0]])
    yield row("... pictures held out", rows[rows[:, 0]])
    plain = Config.from_dict({"static.chroma_gain": 1})
    yield row("... clustered in plain RGB", answers(folder, model_finder(plain)))
    yield row("HSV bounds, the largest component", answers(folder, peers.hsv_search))


def _matching(objects: Array, word: str) -> Array:
    priority_map(objects, _task(word), Config().tva)
    return np.asarray(objects["match"] >= _task(word).min_match)


def _stability(folder: Path) -> Iterator[list[object]]:
    """Ask again for each word that had a winner: does that very thing match it, or another?"""
    colours: dict[str, list[tuple[bool, bool]]] = {light: [] for light in LIGHTS}
    sizes: dict[str, list[bool]] = {light: [] for light in LIGHTS}
    for _, picture in _pictures(folder):
        seen = _see(picture, Config()).static
        winners = {}
        for word in _WORDS:
            if (matching := _matching(seen.objects, word)).any():
                winners[word] = seen.cells.owner == (seen.objects["weight"] * matching).argmax()
        for light, gains in LIGHTS.items():
            relit = _see(cv2.transform(picture, np.diag(gains)), Config()).static
            matches = {word: np.append(_matching(relit.objects, word), False) for word in _WORDS}
            for word, cells in winners.items():
                owners = relit.cells.owner[cells]
                names = {name for name in _WORDS if matches[name][owners].mean() > 0.5}
                if word in COLOURS:
                    kept = word in names
                    colours[light].append((kept, not kept and not names.isdisjoint(COLOURS)))
                else:
                    sizes[light].append(word in names)
    for light in LIGHTS:
        yield [light, *np.mean(colours[light], axis=0).tolist(), float(np.mean(sizes[light]))]


def run(data: Path) -> None:
    """Print the shares of right answers, and how names hold when the light changes."""
    folder = data / "colours"
    table("Colour words", ["Method", "Found", "Silent when absent", "Questions"], _scores(folder))
    head = ["Light", "Keep their colour word", "Match only another", "Keep `big` or `small`"]
    table("Winners under another light", head, _stability(folder))
