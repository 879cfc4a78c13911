"""What a killed process leaves of Fast DDS in /dev/shm, dealt with by its next start.

Its segments would stay until the machine restarts. Its ports are worse: the next start
takes the same numbers, and for seconds the peers go on writing into the dead one's queues.

This is the only file that knows Fast DDS's files. Its own `fastdds shm clean` will not do: that
finds a segment by its lock file, which a peer removes on noticing the death.
"""

import fcntl
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..core.environment import PROFILE_VARIABLE, own_profile
from .memory import Memory

NEEDED = "needs_shared_memory"
"""What a node remembers if its images would not get through UDP."""
_SEGMENT_LOCK = re.compile(r"/dev/shm/fast(rtps|dds)_[0-9a-f]{16}_el")


def note_segments(process: str) -> None:
    """Remember the lock files of this process's segments. Call once its nodes exist."""
    opened = (str(link.resolve()) for link in Path("/proc/self/fd").glob("*"))
    with suppress(OSError):  # on a full disk, a slower restart is better than none
        Memory(f"{process}.shm").keep("locks", list(filter(_SEGMENT_LOCK.fullmatch, opened)))


def _free_segment(lock: str) -> None:
    with suppress(OSError), open(lock, "rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # fails while the owner lives
        Path(lock).unlink()
    if not Path(lock).exists():  # a peer that notices the death removes the lock too
        Path(lock.removesuffix("_el")).unlink(missing_ok=True)


def recover(process: str, nodes: Iterable[str]) -> None:
    """On a restart, free the old segments and receive over UDP. Call before rclpy starts."""
    locks = Memory(f"{process}.shm").values.get("locks", [])
    for lock in locks:
        _free_segment(lock)
    ours = os.environ.get(PROFILE_VARIABLE) == str(own_profile("node"))
    if locks and ours and not any(Memory(node).values.get(NEEDED) for node in nodes):
        os.environ[PROFILE_VARIABLE] = str(own_profile("restart"))
