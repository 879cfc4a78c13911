"""The table of detections."""

from contextlib import suppress

import pytest
from displays import DATA, needs_data
from hypothesis import given
from hypothesis import strategies as st

from tva_gaze.media.detections import read_detections
from tva_gaze.model import InputError

HEAD = "frame,x,y,w,h,score,label\n"
TABLE = HEAD + "0,1.5,-2,30,40,0.9,person\n2,5,6,7,8,1,Tür\n0,9,9,9,9,0.25,007\n"
FOUND = {
    0: [((1.5, -2, 30, 40), "person", 0.9), ((9, 9, 9, 9), "007", 0.25)],
    2: [((5, 6, 7, 8), "Tür", 1)],
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read_text(text, encoding="utf-8"):
        path = tmp_path_factory.getbasetemp() / "detections.csv"
        path.write_bytes(text.encode(encoding))
        return read_detections(path)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n\r\n"),
        TABLE.replace("\n", "\r"),
        "sep=;\n" + TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", " , ").replace("frame", "Frame"),
        "My detections,,\n\n" + TABLE + ",,,,,,\n",
        "".join(f"{n or ''},{row},\n" for n, row in enumerate(TABLE.split())),
        "\n".join('"' + '","'.join(row.split(",")[::-1]) + '"' for row in TABLE.split()),
        TABLE.replace("\n2,", f"\n{HEAD}2.0,"),
    ],
)
def test_as_spreadsheets_save_it(read, text):
    assert read(text) == (FOUND, 0)


def test_nan_and_no_size_are_skipped_and_counted(read):
    rows = ["1,NaN,1,1,1,1,a", "1,1,1,0,1,1,a", "1,1,1,1,-1,1,a", "1,1,,1,1,1,a", "1,1,1,1,1,inf,a"]
    assert read(TABLE + "\n".join(rows)) == (FOUND, 5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no row names the columns"),
        (TABLE.replace("score", "conf"), "no row names the columns"),
        (TABLE.replace("label", "label,x"), "two columns are named x"),
        (TABLE + "1,2,3\n", "row 5 has 3 cells"),
        (TABLE + "1,2,5,3,4,5,0.9,a\n", "row 5 has 8 cells"),
        (TABLE + "\n1,left,3,4,5,1,a\n", "row 6: x must be a number"),
        (TABLE + '1,"1,234",3,4,5,1,a\n', "row 5: x .* thousands"),
        (TABLE + "1.5,2,3,4,5,1,a\n", "row 5: frame must be a whole"),
        (TABLE + "-1,2,3,4,5,1,a\n", "row 5: frame must be a whole"),
        (TABLE.replace("person", '"person'), "row 2: the label spans lines"),
    ],
)
def test_a_bad_row_is_named(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_another_encoding_is_named(read):
    with pytest.raises(InputError, match="row 3 is not UTF-8"):
        read(TABLE, "cp1252")


@given(st.text('019,,,;.-e"\n\0 na', max_size=60))
def test_any_text_is_boxes_or_a_clear_error(read, text):
    with suppress(InputError):
        assert read(TABLE + text).by_frame[2][0] == FOUND[2][0]


@needs_data
def test_a_real_detectors_file():
    path = DATA / "follow/mot_tud_stadtmitte/detections.csv"
    by_frame, skipped = read_detections(path)
    assert (sum(map(len, by_frame.values())), skipped) == (len(path.read_text().split()) - 1, 0)
