"""The benchmarks' scoring, and that they still fit the package."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).parents[1]


def python(script):
    return subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).strip()


def test_each_benchmark_loads():
    names = ["colours", "features", "loop", "motion", "papers", "search", "speed", "steer"]
    names += ["asking", "graph", "page"] if find_spec("rclpy") else []
    python("; ".join(f"from benchmarks.{name} import run" for name in names))


def test_the_auc_of_perfect_blind_and_inverted_maps():
    script = (
        "import numpy as np; from benchmarks.motion import auc; "
        "print(*(auc(np.array(c)) for c in ([[4, 0], [0, 2]], [[4, 4], [1, 1]], [[0, 4], [2, 0]])))"
    )
    assert python(script) == "1.0 0.5 0.0"
