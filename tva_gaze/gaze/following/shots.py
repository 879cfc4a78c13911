"""The last few seconds of frames, so that a box or a detection may come late."""

import math
from collections import deque
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...core.errors import InputError
from ...core.jit import frozen
from ...model.camera import Camera
from ...model.pyramid import Pyramid
from ...model.records import Array

_KEPT_PIXELS = 800 * 600  # a larger image is shrunk once it is no longer the newest
_MAX_RATE_HZ = 60
SAME_STAMP_S = 1e-3


@dataclass(frozen=True, eq=False)
class Shot:
    """One frame, as following needs it."""

    stamp_s: float
    camera: Camera
    image: Array | None
    """BGR and frozen; but once the shot is not the newest, packed until it is `restored`."""
    objects: Array
    orientation: Array
    """The optical frame in one that is fixed in the world, as far as that can be told."""

    def turn_since(self, earlier: "Shot") -> Array:
        """Return this optical frame in an earlier one."""
        return earlier.orientation.T @ self.orientation

    def restored(self) -> "Shot":
        """Return the shot with a BGR image of its camera's size."""
        if self.image is None or self.image.ndim == 3:
            return self
        image = cv2.cvtColor(self.image, cv2.COLOR_YUV2BGR_I420)
        return replace(self, image=frozen(_sized(image, self.camera.width, self.camera.height)))


def _sized(image: Array, wide: int, high: int) -> Array:
    return image if image.shape[:2] == (high, wide) else cv2.resize(image, (wide, high))


def _is_large(camera: Camera) -> bool:
    return camera.width * camera.height > _KEPT_PIXELS


def _packed(image: Array, camera: Camera) -> Array:
    """Return a copy with colour at half resolution, as video has it, which halves the memory."""
    scale = math.sqrt(640 * 480 / (camera.width * camera.height)) if _is_large(camera) else 1
    wide, high = (2 * round(side * scale / 2) for side in (camera.width, camera.height))
    return cv2.cvtColor(_sized(image, wide, high), cv2.COLOR_BGR2YUV_I420)


class Shots:
    """Keeps frames for a limited time, and at most 60 for each second of it."""

    def __init__(self) -> None:
        self._shots: deque[Shot] = deque()
        self.newest: Shot | None = None

    def clear(self) -> None:
        """Forget every frame."""
        self._shots.clear()
        self.newest = None

    def add(self, shot: Shot, keep_s: float) -> Shot:
        """Check and keep a frame, whose image is as the model takes it; return it as BGR."""
        kept = shot
        if shot.image is not None:
            image = Pyramid(shot.image, shot.camera)[0]
            kept = replace(shot, image=_packed(image, shot.camera))
            shot = replace(shot, image=image if _is_large(shot.camera) else frozen(image.copy()))
        self._shots.append(kept)
        self.newest, most = shot, keep_s * _MAX_RATE_HZ
        while len(self._shots) > most or self._shots[0].stamp_s < shot.stamp_s - keep_s:
            self._shots.popleft()
        return shot

    def nearest(self, stamp_s: float) -> Shot | None:
        """Return the frame nearest in time, the newer of two."""
        if self.newest and stamp_s >= self.newest.stamp_s:
            return self.newest
        return min(reversed(self._shots), key=lambda one: abs(one.stamp_s - stamp_s), default=None)

    def since(self, stamp_s: float | None) -> list[Shot]:
        """Return the frames from the image of `stamp_s`, or the newest, on; or say why not."""
        shots = [*list(self._shots)[:-1], self.newest] if self.newest else []
        seen = [index for index, shot in enumerate(shots) if shot.image is not None]
        if not seen:
            raise InputError("there is no recent image to learn from")
        if stamp_s is None:
            return shots[seen[-1] :]
        stamps_s = np.array([shots[index].stamp_s for index in seen])
        nearest = int(np.abs(stamps_s - stamp_s).argmin())
        if abs(stamps_s[nearest] - stamp_s) > SAME_STAMP_S:
            age_s = stamps_s[-1] - stamp_s
            if stamp_s < stamps_s[0]:
                raise InputError(f"that image is gone: it is {age_s:.1f} s old; draw the box again")
            raise InputError("no image with that stamp has been seen; draw the box again")
        return shots[seen[nearest] :]
