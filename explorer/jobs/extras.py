"""Keep a worker running the extra analysis that the state asks for."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from explorer.jobs import tasks
from explorer.jobs.filing import filed_job
from explorer.jobs.worker import Worker
from explorer.state import State, Store
from explorer.state.extras import Extra, ExtraName, ExtraRequest


class ExtraJobs:
    """It has a worker to itself, started on first use, so that it can run beside a fit."""

    def __init__(self, store: Store, name: ExtraName) -> None:
        self.worker, self._store = Worker(), store
        self._name: ExtraName = name
        self._request: ExtraRequest | None = None

    def follow(self, state: State) -> None:
        name, request = self._name, state.extra(self._name).running
        if request == self._request:
            return
        self._request = request
        if request is None:
            self.worker.cancel()
            return
        task = partial(getattr(tasks, name), state.model, request.seed, request.options._asdict())
        self.worker.submit(filed_job(task, request, self._update))

    def _update(self, change: Callable[[Extra], Extra]) -> None:
        name = self._name
        self._store.update(lambda state: state.with_extra(name, change(state.extra(name))))
