import importlib
import importlib.util
import os

import cv2
import pytest
from hypothesis import settings

from tva_gaze.core.environment import prepare_transport, quiet_libraries

quiet_libraries()
prepare_transport()
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
# The tests command heads, so they keep away from any robot on the network.
os.environ["ROS_DOMAIN_ID"] = str(50 + os.getpid() % 50)
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"

collect_ignore_glob = []
if not importlib.util.find_spec("rclpy"):
    collect_ignore_glob += ["*/test_ros_*.py", "*/test_soak.py", "*/test_wire.py", "test_ros_*.py"]
if not importlib.util.find_spec("gz"):
    collect_ignore_glob += ["*/test_gazebo.py"]

cv2.setNumThreads(1)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def peer():
    node = importlib.import_module("graph").Peer()
    yield node
    node.close()


@pytest.fixture
def vision(monkeypatch):
    """Return vision_msgs' types."""
    return importlib.import_module("vision_types").provide(monkeypatch)
