"""What a node hands on to its next start under the same launch."""

import json
import os
from pathlib import Path
from typing import Any

STATE_DIR = "TVA_GAZE_STATE_DIR"
"""The environment variable in which a launch names its folder."""


class Memory:
    """Values that outlast the process. Without a launch, they end with it."""

    def __init__(self, name: str) -> None:
        folder = os.environ.get(STATE_DIR)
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
