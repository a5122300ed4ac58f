"""The full analysis by NUTS."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from ..comparison.predictive import difference
from ..orders import OrderPair, count_text
from ..results import CorrelationTest, Diagnostics, Fit, Preview, Progress, Result
from ..sampling import Sampling
from .fitter import fitter
from .order_table import by_order_posterior, by_prediction
from .schedule import Tracker

if TYPE_CHECKING:
    from ..model import Model

_FEW_TRIALS = 0.001  # So few with a high Pareto k cannot move a total by much.


def fit(
    model: Model,
    random_seed: int,
    sampling: Sampling,
    progress: Callable[[Progress], Any] | None,
    executor: Executor | None,
) -> Result:
    design = model.design
    correlated = design.trial_correlated.any() or any(design.correlated.values())
    test_correlations = bool(design.can_leave_out_trials and correlated)
    tracker = Tracker(
        1 + min(model.orders.n_pairs, sampling.max_pairs) + test_correlations, progress
    )
    tracker.report("Preparing the sampler")
    with fitter(model, random_seed, sampling, tracker) as fits:
        unconstrained, preview = fits.unconstrained()
        tracker.preview = preview
        pairs = list(map(OrderPair, preview.table["x_order"], preview.table["y_order"]))
        done = fits.ordered(pairs, executor=executor)
        scores = {fit: score for fit, score in done if score}
        if scores:
            compared = by_prediction(preview, scores, fits.rng(2))
        else:
            compared = by_order_posterior(preview, [fit for fit, _ in done])
        best, test = compared.fits[0], None
        if test_correlations and best.pair:
            [(plain, plain_scores)] = fits.ordered([best.pair], correlated=False, executor=executor)
            assert plain_scores is not None
            test = CorrelationTest(
                *difference(scores[best].waic, plain_scores.waic, design.count), plain
            )

    shared = {field.name: getattr(preview, field.name) for field in fields(Preview)}
    every_fit = (unconstrained, *compared.fits, *([test.fit] if test else []))
    checks = [fit.diagnostics for fit in every_fit]
    shared["notes"] += _left_out(preview) + _divergences(checks)
    shared["warnings"] += tuple(_warnings(compared.fits, checks, model.data.n_trials))
    return Result(
        **shared | compared._asdict(),
        sampling=sampling,
        unconstrained=unconstrained,
        correlation_test=test,
    )


def _left_out(preview: Preview) -> tuple[str, ...]:
    orders, table = preview.model.orders, preview.table
    if len(table) == orders.n_pairs:
        return ()
    monotonic = int(table["monotonic"].sum())
    return (
        f"Only the likeliest order pairs were fitted: {monotonic} of "
        f"{count_text(orders.n_monotonic)} monotonic and {len(table) - monotonic} of "
        f"{count_text(orders.n_non_monotonic)} others. Those left out hold "
        f"{max(0, 1 - table['probability'].sum()):.0%} of the posterior probability. Weights are "
        "among the fitted pairs; the verdict takes in every pair.",
    )


def _divergences(checks: list[Diagnostics]) -> tuple[str, ...]:
    if not (divergences := sum(check.divergences for check in checks)):
        return ()
    return (
        f"The sampler diverged on {divergences} of {sum(check.draws for check in checks):,} "
        "draws. A fit with more than 0.5% counts as not converged.",
    )


def _warnings(ordered: tuple[Fit, ...], checks: list[Diagnostics], n_trials: int) -> Iterator[str]:
    if ordered[0].misses:
        yield "The best order pair misses the observed means. " + " ".join(
            f"It {miss}" for miss in ordered[0].misses[:4]
        )
    if failed := [check for check in checks if not check.converged]:
        yield (
            f"{len(failed)} of {len(checks)} fits did not converge (R-hat up to "
            f"{max(check.r_hat for check in failed):.3f}, ESS down to "
            f"{min(check.ess for check in failed):.0f}). Allow more draws before relying on them."
        )
    if (high := max(fit.high_pareto_k or 0 for fit in ordered)) > _FEW_TRIALS * n_trials:
        yield (
            f"Pareto k is above 0.7 for {high:,} of {n_trials:,} trials in the worst fit, so LOO "
            "is less reliable there. The verdict does not use it."
        )
