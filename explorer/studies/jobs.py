"""Keep a worker running the study that the state asks for."""

from __future__ import annotations

from functools import partial

from explorer.jobs.filing import filed_job
from explorer.jobs.worker import Worker
from explorer.state import Store
from explorer.studies.state import Prepared, StudiesState
from explorer.studies.task import run_study


class StudyJobs:
    """Cancelling kills the worker. What it had finished stays in the study's checkpoint."""

    def __init__(self, store: Store[StudiesState]) -> None:
        self.worker, self._store = Worker(), store
        self._running: Prepared | None = None
        store.listen(self._follow)

    def _follow(self, state: StudiesState) -> None:
        running = state.running
        if running is self._running:
            return
        self._running = running
        if running is None or running.study is None:
            self.worker.cancel()
        else:
            task = partial(run_study, running.study)
            self.worker.submit(filed_job(task, running.request, self._store.update))
