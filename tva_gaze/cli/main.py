"""The command line's arguments. Each command's module loads only when it runs."""

import argparse
import os
import signal
import sys
from importlib import import_module
from typing import Any

from ..environment import quiet_libraries
from ..model.errors import InputError

_TASK_HELP = 'a task file, or words such as "big red moving" (default: moving)'
_INPUT_HELP = "a video, a picture, a folder of pictures, a bag, a webcam's number or a URL"
_PAIRS: dict[str, Any] = {"nargs": "*", "metavar": "name:=value"}


def _footage_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument
    add("--config", default="", help="a configuration file, or a shipped one such as `paper`")
    add(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="one parameter, as in retina.layer=5",
    )
    add("--fov", help="horizontal field of view in degrees, without a calibration (default: 60)")
    add("--fps", type=float, help="frame rate (default: the input's own, or 30)")
    add("--topic", default="", help="a bag's image topic")
    add("--camera-info", metavar="FILE", help="a calibration YAML file")
    return parser


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tva-gaze", description="Task-driven gaze for pan-tilt cameras."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    footage = [_footage_options()]

    def command(
        name: str, entry: str, text: str, parents: list[argparse.ArgumentParser]
    ) -> argparse.ArgumentParser:
        child = commands.add_parser(name, help=text, description=text, parents=parents)
        child.set_defaults(entry=entry)
        return child

    add = command("run", "run:run", "Run the model on footage, without ROS", footage).add_argument
    add("inputs", nargs="+", metavar="INPUT", help=_INPUT_HELP)
    add("--task", default="moving", help=_TASK_HELP)
    add(
        "--out",
        required=True,
        metavar="DIR",
        help="folder for the results; one subfolder an input if several",
    )
    add("--behaviour", nargs="?", const="hold", help="also choose targets: hold, scan or paper")
    add("--stills", action="store_true", help="treat the pictures as unrelated")
    add("--stages", action="store_true", help="draw every stage side by side")
    add("--no-overlay", action="store_true", help="draw nothing")
    add("--overwrite", action="store_true", help="replace earlier results")

    add = command("launch", "launch:launch", "Start the ROS 2 nodes", []).add_argument
    add("kind", choices=("robot", "replay", "sim", "gazebo"))
    add("pairs", **_PAIRS, help="launch arguments and parameters")
    add("--show-args", action="store_true", help="list the launch arguments")

    add = command(
        "teach", "tasks:teach", "Print a task file for the thing in a box", footage
    ).add_argument
    add("input", metavar="INPUT", help=_INPUT_HELP)
    add("--frame", type=int, default=0, help="counted from 0")
    add("--box", required=True, metavar="X,Y,W,H", help="left, top, width and height in pixels")

    add = command(
        "explain", "tasks:explain_frame", "Say why each object won or lost", footage
    ).add_argument
    add("input", metavar="INPUT", help=_INPUT_HELP)
    add("--frame", type=int, default=0, help="counted from 0")
    add("--task", default="moving", help=_TASK_HELP)
    add("--top", type=int, default=3, help="how many of the heaviest objects to explain")
    add("--at", metavar="X,Y", help="also explain the object nearest to this pixel")
    add("--out", metavar="PNG", help="the picture (default: a new explain-N.png)")

    add = command(
        "task", "tasks:print_task", "Print the task file that words expand to", []
    ).add_argument
    add("words", nargs="+", metavar="WORD")

    add = command(
        "check", "check:check", "Check a live robot's set-up; moves nothing", []
    ).add_argument
    add("pairs", **_PAIRS, help="as for `launch robot`")

    add = command(
        "calibrate", "calibrate:calibrate", "Measure a live head by small moves", []
    ).add_argument
    add("pairs", **_PAIRS, help="as for `launch robot`")
    add(
        "--out",
        default="head.yaml",
        metavar="FILE",
        help="the configuration to write (default: head.yaml)",
    )
    add("--yes", action="store_true", help="move without asking")
    add("--overwrite", action="store_true", help="replace that file")
    return parser


def main(argv: list[str] | None = None) -> int:
    """Run a command and return its exit status."""
    parser = _parser()
    arguments, rest = parser.parse_known_args(argv)
    if rest and hasattr(arguments, "pairs") and all(":=" in pair for pair in rest):
        arguments.pairs += rest  # those that follow an option
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    quiet_libraries()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    module, function = arguments.entry.split(":")
    try:
        return int(getattr(import_module(f".{module}", __package__), function)(arguments))
    except ModuleNotFoundError as error:
        print(
            f"tva-gaze: {arguments.command} needs {error.name}, which is not installed",
            file=sys.stderr,
        )
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"tva-gaze: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
