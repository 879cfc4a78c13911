"""The picture in a taught task, from which the thing's appearance is learnt again."""

import base64
import binascii
import re
import textwrap
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from ...core.errors import InputError
from ..records import Array
from .entries import check_keys, numbers

MAX_SIDE_PX = 256
_JPEG_SIZE = re.compile(rb"\xff[\xc0-\xc3\xc9-\xcb]...(..)(..)", re.DOTALL)
_LINE_CHARS = 96


@dataclass(frozen=True)
class Example:
    """A thing with its surroundings, as it was taught."""

    jpeg: bytes = field(repr=False)
    box: tuple[float, float, float, float]
    """The thing's left, top, width and height in the picture."""
    size_deg: tuple[float, float]
    """Its width and height as seen from where it was taught."""

    @property
    def picture(self) -> Array:
        """Return the picture, BGR."""
        return cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR)

    @classmethod
    def from_dict(cls, values: Any) -> "Example":
        """Check and read a task file's `appearance`."""
        check_keys("appearance", values, ("size_deg", "box", "jpeg"))
        x, y, wide, high = numbers("appearance's box", values.get("box"), 4, (0, MAX_SIDE_PX))
        across, down = numbers("appearance's size_deg", values.get("size_deg"), 2, (1e-4, 179))
        damaged = InputError("appearance's jpeg is damaged or cut short; teach the thing again")
        try:
            jpeg = base64.b64decode("".join(str(values.get("jpeg")).split()), validate=True)
        except (binascii.Error, ValueError):
            raise damaged from None
        sides = [int.from_bytes(side, "big") for pair in _JPEG_SIZE.findall(jpeg) for side in pair]
        if not sides or jpeg[:2] != b"\xff\xd8" or jpeg[-2:] != b"\xff\xd9":
            raise damaged
        if max(sides) > MAX_SIDE_PX:
            raise InputError(f"appearance's jpeg may have at most {MAX_SIDE_PX} pixels a side")
        example = cls(jpeg, (x, y, wide, high), (across, down))
        if (picture := example.picture) is None:
            raise damaged
        if min(wide, high) < 1 or x + wide > picture.shape[1] or y + high > len(picture):
            raise InputError("appearance's box must have an area, and lie within its jpeg")
        return example

    def to_dict(self) -> dict[str, Any]:
        """Return it as a task file holds it."""
        jpeg = base64.b64encode(self.jpeg).decode()
        return {"size_deg": list(self.size_deg), "box": list(self.box), "jpeg": jpeg}

    def to_yaml(self) -> str:
        """Return a task file's `appearance`, in lines of ordinary length."""
        jpeg = textwrap.fill(self.to_dict()["jpeg"], _LINE_CHARS)
        head = f"appearance:\n  size_deg: {list(self.size_deg)}\n  box: {list(self.box)}\n"
        return f"{head}  jpeg: |\n{textwrap.indent(jpeg, '    ')}\n"
