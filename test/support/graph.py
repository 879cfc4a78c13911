"""Runs real launches, and stands in for the robot and its other software with plain rclpy."""

import array
import os
import re
import signal
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from collections import defaultdict
from contextlib import contextmanager

import cv2
import psutil
import rclpy
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from std_srvs.srv import SetBool

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
COMMAND = [sys.executable, "-m", "tva_gaze.cli"]
START_S = 90  # a first start compiles the kernels


def wait_for(condition, timeout_s=10, what="the condition"):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.01)
    return result


def stamp_s(message):
    return message.header.stamp.sec + message.header.stamp.nanosec * 1e-9


def header(time_s, frame_id="camera"):
    message = Header(frame_id=frame_id)
    message.stamp.sec, message.stamp.nanosec = divmod(round(time_s * 1e9), 10**9)
    return message


def image_message(pixels, time_s, encoding="bgr8"):
    height, width = pixels.shape[:2]
    data = array.array("B", pixels.tobytes())
    return Image(
        header=header(time_s),
        height=height,
        width=width,
        encoding=encoding,
        step=len(data) // height,
        data=data,
    )


def page_status(url, data=None, **headers):
    """Return the HTTP status of a request to the live page, or None if nothing listens."""
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"} | named)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            reply.read()
            return reply.status
    except urllib.error.URLError as error:
        return getattr(error, "code", None)


class Launch:
    def __init__(self, argv):
        self.process = subprocess.Popen(
            argv,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env={**os.environ, "PYTHONSAFEPATH": "1"},
        )
        self.output = ""
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def _read(self):
        for line in self.process.stdout:
            self.output += line

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def child(self, name):
        def named(child):  # a title shorter than the launch's command line comes as one word
            return child.status() != "zombie" and name in " ".join(child.cmdline()).split()

        return wait_for(lambda: [*filter(named, self.children())], what=name)[0]

    def says(self, text, timeout_s=10):
        wait_for(lambda: text in self.output, timeout_s, repr(text))

    def page(self):
        self.says("Live page", START_S)
        return re.search(r"http://localhost:\d+/", self.output).group()

    def finish(self, timeout_s):
        status = self.process.wait(timeout_s)
        self._reader.join()
        return status

    def interrupt(self):
        """Press Ctrl-C; check that it ends cleanly and leaves nothing behind."""
        children = self.children()
        self.process.send_signal(signal.SIGINT)
        assert self.finish(12) == 0
        assert not psutil.wait_procs(children, 2)[1]
        assert "Traceback" not in self.output


@contextmanager
def launched(*arguments, prefix=()):
    launch = Launch([*prefix, *COMMAND, *map(str, arguments)])
    try:
        yield launch
        if launch.process.poll() is None:
            launch.interrupt()
    finally:
        launch.process.terminate()
        launch.finish(15)
        print(launch.output)


def check_the_crowd(simulator, video, timeout_s):
    """Play the demo; check the simulator's own score, and the video."""
    pairs = "scene:=crowd", "duration:=22", f"video:={video}"
    with launched("launch", simulator, *pairs) as launch:
        assert launch.finish(timeout_s) == 0
    assert int(re.search(r"On the chosen figure in (\d+)%", launch.output)[1]) >= 80
    assert re.search(r"under 1 id; 0 frames on something else; found", launch.output)
    read, picture = cv2.VideoCapture(str(video)).read()
    assert read
    assert picture.shape[1] > 2 * 640  # a wide view beside the head's
    assert picture[480:].max() > 200  # the caption


class Peer:
    """A node of another program, spinning in the background."""

    def __init__(self):
        self.context = rclpy.Context()
        rclpy.init(context=self.context)
        self.node = rclpy.create_node("peer", namespace="tva_gaze", context=self.context)
        self.heard, self.heard_s = defaultdict(list), defaultdict(list)
        self._clients, self._open = {}, True
        self._executor = SingleThreadedExecutor(context=self.context)
        self._executor.add_node(self.node)
        self._thread = threading.Thread(target=self._spin)
        self._thread.start()

    def _spin(self):
        while self._open:
            self._executor.spin_once(0.05)

    def close(self):
        self._open = False
        self._thread.join()
        self.node.destroy_node()
        self.context.shutdown()

    def do(self, function, *arguments):
        """Call in the spinning thread: from another, rclpy can drop an action's quick answer."""
        task = self._executor.create_task(function, *arguments)
        wait_for(task.done, what=function.__name__)
        return task.result()

    def record(self, kind, topic, qos=200, **options):
        def keep(message):
            self.heard_s[topic].append(time.time())
            self.heard[topic].append(message)

        self.node.create_subscription(kind, topic, keep, qos, **options)
        return self.heard[topic]

    def client(self, kind, name):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
            assert self._clients[name].wait_for_service(START_S)
            time.sleep(0.3)  # Fast DDS drops a response until the server has matched the client too
        assert self._clients[name].wait_for_service(START_S)
        return self._clients[name]

    def call(self, kind, name, **fields):
        future = self.client(kind, name).call_async(kind.Request(**fields))
        wait_for(future.done, what=name)
        return future.result()

    def enable(self, on):
        return self.call(SetBool, "enable", data=on)

    def set(self, name, value, node="tva"):
        change = Parameter(name, value=value).to_parameter_msg()
        return self.call(SetParameters, f"{node}/set_parameters", parameters=[change]).results[0]

    def wait_for_perception(self, images, readers=3):
        def ready():
            stages = map(
                self.node.count_publishers, ("/tva_gaze/status", "/tva_gaze/proto_objects")
            )
            return images.get_subscription_count() >= readers and all(stages)

        wait_for(ready, START_S, "the nodes")
        time.sleep(0.7)
