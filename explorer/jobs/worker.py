"""One process that runs one task at a time, and can be killed.

No pool will do: none stops a task that has begun. Where the server shares its workers among
pages, each task borrows one of those instead.
"""

import pickle
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import stan_free_models as sfm
from explorer import environment
from explorer.jobs import limits
from explorer.jobs.link import FINAL, Process, Turn

# An app abandoned in a notebook should give its memory back. The next task starts a new process.
IDLE_SECONDS, IDLE_SECONDS_IF_SMALL = 1800, 60
DIED = (
    "The background process stopped unexpectedly, perhaps for lack of memory. "
    "Your data and earlier results are kept. Try again."
)


def _ignore(_value: Any) -> None:
    pass


@dataclass(eq=False)
class Job:
    """`task(report)` runs in the worker. The callbacks run in a thread of this process.

    `patience` is how many seconds a newer job waits for this one before it is killed;
    None waits to the end. A `heavy` job takes more than a few seconds. Where workers are shared
    it queues with its like, and `on_progress` is told its place, as an `sfm.Progress`.
    """

    task: Callable[[Callable[[Any], None]], Any]
    on_done: Callable[[Any], None] = _ignore
    on_progress: Callable[[Any], None] = _ignore
    on_error: Callable[[str], None] = _ignore
    patience: float | None = None
    heavy: bool = False


class Worker:
    """An idle worker waits `pause` seconds before it starts, and then takes the latest job."""

    def __init__(self, pause: float = 0.0) -> None:
        self._pause = pause
        self._lock = threading.RLock()
        self._link: Process | Turn | None = None
        self._running: Job | None = None
        self._waiting: Job | None = None
        self._overdue: Job | None = None
        self._serving = False

    @property
    def pid(self) -> int | None:
        link = self._link
        return link.pid if link else None

    def submit(self, job: Job) -> None:
        """Run `job` next, in place of any job that is still waiting."""
        with self._lock:
            self._waiting = job
            if self._running and (self._running is self._overdue or self._running.patience == 0):
                self._kill()
            if not self._serving:
                self._serving = True
                threading.Thread(target=self._serve, daemon=True).start()

    def cancel(self) -> None:
        """Forget the waiting job, and kill the running one. Neither is heard from again."""
        with self._lock:
            self._waiting = None
            if self._running:
                self._kill()

    def close(self) -> None:
        with self._lock:
            self._waiting = None
            self._kill()

    def _kill(self) -> None:
        link, self._link, self._running = self._link, None, None
        if link:
            link.kill()

    def _serve(self) -> None:
        time.sleep(self._pause)
        while True:
            with self._lock:
                job = self._running = self._waiting
                self._waiting = None
                if job is None:
                    self._serving = False
                    return
            job, kind, value = self._run(job)
            with self._lock:
                wanted, self._running = self._running is job, None
            if wanted:
                _call(job.on_done if kind == "done" else job.on_error, value)

    def _run(self, job: Job) -> tuple[Job, str, Any]:
        try:
            link = self._connect(job)
            job = self._await_turn(job, link)
            link.send(pickle.dumps(job.task, pickle.HIGHEST_PROTOCOL))
            while self._running is job:
                kind, value = link.receive()
                if kind == "started":
                    self._time(job)
                elif kind in FINAL:
                    link.rest(IDLE_SECONDS_IF_SMALL if limits.is_small() else IDLE_SECONDS)
                    return job, kind, pickle.loads(value)
                elif self._running is job:
                    _call(job.on_progress, pickle.loads(value))
        except Exception:  # A pipe cut mid-message raises nearly anything.
            pass
        with self._lock:
            running = self._running
            self._kill()
            self._running = running
        return job, "error", DIED

    def _connect(self, job: Job) -> Process | Turn:
        with self._lock:
            if self._running is not job:
                raise InterruptedError
            if self._link is None or not self._link.wake():
                queue = environment.queue()
                self._link = Turn(queue, job.heavy) if queue else Process(limits.cores())
            return self._link

    def _await_turn(self, job: Job, link: Process | Turn) -> Job:
        """Returns the job to run, since a newer one may have come during the wait."""
        place = 0
        for place in link.places():
            if job.heavy:
                _call(job.on_progress, sfm.Progress(0.0, None, in_queue(place)))
        if place and job.heavy:
            _call(job.on_progress, sfm.Progress(0.0, None, "Your turn. Starting."))
        with self._lock:
            newer = self._waiting
            if place and self._running is job and newer and newer.heavy == job.heavy:
                job, self._running, self._waiting = newer, newer, None
        return job

    def _time(self, job: Job) -> None:
        def expire() -> None:
            with self._lock:
                if self._running is job:
                    self._overdue = job
                    if self._waiting:
                        self._kill()

        if job.patience:
            timer = threading.Timer(job.patience, expire)
            timer.daemon = True
            timer.start()


def _call(callback: Callable[[Any], None], value: Any) -> None:
    """A fault in a callback is reported, and must not end the thread that serves later jobs."""
    try:
        callback(value)
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)


def in_queue(place: int) -> str:
    return f"Waiting for a turn: you are {'next' if place == 1 else f'number {place}'} in the queue"
