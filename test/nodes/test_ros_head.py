"""The closed loop through the real graph, and `pan_tilt` before each kind of head."""

import re
import signal
import time

import numpy as np
import pytest
from geometry_msgs.msg import PointStamped
from graph import LATCHED, START_S, header, launched, wait_for
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Float64MultiArray, String
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory

from tva_gaze.msg import Fixation, HeadState, Saccade
from tva_gaze.settings import Settings

pytestmark = pytest.mark.ros
TRAJECTORY = "/head_controller/joint_trajectory"


def test_the_demo_follows_the_red_mover(peer, tmp_path):
    fixations = peer.record(Fixation, "fixation")
    with launched(
        "launch", "sim", "task:=red moving", "duration:=8", f"video:={tmp_path}/demo.mp4"
    ) as launch:
        assert launch.finish(START_S) == 0
    median, p95 = map(
        float,
        re.search(r"red mover: ([\d.]+) degrees at the median, ([\d.]+)", launch.output).groups(),
    )
    assert median < 1.5
    assert p95 < 4.5
    assert " 0 refused" in launch.output
    assert (tmp_path / "demo.mp4").stat().st_size > 100_000
    box = fixations[0].box
    assert box.x_offset < 320 < box.x_offset + box.width
    assert fixations[0].task == "red moving"


def test_handing_over_and_a_dead_node(peer):
    commands = peer.record(JointTrajectory, "sim/joint_trajectory")
    joints = peer.record(JointState, "sim/joint_states")
    states = peer.record(HeadState, "head_state", LATCHED)
    with launched("launch", "sim", "task:=red moving", "enabled:=false") as launch:
        saccades = peer.record(Saccade, "saccade")
        wait_for(lambda: len(saccades) > 20, START_S, "saccades")
        assert not commands
        assert not peer.call(Trigger, "home").success
        peer.enable(True)
        wait_for(lambda: len(commands) > 6)

        fusion = launch.child("fusion")
        fusion.suspend()
        time.sleep(1.1)
        resting, count = np.array(joints[-1].position), len(commands)
        time.sleep(0.4)
        assert np.abs(joints[-1].position - resting).max() < 0.002
        assert len(commands) == count
        assert peer.call(Trigger, "home").success
        wait_for(lambda: np.abs(joints[-1].position).max() < 0.005, what="the centre")
        count = len(commands)
        fusion.resume()
        wait_for(lambda: len(commands) > count + 5)

        peer.enable(False)
        time.sleep(0.2)
        count = len(commands)
        assert commands[-1].points[-1].time_from_start.sec == 0
        launch.child("pan_tilt").kill()
        del states[:]
        wait_for(lambda: states, what="the restart")
        time.sleep(1)
        assert not states[-1].enabled
    assert len(commands) == count


class Robot:
    """Joint states that stand still, and saccades that ask for a place."""

    def __init__(self, peer, settings):
        self.goal, self.settings = None, settings
        self._joints = peer.node.create_publisher(JointState, settings.topics.joint_states, 5)
        self._saccades = peer.node.create_publisher(Saccade, "saccade", 5)
        peer.node.create_timer(0.02, self._publish)

    def _publish(self):
        now = header(time.time())
        self._joints.publish(
            JointState(header=now, name=self.settings.head.joints[::-1], position=[0.0, 0.0])
        )
        if self.goal:
            self._saccades.publish(
                Saccade(header=now, pose_valid=True, pan=self.goal[0], tilt=self.goal[1])
            )


def point_angles(message):
    x, y, z = message.point.x, message.point.y, message.point.z
    return np.arctan2(y, x), -np.arctan2(z, np.hypot(x, y))


HEADS = {
    "default": (JointTrajectory, lambda m: m.points[-1].positions, (0.3, 0.2)),
    "tiago": (JointTrajectory, lambda m: m.points[-1].positions, (0.3, -0.2)),
    "forward_controller": (Float64MultiArray, lambda m: m.data, (0.3, 0.2)),
    "gazebo_joints": (Float64, lambda m: [m.data], (0.3,)),
    "flir_ptu": (JointState, lambda m: m.position, (0.3, -0.2)),
    "look_at_point": (PointStamped, point_angles, (0.3, 0.2)),
}


