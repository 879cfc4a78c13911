"""Ours: the motion energy that a still scene can show, through a real camera in real light."""

import numpy as np

from ...core.jit import kernel
from ..records import Array
from .window import Doubt

_SLIP_ENERGY = 30.0  # of a gradient of one grey level a pixel that slips by one pixel
_SLIP_PX = 0.04
_SLIP_SHARE = 0.012  # of the camera's shift: the error of registration, and motion blur
_EXPOSURE_SLIP_PX = 0.5  # a change of log exposure across a contour looks like a slip of this much
_FLICKER = 0.01  # bands of mains flicker roll through the image with this share of its brightness
_EXPOSURE_ERROR = 0.1  # the share of a change in exposure that one gain for the image leaves
_CLIPPING = 16.0  # how much more both count at white, where the sensor's response bends
_RIM_PX = 4  # of the finest band's map: registration is extrapolated there, and the view is new
_AT_RIM = 4.0  # how much more all of it counts there


@kernel
def artefact_energy(contours: Array, intensity: Array, doubt: Doubt, band: int) -> Array:
    """Return a band's map of that energy, from its squared gradients and the frame's intensity.

    A slip matters less in coarser bands, and uneven light more.
    """
    (height, width), scale, rim = contours.shape, 1 << band, _RIM_PX >> band
    slip2 = (_SLIP_PX + _SLIP_SHARE * doubt.shift_px) ** 2 / scale
    slip2 += (_EXPOSURE_SLIP_PX * doubt.exposure) ** 2 * scale
    at_contours = np.float32(_SLIP_ENERGY * slip2)
    at_white = np.float32((255 * (_FLICKER * scale + _EXPOSURE_ERROR * doubt.exposure)) ** 2)
    energy = np.empty_like(contours)
    for y in range(height):
        for x in range(width):  # apart, so that the next loop runs in vector registers
            energy[y, x] = intensity[np.uint32(2 * scale * y), np.uint32(2 * scale * x)]
        for x in range(width):
            bright = (energy[y, x] / np.float32(255)) ** 2
            light = at_white * (bright + np.float32(_CLIPPING) * ((bright**2) ** 2) ** 2)
            inside = (rim <= y < height - rim) & (rim <= x) & (x < width - rim)
            energy[y, x] = (at_contours * contours[y, x] + light) * np.float32(
                1 if inside else _AT_RIM
            )
    return energy
