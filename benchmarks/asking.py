"""How long `follow`, `find` and `look_at` take through ROS, from the call to the answer."""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from tva_gaze.action import Find, LookAt
from tva_gaze.ros.runtime import ros_context

from .report import table
from .stand_in import LAUNCH, Robot

_OUTCOMES = {"FOUND", "NOT_FOUND", "REACHED", "OUT_OF_REACH", "TIMED_OUT", "UNAVAILABLE"}


def _look(left_deg: float) -> Any:
    goal, left = LookAt.Goal(is_direction=True), math.radians(left_deg)
    goal.target.header.frame_id, point = "base_link", goal.target.point
    point.x, point.y = math.cos(left), math.sin(left)
    return goal


def _timed(name: str, call: Callable[[], Any]) -> list[object]:
    start_s, answer = time.perf_counter(), call()
    milliseconds = round(1000 * (time.perf_counter() - start_s))
    if hasattr(answer, "success"):
        return [name, milliseconds, answer.message or "followed"]
    named = (one for one in _OUTCOMES if getattr(answer, one, None) == answer.outcome)
    return [name, milliseconds, next(named, answer.message)]


def _rows(robot: Robot) -> Iterator[list[object]]:
    robot.wait(lambda: robot.answered)
    robot.loop.spin(2)
    for name, goal in (
        ("`find`, what it looks at", Find.Goal(task="blue")),
        ("`find`, in view", Find.Goal(task="green")),
        ("`find`, out of view", Find.Goal(task="yellow")),
        ("`find`, absent", Find.Goal(task="magenta")),
        ("`look_at`, out of reach", _look(170)),
    ):
        yield _timed(name, partial(robot.ask, goal))
    robot.ask(_look(0))
    yield _timed("`look_at`, 45 degrees away", partial(robot.ask, _look(-45)))
    for age_s in (0, 2.5):
        for side in (10, 100, 1000):
            robot.loop.spin(age_s + 0.5)
            box = 320 - side / 2, 240 - side / 2, side, side
            name = f"`follow`, {side} px, " + (f"{age_s} s old" if age_s else "newest image")
            yield _timed(name, partial(robot.follow, box, age_s))


def run(_: Path | None) -> None:
    """Print the times in the demo's room, with the default launch."""
    with ros_context([]):
        robot = Robot(None)
        with robot.serving([*LAUNCH, "task:=blue"]):
            table("Requests through ROS", ["Request", "ms", "Answer"], _rows(robot))
