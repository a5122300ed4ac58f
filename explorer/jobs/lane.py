"""A line of jobs that wait for a few workers, first come, first served."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from explorer.jobs.link import Process

# A place is repeated this often, since only writing finds out that a waiting page has gone.
REPEAT_SECONDS = 0.5


class Lane:
    """`turn_seconds` is how long a job may keep a worker that another is waiting for."""

    def __init__(self, size: int, threads: int, idle_seconds: float, turn_seconds: float) -> None:
        self._free, self._threads, self._idle_seconds = size, threads, idle_seconds
        self.turn_seconds = turn_seconds
        self._line: list[object] = []
        self._resting: list[Process] = []
        self._working: dict[Process, float] = {}  # When each began, the earliest first.
        self._changed = threading.Condition()

    @contextmanager
    def turn(self, report: Callable[[int], None]) -> Iterator[Process]:
        process = self._wait(report)
        try:
            yield process
        finally:
            with self._changed:
                del self._working[process]
                process.rest(self._idle_seconds)
                self._resting.append(process)
                self._free += 1
                self._changed.notify_all()

    def must_give_way(self, process: Process) -> bool:
        """Only the oldest job does, so that one person's wait stops no more than one."""
        with self._changed:
            oldest, began = next(iter(self._working.items()))
            is_wanted = len(self._line) > self._free
        return is_wanted and process is oldest and time.monotonic() - began > self.turn_seconds

    def close(self) -> None:
        with self._changed:
            self._free = -len(self._working)
            for process in (*self._working, *self._resting):
                process.kill()

    def _wait(self, report: Callable[[int], None]) -> Process:
        ticket = object()
        with self._changed:
            self._line.append(ticket)
            try:
                while (ahead := self._line.index(ticket)) >= self._free:
                    report(ahead - max(self._free, 0) + 1)
                    self._changed.wait(REPEAT_SECONDS)
                process = self._process()
                self._working[process] = time.monotonic()
                self._free -= 1
                return process
            finally:
                self._line.remove(ticket)
                self._changed.notify_all()

    def _process(self) -> Process:
        """The one most recently used, so that those not needed run out their time."""
        while self._resting:
            if (process := self._resting.pop()).wake():
                return process
            process.kill()
        return Process(self._threads)
