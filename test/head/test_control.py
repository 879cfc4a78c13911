"""Kinematics, joint states, pairing, and the guarantees of the controller."""

import math

import numpy as np
import pytest
from displays import CAMERA
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from tva_gaze.gaze.pairing import Pairing
from tva_gaze.gaze.view import View
from tva_gaze.head.config import CommandConfig, HeadConfig
from tva_gaze.head.control import Controller
from tva_gaze.head.goal import Goal, Odometry
from tva_gaze.head.joints import JointHistory
from tva_gaze.head.kinematics import Kinematics
from tva_gaze.head.planning import Planner
from tva_gaze.head.urdf import stricter_limits
from tva_gaze.model import InputError
from tva_gaze.model.warmup import some_objects
from tva_gaze.sim.servo import Servos

HEAD = HeadConfig()
NAMES = list(HEAD.joints)
HIGH = np.array([1.3, 0.6])


@given(
    st.floats(-3.8, 1.4),
    st.floats(-0.5, 0.5),
    st.floats(-180, 180),
    st.floats(-40, 40),
    st.floats(-20, 20),
)
def test_aim_inverts_pose_without_wrapping(pan, tilt, roll, pitch, yaw):
    kinematics = Kinematics(HeadConfig(mount_rpy_deg=(roll, pitch, yaw), pan_limits=(-3.9, 1.5)))
    link = Rotation.from_euler("ZY", [pan, tilt]) * Rotation.from_euler(
        "xyz", [roll, pitch, yaw], degrees=True
    )
    pose = kinematics.pose(np.array([pan, tilt]))
    assert pose == pytest.approx(link.apply([[0, -1, 0], [0, 0, -1], [1, 0, 0]]).T, abs=1e-9)
    assert kinematics.aim(pose[:, 2], 0) == pytest.approx([pan, tilt], abs=1e-6)


def test_signs_and_offsets():
    kinematics = Kinematics(
        HeadConfig(signs=(1, -1), zero_offsets=(0.2, 0.1), tilt_limits=(-0.8, 0.5))
    )
    assert kinematics.from_joints(np.array([0.5, 0.4])) == pytest.approx([0.3, -0.3])
    assert (kinematics.low[1], kinematics.high[1]) == pytest.approx((-0.35, 0.85))


@pytest.mark.parametrize("rate_hz", [10, 100, 1000])
def test_messy_joint_states_give_the_same_pose(rate_hz):
    joints = JointHistory(HEAD, CommandConfig(type="flir"))
    for index in range(2 * rate_hz):
        time_s = index / rate_hz
        pan = {rate_hz // 2: math.nan, rate_hz: 2.5, rate_hz + 3: -1.0, rate_hz + 4: -1.0}.get(
            index, 0.3 * time_s
        )
        joints.add(time_s, ["wheel", "pan_joint"], [7.0, pan])
        joints.add(time_s + 1e-4, ["tilt_joint"], [-0.1 * time_s])
    for time_s in (0.5, 1.0, 1 + 3.5 / rate_hz, 1.99):
        assert joints.angles(time_s) == pytest.approx([0.3 * time_s, -0.1 * time_s], abs=1e-3)
    assert joints.angles(2.5) is None


def test_a_real_jump_is_believed_once_confirmed():
    joints = JointHistory(HEAD)
    for index in range(10):
        joints.add(index / 100, NAMES, [0.8 * (index > 5), 0])
    assert joints.angles(0.09)[0] == 0.8


@pytest.mark.parametrize(("kind", "expected"), [("trajectory", -1.0), ("flir", -0.9)])
def test_minus_one_is_an_error_on_flirs_head_alone(kind, expected):
    joints = JointHistory(HEAD, CommandConfig(type=kind))
    for index, pan in enumerate([-0.6, -0.7, -0.8, -0.9, -1.0, -1.0]):
        joints.add(index / 10, NAMES, [pan, 0])
    assert joints.latest()[0] == expected


@pytest.mark.parametrize("reading", [35.0, 2045.0, 6.2], ids=["degrees", "ticks", "wrapped"])
def test_a_reading_far_outside_the_limits_starts_no_plan(reading):
    controller = Controller(HEAD, CommandConfig(), 0.5)
    for now_s in np.arange(0, 1, 0.02):
        controller.joints.add(now_s, NAMES, [reading * (now_s < 0.5), 0])
        controller.look(now_s, Goal(now_s, np.array([0.3, 0]), np.zeros(2)))
        assert controller.step(now_s) is None
    assert "must be radians" in controller.fault


def test_the_stricter_limit_wins():
    urdf = """<robot>
      <joint name="tilt_joint" type="revolute">
        <limit lower="-0.9" upper="0.4" velocity="1"/></joint>
      <joint name="pan_joint" type="continuous"><limit lower="0" upper="0" velocity="0"/></joint>
    </robot>"""
    head = stricter_limits(HEAD, urdf)
    assert (head.pan_limits, head.tilt_limits, head.max_speed) == (HEAD.pan_limits, (-0.6, 0.4), 1)
    with pytest.raises(InputError, match="no room"):
        stricter_limits(HEAD, urdf.replace("0.4", "-0.7"))


