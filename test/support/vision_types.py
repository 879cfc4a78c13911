"""vision_msgs' detection types, where that package is missing: the same names and fields.

They are built once, by this package's own build, into a folder that is on no path. That needs
PyPI, so `make setup` runs this file.
"""

import ctypes
import importlib
import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PREFIX = ROOT / "build" / "vision_types"
PACKAGES = Path(sysconfig.get_path("platlib", vars={"platbase": str(PREFIX)}))
BUILT = PACKAGES / "vision_msgs"
FIELDS = {
    "Detection2DArray": "std_msgs/Header header; Detection2D[] detections",
    "Detection2D": "std_msgs/Header header; ObjectHypothesisWithPose[] results; "
    "BoundingBox2D bbox; string id",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis; "
    "geometry_msgs/PoseWithCovariance pose",
    "ObjectHypothesis": "string class_id; float64 score",
    "BoundingBox2D": "Pose2D center; float64 size_x; float64 size_y",
    "Pose2D": "Point2D position; float64 theta",
    "Point2D": "float64 x; float64 y",
}
_LIBRARIES = (
    "generator_c",
    *(f"typesupport_{kind}" for kind in ("c", "fastrtps_c", "introspection_c")),
    "generator_py",
)
INSTALLED = importlib.util.find_spec("vision_msgs") is not None
BUILDABLE = os.environ.get("ROS_DISTRO", "jazzy") == "jazzy" and importlib.util.find_spec("rclpy")


def build():
    if INSTALLED or BUILT.is_dir() or not BUILDABLE:
        return
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder)
        for name in ("action", "config", "launch", "msg", "resource", "srv", "vision_msgs"):
            (source / name).mkdir()
        shutil.copytree(ROOT / "scripts", source / "scripts")
        for name in ("setup.py", "CMakeLists.txt", "package.xml"):
            (source / name).write_text((ROOT / name).read_text().replace("tva_gaze", "vision_msgs"))
        for name, fields in FIELDS.items():
            (source / "msg" / f"{name}.msg").write_text(fields.replace("; ", "\n") + "\n")
        (source / "pyproject.toml").write_text(
            (ROOT / "pyproject.toml").read_text().partition("[project]")[0]
            + '[project]\nname = "vision_msgs"\nversion = "0"\n'
            + '[tool.setuptools]\npackages = ["vision_msgs"]\n'
        )
        (source / "vision_msgs" / "__init__.py").touch()
        pip = [sys.executable, "-m", "pip", "install", "-q", "--prefix", PREFIX, source]
        plain = {k: v for k, v in os.environ.items() if k != "_ROS_WHEELS_BOOTSTRAP_COMPLETE"}
        subprocess.run(pip, check=True, env=plain)


def provide(monkeypatch):
    """Return `vision_msgs.msg`, which this process and its children then have."""
    if not INSTALLED:
        if not (BUILDABLE and BUILT.is_dir()):
            pytest.skip("vision_msgs is missing; `make setup` builds its types for Jazzy")
        for name, path in (("PYTHONPATH", PACKAGES), ("LD_LIBRARY_PATH", PREFIX / "lib")):
            monkeypatch.setenv(name, str(path), prepend=os.pathsep)
        monkeypatch.syspath_prepend(PACKAGES)
        for part in _LIBRARIES:  # this process read its library path when it started
            ctypes.CDLL(PREFIX / "lib" / f"libvision_msgs__rosidl_{part}.so")
    return importlib.import_module("vision_msgs.msg")


if __name__ == "__main__":
    build()
