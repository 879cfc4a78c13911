"""Settings of the libraries underneath, for this package's own processes."""

import os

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
_PROFILES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")


def quiet_libraries() -> None:
    """Apply the settings that the user has not made. Call before NumPy and OpenCV load."""
    for name, value in _QUIET.items():
        os.environ.setdefault(name, value)


def transport() -> dict[str, str]:
    """Return what a new process needs in its environment to pass large images without loss."""
    wanted = {"MALLOC_MMAP_THRESHOLD_": "33554432", "MALLOC_TRIM_THRESHOLD_": "268435456"}
    if (
        not any(name in os.environ for name in _PROFILES)
        and os.environ.get("ROS_LOCALHOST_ONLY") != "1"
    ):
        wanted[_PROFILES[0]] = str(share() / "resource" / "fastdds_shm.xml")
    return {name: value for name, value in wanted.items() if name not in os.environ}
