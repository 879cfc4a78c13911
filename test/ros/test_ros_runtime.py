"""Whatever is made the usual rclpy way is served, on every node."""

import importlib.util
import os
import re
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from graph import LATCHED, START_S, launched, wait_for
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger

import tva_gaze
from tva_gaze.action import Find
from tva_gaze.msg import HeadState
from tva_gaze.nodes.main import NODES, node_class
from tva_gaze.ros.base import GazeNode
from tva_gaze.ros.runtime import Loop, ros_context

pytestmark = pytest.mark.ros
SIM_TIME = "-p", "use_sim_time:=true"


@contextmanager
def served(make=lambda hub: GazeNode("plain", hub, ()), *options):
    with ros_context(["test", "--ros-args", "-p", "view_port:=0", *options]):
        node, stop = make(None), threading.Event()
        thread = threading.Thread(target=Loop([node]).run, args=(stop,))
        thread.start()
        try:
            yield node, thread
        finally:
            stop.set()
            thread.join()


def result(future):
    wait_for(future.done)
    return future.result()


@pytest.mark.parametrize("name", sorted(NODES.keys() - {"gazebo_bridge"}))
def test_every_node_serves_what_is_added_while_it_runs(peer, name, monkeypatch):
    monkeypatch.setattr("os.nice", int)  # the page's node would slow the tests that follow
    threads = {}

    def note(kind, value=None):
        threads[kind] = threading.current_thread()
        return value

    def execute(goal):
        goal.succeed()
        return note("action", Find.Result(message=goal.request.task))

    peer.node.create_publisher(String, "latched", LATCHED).publish(String())
    peer.node.create_service(Trigger, "theirs", lambda _, response: response)
    with served(node_class(name)) as (node, thread):
        group = ReentrantCallbackGroup()  # as a TransformListener subscribes
        node.create_subscription(
            String, "latched", lambda _: note("subscription"), LATCHED, callback_group=group
        )
        node.create_timer(0.05, lambda: note("timer"))
        node.create_guard_condition(lambda: note("guard")).trigger()
        node.create_service(Trigger, "ours", lambda _, response: note("service", response))
        client = node.create_client(Trigger, "theirs")
        server, finder = ActionServer(node, Find, "x", execute), ActionClient(peer.node, Find, "x")
        assert client.wait_for_service(10)
        assert finder.wait_for_server(10)
        result(client.call_async(Trigger.Request()))
        peer.call(Trigger, "ours")
        goal = result(finder.send_goal_async(Find.Goal(task="red")))
        assert result(goal.get_result_async()).result.message == "red"
        wait_for(lambda: len(threads) == 5)
        assert set(threads.values()) == {thread}
    del server


def test_a_goal_can_await_the_fast_path_and_be_cancelled(peer):
    seen = Future()

    async def execute(goal):
        message = await seen
        goal.canceled() if goal.is_cancel_requested else goal.succeed()
        return Find.Result(message=message.data)

    with served() as (node, _):
        node.listen(String, "fast", 1, seen.set_result)
        ActionServer(node, Find, "x", execute, cancel_callback=lambda _: CancelResponse.ACCEPT)
        finder, fast = (
            ActionClient(peer.node, Find, "x"),
            peer.node.create_publisher(String, "fast", 1),
        )
        wait_for(lambda: finder.server_is_ready() and fast.get_subscription_count())
        goal = result(finder.send_goal_async(Find.Goal()))
        assert result(goal.cancel_goal_async()).goals_canceling
        outcome = goal.get_result_async()
        time.sleep(0.3)  # until the executor has nothing else to wake for
        fast.publish(String(data="seen"))
        assert (result(outcome).status, outcome.result().result.message) == (5, "seen")


def test_timers_follow_simulated_time(peer):
    clock, fired = peer.node.create_publisher(Clock, "/clock", 1), []
    with served(lambda hub: GazeNode("plain", hub, ()), *SIM_TIME) as (node, _):

        def now_s():
            return node.get_clock().now().nanoseconds // 10**9

        node.create_timer(10, lambda: fired.append(now_s()))
        wait_for(clock.get_subscription_count)
        time.sleep(0.5)
        for second in range(5, 40, 5):
            message = Clock()
            message.clock.sec = second
            clock.publish(message)
            wait_for(lambda s=second: (len(fired), now_s()) == (s // 10, s))
        assert fired == [10, 20, 30]


def test_a_failing_callback_ends_nothing(peer):
    def answer(request, response):
        response.success = 1 / request.data > 0
        return response

    with served() as (node, _):
        node.create_service(SetBool, "divide", answer)
        peer.client(SetBool, "divide").call_async(SetBool.Request(data=False))
        assert peer.call(SetBool, "divide", data=True).success
        assert node.counts["skipped"] == 1


@pytest.mark.skipif(
    "fastrtps" not in os.environ.get("RMW_IMPLEMENTATION", "fastrtps"), reason="Fast DDS only"
)
def test_a_restart_frees_the_segments_of_this_version_of_fast_dds(peer):
    states = peer.record(HeadState, "head_state", LATCHED)
    with launched("launch", "robot", "nodes:=head") as launch:
        wait_for(lambda: states, START_S)
        victim = launch.child("pan_tilt")
        mapped = [m.path for m in victim.memory_maps() if m.path.startswith("/dev/shm/")]
        locks = {file.path for file in victim.open_files()}
        own = [Path(path) for path in mapped if f"{path}_el" in locks and "port" not in path]
        assert own
        victim.kill()
        wait_for(lambda: not any(map(Path.exists, own)), what="the segments to go")


def test_one_file_holds_the_private_names_of_rclpy():
    rclpy = Path(importlib.util.find_spec("rclpy").origin).parent
    theirs = {
        n for p in rclpy.glob("*.py") for n in re.findall(r"self\.(_[a-z]\w+)", p.read_text())
    }
    root, users = Path(tva_gaze.__file__).parent, set()
    for path in root.rglob("*.py"):
        text = path.read_text()
        if path.parent.name not in ("action", "msg", "srv"):
            own = set(re.findall(r"(?:self\.|def )(_\w+)(?=[^=\n]*= |\(self)", text))
            used = set(re.findall(r"\.(_[a-z]\w+)", text)) - own
            if used & theirs or re.search(r"rclpy\.impl|_rclpy|\.handle\b", text):
                users.add(path.name)
    assert users == {"fast_path.py"}
