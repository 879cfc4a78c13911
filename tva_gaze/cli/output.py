"""A run's folder: one process has it, replaces only what a run wrote, and marks it finished."""

import fcntl
import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from ..core.yaml_io import user_path
from ..media.sources import files_of, without_password
from ..media.writing import check_not_inputs, write_file, writing
from ..model import InputError

FORMAT = 1
LINES, RECORD = "attention.jsonl", "run.json"
VIDEO, PICTURE, STILLS = "overlay.mp4", "overlay.png", f"overlay-{'[0-9]' * 6}.jpg"
TABLE, SCANPATH = "fixations.csv", "scanpath.png"
_MAX_NAME_BYTES = 200
_ADVICE = "give another --out, or --overwrite"


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        with suppress(OSError), path.open("rb") as file:  # its reader says what is wrong
            while block := file.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()


def folders_for(inputs: list[str], out: Path) -> list[Path]:
    """Name a subfolder for each input, by as much of its path as tells it from the others."""
    if len(inputs) == 1:
        return [out]
    paths = [Path(os.path.abspath(without_password(name))) for name in inputs]
    parts = [(*path.parts[1:-1], path.stem) for path in paths]
    names = [path.stem for path in paths]
    for depth in range(2, max(map(len, parts)) + 1):
        places = Counter(name for name, _ in set(zip(names, parts, strict=True)))
        names = [
            "_".join(p[-depth:]) if places[n] > 1 else n for p, n in zip(parts, names, strict=True)
        ]
    clashes = Counter(names)
    names = [
        n + path.suffix.replace(".", "_") * (clashes[n] > 1)
        for path, n in zip(paths, names, strict=True)
    ]
    # What a memory card refuses in a name, or cannot tell apart.
    names = [re.sub(r'[\\:*?"<>|]', "_", name).lstrip(".") or "_" for name in names]
    names = [n if len(os.fsencode(n)) <= _MAX_NAME_BYTES else n[:50] for n in names]
    clashes = Counter(name.casefold() for name in names)
    marks = (hashlib.sha256(os.fsencode(name)).hexdigest()[:8] for name in inputs)
    return [
        out / (name if clashes[name.casefold()] == 1 else f"{name}-{mark}")
        for name, mark in zip(names, marks, strict=True)
    ]


@dataclass(frozen=True)
class Job:
    """All that shapes a run's results. A run is resumed only if none of it has changed."""

    name: str
    """The footage."""
    options: dict[str, Any]
    texts: dict[str, str]
    """Files to keep beside the results, by name: the task and the configuration."""
    side_files: list[Path] = field(default_factory=list)
    """Further files that are read, such as a calibration."""

    @cached_property
    def identity(self) -> dict[str, Any]:
        """Return what run.json says of the job."""
        files, path = files_of(self.name), user_path(self.name)
        states = [file.stat() for file in files if file.exists()]
        return {
            "format": FORMAT,
            "input": str(path.resolve()) if files else without_password(self.name),
            "bytes": sum(state.st_size for state in states),
            "changed": max((state.st_mtime for state in states), default=0),
            "sha256": [_digest(files), *(_digest([file]) for file in self.side_files)],
            "options": self.options,
        }


