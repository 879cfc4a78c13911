"""The window of recent frames, registered to the one described so that the world stands still."""

import math
from collections import deque
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from ..camera import Camera
from ..config import MotionConfig
from ..records import ODD_STAMP_S, Array
from .egomotion import IDENTITY, EgoMotion
from .halving import halve
from .warping import MESH_PX, expose, warp

FRAME_S = 1 / 30
MAX_GAP_S = 0.45
"""A longer gap between frames, or a long step back in time, starts the window afresh."""
_MAX_BUFFER = 512  # frames: bounds the memory when stamps stand still
_BINOMIAL = np.array([1, 4, 6, 4, 1], np.float32) / 16
_LEAST_STEP_S = 0.8 * FRAME_S  # between frames in the window: a 30 Hz camera's stamps jitter
_SLIPPED_STEP = 0.9  # of the last step: a stamp that slips back is put just before where it is due


@dataclass(eq=False)
class Sample:
    """One buffered frame, and how the newest frame relates to it."""

    sharp: list[Array]
    """(1, h, w) intensity, then any (2, h / 2, w / 2) colour differences."""
    planes: list[Array]
    """Each of those, blurred and thinned to every second point."""
    stamp_s: float
    pose: Array | None
    homography: Array
    gain: float = 1.0

    @cached_property
    def fine(self) -> list[Array]:
        """Return `planes` not yet thinned: warping those would alias, which looks like motion."""
        sharp = [plane for stack in self.sharp for plane in stack]
        return [cv2.sepFilter2D(plane, cv2.CV_32F, _BINOMIAL, _BINOMIAL) for plane in sharp]


class Doubt(NamedTuple):
    """How imperfect a registered window may be."""

    shift_px: float
    """How far the camera has moved within it; blur and the error of registration grow with that."""
    exposure: float
    """The largest change of log brightness, which clipping does not follow."""


class Window:
    """Buffers small frames and takes the camera's motion and exposure out of them."""

    def __init__(self, camera: Camera, config: MotionConfig) -> None:
        self._camera, self._config = camera, config
        self._egomotion = EgoMotion(camera)
        self._samples: deque[Sample] = deque(maxlen=_MAX_BUFFER)
        axes = [np.arange(0.0, side + 1, MESH_PX) for side in (camera.width, camera.height)]
        self._mesh = np.stack(np.meshgrid(*axes), axis=2)
        self._mesh_rays = camera.rays(self._mesh.reshape(-1, 2))
        self._mesh_error = camera.pixels(self._mesh_rays).reshape(self._mesh.shape) - self._mesh
        self._last_motion = IDENTITY

    def clear(self) -> None:
        """Forget every frame."""
        self._samples.clear()
        self._last_motion = IDENTITY

    def push(self, sharp: list[Array], stamp_s: float, pose: Array | None) -> Array | None:
        """Add a frame; return the camera's turn since the last one, if the images show it."""
        if len(self._samples) > 1 and -ODD_STAMP_S < stamp_s - self._samples[-1].stamp_s < 0:
            last_s = self._samples[-1].stamp_s
            stamp_s = last_s + _SLIPPED_STEP * (last_s - self._samples[-2].stamp_s)
        if self._samples and not 0 <= stamp_s - self._samples[-1].stamp_s <= MAX_GAP_S:
            self.clear()
        planes = [plane for stack in sharp for plane in halve(stack)]
        turn = None
        if self._samples and self._config.stabilise:
            last = self._samples[-1]
            stated = None if pose is None or last.pose is None else last.pose.T @ pose
            guess, posed = (self._last_motion, False) if stated is None else (stated, True)
            homography, gain, turn = self._egomotion(planes[0], last.planes[0], guess, stated)
            if turn is None and not np.allclose(guess, self._last_motion if posed else IDENTITY):
                # The guess may be what is wrong: a joint's sign, a clock, a sudden stop.
                retry = self._egomotion(
                    planes[0], last.planes[0], self._last_motion if posed else IDENTITY, stated
                )
                if retry.turn is not None or not posed:
                    homography, gain, turn = retry
            self._last_motion = homography
            for sample in self._samples:
                sample.gain *= gain
                if homography is not IDENTITY:
                    sample.homography = sample.homography @ homography
        self._samples.append(Sample(sharp, planes, stamp_s, pose, IDENTITY))
        return turn

    def select(self) -> tuple[list[Sample], int, int]:
        """Return the frames to filter, newest first, and the described one's index and delay.

        A fast camera's frames are thinned to 30 Hz. A slow one's are all taken, and count as
        one frame apart, so that the filters never alias.
        """
        config, samples = self._config, self._samples
        wanted = config.history_frames + config.look_ahead_frames + 1
        chosen = [samples[-1]]
        for sample in reversed(samples):
            if len(chosen) < wanted and chosen[-1].stamp_s - sample.stamp_s > _LEAST_STEP_S:
                chosen.append(sample)
        while len(chosen) == wanted and samples[0] is not chosen[-1]:
            samples.popleft()
        described = min(config.look_ahead_frames, len(chosen) - 1)
        return chosen, described, len(samples) - 1 - samples.index(chosen[described])

    def _mesh_for(self, homography: Array) -> Array:
        """Return where a homography of rays takes the mesh's nodes."""
        mesh = self._camera.pixels(self._mesh_rays @ homography.T).reshape(self._mesh.shape)
        return np.asarray(mesh - self._mesh_error)

    def register(self, chosen: list[Sample], described: int) -> tuple[list[Array], Doubt]:
        """Return each plane's (frames, h, w), as seen from the frame described."""
        reference = chosen[described]
        inverse = np.linalg.inv(reference.homography) if described else None
        stacks = [np.empty((len(chosen), *plane.shape), np.float32) for plane in reference.planes]
        shift_px = exposure = 0.0
        for index, sample in enumerate(chosen):
            gain = sample.gain / reference.gain
            exposure = max(exposure, abs(math.log(gain)))
            if sample.homography is reference.homography:
                for stack, older, plane in zip(
                    stacks, sample.planes, reference.planes, strict=True
                ):
                    expose(older, plane, gain, stack[index])
                continue
            homography = sample.homography if inverse is None else sample.homography @ inverse
            shift_px = max(shift_px, math.hypot(*homography[:2, 2]) * self._camera.fx)
            mesh = self._mesh_for(homography)
            for stack, older, plane in zip(stacks, sample.fine, reference.planes, strict=True):
                warp(older, mesh, plane, gain, stack[index])
        return stacks, Doubt(shift_px, exposure)
