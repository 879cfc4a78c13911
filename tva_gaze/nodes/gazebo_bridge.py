"""A bridge between Gazebo Ionic and ROS, for installs without ros_gz_bridge."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from gz.msgs11 import camera_info_pb2, clock_pb2, double_pb2, image_pb2, model_pb2
from gz.transport14 import Node, SubscribeOptions
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Float64

from ..ros.arguments import GazeboArguments
from ..ros.base import GazeNode
from ..ros.runtime import Hub
from ..ros.topics import BRIDGED, CAMERA_FRAME, GAZEBO
from ..ros.wire import Header, pack_image
from .gazebo_crowd import GazeboCrowd

_RATE_HZ = 125  # of the clock and the joint states, which come at every step of the physics


def _header(message: Any, frame_id: str = "") -> Header:
    return Header(message.header.stamp.sec, message.header.stamp.nsec, frame_id)


def _image(message: Any) -> bytes:
    pixels = np.frombuffer(message.data, np.uint8).reshape(message.height, message.width, 3)
    return pack_image(_header(message, CAMERA_FRAME), pixels, "rgb8")


def _camera_info(message: Any) -> Any:
    return CameraInfo(
        header=_header(message, CAMERA_FRAME).message(),
        width=message.width,
        height=message.height,
        distortion_model="plumb_bob",
        d=list(message.distortion.k),
        k=list(message.intrinsics.k),
        p=list(message.projection.p),
    )


def _joint_state(message: Any) -> Any:
    names, positions = zip(
        *((joint.name, joint.axis1.position) for joint in message.joint), strict=True
    )
    return JointState(header=_header(message).message(), name=names, position=positions)


def _clock(message: Any) -> Any:
    return Clock(clock=Header(message.sim.sec, message.sim.nsec, "").message().stamp)


class GazeboBridge(GazeNode):
    """Passes the camera, the joint states and the clock to ROS, and the commands back."""

    def __init__(self, hub: Hub | None) -> None:
        super().__init__("gazebo_bridge", hub, ())
        self._gazebo = Node()
        self._to_ros(GAZEBO["image"], image_pb2.Image, Image, _image)
        self._to_ros(GAZEBO["camera_info"], camera_info_pb2.CameraInfo, CameraInfo, _camera_info, 5)
        self._to_ros(GAZEBO["joint_states"], model_pb2.Model, JointState, _joint_state, _RATE_HZ)
        self._to_ros("/clock", clock_pb2.Clock, Clock, _clock, _RATE_HZ)
        self._to_gazebo(GAZEBO["command"])
        self._to_gazebo(GAZEBO["tilt_command"])
        options = self.declare_arguments(GazeboArguments, "task", "scene", "duration", "video")
        self._crowd = None
        if options.scene == "crowd":
            self._crowd = GazeboCrowd(self, self._gazebo, options)

    def _to_ros(
        self, topic: str, source: Any, target: Any, convert: Callable[[Any], Any], rate_hz: int = 0
    ) -> None:
        publisher, options = self.create_publisher(target, topic, 5), SubscribeOptions()
        if rate_hz:
            options.msgs_per_sec = rate_hz
        forward = self.guarded(lambda message: publisher.publish(convert(message)))
        self._gazebo.subscribe(source, BRIDGED[topic][0], forward, options)

    def _to_gazebo(self, topic: str) -> None:
        publisher = self._gazebo.advertise(BRIDGED[topic][0], double_pb2.Double)
        self.listen(
            Float64,
            topic,
            5,
            lambda message: publisher.publish(double_pb2.Double(data=message.data)),
        )

    def close(self) -> None:
        """Stop Gazebo's threads from calling into a closing interpreter."""
        for topic in self._gazebo.subscribed_topics():
            self._gazebo.unsubscribe(topic)
        time.sleep(0.2)  # for a call that is under way
        if self._crowd:
            self._crowd.finish()
