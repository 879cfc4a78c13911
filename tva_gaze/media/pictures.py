"""Picture files to pixels. Pillow knows their size beforehand, and when a JPEG is cut short."""

import warnings
from io import BytesIO

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from ..core.errors import InputError
from ..model.camera import MAX_PIXELS, check_size
from ..model.records import Array

MAX_FILE_BYTES = 16 * MAX_PIXELS
_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP")
_ORIENTATION = 0x0112
# EXIF's orientations: quarter turns to the left, after a mirroring or not.
_UPRIGHT = {2: (0, 1), 3: (2, 0), 4: (2, 1), 5: (1, 1), 6: (3, 0), 7: (3, 1), 8: (1, 0)}

warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # `check_size` is far stricter


class NotAPictureError(InputError):
    """The data is in none of the formats of pictures."""


def _pixels(picture: Image.Image, data: bytes) -> Array | None:
    if picture.format not in ("JPEG", "MPO"):  # Pillow would cut 16 bits of colour to 8
        return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if picture.mode == "L":
        return np.asarray(picture)
    colour = picture if picture.mode == "RGB" else picture.convert("RGB")
    pixels = np.frombuffer(colour.tobytes("raw", "RGBX"), np.uint8)  # as Pillow holds them
    return cv2.cvtColor(pixels.reshape(picture.height, picture.width, 4), cv2.COLOR_RGBA2BGR)


def read_picture(data: bytes, upright: bool) -> Array:
    """Return grey or BGR pixels of 8 or 16 bits; if `upright`, turned as the file asks."""
    try:
        with Image.open(BytesIO(data), formats=_FORMATS) as picture:
            check_size(*picture.size)
            image = _pixels(picture, data)
            tagged = upright and "exif" in picture.info  # OpenCV turns a TIFF by itself
            orientation = picture.getexif().get(_ORIENTATION, 1) if tagged else 1
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError("the image is outside the limits: over 100 megapixels") from None
    except UnidentifiedImageError:
        raise NotAPictureError("the data is not a picture that can be decoded") from None
    except Exception as error:  # each format's reader has its own ways to fail
        raise InputError(f"the picture is truncated or damaged ({error})") from None
    if image is None:
        raise InputError("the picture is truncated or damaged")
    if image.dtype not in (np.uint8, np.uint16):
        raise InputError(f"the picture holds {image.dtype}, not whole numbers of 8 or 16 bits")
    turns, mirrored = _UPRIGHT.get(orientation, (0, 0))
    image = image if image.ndim == 2 else image[..., :3]
    return np.ascontiguousarray(np.rot90(image[:, ::-1] if mirrored else image, turns))
