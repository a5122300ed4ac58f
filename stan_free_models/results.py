"""What a preview or a fit hands back. Plain values: holding them needs neither JAX nor ArviZ."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from .comparison.verdict import Verdict
from .idata import to_arviz
from .orders import OrderPair, Orders, describe_pair
from .posterior import Posterior
from .sampling import Sampling

if TYPE_CHECKING:
    from .model import Model

STATISTICS = ("x", "y", "both", "x only", "y only", "neither")  # Of the predictive checks.


@dataclass(frozen=True)
class Diagnostics:
    """The worst R-hat and bulk ESS among the reported parameters; `draws` is over all chains.

    `effect_ess` is the worst among the condition effects alone.
    """

    converged: bool
    r_hat: float
    ess: float
    effect_ess: float
    divergences: int
    draws: int


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """One NUTS fit: of an order pair, or unconstrained if `pair` is None.

    `max_pareto_k` and `high_pareto_k` (trials above 0.7) are None where trials were not left out.
    `misses` says where the fit departs from the observed means. `checks` has the posterior
    predictive checks, a row for each condition and `statistic`: the mean of "x" and of "y", and
    the shares of paired trials that succeed on "both", "x only", "y only" and "neither". It is
    None in an analysis saved in format 1.
    """

    pair: OrderPair | None
    posterior: Posterior
    sample_stats: dict[str, np.ndarray]
    diagnostics: Diagnostics
    misses: tuple[str, ...] = ()
    max_pareto_k: float | None = None
    high_pareto_k: int | None = None
    checks: pd.DataFrame | None = None

    @cached_property
    def idata(self) -> Any:
        return to_arviz(self.posterior, self.sample_stats)

    def label(self, orders: Orders) -> str:
        if self.pair is None:
            return "unconstrained"
        return describe_pair(self.pair, orders, self.posterior.names)


@dataclass(frozen=True, eq=False)
class CorrelationTest:
    """How much worse the best pair predicts, by WAIC, with every correlation fixed at zero."""

    elpd_diff: float
    se_diff: float
    fit: Fit

    def __str__(self) -> str:
        change = "worse" if self.elpd_diff >= 0 else "better"
        return (
            f"Without the correlations, the best order pair predicts {abs(self.elpd_diff):.1f} "
            f"elpd {change} (SE {self.se_diff:.1f})."
        )


@dataclass(frozen=True, eq=False, repr=False)
class Preview:
    """The unconstrained fit, and all that follows from it.

    `table` has the leading order pairs with their posterior `probability`. `subject_crossing` has
    the probability of each subject's likeliest crossing, or is None where the design cannot tell
    subjects' traces apart.
    """

    model: Model
    random_seed: int
    method: Literal["approximation", "sampling"]
    posterior: Posterior
    verdict: Verdict
    table: pd.DataFrame
    subject_crossing: pd.Series | None
    notes: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def p_monotonic(self) -> float:
        return self.verdict.p_monotonic

    @property
    def bayes_factor(self) -> float:
        return self.verdict.bayes_factor

    @cached_property
    def idata(self) -> Any:
        return to_arviz(self.posterior)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.verdict.headline}>"


@dataclass(frozen=True, eq=False, repr=False)
class Result(Preview):
    """A full analysis. `fits` and the columns of `by_subject` follow the rows of `table`.

    `elpd_diff` is how far a pair is behind the best by WAIC, and `mcse_elpd` is the sampling noise
    in its `elpd_waic`. Where leaving out trials cannot compare orders, the elpd columns are NaN,
    `weight` is the posterior probability, and the per-subject results are None.
    """

    sampling: Sampling
    unconstrained: Fit
    fits: tuple[Fit, ...]
    by_subject: pd.DataFrame | None
    subject_log_odds: pd.Series | None
    correlation_test: CorrelationTest | None
    comparison: str

    @property
    def best(self) -> Fit:
        return self.fits[0]

    @property
    def every_fit(self) -> tuple[Fit, ...]:
        """The unconstrained fit, the order pairs, and any fit without correlations."""
        test = self.correlation_test
        return (self.unconstrained, *self.fits, *([test.fit] if test else []))

    @property
    def idata(self) -> Any:  # type: ignore[override]
        return self.unconstrained.idata

    @property
    def diagnostics(self) -> pd.DataFrame:
        fits = {fit.label(self.model.orders): fit for fit in (self.unconstrained, *self.fits)}
        if self.correlation_test:
            fits["best pair, no correlations"] = self.correlation_test.fit
        rows = [
            asdict(fit.diagnostics) | {"max_pareto_k": fit.max_pareto_k} for fit in fits.values()
        ]
        return pd.DataFrame(rows, index=pd.Index(fits, name="fit")).astype({"max_pareto_k": float})


@dataclass(frozen=True, eq=False)
class Progress:
    """`posterior` has the unconstrained draws so far, and `preview` comes when they are done."""

    fraction: float
    seconds_left: float | None
    message: str
    posterior: Posterior | None = None
    preview: Preview | None = None
