"""Fitting the mixtures over orders, and comparing them by WAIC and LOO."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ..comparison.predictive import Pointwise, difference, score_table
from ..mixtures import MixtureComparison, MixtureFit
from ..orders import OrderPair
from ..results import Progress
from ..sampling import Sampling
from .fitter import Fitter, fitter
from .schedule import Tracker, complete

if TYPE_CHECKING:
    from ..model import Model


def compare_mixtures(
    model: Model,
    components: Mapping[str, list[OrderPair]],
    per_subject: bool,
    random_seed: int,
    sampling: Sampling,
    progress: Callable[[Progress], Any] | None,
) -> MixtureComparison:
    tracker, fitted, scores = Tracker(len(components), progress), {}, {}
    tracker.report("Preparing the sampler")
    with fitter(model, random_seed, sampling, tracker) as fits:
        for kind, pairs in components.items():
            fitted[kind], scores[kind] = _fit(fits, kind, pairs, per_subject)

    count, margin = model.design.count, np.nan
    if {"unidimensional", "bidimensional"} <= scores.keys():
        lead, se = difference(scores["unidimensional"].waic, scores["bidimensional"].waic, count)
        margin = lead / se
    table = score_table(scores, count).rename_axis("mixture")
    ranked = {kind: fitted[kind] for kind in table.index}
    table = table.assign(
        components=[len(each.pairs) for each in ranked.values()],
        r_hat=[each.fit.diagnostics.r_hat for each in ranked.values()],
        converged=[each.fit.diagnostics.converged for each in ranked.values()],
        multimodal=[each.multimodal for each in ranked.values()],
    )
    return MixtureComparison(model, per_subject, random_seed, table, ranked, margin)


def _fit(
    fits: Fitter, kind: str, pairs: list[OrderPair], per_subject: bool
) -> tuple[MixtureFit, Pointwise]:
    run = fits.ordered_run(pairs, "subject" if per_subject else "shared")
    [(fit, scores)] = complete([run], fits.pool, fits.tracker, f"Fitting the {kind} mixture")
    assert scores is not None
    effects = fit.posterior.draws["condition_effect"][:, :, None]
    weights = np.ones(effects.shape[:3])
    if len(pairs) > 1:
        design = run.target.design
        weights = run.site("component_weight").astype(float).clip(1e-30)
        effects = run.site("component_effect") * design.unit + design.origin
    return MixtureFit(tuple(pairs), weights, effects, fit), scores
