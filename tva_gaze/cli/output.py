"""A run's folder: never overwritten unasked, and marked until it is finished."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..core.yaml_io import user_path
from ..model import InputError, Task
from ..settings import Settings

FORMAT = 1
_OWN_FILES = re.compile(
    r"attention\.jsonl|run\.json|(config|task)\.yaml|fixations\.csv|scanpath\.png|overlay(-\d+\.jpg|\.mp4|\.png)"
)


def _identity(name: str) -> dict[str, Any]:
    """Describe an input well enough to notice that it has changed."""
    path = user_path(name)
    if not path.exists():
        return {"input": re.sub(r"(?<=://)[^/]*@", "", name)}  # without a URL's password
    files = [
        file.stat() for file in (path.iterdir() if path.is_dir() else [path]) if file.is_file()
    ]
    changed = max((file.st_mtime for file in files), default=0)
    return {
        "input": str(path.resolve()),
        "bytes": sum(f.st_size for f in files),
        "changed": changed,
    }


def folders_for(inputs: list[str], out: Path) -> list[Path]:
    """Name a subfolder for each input, by as much of its path as tells it from the others."""
    if len(inputs) == 1:
        return [out]
    parts = [[*Path(name).absolute().parts[1:-1], Path(name).absolute().stem] for name in inputs]
    names = [path[-1] for path in parts]
    for depth in range(2, max(map(len, parts)) + 1):
        clashes = Counter(names)
        parents = {
            n: {tuple(p) for p, m in zip(parts, names, strict=True) if m == n}
            for n, c in clashes.items()
            if c > 1
        }
        names = [
            "_".join(p[-depth:]) if len(parents.get(n, ())) > 1 else n
            for p, n in zip(parts, names, strict=True)
        ]
    clashes = Counter(names)
    names = [
        n + Path(i).suffix.replace(".", "_") * (clashes[n] > 1)
        for i, n in zip(inputs, names, strict=True)
    ]
    return [out / (re.sub(r"[^\w.-]", "_", name).lstrip(".") or "_") for name in names]


class Output:
    """The results of one input under one task and configuration."""

    def __init__(
        self,
        folder: Path,
        name: str,
        task: Task,
        settings: Settings,
        options: dict[str, Any],
        overwrite: bool,
    ) -> None:
        self.folder, self._overwrite = folder, overwrite
        self._texts = {"task.yaml": task.to_yaml(), "config.yaml": settings.to_yaml()}
        self._job = {"format": FORMAT, **_identity(name), "options": options}
        try:
            earlier = json.loads((folder / "run.json").read_bytes())
            same = all(earlier[key] == value for key, value in self._job.items())
            same &= all(
                (folder / file).read_text("utf-8") == text for file, text in self._texts.items()
            )
            self._same = same and not overwrite
            self.finished = self._same and earlier["finished"]
        except (OSError, ValueError, KeyError, TypeError):
            self._same = self.finished = False

    def _earlier_files(self) -> list[Path]:
        return [file for file in self.folder.glob("*") if _OWN_FILES.fullmatch(file.name)]

    def check_free(self) -> None:
        """Refuse to touch results, unless they are this same job's and unfinished."""
        resumes = self._same and not self.finished
        if not (resumes or self._overwrite) and (files := self._earlier_files()):
            raise InputError(
                f"{self.folder} already holds {min(files).name}: give another --out, or --overwrite"
            )

    def _mark(self, **state: Any) -> None:
        draft = self.folder / "run.json.tmp"
        draft.write_text(json.dumps({**self._job, **state}, indent=2) + "\n")
        draft.replace(self.folder / "run.json")

    @contextmanager
    def lines(self, resumable: bool) -> Iterator[Callable[[str], None]]:
        """Open attention.jsonl. The lines of an unfinished run stay, and are not written again."""
        self._same &= resumable
        self.check_free()
        self.folder.mkdir(parents=True, exist_ok=True)
        for stale in () if self._same else self._earlier_files():
            stale.unlink()
        for name, text in self._texts.items():
            (self.folder / name).write_text(text, "utf-8")
        self._mark(finished=False)
        with (self.folder / "attention.jsonl").open("a+b") as file:
            file.seek(0)
            kept = size = 0
            for line in file:
                if line.endswith(b"\n"):
                    kept, size = kept + 1, size + len(line)
            file.truncate(size)

            def write(line: str) -> None:
                nonlocal kept
                kept -= 1
                if kept < 0:
                    file.write(line.encode())
                    file.flush()

            yield write

    def finish(self, frames: int, notes: list[str]) -> None:
        """Mark the run as finished."""
        self._mark(finished=True, frames=frames, notes=notes)
