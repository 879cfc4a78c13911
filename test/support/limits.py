"""Judges commands as the virtual head carried them out, sharing no code with the gate."""

import numpy as np

from tva_gaze.head.config import HeadConfig

HEAD = HeadConfig()
HIGH = np.array([HEAD.pan_limits[1], HEAD.tilt_limits[1]])


def assert_within_limits(loop, acceleration=True, speed=True):
    for spline in loop.head.servos.executed:
        times = np.linspace(spline.x[:-1] + 1e-9, spline.x[1:] - 1e-9, 20).ravel()
        assert (np.abs(spline(times)) <= HIGH).all()
        assert not speed or np.abs(spline(times, 1)).max() <= HEAD.max_speed
        assert not acceleration or np.abs(spline(times, 2)).max() <= HEAD.max_acceleration
    if loop.head.servos.executed or loop.head.refused or len(loop.log.commands) < 3:
        return
    points = np.array([command.plan.angles[-1] for command in loop.log.commands])
    spans_s = np.diff([command.stamp_s for command in loop.log.commands])[:, None]
    flowing = (spans_s > 0) & (spans_s <= 0.0301)
    rates = np.diff(points, axis=0) / np.where(flowing, spans_s, 0.02)
    assert (np.abs(points) <= HIGH).all()
    assert not speed or np.abs(rates).max() <= HEAD.max_speed + 1e-6
    changes = np.abs(np.diff(rates, axis=0)) / (spans_s[1:] + spans_s[:-1]) * 2
    most = (changes * flowing[1:] * flowing[:-1]).max()
    assert not acceleration or most <= HEAD.max_acceleration + 1e-6


def travel_deg(log, since_s):
    bearings = np.array(log.bearings)[np.array(log.times_s) >= since_s]
    return np.linalg.norm(np.diff(bearings, axis=0), axis=1).sum()


def faults(log):
    """Return those named once the first joint states, which may come at 10 Hz, are there."""
    return [fault for fault, last_s in log.faults.items() if last_s > 0.25]
