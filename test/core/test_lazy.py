"""Names that are imported on demand."""

import sys

import pytest


@pytest.fixture
def package(tmp_path, monkeypatch):
    (tmp_path / "lazily").mkdir()
    for name, text in {
        "__init__": "from tva_gaze.core.lazy import on_demand\n"
        "__getattr__ = on_demand(__name__, ['good', 'bad'], '.sound .broken')",
        "sound": "good = 1",
        "broken": "import os\nbad = os.no_such_thing",
    }.items():
        (tmp_path / "lazily" / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("lazily")
    for name in [name for name in sys.modules if name.startswith("lazily")]:
        del sys.modules[name]


def test_a_name_loads_its_module_when_asked_for(package):
    assert "lazily.sound" not in sys.modules
    assert package.good == 1
    assert not hasattr(package, "other")


def test_an_attribute_error_inside_a_module_is_not_taken_for_a_missing_name(package):
    with pytest.raises(ImportError, match="no_such_thing"):
        exec("from lazily import bad")
