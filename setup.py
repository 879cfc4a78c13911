"""The build for pip. colcon ignores this file: package.xml says ament_cmake."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_ext import build_ext

NAME = "tva_gaze"
ROOT = Path(__file__).resolve().parent
ROSIDL = importlib.util.find_spec("rosidl_adapter")


class BinaryDistribution(Distribution):
    """A distribution whose compiled parts and data come from CMake."""

    def has_ext_modules(self) -> bool:
        """Make setuptools run `BuildInterfaces`."""
        return True

    def has_data(self) -> bool:
        """Make setuptools install the data files in editable installs too."""
        return True


class BuildInterfaces(build_ext):
    """Generates the message types through the same CMakeLists.txt that colcon uses."""

    def run(self) -> None:
        """Build into a staging folder, and hand its content to setuptools."""
        # Under build isolation, the prefix of the ROS wheels is not sys.prefix.
        prefix = str(Path(ROSIDL.origin).parents[4])
        env = dict(os.environ, AMENT_PREFIX_PATH=prefix, CMAKE_PREFIX_PATH=prefix)
        stage = Path(self.build_temp).resolve() / "stage"
        shutil.rmtree(stage, ignore_errors=True)
        options = [
            "-DCMAKE_BUILD_TYPE=Release",
            "-DBUILD_TESTING=OFF",
            "-DTVA_GAZE_INTERFACES_ONLY=ON",
            f"-DCMAKE_INSTALL_PREFIX={stage}",
            f"-DPython3_EXECUTABLE={sys.executable}",
        ]
        with tempfile.TemporaryDirectory() as scratch:  # a cache would name a deleted build env
            # A copy, because CMake refuses a Python whose headers lie inside the source folder.
            source, build = Path(scratch, "source"), Path(scratch, "build")
            for folder in ("action", "config", "launch", "msg", "resource", "scripts", "srv"):
                shutil.copytree(ROOT / folder, source / folder)
            for file in ("CMakeLists.txt", "package.xml"):
                shutil.copy(ROOT / file, source)
            configure = ["cmake", "-S", source, "-B", build, "-GNinja", "-Wno-dev", *options]
            subprocess.run(configure, env=env, check=True)
            subprocess.run(["cmake", "--build", build, "--target", "install"], env=env, check=True)

        generated = next(stage.glob(f"**/*-packages/{NAME}"))
        (generated / "__init__.py").unlink()
        package = (ROOT if self.editable_mode else Path(self.build_lib)) / NAME
        skip = shutil.ignore_patterns("__pycache__", "*.c")
        shutil.copytree(generated, package, dirs_exist_ok=True, ignore=skip)

        # Type support libraries are opened by name, so they go in the environment's lib/.
        for pattern in ("lib/*.so", f"lib/{NAME}/*", "share/**/*"):
            for path in filter(Path.is_file, stage.glob(pattern)):
                folder = path.parent.relative_to(stage)
                if not {"cmake", "environment", "parent_prefix_path"} & set(folder.parts):
                    self.distribution.data_files.append((str(folder), [str(path)]))


if ROSIDL:
    setup(data_files=[], distclass=BinaryDistribution, cmdclass={"build_ext": BuildInterfaces})
else:
    configs = [str(path) for path in Path("config").glob("*.yaml")]
    setup(data_files=[(f"share/{NAME}/config", configs)])
