"""Measures a head from the images of a few small moves."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from ..core.errors import InputError
from ..model.camera import Camera
from ..model.records import Array
from .config import HeadConfig
from .kinematics import Kinematics, Vector
from .planning import Plan

SWING = 0.12
"""How far each joint turns to either side, in radians."""
_WIDTH = 320
_MIN_CORNERS, _CORNERS = 15, 60
_MIN_CORNER_STRENGTH = 1e-4
_MAX_LAG_S = 1.2


def gentle(head: HeadConfig) -> HeadConfig:
    """Return the head with limits slow enough for sharp images."""
    return replace(
        head, max_speed=min(head.max_speed, 0.5), max_acceleration=min(head.max_acceleration, 4)
    )


def stops(head: HeadConfig, start: Vector) -> list[Vector]:
    """Return the angles to visit: each joint alone, to either side and back."""
    kinematics = Kinematics(head)
    if not kinematics.reaches(start, head.limit_margin):
        pan, tilt = kinematics.to_joints(start)
        raise InputError(
            f"the head stands at pan {pan:.2f} and tilt {tilt:.2f}, outside head.pan_limits or "
            "head.tilt_limits, so the first move would be a large one: centre it, or set those"
        )
    offsets = SWING * np.array([(1, 0), (-1, 0), (0, 0), (0, 1), (0, -0.6), (0, 0)])
    return list(np.clip(start + offsets, kinematics.low, kinematics.high))


@dataclass(frozen=True)
class Measurement:
    """What the moves showed."""

    signs: tuple[int, int]
    roll_deg: float
    fov_deg: float
    stamp_offset_s: float
    """To be added to the stamps that were given."""
    servo_lag_s: float


def _small_grey(image: Array) -> Array:
    small = cv2.resize(
        image, (_WIDTH, round(len(image) * _WIDTH / image.shape[1])), interpolation=cv2.INTER_AREA
    )
    return cv2.GaussianBlur(
        small if small.ndim == 2 else cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), (3, 3), 0
    )


def _corners(grey: Array) -> Array:
    textured = (cv2.cornerMinEigenVal(grey, 5) > _MIN_CORNER_STRENGTH).astype(np.uint8)
    corners = cv2.goodFeaturesToTrack(grey, _CORNERS, 0.001, 14, mask=textured, blockSize=5)
    return np.zeros((0, 1, 2), np.float32) if corners is None else corners


def require_texture(image: Array) -> None:
    """Refuse a view in which a turn would not show."""
    if len(_corners(_small_grey(image))) < _MIN_CORNERS:
        raise InputError(
            "the view is too blank to show a turn: face the head towards something with texture"
        )


class Recording:
    """Gathers frames, joint angles and plans, and fits a head to them."""

    def __init__(self, head: HeadConfig) -> None:
        self._head = head
        self.plans: list[Plan] = []
        self._frames: list[tuple[float, Array]] = []
        self._angles: dict[float, Vector] = {}

    def add_frame(self, stamp_s: float, image: Array) -> None:
        """Take an image; a fast camera's are thinned."""
        if not self._frames or stamp_s - self._frames[-1][0] > 0.025:
            self._frames.append((stamp_s, _small_grey(image)))

    def add_angles(self, stamp_s: float, angles: Vector) -> None:
        """Take pan and tilt under the configured signs."""
        self._angles[stamp_s] = angles

    def _at(self, stamps_s: Array) -> Array:
        columns = np.transpose(list(self._angles.values()))
        return np.stack(
            [np.interp(stamps_s, list(self._angles), column) for column in columns], axis=-1
        )

    def _tracks(self, camera: Camera) -> tuple[Array, list[Array]]:
        """Return each pair of frames' stamps, and its (n, 2, 2) points on the unit plane."""
        small = camera.resized(*self._frames[0][1].shape[::-1])
        stamps, tracks = [], []
        for (then_s, before), (now_s, after) in zip(self._frames, self._frames[1:], strict=False):
            corners = _corners(before)
            if len(corners) >= _MIN_CORNERS and before.shape == after.shape:
                moved, found, _ = cv2.calcOpticalFlowPyrLK(
                    before, after, corners, None, winSize=(15, 15)
                )
                rays = small.rays(np.hstack([corners, moved])[found[:, 0] > 0].reshape(-1, 2))
                if len(rays) >= _MIN_CORNERS:
                    stamps.append((then_s, now_s))
                    tracks.append((rays[:, :2] / rays[:, 2:]).reshape(-1, 2, 2))
        return np.array(stamps), tracks

    def _first_guess(self, stamps_s: Array, tracks: list[Array]) -> tuple[float, Array]:
        """Find the lag at which the image's shift is most nearly a linear map of the joints'."""
        shifts = np.array([np.median(points[:, 1] - points[:, 0], axis=0) for points in tracks])
        fits = []
        for lag_s in np.arange(-_MAX_LAG_S, _MAX_LAG_S, 0.01).tolist():
            moves = np.diff(self._at(stamps_s + lag_s), axis=1)[:, 0]
            mapping = np.linalg.lstsq(moves, shifts, rcond=None)[0]
            fits.append((float(np.square(moves @ mapping - shifts).sum()), lag_s, mapping))
        misfit, lag_s, mapping = min(fits, key=lambda fit: fit[0])
        gains = np.linalg.svd(mapping)[1]
        if misfit >= 0.25 * np.square(shifts).sum() or gains[1] < max(0.5 * gains[0], 0.05):
            raise InputError(
                "the images do not follow the joints: "
                "is this the head's camera, and is the scene still?"
            )
        return lag_s, mapping

    def _servo_lag_s(self) -> float:
        samples = [
            (t, plan.at(t)[0])
            for plan in self.plans
            for t in np.linspace(plan.stamps_s[0], plan.stamps_s[-1], 20)
        ]
        stamps_s, planned = (np.array(column) for column in zip(*samples, strict=True))
        return float(
            min(
                np.arange(0, 1, 0.005),
                key=lambda lag_s: np.square(self._at(stamps_s + lag_s) - planned).sum(),
            )
        )

    def fit(self, camera: Camera) -> Measurement:
        """Fit the head. `camera` may be a guess; its focal length is measured."""
        for name, travel in zip(
            self._head.joints, np.ptp(list(self._angles.values()), axis=0), strict=True
        ):
            if travel < SWING / 3:
                raise InputError(f"{name} did not move: does its controller take the commands?")
        stamps_s, tracks = self._tracks(camera) if self._frames else (np.zeros(0), [])
        if len(tracks) < 20:
            raise InputError("too few sharp images with texture came during the moves")
        lag_s, mapping = self._first_guess(stamps_s, tracks)
        # With true signs, a turn left moves an upright picture right, and a turn down moves it up.
        signs = np.array([1, -np.sign(np.linalg.det(mapping))])
        roll = -math.atan2(mapping[0, 1], mapping[0, 0])
        # Upside down with both signs flipped looks the same: stay near the configured roll.
        if math.cos(roll - math.radians(self._head.mount_rpy_deg[0])) < 0:
            signs, roll = -signs, roll - math.copysign(math.pi, roll)
        pair = np.repeat(np.arange(len(tracks)), list(map(len, tracks)))
        before, after = np.concatenate(tracks).transpose(1, 0, 2)

        def residuals(values: Array) -> Array:
            rpy = ((math.degrees(values[0]) + 180) % 360 - 180, *self._head.mount_rpy_deg[1:])
            mount = Rotation.from_matrix(Kinematics(replace(self._head, mount_rpy_deg=rpy)).mount)
            first, second = (
                Rotation.from_euler("ZY", signs * self._at(s + values[2])) * mount
                for s in stamps_s.T
            )
            rays = (second.inv() * first)[pair].apply(
                np.column_stack([before / values[1], np.ones(len(before))])
            )
            return (values[1] * rays[:, :2] / rays[:, 2:] - after).ravel()

        start = roll, np.hypot(*mapping[1]), lag_s
        roll, scale, lag_s = least_squares(
            residuals, start, loss="cauchy", f_scale=5e-4 * start[1], diff_step=1e-4
        ).x
        return Measurement(
            (int(signs[0] * self._head.signs[0]), int(signs[1] * self._head.signs[1])),
            (math.degrees(roll) + 180) % 360 - 180,
            replace(camera, fx=camera.fx * scale, fy=camera.fy * scale).fov_deg[0],
            float(lag_s),
            self._servo_lag_s(),
        )
