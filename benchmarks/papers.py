"""Redraws the papers' figures from this implementation, into out/papers/."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from tva_gaze.media.overlay import (
    canvas,
    draw_priority,
    draw_retina,
    draw_stages,
    label,
)
from tva_gaze.model import AttentionModel, Camera, Config, ProtoObject, Scene, Task
from tva_gaze.model.records import Array
from tva_gaze.settings import Settings
from tva_gaze.sim.optics import Lens, Renderer
from tva_gaze.sim.world import Thing, World

from .clips import RATE_HZ, clips, footage
from .motion import auc, model_answers, tally
from .report import table

OUT = Path("out/papers")
PAPER = Settings.load("paper")
CAMERA = Camera.from_fov(640, 480, 60)
_FRAME = 60
_MAP_ONLY = {"motion.min_energy": 1, "retina.layer": 3, "retina.orientation_layers": 3}


def _save(name: str, panels: list[Array], columns: int) -> None:
    rows = [np.hstack(panels[i : i + columns]) for i in range(0, len(panels), columns)]
    cv2.imwrite(str(OUT / name), np.vstack(rows))


def _ahead(world: World, lens: Lens) -> Array:
    return Renderer(world, lens)(0, np.zeros(2), np.zeros(2))


def _roc(data: Path) -> Iterator[list[object]]:
    axes = Figure(figsize=(5, 5), layout="constrained").add_subplot(
        xlabel="False positives", ylabel="True positives"
    )
    # The symmetric window leaves nothing to score in a clip of under 20 frames.
    for octaves, published in ((0.8, "lower"), (1.0, "0.8751"), (1.2, "lower")):
        row = []
        for name, config in (("papers' settings", PAPER), ("defaults", Config())):
            config_at = config.updated({"motion.bandwidth_octaves": octaves, **_MAP_ONLY})
            counts = [
                tally(clip, model_answers(clip, config_at))[0]
                for clip in clips(data / "motion", "ucsd_*")
            ]
            counts = [c / c.sum(axis=1, keepdims=True) for c in counts if c.sum(axis=1).all()]
            row.append(f"{np.mean([auc(c) for c in counts]):.3f} ({len(counts)} clips)")
            axes.plot(
                *np.cumsum(np.mean(counts, axis=0)[:, ::-1], axis=1),
                "-" if config is PAPER else ":",
                label=f"{octaves} octaves, {name}",
            )
        yield [str(octaves), published, *row]
    axes.legend()
    axes.figure.savefig(OUT / "roc.png")


def _global_effect() -> Iterator[list[object]]:
    panels = []
    for layer in range(4, 9):
        config, counts = PAPER.updated({"retina.layer": layer, "retina.orientation_layers": 3}), []
        model = AttentionModel(CAMERA, None, config)
        for right in (0, 5, 10, 15, 20, 26):
            discs = tuple(Thing(right + side, 0, (255, 255, 255), 1.2) for side in (-1.5, 1.5))
            image = _ahead(World(discs, np.full((8, 16, 3), 128, np.uint8)), Lens(noise_grey=0))
            model.reset()
            objects, cells = model.step(image, 0).static
            counts.append(len(objects))
            x = min(int(CAMERA.cx + CAMERA.fx * np.tan(np.radians(right))), 580)
            seen = draw_priority(draw_retina(image, CAMERA, config.retina, cells), CAMERA, objects)
            crop = cv2.resize(seen[200:280, x - 60 : x + 60], None, fx=1.6, fy=1.6)
            panels.append(label(crop, f"layer {layer}, {right} deg"))
        yield [layer, *counts]
    _save("global-effect.png", panels, 6)


def _clustering(data: Path) -> Iterator[list[object]]:
    market = cv2.imread(str(data / "panoramas/leadenhall_market_1k.png"))
    image = _ahead(World((), market), Lens())
    panels = []
    for name, values in {
        "d_max": (0.1, 0.2, 0.4),
        "c_min": (0.2, 0.5, 0.8),
        "m_thr": (0.1, 0.5, 3.0),
    }.items():
        for value in values:
            model = AttentionModel(CAMERA, None, PAPER.updated({"static": {name: value}}))
            objects = model.step(image, 0).static.objects
            panels.append(
                label(draw_priority(canvas(image, 400), CAMERA, objects), f"{name} = {value}")
            )
            yield [f"{name} = {value}", len(objects), float(objects["size"].mean())]
    _save("clustering.png", panels, 3)


def _scene(frames: list[Array], task: Task, config: Config) -> Scene:
    """Describe one frame, with a full window."""
    model, motion = AttentionModel(CAMERA, task, config), config.motion
    span = range(_FRAME - motion.history_frames, _FRAME + motion.look_ahead_frames + 1)
    return [model.step(frames[i], i / RATE_HZ) for i in span][-1]


def _described(one: ProtoObject) -> str:
    state = "moving" if one.dynamic else "still"
    return f"({one.x:.0f}, {one.y:.0f}), {one.size:.0f} square degrees, {state}"


def _tasks_and_sweep(frames: list[Array]) -> Iterator[list[object]]:
    """The papers' footage is not at hand, so the tasks are ours, for walkers on a campus."""
    tasks = [
        Task.from_dict({**Task.from_words(words).to_dict(), "min_match": 0})
        for words in ("dark moving vertical", "bright still")
    ]
    for name, config in (("Papers' settings", PAPER), ("Defaults", Config())):
        scenes = [_scene(frames, task, config) for task in tasks]
        _save(
            f"two-tasks-{config.motion.normalisation}.png",
            [draw_stages(frames[_FRAME], scene) for scene in scenes],
            1,
        )
        reference, panels, survived = scenes[0].winner, [], -1  # the central setting does not count
        areas = {}
        for threshold, d_max in product((0.1, 0.15, 0.2, 0.25, 0.3), repeat=2):
            scene = _scene(
                frames,
                tasks[0],
                config.updated(
                    {
                        "motion.threshold": threshold,
                        "static.d_max": d_max,
                        "retina.orientation_layers": 3,
                    }
                ),
            )
            survived += (
                np.hypot(scene.winner.x - reference.x, scene.winner.y - reference.y)
                < reference.major
            )
            areas[threshold] = scene.motion.objects["size"].sum()
            picture = draw_priority(
                canvas(frames[_FRAME], 320), CAMERA, scene.objects.records, scene.winner_index
            )
            panels.append(label(picture, f"d_max {d_max}, threshold {threshold}"))
        _save(f"sweep-{config.motion.normalisation}.png", panels, 5)
        yield [
            name,
            *(_described(s.winner) for s in scenes),
            f"{survived} of 24",
            ", ".join(f"{areas[threshold]:.0f}" for threshold in (0.1, 0.2, 0.3)),
        ]


def run(data: Path) -> None:
    """Print the figures' numbers, and draw them."""
    OUT.mkdir(parents=True, exist_ok=True)
    table(
        "Figure 9: AUC on UCSD",
        ["Bandwidth, octaves", "Published", "Papers' settings", "Defaults"],
        _roc(data),
    )
    table(
        "Global effect: objects from two discs, by eccentricity",
        ["Layer", "0", "5", "10", "15", "20", "26 degrees"],
        _global_effect(),
    )
    table(
        "Figure 5: clustering",
        ["Setting", "Objects", "Mean size, square degrees"],
        _clustering(data),
    )
    head = [
        "Settings",
        'Winner of "dark moving vertical"',
        'Of "bright still"',
        "First survives the sweep (published: 16 of 24)",
        "Square degrees in motion at thresholds 0.1, 0.2, 0.3",
    ]
    table("Figures 13 to 15", head, _tasks_and_sweep(footage(data, (640, 480))))
    print(f"\nThe pictures are in {OUT}.")
