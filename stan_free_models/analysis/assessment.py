"""A finished run as a `Fit`, with how well it predicts each trial."""

from collections.abc import Iterator
from operator import itemgetter

import jax
import numpy as np

from ..comparison.predictive import Pointwise, pointwise
from ..inference.nuts import Run
from ..results import Fit
from .replication import replicate
from .trial_draws import draws_last, trial_blocks

_PREDICTIVE_DRAWS = 2000
_HIGH_PARETO_K = 0.7


def assess(run: Run) -> tuple[Fit, Pointwise | None]:
    design, pairs = run.target.design, run.target.pairs
    scores, max_k, high_k = None, None, None
    if pairs and design.can_leave_out_trials:
        scores = pointwise(_log_likelihoods(run), draws_last(run, "controls", _PREDICTIVE_DRAWS).T)
        max_k = float(scores.pareto_k.max())
        high_k = int(design.count @ (scores.pareto_k > _HIGH_PARETO_K))
    assert run.diagnostics is not None
    checks, misses = replicate(run)
    pair = pairs[0] if len(pairs) == 1 else None
    stats = run.sample_stats()
    return Fit(pair, run.posterior(), stats, run.diagnostics, misses, max_k, high_k, checks), scores


def _log_likelihoods(run: Run) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    design = run.target.design
    log_units = np.log(design.unit) @ (design.weights > 0)
    dtype = jax.dtypes.canonicalize_dtype(float)
    outcomes = jax.tree.map(lambda column: column.astype(dtype)[:, None], design.outcomes)
    for block in trial_blocks(run, _PREDICTIVE_DRAWS):
        rows = block.rows
        log_p = block.log_likelihood(design.kinds, jax.tree.map(itemgetter(rows), outcomes))
        yield log_p - log_units[rows, None].astype(log_p.dtype), design.count[rows]
