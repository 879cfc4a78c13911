"""Each parameter of the head and of the choice of target does what its description says."""

import numpy as np
import pytest
from limits import travel_deg

from tva_gaze.head.config import CommandConfig, HeadConfig
from tva_gaze.head.control import Controller
from tva_gaze.head.gate import Gate
from tva_gaze.head.goal import AHEAD, Goal
from tva_gaze.head.joints import JointHistory
from tva_gaze.head.planning import Plan
from tva_gaze.settings import Settings
from tva_gaze.sim.head import Build
from tva_gaze.sim.loop import Loop
from tva_gaze.sim.optics import Lens
from tva_gaze.sim.world import Thing, World

NAMES = HeadConfig().joints


def looped(things, **settings):
    values = {name.replace("__", "."): value for name, value in settings.items()}
    return Loop(World(things), "red", Build(Lens(320, 240)), Settings.from_dict(values))


def switched_s(log):
    """Return when the second target was chosen."""
    chosen = [(time_s, d.target_id) for time_s, d in log.decisions if d.target_id]
    return next((time_s for time_s, one in chosen if one != chosen[0][1]), np.inf)


@pytest.mark.parametrize("dwell_s", [0, None, 2])
def test_a_rival_waits_for_the_dwell(dwell_s):
    things = Thing(0, 0, radius_deg=0.3), Thing(3.5, 0, radius_deg=2.5, appears_s=0.3)
    settings = {} if dwell_s is None else {"gaze__dwell_s": dwell_s}
    expected_s = max(1 if dwell_s is None else dwell_s, 0.65) + 0.15
    assert switched_s(looped(things, **settings).run(2.6)) == pytest.approx(expected_s, abs=0.15)


@pytest.mark.parametrize(
    ("settings", "switches"), [({}, False), ({"gaze__switch_margin": 1}, True)]
)
def test_a_rival_that_is_a_little_heavier_needs_the_margin(settings, switches):
    things = Thing(0, 0, radius_deg=0.5), Thing(3, 0, radius_deg=1.8, appears_s=0.3)
    assert np.isfinite(switched_s(looped(things, **settings).run(2))) == switches


@pytest.mark.parametrize(("patience_s", "return_s"), [(0.3, 0.5), (1.2, 1.5)])
def test_patience_and_the_way_back(patience_s, return_s):
    things = (Thing(12, 0, vanishes_s=1),)
    log = looped(things, gaze__patience_s=patience_s, gaze__return_after_s=return_s).run(4.2)
    lost_s = next(time_s for time_s, d in log.decisions if d.state == "lost")
    back_s = next(time_s for time_s, d in log.decisions if time_s > lost_s and d.goal)
    assert lost_s == pytest.approx(1.1 + patience_s, abs=0.12)
    assert back_s - lost_s == pytest.approx(return_s, abs=0.1)


def test_the_arrivals_timeout():
    loop = looped((Thing(15, 0),), gaze__arrival_timeout_s=0.8)
    loop.head.servos.blocked = True
    assert next(t for t, d in loop.run(1.5).decisions if d.timed_out) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(("dead_band_deg", "moves"), [(0.5, True), (2, False)])
def test_the_dead_band(dead_band_deg, moves):
    log = looped((Thing(1.5, 0),), gaze__dead_band_deg=dead_band_deg).run(1)
    assert (travel_deg(log, 0) > 1) == moves


def commands(head=None, command=None, goal=(3.0, 0), rate=0.0, age_s=0.0, silent_s=np.inf):
    """Return what is sent in 3 s to a head that follows exactly."""
    controller = Controller(
        HeadConfig(**head or {}), CommandConfig(type="array", **command or {}), 0.5
    )
    sent = [(0.0, np.zeros(2))]
    for now_s in np.arange(0.02, 3, 0.02):
        controller.joints.add(now_s, NAMES, sent[-1][1])
        if now_s < silent_s:
            rates = np.array([rate, 0])
            controller.look(now_s, Goal(now_s - age_s, goal + rates * (now_s - age_s), rates))
        if one := controller.step(now_s):
            sent.append((now_s, one.plan.angles[-1]))
    return np.array([(time_s, *angles) for time_s, angles in sent]).T


def test_the_limits_and_their_margin():
    head = {"pan_limits": (-1, 0.7), "tilt_limits": (-0.3, 1), "limit_margin": 0.1}
    head |= {"max_speed": 0.5, "max_acceleration": 2}
    _, pan, tilt = commands(head, goal=(3.0, -3.0))
    assert (pan[-1], tilt[-1]) == pytest.approx((0.6, -0.2))
    assert 0.4 < np.diff(pan).max() / 0.02 <= 0.5
    assert 1 < np.diff(pan, 2).max() / 0.02**2 <= 2


@pytest.mark.parametrize("lag_s", [0.05, 0.2])
def test_pursuit_starts_with_the_servos_lag_as_its_lead(lag_s):
    times_s, pan, _ = commands({"servo_lag_s": lag_s}, goal=(0, 0), rate=0.07)
    assert pan[-1] / 0.07 - times_s[-1] == pytest.approx(lag_s, abs=0.01)


@pytest.mark.parametrize("stale_s", [0.2, 1.0])
def test_the_head_brakes_after_the_silence_allowed(stale_s):
    times_s = commands(command={"stale_s": stale_s}, goal=(0, 0), rate=0.3, silent_s=1)[0]
    assert times_s[-1] == pytest.approx(1.05 + stale_s, abs=0.07)


def test_an_image_that_is_too_old_moves_nothing():
    assert commands(command={"max_age_s": 0.5}, age_s=0.4)[1].any()
    assert not commands(command={"max_age_s": 0.5}, age_s=0.6)[1].any()


def a_gate(kind):
    joints = JointHistory(HeadConfig())
    for stamp_s in (0.98, 0.99, 1.0):
        joints.add(stamp_s, NAMES, (0, 0))
    return Gate(HeadConfig(), CommandConfig(type=kind), joints)


@pytest.mark.parametrize(
    ("after_s", "pan", "rate", "passes"),
    [
        (0.5, 0.3, 0, True),
        (0.5, np.nan, 0, False),
        (0.5, 0.3, 0.1, False),  # does not end at rest
        (-0.5, 0.3, 0, False),
        (0.2, 0.1, 0, False),  # too sudden
        (1.0, 1.2, 0, False),  # too fast
        (5.0, 1.28, 0, False),  # too far
    ],
)
def test_the_gate_trusts_no_plan(after_s, pan, rate, passes):
    plan = Plan([1, 1 + after_s], np.array([AHEAD, (pan, 0)]), np.array([AHEAD, (rate, 0)]))
    assert bool(a_gate("trajectory").trajectory(1, plan)) == passes


def test_the_gate_trusts_no_point():
    gate = a_gate("array")
    assert gate.point(1, np.array([np.nan, 0])) is None
    pan = [gate.point(1 + tick / 50, np.array([97.0, 0])).plan.angles[-1, 0] for tick in range(80)]
    assert pan[0] <= 12 * 0.02**2 + 1e-9
    assert np.diff(pan).max() == pytest.approx(1.6 * 0.02)
    assert 1.25 < max(pan) < 1.3