@pytest.mark.parametrize("name", HEADS)
def test_each_shipped_head_gets_its_own_kind_of_command(peer, name):
    kind, positions, expected = HEADS[name]
    settings = Settings.load(name)
    commands, robot = peer.record(kind, settings.topics.command), Robot(peer, settings)
    states = peer.record(HeadState, "head_state", LATCHED)
    with launched("launch", "robot", "nodes:=head", f"config:={name}"):
        wait_for(lambda: states and states[-1].settled, 20, "pan_tilt")
        time.sleep(0.3)
        robot.goal = 0.3, 0.2
        wait_for(
            lambda: commands and np.allclose(positions(commands[-1]), expected, atol=1e-3),
            what="the goal",
        )
        if kind is JointTrajectory:
            assert commands[0].header.stamp.sec == 0
            assert list(commands[0].points[-1].velocities) == [0, 0]
            assert commands[0].joint_names == list(settings.head.joints)
        if kind is JointState:
            assert all(0 < speed <= 1 for command in commands for speed in command.velocity)


URDF = (
    '<robot><joint name="pan_joint" type="revolute"><limit lower="-2" '
    'upper="0.55" velocity="0.5"/></joint></robot>'
)


def test_the_robots_own_limits_a_quick_handover_and_ctrl_c(peer):
    peer.node.create_publisher(String, "/robot_description", LATCHED).publish(String(data=URDF))
    topic = "/head_controller/joint_trajectory"
    commands, robot = peer.record(JointTrajectory, topic), Robot(peer, Settings())
    with launched("launch", "robot", "nodes:=head") as launch:
        launch.says("the limits are", 20)
        peer.enable(True)
        robot.goal = 1.2, 0.0
        wait_for(lambda: commands)
        assert commands[0].points[-1].positions[0] == pytest.approx(0.5)
        assert max(point.velocities[0] for point in commands[0].points) <= 0.5
        asked_s = time.time()
        peer.enable(False)
        time.sleep(0.6)
        assert len(commands) == 2
        assert peer.heard_s[topic][1] - asked_s < 0.1
        peer.enable(True)
        wait_for(lambda: len(commands) == 3)
        launch.process.send_signal(signal.SIGINT)
        assert launch.finish(5) == 0
    wait_for(lambda: len(commands) == 4, what="the stop")
    assert list(commands[-1].points[-1].positions) == [0, 0]


def test_a_fast_clock_that_then_stands_still(peer):
    clock = peer.node.create_publisher(Clock, "/clock", 1)
    joints = peer.node.create_publisher(JointState, "/joint_states", 1)
    saccades = peer.node.create_publisher(Saccade, "saccade", 1)
    commands = peer.record(JointTrajectory, "/head_controller/joint_trajectory")
    with launched("launch", "robot", "nodes:=head", "use_sim_time:=true"):
        wait_for(saccades.get_subscription_count, 20)
        for step in range(1, 1500):
            now = header(step / 1000)
            clock.publish(Clock(clock=now.stamp))
            joints.publish(
                JointState(header=now, name=["pan_joint", "tilt_joint"], position=[0.0, 0.0])
            )
            if step % 33 == 0:
                saccades.publish(Saccade(header=now, pose_valid=True, pan=0.4))
            time.sleep(0.001)
        assert commands[0].points[-1].positions[0] == pytest.approx(0.4)


def test_two_heads_side_by_side(peer):
    pans = {name: peer.record(JointState, f"/{name}/sim/joint_states") for name in ("one", "two")}
    with (
        launched("launch", "sim", "namespace:=one", "task:=blue", "single_process:=true"),
        launched("launch", "sim", "namespace:=two", "task:=red still", "single_process:=true"),
    ):

        def arrived(name, right_deg):
            return pans[name] and abs(np.degrees(pans[name][-1].position[0]) + right_deg) < 1

        wait_for(lambda: arrived("one", -17) and arrived("two", 8), START_S, "both heads")


def test_a_second_launch_for_the_same_head_refuses(peer):
    commands, robot = peer.record(JointTrajectory, TRAJECTORY), Robot(peer, Settings())
    states = peer.record(HeadState, "head_state", LATCHED)
    with launched("launch", "robot", "nodes:=head") as first:
        wait_for(lambda: states and not states[-1].fault, 20, "pan_tilt")
        for namespace in ("tva_gaze", "other"):
            with launched("launch", "robot", "nodes:=head", f"namespace:={namespace}") as second:
                assert second.finish(20) == 1
            assert "another pan_tilt already has this head" in second.output
        assert first.process.poll() is None
        robot.goal = 0.3, 0.0
        wait_for(lambda: commands)
