"""Keep a worker running the CMR test that the state asks for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from explorer.jobs import tasks
from explorer.jobs.worker import Job, Worker
from explorer.state import State, Store
from explorer.state.cmr import CmrRequest, CmrState


class CmrJobs:
    """It has a worker to itself, started on first use, so that it can run beside a fit."""

    def __init__(self, store: Store) -> None:
        self.worker, self._store = Worker(), store
        self._request: CmrRequest | None = None

    def follow(self, state: State) -> None:
        request = state.cmr.running
        if request == self._request:
            return
        self._request = request
        if request is None:
            self.worker.cancel()
            return

        def filed(change: Callable[[CmrState, CmrRequest, Any], CmrState]) -> Callable[[Any], None]:
            return lambda value: self._store.update(
                lambda now: replace(now, cmr=change(now.cmr, request, value))
            )

        task = partial(tasks.cmr, state.model, request.seed, request.options._asdict())
        self.worker.submit(
            Job(
                task,
                on_done=filed(CmrState.answered),
                on_progress=filed(CmrState.progressed),
                on_error=filed(CmrState.failed),
                patience=0,
                heavy=True,
            )
        )
