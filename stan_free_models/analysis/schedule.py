"""Running fits side by side on all cores, and telling the caller how far they are."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from itertools import islice
from typing import Any

from ..comparison.predictive import Pointwise
from ..inference.compiled import run_requests
from ..inference.nuts import Run
from ..posterior import Posterior
from ..results import Fit, Preview, Progress
from .assessment import assess

_FITS_AT_ONCE = 8


class Tracker:
    """Progress in fits, each counting as one."""

    def __init__(self, n_fits: int, callback: Callable[[Progress], Any] | None) -> None:
        self.n_fits, self._callback = n_fits, callback
        self.finished = 0
        self.posterior: Posterior | None = None
        self.preview: Preview | None = None
        self._fraction = 0.0
        self._first: tuple[float, float] | None = None

    def report(self, message: str, runs: Iterable[Run] = ()) -> None:
        if self._callback is None:
            return
        fraction = (self.finished + sum(run.done / run.expected for run in runs)) / self.n_fits
        seconds_left = None
        if fraction > 0:  # The clock starts with the first draws, so compiling is not in the rate.
            self._first = self._first or (time.monotonic(), fraction)
            start, head_start = self._first
            if fraction - head_start > 0.02:
                seconds_left = (time.monotonic() - start) * (1 - fraction) / (fraction - head_start)
        self._fraction = max(self._fraction, fraction)
        self._callback(
            Progress(self._fraction, seconds_left, message, self.posterior, self.preview)
        )


def complete(
    runs: Iterable[Run], pool: Executor, tracker: Tracker, message: str
) -> list[tuple[Fit, Pointwise | None]]:
    """Finish runs of one variant, in the order given. Only a few are in memory at a time."""
    waiting = enumerate(runs)
    active: dict[int, Run] = {}
    finished: dict[int, tuple[Fit, Pointwise | None]] = {}

    def deliver(index: int, draws: list[Any]) -> None:
        active[index].receive(draws)
        if not active[index].requests:
            finished[index] = assess(active[index])

    while active := active | dict(islice(waiting, _FITS_AT_ONCE - len(active))):
        first = next(iter(active.values()))
        requests = [request for run in active.values() for request in run.requests]
        answers = iter(run_requests(first.target.variant, requests, pool))
        shares = [list(islice(answers, len(run.requests))) for run in active.values()]
        list(pool.map(deliver, active, shares))
        if not first.target.pairs and first.n_draws:
            tracker.posterior = first.posterior()
        tracker.finished += len(active.keys() & finished.keys())
        active = {index: run for index, run in active.items() if index not in finished}
        tracker.report(message, active.values())
    return [finished[index] for index in sorted(finished)]
