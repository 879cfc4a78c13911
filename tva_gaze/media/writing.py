"""Writing files: whole or not at all, with every failure told, and never over an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path

import cv2
from PIL import Image, PngImagePlugin

from ..core.errors import InputError
from ..model.records import Array

_SIGNATURE = "Software", "tva-gaze"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name the file in the error of any write to it."""
    try:
        yield
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror or error}") from None


def write_file(path: Path, data: bytes) -> None:
    """Write a file. If that fails, what was there before stays."""
    with writing(path):
        if path.exists() and not path.is_file():  # a pipe or a device
            path.write_bytes(data)
            return
        target = path.resolve()
        draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
        try:
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_picture(path: Path, picture: Array) -> None:
    """Write a BGR picture in the format that its name tells."""
    write_file(path, cv2.imencode(path.suffix, picture)[1].tobytes())


def write_signed(path: Path, picture: Array) -> None:
    """Write a BGR picture as a PNG that `check_replaceable` knows again."""
    data, text = BytesIO(), PngImagePlugin.PngInfo()
    text.add_text(*_SIGNATURE)
    Image.fromarray(picture[..., ::-1]).save(data, "PNG", pnginfo=text, compress_level=1)
    write_file(path, data.getvalue())


def check_not_inputs(paths: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse to go on if one of `paths` is an input, under whatever name."""
    found = {path.stat()[1:3]: path for path in paths if path.exists()}  # by inode and device
    for file in inputs if found else ():
        if file.exists() and (path := found.get(file.stat()[1:3])):
            raise InputError(f"{path} is an input, and would be replaced: give another --out")


def check_replaceable(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse a path that holds an input, or anything but a picture from `write_signed`."""
    check_not_inputs([path], inputs)
    if not path.is_file() or path.stat().st_size == 0:
        return
    with suppress(Exception), Image.open(path, formats=["PNG"]) as picture:
        if _SIGNATURE in picture.info.items():
            return
    raise InputError(f"{path} was not drawn by tva-gaze, so it stays: give another --out")
