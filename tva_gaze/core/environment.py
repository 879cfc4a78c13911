"""Settings of the libraries underneath, for this package's own processes."""

import ctypes
import os
from pathlib import Path

from .paths import share

_QUIET = {
    # Their thread pools spin, and cost more than they give on images this small.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    # Their complaints about bad input come again as this package's own messages.
    "OPENCV_LOG_LEVEL": "SILENT",
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
}
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_PROFILES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
PROFILE_VARIABLE = _PROFILES[os.environ.get("ROS_DISTRO", "") >= "kilted"]
"""Fast DDS 3, which came with Kilted, has renamed it. Releases are named in alphabetical order."""


def quiet_libraries() -> None:
    """Apply the settings that the user has not made. Call before NumPy and OpenCV load."""
    for name, value in _QUIET.items():
        os.environ.setdefault(name, value)


def own_profile(kind: str = "shm") -> Path:
    """Return one of this package's profiles for Fast DDS: `shm`, `node` or `restart`."""
    return share() / "resource" / f"fastdds_{kind}.xml"


def prepare_transport(sends_images: bool = True) -> None:
    """Let this process pass large images without loss or page faults. Call before rclpy starts."""
    foreign = {os.environ.get(name) for name in _PROFILES} - {None, str(own_profile())}
    if not foreign and os.environ.get("ROS_LOCALHOST_ONLY") != "1":
        os.environ[PROFILE_VARIABLE] = str(own_profile("shm" if sends_images else "node"))
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):  # glibc
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 256 << 20)


def release_memory() -> None:
    """Give back what `prepare_transport` lets the heap keep, after a start or a burst of frames."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # glibc
        trim(0)
