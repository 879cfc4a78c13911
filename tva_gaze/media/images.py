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
_PLAIN = {1: "mono{}", 2: "{}UC2", 3: "bgr{}", 4: "bgra{}"}  # the PyPI port reads 16UC as 8 bits
_DEPTH = ("16uc1", "32fc1")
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


def _to_8_bits(image: Array) -> Array:
    if image.dtype == np.uint8:
        return image
    twelve_bits = cv2.norm(image, cv2.NORM_INF) < 4096  # sensors leave the top bits empty
    return cv2.convertScaleAbs(image, alpha=255 / (4095 if twelve_bits else 65535))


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
    # cv_bridge's own conversions miss many encodings, so it gets the plain layout.
    plain = SimpleNamespace(
        encoding=_PLAIN[channels].format(bits),
        bits=bits,
        width=width,
        height=lines,
        step=rows.shape[1],
        is_bigendian=0,
        data=rows.reshape(-1),
    )
    image = _to_8_bits(_bridge()(plain).reshape((lines, width, channels)[: 2 + (channels > 1)]))
    if encoding == "nv24":
        chroma = _rows(data[message.step * height :], height, 2 * message.step, 2 * width)
        return cv2.transform(cv2.merge([image, chroma.reshape(height, width, 2)]), _YUV_TO_BGR)
    return image if conversion is None else cv2.cvtColor(image, conversion)


def decode_file(data: bytes, flags: int = cv2.IMREAD_COLOR) -> Array:
    """Decode the bytes of a picture file."""
    if data[:2] == b"\xff\xd8" and data.rfind(b"\xff\xd9") < max(data.rfind(b"\xff\xda"), 0):
        raise InputError("the JPEG is truncated")  # OpenCV would fill the rest with grey
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error:
        image = None
    if image is None or image.dtype not in (np.uint8, np.uint16):
        raise InputError("the data is not a picture that can be decoded")
    check_size(image.shape[1], image.shape[0])
    return _to_8_bits(image)


def _decode_compressed(message: Any) -> Array:
    stated = message.format.lower()
    original = stated.partition(";")[0].strip()
    if "compresseddepth" in stated or "zstd" in stated or original in _DEPTH:
        raise InputError(f"format {message.format!r} is depth or raw data, not a picture")
    image = decode_file(bytes(message.data), cv2.IMREAD_UNCHANGED)
    if image.ndim == 2:
        bayer = original.startswith("bayer") and original in ENCODINGS
        return cv2.cvtColor(image, ENCODINGS[original][2]) if bayer else image
    return cv2.cvtColor(image, cv2.COLOR_RGBA2BGR) if "compressed rgb" in stated else image[..., :3]


def decode(message: Any) -> Array:
    """Decode anything with the fields of `sensor_msgs/Image` or `CompressedImage`."""
    return _decode_compressed(message) if hasattr(message, "format") else _decode_raw(message)


def is_grey(image: Array) -> bool:
    """Tell whether an image has no colour, judging by a sample."""
    return image.ndim == 2 or int(np.ptp(image[::16, ::16], axis=2).max()) <= 2
