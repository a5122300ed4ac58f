"""Keep a worker running the extra analysis that the state asks for."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from explorer.jobs import tasks
from explorer.jobs.worker import Job, Worker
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

        def filed(change: Callable[[Extra, ExtraRequest, Any], Extra]) -> Callable[[Any], None]:
            return lambda value: self._store.update(
                lambda now: now.with_extra(name, change(now.extra(name), request, value))
            )

        task = partial(getattr(tasks, name), state.model, request.seed, request.options._asdict())
        self.worker.submit(
            Job(
                task,
                on_done=filed(Extra.answered),
                on_progress=filed(Extra.progressed),
                on_error=filed(Extra.failed),
                patience=0,
                heavy=True,
            )
        )
