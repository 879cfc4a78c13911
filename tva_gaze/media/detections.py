"""A detector's boxes from a table with the columns frame,x,y,w,h,score,label."""

import csv
import math
import re
from collections.abc import Iterator
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from ..core.yaml_io import user_path

COLUMNS = ("frame", "x", "y", "w", "h", "score", "label")
MAX_BYTES = 1 << 26
_MAX_TITLE_ROWS = 20
_NO_VALUE = {"", "na", "n/a", "#n/a", "null", "none"}  # as tables write NaN
_NUMBER = re.compile(r"[+-]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|nan|inf(inity)?)")
Found = tuple[tuple[float, float, float, float], str, float]
"""A box as (x, y, w, h), its label and its score."""


class Detections(NamedTuple):
    """A file's content."""

    by_frame: dict[int, list[Found]]
    """Frames count from 0. One without a usable row is absent."""
    skipped: int
    """Rows with NaN, or a box of no size."""


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's number, as a spreadsheet counts, and its cells in the order of `COLUMNS`."""
    for delimiter in ",;\t":
        reader = csv.reader(
            StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True
        )
        rows = enumerate(([cell.strip() for cell in row] for row in reader), 1)
        names = ([cell.lower() for cell in row] for _, row in islice(rows, _MAX_TITLE_ROWS))
        if header := next((row for row in names if set(COLUMNS) <= set(row)), None):
            break
    else:
        raise InputError(f"no row names the columns {','.join(COLUMNS)}")
    if twice := [name for name in COLUMNS if header.count(name) > 1]:
        raise InputError(f"two columns are named {twice[0]}")
    places = [header.index(name) for name in COLUMNS]
    for number, row in rows:
        if not any(row) or [cell.lower() for cell in row] == header:
            continue
        if len(row) <= max(places) or any(row[len(header) :]):
            raise InputError(f"row {number} has {len(row)} cells, not {len(header)}")
        if "\n" in row[places[-1]]:
            raise InputError(f"row {number}: the label spans lines; is a quote left open?")
        yield number, [row[place] for place in places]


def _number(row: int, column: str, cell: str, marks: set[str]) -> float:
    """Read a cell. `marks` gathers the decimal marks: a second kind would be for thousands."""
    text = cell.lower()
    if text in _NO_VALUE:
        return math.nan
    if not _NUMBER.fullmatch(text):
        raise InputError(f"row {row}: {column} must be a number, not {cell[:40]!r}")
    marks.update(mark for mark in ".," if mark in text)
    if len(marks) > 1:
        raise InputError(
            f"row {row}: {column} is {cell[:40]!r}, but numbers before it have another decimal "
            "mark; save them without thousands separators"
        )
    return float(text.replace(",", "."))


def _parse(text: str) -> Detections:
    by_frame: dict[int, list[Found]] = {}
    marks: set[str] = set()
    skipped = 0
    for row, (*cells, label) in _rows(text):
        values = [_number(row, *named, marks) for named in zip(COLUMNS, cells, strict=False)]
        frame, x, y, width, height, score = values
        if frame < 0 or not frame.is_integer():
            raise InputError(f"row {row}: frame must be a whole number from 0, not {cells[0]!r}")
        if all(map(math.isfinite, values)) and width > 0 and height > 0:
            by_frame.setdefault(int(frame), []).append(((x, y, width, height), label, score))
        else:
            skipped += 1
    return Detections(by_frame, skipped)


def read_detections(path: str | Path) -> Detections:
    """Read a CSV file as spreadsheets save it, or raise an error that names the row."""
    try:
        with user_path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES >> 20} MiB")
        return _parse(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        row = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f'{path}: row {row} is not UTF-8: save it as "CSV UTF-8"') from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None
