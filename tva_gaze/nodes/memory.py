"""What a node hands on to its next start under the same launch."""

import fcntl
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

_SEGMENT_LOCK = re.compile(r"/dev/shm/fast(rtps|dds)_[0-9a-f]{16}_el")


class Memory:
    """Values that outlast the process. Without a `folder`, they end with it."""

    def __init__(self, folder: str, name: str) -> None:
        self._file = Path(folder, f"{name}.json") if folder else None
        self.values: dict[str, Any] = {}
        if self._file and self._file.exists():
            self.values = json.loads(self._file.read_bytes())

    def keep(self, name: str, value: Any) -> None:
        """Set a value."""
        self.values[name] = value
        if self._file:
            draft = self._file.with_suffix(".tmp")
            draft.write_text(json.dumps(self.values))
            draft.replace(self._file)


def held_segments() -> list[str]:
    """Return the lock files of the shared memory that Fast DDS has made for this process."""
    opened = (str(link.resolve()) for link in Path("/proc/self/fd").glob("*"))
    return [path for path in opened if _SEGMENT_LOCK.fullmatch(path)]


def free_segments(locks: list[str]) -> None:
    """Remove those of an earlier `held_segments` whose owner is dead.

    Fast DDS leaves 70 MB behind for each node that is killed, until the machine restarts.
    """
    for lock in locks:
        with suppress(OSError), open(lock, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            Path(lock).unlink()
        if not Path(lock).exists():  # a peer that notices the death removes the lock too
            Path(lock.removesuffix("_el")).unlink(missing_ok=True)
