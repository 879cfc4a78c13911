"""A robot on the default topics, with hidden properties and faults on demand."""

import array
import math
import threading
import time
from collections import deque
from functools import partial

import cv2
import numpy as np
from graph import header, image_message
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image, JointState
from std_msgs.msg import Float64
from trajectory_msgs.msg import JointTrajectory

from tva_gaze.sim.head import VirtualHead
from tva_gaze.sim.optics import separation_deg


class Robot:
    """Has no camera_info. `epoch_s` may jump; `spoil` may drop or replace each image."""

    def __init__(self, peer, world, build, compressed=False, clock=False):
        self.head, self.epoch_s = VirtualHead(world, build), 1000.0 if clock else time.time()
        self.spoil, self.commands, self.unsafe = lambda message: message, 0, []
        self.images = deque(maxlen=90)
        self._compressed, self._lock, self._running = compressed, threading.Lock(), True
        topic = (
            (CompressedImage, "/camera/image_raw/compressed")
            if compressed
            else (Image, "/camera/image_raw")
        )
        self._images = peer.node.create_publisher(*topic, 2)
        self._joints = peer.node.create_publisher(JointState, "/joint_states", 10)
        self._clock = clock and peer.node.create_publisher(Clock, "/clock", 1)
        peer.node.create_subscription(
            JointTrajectory, "/head_controller/joint_trajectory", self._follow, 10
        )
        for axis, topic in enumerate(("/servo/pan", "/servo/tilt")):
            peer.node.create_subscription(Float64, topic, partial(self._hold, axis), 10)
        self._odometry = peer.node.create_publisher(Odometry, "/odom", 10)
        self._start_s, self._odometry_s = time.monotonic(), 0.0
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._running = False
        self._thread.join()

    def error_deg(self, thing):
        return separation_deg(self.head.bearing, thing.bearing(self.head.time_s))

    def _hold(self, axis, message):
        with self._lock:
            self.head.servos.hold(
                np.where(np.arange(2) == axis, message.data, self.head.servos.command())
            )

    def _follow(self, message):
        times = [p.time_from_start.sec + p.time_from_start.nanosec * 1e-9 for p in message.points]
        positions, rates = (
            np.array([getattr(p, name) for p in message.points])
            for name in ("positions", "velocities")
        )
        safe = (np.abs(positions) <= (1.3, 0.6)).all() and (np.abs(rates) <= 1.6).all()
        safe &= (12 * np.diff(times) >= np.abs(np.diff(rates, axis=0)).T).all()
        safe &= (np.diff([0, *times]) > 0).all() and not rates[-1].any()
        if not safe:
            self.unsafe.append((times, positions, rates))
        self.commands += 1
        with self._lock:
            self.head.servos.follow(
                message.joint_names, list(zip(times, positions, rates, strict=True))
            )

    def _tell_heading(self):
        """At 10 Hz, as a slow base does: most images are newer than the newest reading."""
        time_s = self.head.time_s
        if time_s >= self._odometry_s:
            self._odometry_s, message = time_s + 0.1, Odometry(header=header(self.epoch_s + time_s))
            half = math.radians(-self.head.world.base_turn_deg(time_s)) / 2
            turned = message.pose.pose.orientation
            turned.z, turned.w = math.sin(half), math.cos(half)
            self._odometry.publish(message)

    def _run(self):
        while self._running:
            time.sleep(0.004)
            with self._lock:
                self.head.advance(time.monotonic() - self._start_s)
            self._tell_heading()
            while self.head.joint_states:
                stamp_s, positions = self.head.joint_states.popleft()
                now = header(self.epoch_s + stamp_s)
                if self._clock:
                    self._clock.publish(Clock(clock=now.stamp))
                self._joints.publish(
                    JointState(header=now, name=self.head.build.joints, position=positions.tolist())
                )
            while self.head.frames:
                stamp_s, image = self.head.frames.popleft()
                message = image_message(image, self.epoch_s + stamp_s)
                self.images.append(message)
                if self._compressed:
                    message = CompressedImage(
                        header=message.header,
                        format="jpeg",
                        data=array.array("B", cv2.imencode(".jpg", image)[1].tobytes()),
                    )
                if message := self.spoil(message):
                    self._images.publish(message)
