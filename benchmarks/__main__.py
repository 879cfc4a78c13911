"""Runs benchmarks and prints their tables."""

import argparse
import os
from importlib import import_module
from pathlib import Path

from tva_gaze.core.environment import prepare_transport, quiet_libraries

NEED_DATA = {
    "motion": "motion:run",
    "search": "search:run",
    "scan": "scan:run",
    "follow": "follow:run",
    "follow-cost": "follow_cost:run",
    "follow-peers": "follow:run_peers",
    "colours": "colours:run",
    "steer": "steer:run",
    "steer-ros": "steer:run_ros",
    "departures": "motion:run_departures",
    "papers": "papers:run",
}
OTHERS = {
    "speed": "speed:run",
    "features": "features:run",
    "commands": "features:run_commands",
    "graph": "graph:run",
    "graph-loads": "graph:run_loads",
    "graph-quarter": "graph:run_quarter",
    "graph-start": "graph:run_start",
    "asking": "asking:run",
    "page": "page:run",
    "loop": "loop:run",
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument(
    "names", nargs="*", help=f"any of {', '.join(NEED_DATA | OTHERS)} (default: all)"
)
parser.add_argument(
    "--data", type=Path, help="the folder of labelled footage; see docs/benchmarks.md"
)
arguments = parser.parse_args()
available = (NEED_DATA if arguments.data else {}) | OTHERS
if arguments.data and not (arguments.data / "motion").is_dir():
    parser.error(f"{arguments.data} holds no motion/ folder")
if missing := set(arguments.names) - set(available):
    parser.error(f"{', '.join(missing)}: unknown, or needs --data")
if not arguments.data:
    print("Without --data, the footage is rendered and accuracy is not scored.")
quiet_libraries()
prepare_transport()
os.environ.update(ROS_DOMAIN_ID="49", ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
for name in arguments.names or available:
    module, function = available[name].split(":")
    getattr(import_module(f".{module}", __package__), function)(arguments.data)
