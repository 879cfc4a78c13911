"""Which package may import which, and what a kernel's cache key covers."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import tva_gaze
from tva_gaze.core.jit import sources

ROOT = Path(tva_gaze.__file__).parent
WITHOUT_ROS = ["core", "model", "head", "gaze", "settings", "media", "sim"]
ORDER = [*WITHOUT_ROS, "ros", "page", "nodes", "bringup", "cli"]
GENERATED = {"msg", "srv", "action"}


def package(path):
    return path.relative_to(ROOT).parts[0].removesuffix(".py")


MODULES = [p for p in ROOT.rglob("*.py") if package(p) not in {*GENERATED, "__init__"}]


def imports(path):
    """Return the files of this package that a module imports anywhere, and the other names."""
    own, foreign = set(), set()
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            foreign |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            foreign.add(node.module)
        elif isinstance(node, ast.ImportFrom):
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in node.names:
                if package(base / alias.name) in GENERATED:
                    foreign.add("tva_gaze_msgs")
                else:
                    files = (base / f"{alias.name}.py", base / "__init__.py", Path(f"{base}.py"))
                    own.add(next(filter(Path.is_file, files)))
    return own, foreign


IMPORTS = {path: imports(path) for path in MODULES}


def test_no_module_is_part_of_a_circle():
    order = TopologicalSorter({path: own for path, (own, _) in IMPORTS.items()}).static_order()
    assert set(order) == set(MODULES)


@pytest.mark.parametrize("name", sorted({package(path) for path in MODULES}))
def test_imports_point_down(name):
    for path in (path for path in MODULES if package(path) == name):
        own, foreign = IMPORTS[path]
        assert {package(file) for file in own} <= set(ORDER[: ORDER.index(name) + 1]), path
        banned = ("rclpy", "_msgs", "tva_gaze") if name in WITHOUT_ROS else ("tva_gaze.",)
        assert not [module for module in foreign if any(word in module for word in banned)], path


def test_a_kernels_cache_key_covers_all_that_it_imports():
    with_kernels = [path for path in MODULES if "\n@kernel\n" in path.read_text()]
    assert with_kernels
    for path in with_kernels:
        for file in sources(path):
            assert IMPORTS[file][0] <= sources(path), (path, file)
