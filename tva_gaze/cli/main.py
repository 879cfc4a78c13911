"""The command line's arguments. Each command's module loads only when it runs."""

import argparse
import os
import sys
from collections.abc import Callable
from importlib import import_module

from ..core.environment import quiet_libraries
from ..core.errors import InputError
from .interrupts import raise_on_signals
from .loading import loading

_TASK_HELP = 'a task file, or words such as "big red moving" (default: moving)'
_INPUT_HELP = "a video, a picture, a folder of pictures, a bag, a webcam's number or a URL"
Add = Callable[..., object]


def _footage_options(add: Add) -> None:
    add("--config", default="", help="a configuration file, or a shipped one such as `paper`")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="as in retina.layer=5")
    add("--fov", help="horizontal field of view in degrees, without a calibration (default: 60)")
    add("--fps", type=float, help="frame rate (default: the input's own, or 30)")
    add("--topic", default="", help="a bag's image topic")
    add("--camera-info", metavar="FILE", help="a calibration YAML file")


def _run_options(add: Add) -> None:
    add("inputs", nargs="+", metavar="INPUT", help=_INPUT_HELP)
    add("--task", default="moving", help=_TASK_HELP)
    add("--out", required=True, metavar="DIR", help="results' folder; a subfolder each if several")
    add("--behaviour", nargs="?", const="hold", help="also choose targets: hold, scan or paper")
    add("--follow", metavar="FRAME:X,Y,W,H", help="follow the thing in this box of that frame")
    add("--detections", metavar="FILE", help="a detector's boxes: frame,x,y,w,h,score,label")
    add("--steer", action="store_true", help="look at the footage through the virtual head")
    add("--duration", metavar="SECONDS", help="how long --steer looks at a picture (default: 10)")
    add("--stills", action="store_true", help="treat the pictures as unrelated")
    add("--stages", action="store_true", help="draw every stage side by side")
    add("--no-overlay", action="store_true", help="draw nothing")
    add("--overwrite", action="store_true", help="replace earlier results")
    _footage_options(add)


def _launch_options(add: Add) -> None:
    add("kind", choices=("robot", "replay", "sim", "gazebo"))
    add("pairs", nargs="*", metavar="name:=value", help="launch arguments and parameters")
    add("--show-args", action="store_true", help="list the launch arguments")


def _frame_options(add: Add) -> None:
    add("input", metavar="INPUT", help=_INPUT_HELP)
    add("--frame", type=int, default=0, help="counted from 0")
    _footage_options(add)


def _teach_options(add: Add) -> None:
    add("--box", required=True, metavar="X,Y,W,H", help="left, top, width and height in pixels")
    _frame_options(add)


def _explain_options(add: Add) -> None:
    add("--task", default="moving", help=_TASK_HELP)
    add("--top", type=int, default=3, help="how many of the heaviest objects to explain")
    add("--at", metavar="X,Y", help="also explain the object nearest to this pixel")
    add("--out", metavar="PNG", help="the picture (default: a new explain-N.png)")
    _frame_options(add)


def _task_options(add: Add) -> None:
    add("words", nargs="+", metavar="WORD")


def _robot_options(add: Add) -> None:
    add("pairs", nargs="*", metavar="name:=value", help="as for `launch robot`")


def _calibrate_options(add: Add) -> None:
    add("--out", default="head.yaml", metavar="FILE", help="the result (default: head.yaml)")
    add("--yes", action="store_true", help="move without asking")
    add("--overwrite", action="store_true", help="replace that file")
    _robot_options(add)


_COMMANDS = {
    "run": ("run:run", _run_options, "Run the model on footage, without ROS"),
    "launch": ("launch:launch", _launch_options, "Start the ROS 2 nodes"),
    "teach": ("tasks:teach", _teach_options, "Print a task file for the thing in a box"),
    "explain": ("tasks:explain_frame", _explain_options, "Say why each object won or lost"),
    "task": ("tasks:print_task", _task_options, "Print the task file that words expand to"),
    "check": ("check:check", _robot_options, "Check a live robot's set-up; moves nothing"),
    "calibrate": ("calibrate:calibrate", _calibrate_options, "Measure a live head by small moves"),
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("tva-gaze", description="Task-driven gaze for pan-tilt heads.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (entry, add_options, text) in _COMMANDS.items():
        command = commands.add_parser(name, help=text, description=text)
        command.set_defaults(entry=entry)
        add_options(command.add_argument)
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
    # Task files are printed, and must be UTF-8 in any locale.
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    raise_on_signals()
    module, function = arguments.entry.split(":")
    try:
        with loading():
            command = getattr(import_module(f".{module}", __package__), function)
        return int(command(arguments))
    except ModuleNotFoundError as error:
        print(
            f"tva-gaze: {arguments.command} needs {error.name}, which is not installed",
            file=sys.stderr,
        )
    except ImportError as error:
        print(f"tva-gaze: a library is broken: {error}; see docs/install.md", file=sys.stderr)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"tva-gaze: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
