"""A study's finished tasks on disk, as JSON Lines: a header, then a line a task.

Lines are only ever appended. One that was cut short is not valid JSON, so its task runs again.
"""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from ..errors import InputError
from ..io.atomic import write_atomically

FORMAT, VERSION = "state-trace-explorer study checkpoint", 1
Rows = list[dict[str, Any]]
_LONGEST_HEADER = 10_000_000
_ABANDONED_SECONDS = 30 * 86_400


class Checkpoint:
    """`settings` is plain JSON that holds all that the rows depend on.

    With no `path` the file is temporary: in the user's cache, and named after the settings.
    """

    def __init__(self, settings: Mapping[str, Any], path: Path | None = None) -> None:
        self._settings, self._temporary = settings, path is None
        if path is None:
            key = hashlib.sha256(json.dumps([VERSION, settings]).encode()).hexdigest()
            path = user_cache_path("state-trace-explorer") / "studies" / f"{key}.jsonl"
        self.path = path

    def read(self) -> dict[int, Rows]:
        """The rows of each finished task. A file of any other study is refused."""
        if self._is_new():
            return {}
        finished = {}
        with self.path.open("rb") as file:
            self._check(_parsed(file.readline(_LONGEST_HEADER)))
            for record in map(_parsed, file):
                task, rows = record.get("task"), record.get("rows")
                if isinstance(task, int) and isinstance(rows, list):
                    finished[task] = rows
        return finished

    @contextmanager
    def appending(self) -> Iterator[Callable[[int, Rows], None]]:
        """Yields a function that records a task. A temporary file goes once the block succeeds."""
        if self._temporary:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _remove_abandoned(self.path.parent)
        if self._is_new():
            header = {"format": FORMAT, "version": VERSION, "settings": self._settings}
            write_atomically(self.path, json.dumps(header).encode())
        with self.path.open("ab", buffering=0) as file:

            def record(task: int, rows: Rows) -> None:
                # The line break comes first, so that it also ends a line that was cut short.
                file.write(b"\n" + json.dumps({"task": task, "rows": rows}).encode())

            yield record
        if self._temporary:
            with suppress(OSError):  # Another run of the same study may have it too.
                self.path.unlink()

    def _is_new(self) -> bool:
        if not self.path.exists():
            if not (self._temporary or self.path.parent.is_dir()):
                raise InputError(f"There is no folder {self.path.parent}. Make it first.")
            return True
        if not self.path.is_file():
            raise InputError(f"{self.path} is a folder or a device. Name a file as the checkpoint.")
        return self.path.stat().st_size == 0

    def _check(self, header: dict[str, Any]) -> None:
        stored = header.get("settings")
        if header.get("format") == FORMAT and header.get("version") != VERSION:
            raise InputError(
                f"{self.path} is a checkpoint of format {header.get('version')}, and this program "
                f"reads format {VERSION}. Upgrade state-trace-explorer, or name another file."
            )
        if header.get("format") != FORMAT or not isinstance(stored, dict):
            raise InputError(f"{self.path} is not a study's checkpoint. Name a new file.")
        # As text, because the order of a simulation's conditions matters.
        changed = [
            name
            for name in {**stored, **self._settings}
            if json.dumps(stored.get(name)) != json.dumps(self._settings.get(name))
        ]
        if changed:
            raise InputError(
                f"{self.path} is the checkpoint of a run that differs in "
                f"{'its study' if 'study' in changed else ', '.join(changed)}, so its results "
                "cannot be used. Repeat that run's settings, or name a new file."
            )


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def _remove_abandoned(folder: Path) -> None:
    for path in folder.glob("*.jsonl"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()
