"""The package's small messages, to and from their generated types."""

from typing import Any

import numpy as np

from ..gaze.view import View
from ..head.goal import Glimpse, Goal
from ..head.kinematics import Vector
from ..media.timing import seconds
from ..model.records import Array
from ..msg import ProtoObject, Saccade
from .wire import Header, read_odometry


def _fill(message: Any, target: Array) -> Any:
    for name, value in zip(target.dtype.names or (), target[0].item(), strict=True):
        setattr(message, name, value)
    return message


def object_message(target: Array) -> Any:
    """Return the one record of `target` as a `ProtoObject`."""
    return _fill(ProtoObject(), target)


def saccade_message(
    header: Header, view: View, target: Array | None, goal: Goal, turn: Vector
) -> Any:
    """Return a `Saccade`."""
    message = Saccade()
    stamp, viewpoint = message.header.stamp, message.viewpoint
    stamp.sec, stamp.nanosec, message.header.frame_id = header
    if target is not None:
        _fill(message.target, target)
    message.turn_pan, message.turn_tilt = map(float, turn)
    viewpoint.capture_time = float(view.stamp_s)
    viewpoint.odometry = view.odometry.orientation.astype(float).ravel()
    viewpoint.odometry_run = int(view.odometry.run) % 2**32
    if view.angles is not None:
        message.pose_valid = viewpoint.pose_valid = True
        viewpoint.pan, viewpoint.tilt = map(float, view.angles)
        message.pan, message.tilt = map(float, goal.angles)
        message.pan_rate, message.tilt_rate = map(float, goal.rates)
    return message


def read_saccade(message: Any) -> tuple[Goal | None, Glimpse]:
    """Return a `Saccade`'s goal, which is None without a pose, and what its image showed."""
    stamp, viewpoint = message.header.stamp, message.viewpoint
    goal = Goal(
        viewpoint.capture_time or seconds(stamp),
        np.array([message.pan, message.tilt]),
        np.array([message.pan_rate, message.tilt_rate]),
    )
    odometry = read_odometry(viewpoint.odometry, viewpoint.odometry_run, stamp)
    target = message.target
    record = np.array([target.x, target.y, target.weight, target.intensity]).tobytes()
    sight = Glimpse(odometry, target.id, tuple(target.location.tolist()), record)
    return goal if message.pose_valid else None, sight
