"""Pairs the two pathways' results when they come apart, and each may have skipped frames."""

import math
from collections import deque
from typing import Generic, NamedTuple, TypeVar

import cv2
import numpy as np

from ..head.config import HeadConfig
from ..head.goal import Odometry
from ..head.kinematics import Kinematics
from ..model.records import ODD_STAMP_S, Array, centres
from .view import View

MAX_SKEW_S = 0.15
"""The farthest that a dynamic result may be in time from the static one that it joins."""
_SAME_FRAME_S = 0.002
_MAX_WAITING = 128  # frames, enough for any look-ahead
_MAX_RELEASED = 3
Static = TypeVar("Static")


class _Dynamic(NamedTuple):
    view: View
    objects: Array


class Pairing(Generic[Static]):
    """Holds each static result until the dynamic ones have reached its instant."""

    def __init__(self, head: HeadConfig) -> None:
        self._kinematics = Kinematics(head)
        self._statics: deque[tuple[View, Static]] = deque(maxlen=_MAX_WAITING)
        self._dynamics: deque[_Dynamic] = deque(maxlen=_MAX_WAITING)

    def add_static(self, view: View, result: Static) -> None:
        """Take a static result."""
        if self._statics and view.stamp_s < self._statics[-1][0].stamp_s - ODD_STAMP_S:
            self._statics.clear()
        self._statics.append((view, result))

    def add_dynamic(self, view: View, objects: Array) -> None:
        """Take a dynamic result."""
        if self._dynamics and view.stamp_s < self._dynamics[-1].view.stamp_s - ODD_STAMP_S:
            self._dynamics.clear()
        self._dynamics.append(_Dynamic(view, objects))

    def ready(self) -> list[tuple[Static, View, Array]]:
        """Return static results, each with the view and the dynamic objects of its instant."""
        pairs = []
        while self._statics and self._dynamics:
            view, result = self._statics[0]
            if view.stamp_s > self._dynamics[-1].view.stamp_s + _SAME_FRAME_S:
                break
            if view.stamp_s < self._dynamics[0].view.stamp_s - 1 and len(self._statics) == 1:
                break  # the clock went back, and the dynamic results have yet to follow
            self._statics.popleft()
            while (
                len(self._dynamics) > 1
                and self._dynamics[1].view.stamp_s <= view.stamp_s + _SAME_FRAME_S
            ):
                self._dynamics.popleft()
            around = [self._dynamics[0], self._dynamics[min(1, len(self._dynamics) - 1)]]
            near, far = sorted(around, key=lambda d: abs(d.view.stamp_s - view.stamp_s))
            skew_s = abs(near.view.stamp_s - view.stamp_s)
            if near.view.camera == view.camera and skew_s <= MAX_SKEW_S:
                dynamic = (
                    near if skew_s <= _SAME_FRAME_S else self._shifted(near, far, view.stamp_s)
                )
                pairs.append((result, *dynamic))
        return pairs[-_MAX_RELEASED:]

    def _shifted(self, near: _Dynamic, far: _Dynamic, stamp_s: float) -> _Dynamic:
        """Move the nearer result to `stamp_s`, part of the way towards the farther one."""
        view, camera = near.view, near.view.camera
        span_s = far.view.stamp_s - view.stamp_s
        if not 0 < abs(span_s) < 4 * MAX_SKEW_S or far.view.camera != camera:
            return _Dynamic(View(stamp_s, camera, view.angles, view.odometry), near.objects)
        share, angles = (stamp_s - view.stamp_s) / span_s, view.angles
        turn = far.view.odometry.turn_since(view.odometry)
        seen = np.eye(3) if turn is None else _part_of(turn, share)
        if angles is not None and far.view.angles is not None:
            turn = self._kinematics.pose(angles).T @ self._kinematics.pose(far.view.angles)
            angles = angles + share * (far.view.angles - angles)
        turn = np.eye(3) if turn is None else turn
        objects, rays = near.objects.copy(), camera.rays(centres(near.objects))
        if len(far.objects):
            ways = (camera.rays(centres(far.objects)) @ turn.T)[None] - rays[:, None]
            way = ways[np.arange(len(rays)), np.linalg.norm(ways, axis=2).argmin(axis=1)]
            same = np.linalg.norm(way, axis=1) < math.radians(2 + 60 * abs(span_s))
            rays += share * way * same[:, None]
        objects["x"], objects["y"] = camera.pixels(rays @ _part_of(turn, share)).T
        odometry = Odometry(view.odometry.orientation @ seen, view.odometry.run)
        return _Dynamic(View(stamp_s, camera, angles, odometry), objects)


def _part_of(turn: Array, share: float) -> Array:
    return cv2.Rodrigues(share * cv2.Rodrigues(turn)[0])[0]
