"""The single NUTS fits that an analysis is made of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from ..comparison.predictive import Pointwise
from ..design import Design
from ..executors import run_calls
from ..inference.approximation import Approximation, approximate
from ..inference.compiled import prepare
from ..inference.nuts import Run
from ..inference.target import make_target
from ..models.inputs import Effects
from ..orders import OrderPair
from ..results import Fit, Preview
from ..sampling import Sampling
from .conclusion import conclude
from .schedule import Tracker, complete

if TYPE_CHECKING:
    from ..model import Model

_CELL_DRAWS = 1000


@dataclass(frozen=True)
class Fitter:
    model: Model
    random_seed: int
    sampling: Sampling
    pool: Executor
    tracker: Tracker
    _approximations: dict[tuple[bool, bool], Approximation] = field(default_factory=dict)

    def rng(self, *purpose: int) -> np.random.Generator:
        """A stream for each purpose, so that no result depends on what ran before it."""
        return np.random.default_rng([self.random_seed, len(purpose), *purpose])

    def run(self, pair: OrderPair | None, correlated: bool = True) -> Run:
        """The fit of an order pair, or the unconstrained one, ready to start."""
        if pair is not None:
            return self.ordered_run([pair], self.model.effects, correlated)
        # The verdict rests on this fit's tails, so it gets more draws than the others.
        draws = min(2 * self.sampling.min_draws, self.sampling.max_draws)
        rng = self.rng(0)
        target = make_target(self._approximation(True, correlated), "free", (), rng)
        return Run(target, replace(self.sampling, min_draws=draws), rng)

    def ordered_run(
        self, pairs: Sequence[OrderPair], effects: Effects, correlated: bool = True
    ) -> Run:
        """The fit of one order pair, or of a mixture of several."""
        conditions = self.model.data.conditions
        rng = self.rng(*(conditions.index(label) for pair in pairs for label in chain(*pair)))
        approximation = self._approximation(effects != "shared", correlated)
        return Run(make_target(approximation, effects, pairs, rng), self.sampling, rng)

    def compile(self) -> None:
        """Both kinds of fit, in turn to save memory. Every order pair uses the same code."""
        for pair in (None, OrderPair(self.model.data.conditions, self.model.data.conditions)):
            run = self.run(pair)
            prepare(run.target.variant, run.requests)

    def unconstrained(self) -> tuple[Fit, Preview]:
        run = self.run(None)
        [(fit, _)] = complete([run], self.pool, self.tracker, "Sampling the unconstrained model")
        cells = np.concatenate(run.latent("cell_effect", _CELL_DRAWS))
        cells = np.moveaxis(cells, 1, -1)[:, : self.model.design.shape[0]]
        max_pairs = self.sampling.max_pairs
        return fit, conclude(self.model, self.random_seed, fit.posterior, cells, max_pairs, fit)

    def ordered(
        self, pairs: Sequence[OrderPair], correlated: bool = True, executor: Executor | None = None
    ) -> list[tuple[Fit, Pointwise | None]]:
        """On this machine's cores, or with an executor as one call for each pair."""
        message = "Fitting the order pairs" if correlated else "Fitting without correlations"
        report = partial(self.tracker.report, message)
        report()
        if executor is None:
            runs = (self.run(pair, correlated) for pair in pairs)
            return complete(runs, self.pool, self.tracker, message)

        def count(_index: int, _result: object) -> None:
            self.tracker.finished += 1
            report()

        settings = (self.model, self.random_seed, self.sampling, correlated)
        calls = [partial(_fit_elsewhere, *settings, pair) for pair in pairs]
        return run_calls(calls, executor, count, report)

    def _approximation(self, deviations: bool, correlated: bool) -> Approximation:
        if (deviations, correlated) not in self._approximations:
            design = Design(
                self.model.data, self.model.correlations if correlated else (), deviations
            )
            self._approximations[deviations, correlated] = approximate(
                design, self.model.priors, self.rng(1)
            )
        return self._approximations[deviations, correlated]


def _fit_elsewhere(
    model: Model, random_seed: int, sampling: Sampling, correlated: bool, pair: OrderPair
) -> tuple[Fit, Pointwise | None]:
    with fitter(model, random_seed, sampling) as fits:
        return fits.ordered([pair], correlated)[0]


@contextmanager
def fitter(
    model: Model,
    random_seed: int = 0,
    sampling: Sampling | None = None,
    tracker: Tracker | None = None,
) -> Iterator[Fitter]:
    pool = ThreadPoolExecutor(cpu_count())  # This count respects a container's limits.
    try:
        with threadpool_limits(limits=1, user_api="blas"):
            yield Fitter(
                model, random_seed, sampling or Sampling(), pool, tracker or Tracker(1, None)
            )
    finally:
        pool.shutdown(cancel_futures=True)
