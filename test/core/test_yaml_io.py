"""The limits of the one YAML loader."""

import pytest

from tva_gaze.core.yaml_io import parse_yaml
from tva_gaze.media.calibration import Calibration
from tva_gaze.model import InputError, Task
from tva_gaze.settings import Settings


def doubling(form):
    return "a0: &a0 {x: 1}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {form.replace('A', f'*a{n} ')}\n" for n in range(40)
    )


BOMBS = {
    "lists": doubling("[A, A]"),
    "merges": doubling("{<<: [A, A]}"),
    "text": f"a: &a {'x' * 10**4}\nb: [{'*a, ' * 10**3}]",
    "circle": "a: &a [*a]",
    "depth": "[" * 10**4,
    "digits": "a: 1" + ":1" * 10**4,
    "bytes": "#" * 10**6,
}


@pytest.mark.parametrize("read", [Calibration.from_yaml, Settings.from_yaml, Task.from_yaml])
@pytest.mark.parametrize("name", BOMBS)
def test_what_would_take_all_memory_or_time_is_refused(tmp_path, read, name):
    (tmp_path / "a.yaml").write_text(BOMBS[name])
    with pytest.raises(InputError, match=r"large|digits|recursion"):
        read(tmp_path / "a.yaml")


def test_modest_aliases_long_texts_and_escaped_emoji_are_read():
    text = f'a: &a [1, 2]\nb: *a\nc: {"x" * 200_000}\nd: "\\ud83d\\ude00"'
    assert parse_yaml(text, "") == {"a": [1, 2], "b": [1, 2], "c": "x" * 200_000, "d": "😀"}
