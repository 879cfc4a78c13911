"""ROS images to BGR or grey uint8: the one decoder of the nodes and the bag reader."""

from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np

from ..core.errors import InputError, unknown
from ..model.camera import check_size
from ..model.records import Array
from .pictures import NotAPictureError, read_picture

_COLOURS = {
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgr": (3, None),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "mono": (1, None),
    # OpenCV names a Bayer pattern by its second row and column.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR),
}
ENCODINGS: dict[str, tuple[int, int, int | None]] = {
    **{f"{name}{bits}": (bits, *rest) for name, rest in _COLOURS.items() for bits in (8, 16)},
    **dict.fromkeys(("yuv422", "uyvy"), (8, 2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (8, 2, cv2.COLOR_YUV2BGR_YUY2)),
    "nv21": (8, 1, cv2.COLOR_YUV2BGR_NV21),
    "nv12": (8, 1, cv2.COLOR_YUV2BGR_NV12),
    "nv24": (8, 1, None),
    "8uc1": (8, 1, None),
    "8uc3": (8, 3, None),
    "8uc4": (8, 4, cv2.COLOR_BGRA2BGR),
}
"""Bits, channels and the conversion to BGR."""
_DEPTH = ("16uc1", "32fc1")
_SENSOR_BITS = (10, 12, 14, 16)
_START_CODES = (b"\0\0\1", b"\0\0\0\1")  # of H.264 and H.265
# BT.601 with studio range, as OpenCV's conversions of the other YUV layouts assume.
_YUV_TO_BGR = np.array(
    [[1.164, 2.018, 0, -276.9], [1.164, -0.391, -0.813, 135.5], [1.164, 0, 1.596, -222.9]]
)


@cache
def _bridge() -> Callable[[Any], Array]:
    try:
        from cv_bridge import CvBridge  # noqa: PLC0415
    except ImportError:  # it needs ROS, and bags are read without
        return lambda image: image.data.view(f"<u{image.bits // 8}")
    return CvBridge().imgmsg_to_cv2


def _rows(data: Array, height: int, step: int, used: int) -> Array:
    """Cut the padding off each row: cv_bridge would shear the image."""
    if step < used:
        raise InputError(f"the image's step is {step} bytes, but a row needs {used}")
    if len(data) < step * (height - 1) + used:
        raise InputError(f"the image holds {len(data)} bytes, but its size needs {step * height}")
    return np.ascontiguousarray(np.ndarray((height, used), np.uint8, data, strides=(step, 1)))


def _decode_raw(message: Any) -> Array:
    encoding, width, height = message.encoding.strip().lower(), message.width, message.height
    if encoding in _DEPTH:
        raise InputError(f"encoding {message.encoding} is a depth image, not a picture")
    if encoding not in ENCODINGS:
        raise unknown("image encoding", message.encoding, ENCODINGS)
    check_size(width, height)
    bits, channels, conversion = ENCODINGS[encoding]
    subsampled = encoding in ("nv21", "nv12")
    if (width % 2 and (channels == 2 or subsampled)) or (height % 2 and subsampled):
        raise InputError(f"encoding {encoding} cannot have the odd size {width}x{height}")
    data = np.frombuffer(message.data, np.uint8)
    lines = height * 3 // 2 if subsampled else height
    rows = _rows(data, lines, message.step, width * channels * bits // 8)
    if bits == 16 and message.is_bigendian:
        rows = rows.view(np.uint16).byteswap().view(np.uint8)
    # cv_bridge misses many encodings, and under OpenCV 5 all with several channels: it gets one.
    plain = SimpleNamespace(
        encoding=f"mono{bits}",
        bits=bits,
        width=width * channels,
        height=lines,
        step=rows.shape[1],
        is_bigendian=0,
        data=rows.reshape(-1),
    )
    image = _bridge()(plain).reshape((lines, width, channels)[: 2 + (channels > 1)])
    if encoding == "nv24":
        chroma = _rows(data[message.step * height :], height, 2 * message.step, 2 * width)
        return cv2.transform(cv2.merge([image, chroma.reshape(height, width, 2)]), _YUV_TO_BGR)
    return image if conversion is None else cv2.cvtColor(image, conversion)


class Decoder:
    """Decodes one camera's images, and says through `report` what it had to assume.

    Sensors leave the top of 16 bits empty. Unless `bit_depth` gives their number, it is the
    least that has held every value so far, so that a dark frame is not brightened.
    """

    def __init__(self, bit_depth: int = 0, report: Callable[[str], None] = lambda _: None) -> None:
        self._given_bits, self._report = bit_depth, cache(report)  # each text once
        self._bits = 0

    def reset(self) -> None:
        """Take the next image to be another camera's."""
        self._bits = 0

    def to_8_bits(self, image: Array) -> Array:
        """Scale an image of 16 bits; return one of 8 as it is."""
        if image.dtype == np.uint8:
            return image
        if not self._given_bits:
            needed = max(int(image.max()).bit_length(), self._bits)
            self._bits = next(bits for bits in _SENSOR_BITS if bits >= needed)
            if self._bits < 16:
                self._report(f"taking {self._bits} of the 16 bits to be used: see camera.bit_depth")
        return cv2.convertScaleAbs(image, alpha=255 / (2 ** (self._given_bits or self._bits) - 1))

    def file(self, data: bytes) -> Array:
        """Decode the bytes of a picture file to BGR."""
        image = self.to_8_bits(read_picture(data, upright=True))
        return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image

    def message(self, message: Any) -> Array:
        """Decode anything with the fields of `sensor_msgs/Image` or `CompressedImage`."""
        compressed = hasattr(message, "format")
        return self.to_8_bits(self._compressed(message) if compressed else _decode_raw(message))

    def _compressed(self, message: Any) -> Array:
        stated, data = message.format.lower(), bytes(message.data)
        original = stated.partition(";")[0].strip()
        if "compresseddepth" in stated or "zstd" in stated or original in _DEPTH:
            raise InputError(f"format {message.format!r} is depth or raw data, not a picture")
        try:
            image = read_picture(data, upright=False)
        except NotAPictureError:
            kind = "H.264 or H.265 video, " * data.startswith(_START_CODES)
            raise InputError(
                f"the data of format {message.format[:64]!r} is {kind}not a picture: "
                "JPEG and PNG can be read"
            ) from None
        if image.ndim == 3:
            return cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if "compressed rgb" in stated else image
        if not (original.startswith("bayer") and original in ENCODINGS):
            return image
        if "jpeg compressed mono" in stated:
            self._report("image_transport has made the Bayer images grey: only PNG keeps colour")
            return image
        return cv2.cvtColor(image, ENCODINGS[original][2])


def decode(message: Any) -> Array:
    """Decode an image message that stands alone."""
    return Decoder().message(message)


def decode_file(data: bytes) -> Array:
    """Decode a picture file that stands alone."""
    return Decoder().file(data)


def is_grey(image: Array) -> bool:
    """Tell whether an image has no colour, judging by a sample."""
    return image.ndim == 2 or int(np.ptp(image[::16, ::16], axis=2).max()) <= 2
