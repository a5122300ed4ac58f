"""Keep the workers doing what the state asks for."""

from __future__ import annotations

from functools import partial

import stan_free_models as sfm
from explorer import environment
from explorer.jobs import limits, tasks
from explorer.jobs.extras import ExtraJobs
from explorer.jobs.filing import filed_job
from explorer.jobs.worker import Job, Worker
from explorer.state import Request, State, Store

# A preview that nobody wants any more is killed after this many seconds. A quick one is left to
# finish, since starting a new process costs more.
PREVIEW_PATIENCE = 4.0
# The page repaints first, with every core to itself.
PREVIEW_PAUSE = 0.1


class Scheduler:
    """Previews have a worker to themselves, so that they never wait for a fit or a compiler."""

    def __init__(self, store: Store) -> None:
        self.previews, self.fits = Worker(PREVIEW_PAUSE), Worker()
        self.extras = [ExtraJobs(store, "cmr"), ExtraJobs(store, "mixtures")]
        self._store = store
        self._previewing: Request | None = None
        self._fitting: Request | None = None
        self._warming = self._seen = self._closed = False
        self._warmed: object = None
        store.listen(self._follow)

    def start_warming(self) -> None:
        """From now on, keep both workers ready. That takes memory, so it waits to be asked."""
        self._seen = True
        if environment.queue() or limits.is_small():
            return

        def begin(state: State) -> State:
            self._warming = True
            if self.previews.pid is None and state.answer("preview"):
                self.previews.submit(Job(partial(tasks.preview, state.model, state.seed)))
            self._warm(state)
            return state

        self._store.update(begin)

    def close(self) -> None:
        self._closed = True
        self.previews.close()
        self.fits.close()
        for extra in self.extras:
            extra.worker.close()

    def _follow(self, state: State) -> None:
        if not self._closed:
            self._follow_preview(state)
            self._follow_fit(state)
            for extra in self.extras:
                extra.follow(state)
            self._warm(state)

    def _follow_preview(self, state: State) -> None:
        request = state.request("preview")
        if state.answer("preview") or state.answer("fit") or state.failure("preview"):
            self._previewing = None
            if not self._seen and len(state.visited) == 1:
                self.previews.close()  # The opening page is ready, and nobody has come yet.
        elif request != self._previewing:
            self._previewing = request
            task = partial(tasks.preview, state.model, request.seed)
            job = filed_job(task, request, self._store.update, PREVIEW_PATIENCE, heavy=False)
            self.previews.submit(job)

    def _follow_fit(self, state: State) -> None:
        request = state.fitting.request if state.fitting else None
        if request == self._fitting:
            return
        self._fitting = request
        if request is None:
            self.fits.cancel()
        else:
            task = partial(tasks.fit, state.model, request.seed, state.sampling)
            self.fits.submit(filed_job(task, request, self._store.update))

    def _warm(self, state: State) -> None:
        shape = _shape(state.model)
        if state.fitting:
            # The fit compiles for itself, and after Cancel the machine should go quiet.
            self._warmed = shape
        elif self._warming and shape != self._warmed and state.answer("preview"):
            self._warmed = shape
            # A process never gives back what compiling took, and the code is cached on disk.
            self.fits.close()
            self.fits.submit(Job(partial(tasks.warm_up, state.model)))


def _shape(model: sfm.Model) -> object:
    """What compiled code can depend on. Outcomes, orders and priors are only its arguments."""
    data = model.data
    sizes = (len(data.conditions), len(data.subjects), len(data.items), data.n_trials)
    return sizes, data.kinds, model.effects