def test_pairing_keeps_the_slower_rate_and_shifts_to_the_static_instant():
    pairing, pairs, rng = Pairing(HEAD), [], np.random.default_rng(0)
    statics = [index for index in range(300) if rng.random() < 14 / 30]
    for index in range(300):
        view = View(index / 30, CAMERA, np.array([index / 300, 0]), Odometry(np.eye(3)))
        mover = some_objects()[:1]
        mover["x"], mover["y"] = 20 + 2 * index, 240
        if index in statics:
            pairing.add_static(view, index)
        if index * 11 // 30 != (index - 1) * 11 // 30:
            pairing.add_dynamic(view, mover)
        pairs += pairing.ready()
    assert len(pairs) >= len(statics) - 2
    for index, view, (mover,) in pairs:
        assert (view.stamp_s, view.angles[0]) == pytest.approx((index / 30, index / 300))
        assert mover["x"] == pytest.approx(20 + 2 * index, abs=0.3)


@given(st.tuples(*[st.floats(-1, 1) | st.floats(-0.003, 0.003)] * 2), st.floats(0, 0.002))
@example((0.00091, 0.00177), 0)
def test_braking_keeps_the_limit_at_any_rates(rates, apart):
    for pair in (rates, (rates[0], rates[0] + apart)):
        plan = Planner(HEAD).stop(1.8e9, np.zeros(2), np.array(pair))
        changes = np.abs(np.diff(plan.rates, axis=0)).T / np.diff(plan.stamps_s)
        assert changes.max() <= HEAD.max_acceleration
        assert not plan.rates[-1].any()


NUMBERS = st.floats(-3, 3) | st.sampled_from([math.nan, math.inf, 1e300])
EVENTS = st.lists(
    st.tuples(
        st.sampled_from(
            ["look", "look", "look", "silence", "lose joints", "bad joint", "toggle", "home"]
        ),
        st.tuples(NUMBERS, NUMBERS, st.floats(-3, 3), NUMBERS),
        st.integers(1, 40),
    ),
    max_size=10,
)


@pytest.mark.parametrize("kind", ["trajectory", "array"])
@given(st.tuples(st.floats(-1.6, 1.6), st.floats(-0.9, 0.9)), EVENTS, st.floats(0.005, 0.2))
def test_no_command_passes_a_limit(kind, start, events, lag_s):
    controller = Controller(HEAD, CommandConfig(type=kind), 0.5)
    servos = Servos(NAMES, lag_s, start)
    bound, stream, now_s = np.maximum(HIGH, np.abs(start)) + 1e-6, [], 0.0

    def send(command):
        if kind == "trajectory":
            times = np.subtract(command.plan.stamps_s, command.stamp_s)
            points = list(zip(times, command.plan.angles, command.plan.rates, strict=True))
            servos.follow(NAMES, points[1:])
            assert (np.abs(command.plan.angles) <= bound).all()
            assert np.abs(command.plan.rates).max() <= HEAD.max_speed
            assert (
                np.abs(np.diff(command.plan.rates, axis=0)).T / np.diff(times)
            ).max() <= HEAD.max_acceleration
        else:
            stream.append((command.stamp_s, command.plan.at(command.stamp_s)[0]))
            servos.hold(stream[-1][1])
            assert (np.abs(stream[-1][1]) <= bound).all()
            if len(stream) > 2 and stream[-1][0] - stream[-3][0] < 0.041:
                steps = np.diff([angles for _, angles in stream[-3:]], axis=0) / 0.02
                assert np.abs(steps).max() <= HEAD.max_speed
                assert np.abs(np.diff(steps, axis=0)).max() / 0.02 <= HEAD.max_acceleration

    for event, numbers, steps in [("silence", (), 3), *events]:
        if event == "toggle" and controller.enabled:
            del stream[:]  # the one stop cannot be gradual
            if stop := controller.disable(now_s):
                send(stop)
            del stream[:]
        elif event == "toggle":
            controller.enable()
        elif event == "home":
            controller.home()
        for step in range(steps):
            now_s += 0.02
            servos.advance(now_s)
            if (
                event == "bad joint"
                and step == 1
                and not abs(numbers[0] - servos.positions[0]) < 0.3
            ):
                controller.joints.add(now_s, NAMES, [numbers[0], servos.positions[1]])
            elif event != "lose joints":
                controller.joints.add(now_s, NAMES, servos.positions)
            if event in ("look", "lose joints", "bad joint"):
                controller.look(
                    now_s, Goal(now_s - 0.1, np.array(numbers[:2]), np.array(numbers[2:]))
                )
            if command := controller.step(now_s):
                assert controller.enabled
                send(command)
            assert (np.abs(servos.positions) <= bound + 0.01).all()
