"""From draws of the unconstrained model to the verdict and the leading order pairs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..comparison.evidence import Evidence
from ..comparison.order_posterior import order_posterior, subject_crossing
from ..comparison.rule import verdict
from ..comparison.smooth import SmoothPosterior
from ..design import Design
from ..posterior import Posterior
from ..results import Fit, Preview

if TYPE_CHECKING:
    from ..model import Model

_OUTLIER_SDS = 10


def conclude(
    model: Model,
    random_seed: int,
    posterior: Posterior,
    cells: np.ndarray,
    max_pairs: int,
    fit: Fit | None = None,
) -> Preview:
    """`cells` is (draw, subject, condition, measure); `fit` is given if NUTS made the draws."""
    design, orders = model.design, model.orders
    effects = posterior.flat("condition_effect").swapaxes(1, 2)
    # Orders do not depend on units, and the linear algebra is safest near 1.
    effects = (effects - design.origin[:, None]) / design.unit[:, None]
    smooth = SmoothPosterior.fit(effects)
    by_order = order_posterior(
        effects, smooth, orders, max_pairs, np.random.default_rng(random_seed)
    )
    ess = min(len(effects), fit.diagnostics.effect_ess) if fit else len(effects)
    converged = fit is None or fit.diagnostics.converged
    evidence = Evidence(design, orders, effects, smooth, ess, cells)
    crossing, misses = None, fit.misses if fit else ()
    if design.varies["deviation"].any() and orders.can_cross.any():
        crossing = pd.Series(
            subject_crossing(cells, design.cell_counts.min(axis=0) > 0, orders),
            index=pd.Index(model.data.subjects, name="subject"),
            name="p_crossing",
        )
    return Preview(
        model=model,
        random_seed=random_seed,
        method="sampling" if fit else "approximation",
        posterior=posterior,
        verdict=verdict(evidence, by_order, converged),
        table=by_order.table,
        subject_crossing=crossing,
        notes=model.notes,
        warnings=(*_outliers(design), *(f"The unconstrained fit {miss}" for miss in misses)),
    )


def _outliers(design: Design) -> Iterator[str]:
    """One wild score can swamp a normal likelihood."""
    table = design.data.table
    for measure in np.flatnonzero(design.continuous):
        scores = pd.Series(design.values[measure])
        distances = (scores - scores.groupby(design.condition).transform("median")).abs()
        robust_sd = distances.median() / 0.6745
        if robust_sd and (count := (distances > _OUTLIER_SDS * robust_sd).sum()):
            worst = distances.idxmax()
            yield (
                f"{design.data.names[measure]} has {count} score{'s' * int(count > 1)} far from "
                f"the rest, such as {scores[worst]:g} for subject {table['subject'][worst]} in "
                f"{table['condition'][worst]}. That can hide any effect. Check for a "
                "missing-value code, or use a log scale."
            )
