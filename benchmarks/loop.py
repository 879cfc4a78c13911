"""The closed loop beside a colour-centroid tracker with a proportional controller."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from tva_gaze.sim.head import Build, VirtualHead
from tva_gaze.sim.loop import Log, Loop
from tva_gaze.sim.world import DEMO_THINGS, Thing, World, generated_panorama

from .report import table

GAINS = (0.1, 0.2, 0.3, 0.5, 0.7)
_STEP = Thing(25, 0, appears_s=0.7)
_MAGENTA = (215, 35, 215)


def _centroid_tracker(world: World, build: Build, gain: float, duration_s: float) -> Log:
    """Command the present position plus a share of the red pixels' offset, without any limits."""
    head, log = VirtualHead(world, build), Log()
    while head.time_s < duration_s:
        head.advance(head.time_s + 0.02)
        while head.frames:
            hsv = cv2.cvtColor(head.frames.popleft()[1], cv2.COLOR_BGR2HSV)
            moments = cv2.moments(
                cv2.inRange(hsv, (0, 150, 120), (8, 255, 255))
                | cv2.inRange(hsv, (172, 150, 120), (180, 255, 255)),
                True,
            )
            if moments["m00"] > 20:
                offset = (
                    np.array([moments["m10"], moments["m01"]]) / moments["m00"]
                    - build.lens.matrix[:2, 2]
                )
                head.servos.hold(
                    head.servos.positions
                    + gain * np.arctan(offset / build.lens.matrix[0, 0]) * (-1, 1)
                )
        log.times_s.append(head.time_s)
        log.bearings.append(head.bearing)
    return log


def _settling_s(log: Log) -> float:
    off = np.flatnonzero(log.errors_deg(_STEP) >= 1)
    return (
        log.times_s[off[-1]] + 0.02 - _STEP.appears_s if off[-1] + 1 < len(log.times_s) else np.inf
    )


def _figures(step: Log, pursuit: Log) -> list[object]:
    overshoot = max(np.array(step.bearings)[:, 0].max() - _STEP.right_deg, 0.0)
    return [
        _settling_s(step),
        overshoot,
        *np.percentile(pursuit.errors_deg(DEMO_THINGS[0], 1.5), (50, 95)),
    ]


def _plot(own: tuple[Log, Log], peer: tuple[Log, Log]) -> None:
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    titles = (
        "A target appears; images 200 ms late",
        "A mover passes a still twin; images 100 ms late",
    )
    for axes, title, thing, *logs in zip(
        figure.subplots(1, 2, width_ratios=(1, 2)),
        titles,
        (_STEP, DEMO_THINGS[0]),
        own,
        peer,
        strict=True,
    ):
        times_s = [t for t in logs[0].times_s if t >= thing.appears_s]
        axes.plot(times_s, [thing.bearing(t)[0] for t in times_s], "k:", label="target")
        for log, name in zip(logs, ("tva_gaze", "colour centroid, best gain"), strict=True):
            axes.plot(log.times_s, np.array(log.bearings)[:, 0], label=name)
        axes.set(xlabel="seconds", ylabel="degrees to the right")
        axes.set_title(title, fontsize=10)
    figure.axes[0].legend(fontsize=8)
    Path("out").mkdir(exist_ok=True)
    figure.savefig("out/loop.png", dpi=90)


def _rows(data: Path | None) -> Iterator[list[object]]:
    late = Build(camera_delay_s=0.2)
    panoramas = {"generated room": generated_panorama()}
    panoramas |= (
        {path.stem: cv2.imread(str(path)) for path in sorted(data.glob("panoramas/*"))}
        if data
        else {}
    )
    logs = {}
    for name, panorama in panoramas.items():
        # The photographs hold red things of their own, which a still red target would lose to.
        target = Thing(25, 0, _MAGENTA, appears_s=_STEP.appears_s)
        step = Loop(World((target,), panorama), "magenta", late).run(5)
        logs[name] = step, Loop(World(DEMO_THINGS, panorama), "red moving").run(14)
        yield [f"tva_gaze, {name}", *_figures(*logs[name])]
    peers = {
        g: (
            _centroid_tracker(World((_STEP,)), late, g, 5),
            _centroid_tracker(World(DEMO_THINGS), Build(), g, 14),
        )
        for g in GAINS
    }
    for gain, pair in peers.items():
        yield [f"Colour centroid, gain {gain}, generated room", *_figures(*pair)]
    _plot(logs["generated room"], min(peers.values(), key=lambda pair: _settling_s(pair[0])))


def run(data: Path | None) -> None:
    """Print landing and pursuit, and plot them in out/loop.png."""
    head = [
        "Controller and scene",
        "Within 1 degree after, s",
        "Overshoot, degrees",
        "Pursuit error, median",
        "p95",
    ]
    table("Closed loop on the virtual head", head, _rows(data))
