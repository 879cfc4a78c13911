"""What a killed process leaves of Fast DDS in /dev/shm, dealt with by its next start.

Its segments, 70 MB, would stay until the machine restarts. Its ports are worse: the next start
takes the same numbers, and for seconds the peers go on writing into the dead one's queues.
"""

import fcntl
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..core.environment import PROFILE_VARIABLE, own_profile
from .memory import STATE_DIR, Memory

NEEDED = "needs_shared_memory"
"""What a node remembers if its images would not get through UDP."""
_SEGMENT_LOCK = re.compile(r"/dev/shm/fast(rtps|dds)_[0-9a-f]{16}_el")
_OVER_UDP = (
    "<rtps><defaultUnicastLocatorList><locator><udpv4/></locator></defaultUnicastLocatorList>"
)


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
    ours = os.environ.get(PROFILE_VARIABLE) == str(own_profile())
    if locks and ours and not any(Memory(node).values.get(NEEDED) for node in nodes):
        profile = Path(os.environ[STATE_DIR], f"{process}.xml")
        with suppress(OSError):
            profile.write_text(own_profile().read_text().replace("<rtps>", _OVER_UDP))
            os.environ[PROFILE_VARIABLE] = str(profile)