def _read_record(folder: Path) -> dict[str, Any]:
    """Return an earlier run's run.json; nothing if there is none, or it is another program's."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
        options, _, _ = record["options"], record["format"], record["finished"]
        if "files" not in record:  # the first release listed none
            names = [LINES, "task.yaml", "config.yaml"]
            names += [TABLE, SCANPATH] * bool(options["behaviour"])
            names += [VIDEO, PICTURE, STILLS] * (not options["no_overlay"])
            record["files"] = dict.fromkeys(names)
        return {**record, "files": {**record["files"], RECORD: None}}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


class Output:
    """The results of one job. `inputs` are all the files that the command reads."""

    def __init__(self, folder: Path, job: Job, inputs: list[Path], overwrite: bool) -> None:
        self.folder, self._job, self._inputs, self._overwrite = folder, job, inputs, overwrite
        self._earlier = _read_record(folder)

    def _matching(self, patterns: Iterable[str]) -> list[Path]:
        names, wanted = sorted(os.listdir(self.folder)), set(patterns)
        stills = STILLS in wanted
        return [
            self.folder / n for n in names if n in wanted or (stills and fnmatchcase(n, STILLS))
        ]

    def _holds_text(self, name: str) -> bool:
        path = self.folder / name
        return name in self._job.texts and _digest([path]) == self._text_digests[name]

    @cached_property
    def _text_digests(self) -> dict[str, str]:
        return {n: hashlib.sha256(text.encode()).hexdigest() for n, text in self._job.texts.items()}

    def _same_job(self) -> bool:
        if self._overwrite or not self._earlier or not all(map(self._holds_text, self._job.texts)):
            return False
        identity = self._job.identity
        return all(self._earlier.get(key) == identity[key] for key in identity if key != "changed")

    @property
    def finished(self) -> bool:
        """Tell whether this very job has been done, and its lines are still there."""
        done = self._earlier.get("finished") and (self.folder / LINES).exists()
        return bool(done) and self._same_job()

    def check_free(self, resumable: bool = True) -> bool:
        """Refuse to touch results unasked. Return whether they are this job's, to be completed."""
        resumes = resumable and not self._earlier.get("finished") and self._same_job()
        if self._earlier and not (resumes or self._overwrite):
            whose = "" if self._earlier["finished"] else ", of other inputs or options"
            raise InputError(f"{self.folder} already holds {LINES}{whose}: {_ADVICE}")
        return resumes

    def _make_room(self, names: list[str], resumes: bool) -> list[Path]:
        """Return the earlier run's files that must go. Refuse if any other file is in the way."""
        listed = self._earlier.get("files", {})
        own = [p for p in self._matching(listed) if listed.get(p.name) in (None, _digest([p]))]
        needed = [path for path in self._matching(names) if not self._holds_text(path.name)]
        kept = {RECORD, LINES} if resumes else {RECORD}
        stale = [path for path in own if path.name not in kept and not self._holds_text(path.name)]
        check_not_inputs([*needed, *stale], self._inputs)
        if foreign := sorted(set(needed) - set(own)):
            raise InputError(
                f"{foreign[0]} is not as a run wrote it: move it, or give another --out"
            )
        return stale

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(self.folder, os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"another run is writing to {self.folder}") from None
            yield
        finally:
            os.close(descriptor)

    def _mark(self, files: dict[str, str | None], **state: Any) -> None:
        record = {**self._job.identity, **state, "files": files}
        write_file(self.folder / RECORD, f"{json.dumps(record, indent=2)}\n".encode())

    @contextmanager
    def writing(
        self, results: list[str], resumable: bool, notes: list[str]
    ) -> Iterator[Callable[[str], None]]:
        """Take the folder, to write `results` into it; give the function that adds a line.

        The run is finished only if the block ends without an error. `notes` may grow until then.
        """
        with self._locked():
            self._earlier = _read_record(self.folder)  # it may have changed before the lock
            resumes = self.check_free(resumable)
            stale = self._make_room([RECORD, LINES, *self._job.texts, *results], resumes)
            listed = self._earlier.get("files", {})
            texts = {  # the user's own file may hold the very text: it stays theirs
                name: digest
                for name, digest in self._text_digests.items()
                if name in listed or not self._holds_text(name)
            }
            if self._earlier:  # its lines are about to go
                earlier = json.dumps({**self._earlier, "finished": False})
                write_file(self.folder / RECORD, earlier.encode())
            for path in stale:
                path.unlink()
            self._mark({**dict.fromkeys([LINES, *results]), **texts}, finished=False)
            for name, text in self._job.texts.items():
                if not self._holds_text(name):
                    write_file(self.folder / name, text.encode())
            lines = _Lines(self.folder / LINES)
            with closing(lines):
                yield lines.add
                lines.drop_the_rest()
            written = {path.name: _digest([path]) for path in self._matching(results)}
            files = {LINES: None, **texts, **written}
            self._mark(files, finished=True, frames=lines.count, notes=notes)


class _Lines:
    """attention.jsonl. The lines of an unfinished run stay, and must come out the same again."""

    def __init__(self, path: Path) -> None:
        self._path, self._checking, self.count = path, True, 0
        with writing(path):
            self._file = path.open("a+b")
        self._file.seek(0)

    def add(self, line: str) -> None:
        data, self.count = line.encode(), self.count + 1
        if self._checking:
            kept = self._file.readline()
            if kept == data:
                return
            if kept.endswith(b"\n"):
                raise InputError(
                    f"line {self.count} of {self._path} is of other footage or another release: "
                    f"{_ADVICE}"
                )
            self._file.seek(-len(kept), os.SEEK_CUR)
            self.drop_the_rest()
        with writing(self._path):
            self._file.write(data)
            self._file.flush()

    def drop_the_rest(self) -> None:
        self._checking = False
        self._file.truncate()

    def close(self) -> None:
        with writing(self._path):
            self._file.close()
