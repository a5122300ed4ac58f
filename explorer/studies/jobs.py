"""Keep a worker running the study that the state asks for."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from explorer.jobs.worker import Job, Worker
from explorer.studies.state import Prepared, StudiesState
from explorer.studies.task import run_study


class StudyJobs:
    """Cancelling kills the worker. What it had finished stays in the study's checkpoint."""

    def __init__(self, update: Callable[[Callable[[StudiesState], StudiesState]], None]) -> None:
        self.worker, self._update = Worker(), update
        self._running: Prepared | None = None

    def follow(self, state: StudiesState) -> None:
        running = state.running
        if running is self._running:
            return
        self._running = running
        if running is None or running.study is None:
            self.worker.cancel()
            return

        def filed(change: Callable[..., StudiesState]) -> Callable[[Any], None]:
            return lambda value: self._update(lambda now: change(now, running.request, value))

        self.worker.submit(
            Job(
                partial(run_study, running.study),
                on_done=filed(StudiesState.answered),
                on_progress=filed(StudiesState.progressed),
                on_error=filed(StudiesState.failed),
                patience=0,
                heavy=True,
            )
        )
