"""Task words, task files and configuration files."""

import base64
import runpy
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml
from displays import blank, draw, miss_deg, place, watch
from hypothesis import given, settings
from hypothesis import strategies as st

from tva_gaze.model import InputError, Task
from tva_gaze.model.records import FEATURES
from tva_gaze.model.tasks.words import WORDS
from tva_gaze.settings import Settings

ROOT = Path(__file__).parents[2]
FILE = """features:
  - {feature: color, mean: red, sigma: 0.3, pertinence: 2}
  - {feature: size, at_least: 20, sigma: 1e1, pertinence: 1}
min_match: 0.2
"""
SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n\r\n").encode(),
    "capitals": lambda text: text.upper().encode(),
}
SAMPLES = {  # as RGB: pure, and as paint in shade
    "red": ["ff0000", "8c2a2a"],
    "orange": ["ff8c00", "d8782a"],
    "yellow": ["ffff00", "b8b040"],
    "green": ["00ff00", "3c7838"],
    "cyan": ["00ffff", "40b0b8"],
    "blue": ["0000ff", "28468c"],
    "purple": ["8000ff", "64308c"],
    "magenta": ["ff00ff"],
    "pink": ["ff9bc0"],
    "brown": ["784620"],
    "white": ["ffffff", "d8d8d0"],
    "black": ["000000", "1c1c1e"],
}


@pytest.mark.parametrize("word", SAMPLES)
def test_a_colour_word_picks_its_colour_from_all_the_others(word):
    for shade in (0, -1):
        image = blank()
        for index, codes in enumerate(SAMPLES.values()):
            draw(image, place(13, 30 * index), tuple(bytes.fromhex(codes[shade]))[::-1])
        assert (
            miss_deg(
                watch(lambda _, i=image: i, word, 1)[0].winner,
                place(13, 30 * list(SAMPLES).index(word)),
            )
            < 1
        )


@pytest.mark.parametrize("word", WORDS)
def test_each_word_expands_to_a_file_that_reads_back(word):
    task = Task.from_words(word)
    assert Task.parse(task.to_yaml()) == task


def test_words_in_any_order_and_case():
    assert Task.from_words("Moving,  RED big") == Task.from_words("big red moving")
    assert Task.from_words("leftward") == Task.from_words("moving leftwards")


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_people_save_them(tmp_path, saved):
    (tmp_path / "task.yaml").write_bytes(saved(FILE))
    assert Task.from_yaml(tmp_path / "task.yaml") == Task.from_text(FILE)
    (tmp_path / "config.yaml").write_bytes(saved("retina:\n  layer: 5\ngaze:\n  behaviour: scan\n"))
    assert Settings.from_yaml(tmp_path / "config.yaml") == Settings.from_dict(
        {"retina.layer": 5, "gaze.behaviour": "scan"}
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("big rde", "did you mean red"),
        (" ", "empty"),
        ("missing.yaml", "cannot read missing.yaml"),
        (FILE.replace("0.3", "-1"), "entry 1: sigma of color must lie between"),
        (FILE.replace("size", "sise"), "did you mean size"),
        (FILE.replace("at_least", "atleast"), "did you mean at_least"),
        (FILE.replace("red", "[3, 0]"), "between -1 and 1"),
        (FILE + "min_match: 0.5", "twice"),
        ("features: [", "not valid YAML"),
        (FILE.replace("0.2", "!!bool 0.2"), "not valid YAML"),
        ("a\0.yaml", "cannot read"),
        ("~nobody-here/task.yaml", "cannot read"),
        ("features: []", "1 to 256"),
    ],
)
def test_a_bad_task_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        Task.parse(text)


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | st.text(max_size=8)
    | st.sampled_from([*FEATURES, "red", "#ff0000"]),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=3,
)
ENTRIES = st.fixed_dictionaries(
    {"feature": st.sampled_from(FEATURES) | VALUES, "sigma": VALUES},
    optional=dict.fromkeys(["mean", "at_most", "pertinence", "required"], VALUES),
)


@given(
    st.text()
    | st.builds(
        lambda e, m: yaml.safe_dump({"features": e, "min_match": m}),
        st.lists(ENTRIES, max_size=2),
        VALUES,
    )
)
def test_any_text_is_a_task_or_a_clear_error(text):
    with suppress(InputError):
        task = Task.parse(text)
        assert Task.parse(task.to_yaml()) == task


SPLINTERS = ["&a ", "*a", "<<: ", "? ", "[", "}", ":", "\n", "~", ".nan", "2020-13-45", "\0", '"']
SPLINTERS += [f"!!{tag} " for tag in ("bool", "int", "float", "timestamp", "set", "binary")]


@settings(max_examples=400)
@given(st.integers(0, len(FILE)), st.sampled_from(SPLINTERS), st.integers(0, 4))
def test_a_damaged_file_is_a_task_or_a_clear_error(at, splinter, cut):
    with suppress(InputError):
        task = Task.parse(FILE[:at] + splinter + FILE[at + cut :])
        assert Task.parse(task.to_yaml()) == task


@pytest.mark.parametrize(
    "path", sorted((ROOT / "config").glob("*.yaml")), ids=lambda path: path.stem
)
def test_shipped_configurations_load_and_read_back(path):
    loaded = Settings.load(path.stem)
    assert Settings.from_dict(yaml.safe_load(loaded.to_yaml())) == loaded


def test_the_generated_files_are_current():
    for path, text in runpy.run_path(ROOT / "docs" / "generate.py")["FILES"].items():
        assert path.read_text() == text, "run `make docs`"


@pytest.mark.parametrize(
    "text",
    ["label:traffic_light red", 'RED, Label: "Traffic Light"', "\ufefflabel:'traffic light' red"],
)
def test_a_label_is_a_word_and_an_entry(text):
    task = Task.parse(text)
    assert [entry.label for entry in task.label_entries] == ["traffic light"]
    assert task == Task.parse(task.name) == Task.parse(task.to_yaml())
    assert task == Task.from_words("red label:traffic_light")


@pytest.mark.parametrize("label", ["0", "no", "n01.2/b", "größe", "<b>:x"])
def test_any_label_survives_its_file(label):
    task = Task.parse(f"label:{label}")
    assert Task.parse(task.to_yaml()).label_entries[0].label == label.casefold()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("person", r"'person'\. A kind of thing needs a detector: write label:person"),
        ("red ball", "label:ball"),
        ("label:", "1 to 100 characters"),
        ("features: [{feature: label, mean: a, sigma: 1}]", "no sigma"),
        ("features: [{feature: label, mean: no}]", "quotes"),
    ],
)
def test_a_bad_label_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        Task.parse(text)


def test_a_damaged_appearance_is_refused():
    scene = watch(lambda _: draw(blank(), place(0, 0), (0, 0, 200)), frames=1)[0]
    values = Task.from_example(scene, (300, 220, 40, 40)).to_dict()
    jpeg = values["appearance"]["jpeg"]
    huge = base64.b64encode(cv2.imencode(".jpg", np.zeros((9, 999, 3), np.uint8))[1]).decode()
    for change, cause in [
        ({"jpeg": jpeg[:800]}, "cut short"),
        ({"jpeg": jpeg.upper()}, "damaged"),
        ({"jpeg": None}, "damaged"),
        ({"jpeg": huge}, "at most 256"),
        ({"box": [200, 0, 90, 9]}, "within"),
        ({"size_deg": 3}, "pair"),
    ]:
        with pytest.raises(InputError, match=cause):
            Task.from_dict({**values, "appearance": {**values["appearance"], **change}})
