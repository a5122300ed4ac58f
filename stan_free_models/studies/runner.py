"""A study is a list of tasks, each with its own seed, so where they run cannot change a result."""

from __future__ import annotations

import json
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass, fields, is_dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..executors import ProcessPool, run_calls
from ..results import Progress
from .checkpoint import Checkpoint, Rows

Task = Callable[[], Rows]
_REPORT_SECONDS = 0.2
_VERSION = version("state-trace-explorer")


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult:
    """`table` is the summary, and `rows` has what each task found. `str()` explains it."""

    study: Study
    table: pd.DataFrame
    rows: pd.DataFrame
    headline: str
    reasons: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join((self.headline, *self.reasons))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline}>"


class Study(ABC):
    """A frozen dataclass of settings, which can list its tasks and sum up their rows."""

    name: ClassVar[str]
    # 1 where a task fills the cores by itself, so that more processes would only take memory.
    default_workers: ClassVar[int | None] = None

    @abstractmethod
    def tasks(self) -> list[Task]:
        """Picklable calls. Each returns rows of numbers and text, and is seeded by `task_seed`."""

    @abstractmethod
    def summarise(self, rows: pd.DataFrame) -> StudyResult:
        """`rows` are in the order of the tasks."""

    @property
    def settings(self) -> dict[str, Any]:
        """All that the rows depend on, as plain JSON. Data appear only as a fingerprint."""
        return {"study": self.name, "software": _VERSION, **_plain(self)}

    def run(
        self,
        executor: Executor | None = None,
        *,
        workers: int | None = None,
        checkpoint: str | os.PathLike[str] | bool | None = None,
        progress: Callable[[Progress], Any] | None = None,
    ) -> StudyResult:
        """Run the tasks, and sum them up.

        Parameters
        ----------
        executor, workers
            Where to run them: on any executor, or else in `workers` new processes, by default
            one a core. With `workers=1` they run in this process.
        checkpoint
            A file that keeps each task as it finishes, so that the same study can resume from
            it. True is a file in the user's cache, which is removed when the study ends.
        progress
            Called in this thread. Raising from it cancels the study.
        """
        tasks, store = self.tasks(), self._checkpoint(checkpoint)
        found = store.read() if store else {}
        waiting = [index for index in range(len(tasks)) if index not in found]
        tracker = _Tracker(len(tasks), len(tasks) - len(waiting), progress)
        with ExitStack() as stack:
            if executor is None and workers != 1 and waiting:
                pool = ProcessPool(self.default_workers if workers is None else workers)
                executor = stack.enter_context(pool)
            record = stack.enter_context(store.appending()) if store else None

            def keep(place: int, rows: Rows) -> None:
                found[waiting[place]] = rows
                if record:
                    record(waiting[place], rows)
                tracker.advance()

            tracker.report()
            calls = [partial(_as_stored, tasks[index]) for index in waiting]
            run_calls(calls, executor, keep, tracker.report)
            return self.summarise(pd.DataFrame(r for i in range(len(tasks)) for r in found[i]))

    def finished_share(self, checkpoint: str | os.PathLike[str] | bool = True) -> float:
        """How much of this study a checkpoint already holds."""
        store = self._checkpoint(checkpoint)
        finished = store.read() if store else {}
        return len(finished) / len(self.tasks()) if finished else 0.0

    def _checkpoint(self, where: str | os.PathLike[str] | bool | None) -> Checkpoint | None:
        if where is None or where is False:
            return None
        return Checkpoint(self.settings, None if where is True else Path(where))


def task_seed(random_seed: int, *place: int) -> int:
    """An independent seed for each place in a study."""
    return int(np.random.SeedSequence(random_seed, spawn_key=place).generate_state(1, "u8")[0]) // 2


def _as_stored(task: Task) -> Rows:
    """So that a resumed study sees exactly what an uninterrupted one does."""
    return _plain(task())


def _plain(value: Any) -> Any:
    def convert(part: Any) -> Any:
        if hasattr(part, "key"):  # A model or a pilot.
            return part.key
        if is_dataclass(part):
            return {field.name: getattr(part, field.name) for field in fields(part)}
        return dict(part) if isinstance(part, Mapping) else part.tolist()

    return json.loads(json.dumps(value, default=convert))


class _Tracker:
    def __init__(self, total: int, done: int, callback: Callable[[Progress], Any] | None) -> None:
        self._total, self._resumed, self._done, self._callback = total, done, done, callback
        self._started = self._latest = time.monotonic()
        self._reported = -np.inf

    def advance(self) -> None:
        self._done += 1
        self._latest = time.monotonic()
        first_or_last = self._done in (self._resumed + 1, self._total)
        if first_or_last or self._latest - self._reported > _REPORT_SECONDS:
            self.report()

    def report(self) -> None:
        if self._callback is None:
            return
        self._reported = time.monotonic()
        new, seconds_left = self._done - self._resumed, None
        if new > 1:
            seconds_left = (self._latest - self._started) * (self._total - self._done) / new
        resumed = f" ({self._resumed:,} from an earlier run)" if self._resumed else ""
        message = f"{self._done:,} of {self._total:,} steps done{resumed}"
        self._callback(Progress(self._done / self._total, seconds_left, message))
