"""Starting beside the libraries that a distribution has."""

import os
import subprocess
import sys


def python(folder, *arguments):
    path = os.pathsep.join(filter(None, (str(folder), os.environ.get("PYTHONPATH"))))
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
        check=False,
    )


def test_numba_loads_beside_a_coverage_that_lacks_what_it_wants(tmp_path):
    (tmp_path / "coverage.py").write_text("version = 6.5")
    done = python(tmp_path, "-c", "import tva_gaze.core.jit, coverage; print(coverage.version)")
    assert done.stdout == "6.5\n", done.stderr


def test_run_says_why_numba_does_not_load(tmp_path):
    (tmp_path / "numba.py").write_text("import os; os.no_such_thing")
    done = python(tmp_path, "-m", "tva_gaze.cli", "run", "x.png", "--out", tmp_path / "out")
    assert done.returncode == 1
    assert "numba fails to load: module 'os' has no attribute 'no_such_thing'" in done.stderr
    assert "Traceback" not in done.stderr
