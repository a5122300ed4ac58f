"""Posterior predictive checks: the study run again by the fitted model, beside the real one.

The replicates have the same subjects and items. For the joint outcomes, a continuous score counts
as a success when it is above that measure's overall mean.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ..algebra import Vec
from ..design import Design
from ..families.trial import Outcomes
from ..inference.nuts import Run
from ..results import STATISTICS
from .trial_draws import Trials, trial_blocks

_DRAWS = 250
_REPLICATES = 8  # For each draw.
_MISS_Z = 3.0
_SUCCESS = Outcomes(Vec(1.0, 1.0), Vec(0.0, 0.0))


class Replication(NamedTuple):
    checks: pd.DataFrame
    misses: tuple[str, ...]


def replicate(run: Run) -> Replication:
    design = run.target.design
    weights, seen = _observed(design)
    member = design.condition == np.arange(design.shape[1])[:, None]
    # Totals over a condition's trials, shape (statistic, condition, draw).
    mean, variance = sum(  # type: ignore[misc]
        (weights[:, None, block.rows] * member[:, block.rows]) @ _moments(design, block)
        for block in trial_blocks(run, _DRAWS)
    )
    n, total = (
        np.array([np.bincount(design.condition, row, design.shape[1]) for row in rows])
        for rows in (weights, weights * seen)
    )
    continuous = np.pad(design.continuous, (0, 4))
    copies = _draw_totals(mean, variance, continuous)
    above = (copies > total[..., None]).mean(axis=2) + (copies == total[..., None]).mean(axis=2) / 2
    unit, origin = (
        np.pad(values, (0, 4), constant_values=neutral)[:, None]
        for values, neutral in ((design.unit, 1), (design.origin, 0))
    )
    totals = {"observed": total, "expected": mean.mean(axis=2)}
    totals |= zip(("low", "high"), np.quantile(copies, [0.025, 0.975], axis=2), strict=True)
    columns = {
        "n": n.round().astype(int),
        **{name: values / n.clip(1) * unit + origin for name, values in totals.items()},
        "p_value": (2 * np.minimum(above, 1 - above)).clip(1 / copies.shape[2]),
        "far": np.abs(total - totals["expected"]) > _MISS_Z * np.sqrt(variance.mean(axis=2)),
    }
    index = pd.MultiIndex.from_product(
        [STATISTICS, design.data.conditions], names=["statistic", "condition"]
    )
    table = pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index)
    table = table[table["n"] > 0].reset_index()
    names = dict(zip("xy", design.data.names, strict=True))
    misses = tuple(
        f"puts {row.condition} at {row.expected:.3g} on {names[row.statistic]}, "
        f"where the data have {row.observed:.3g}."
        for row in table[table.pop("far")].itertuples()
        if row.statistic in names
    )
    return Replication(table, misses)


def _observed(design: Design) -> tuple[np.ndarray, np.ndarray]:
    """How many trials of each row count towards each statistic, and its value in them."""
    scores = np.where(design.continuous[:, None], design.outcomes.score, design.values == 1)
    x, y = scores > 0
    paired = design.weights.min(axis=0)
    return np.vstack([design.weights, [paired] * 4]), np.vstack([scores, _joint(x, y, x & y)])


def _joint(x: np.ndarray, y: np.ndarray, both: np.ndarray) -> list[np.ndarray]:
    both = 1.0 * both
    return [both, x - both, y - both, 1 + both - x - y]


def _moments(design: Design, block: Trials) -> np.ndarray:
    """One trial's mean and variance, shape (2, statistic, row, draw)."""
    x, y = (
        block.average(ndtr(mean / sd)) for mean, sd in zip(block.mean, block.noise, strict=True)
    )
    both = np.exp(block.log_likelihood(("binary", "binary"), _SUCCESS))
    means = np.array([x, y, *_joint(x, y, both)]).clip(0, 1)
    variances = means * (1 - means)
    for measure in np.flatnonzero(design.continuous):
        means[measure] = block.average(block.mean[measure])
        between = block.average((block.mean[measure] - means[measure]) ** 2)
        variances[measure] = block.noise[measure] ** 2 + between
    return np.array([means, variances])


def _draw_totals(mean: np.ndarray, variance: np.ndarray, continuous: np.ndarray) -> np.ndarray:
    """A sum of unlike Bernoulli trials is drawn from the binomial with its mean and variance."""
    rng = np.random.default_rng(0)
    mean, variance = (np.repeat(moment, _REPLICATES, axis=2) for moment in (mean, variance))
    totals = rng.normal(mean, np.sqrt(variance))
    mean, variance = mean[~continuous], variance[~continuous]
    chance = (1 - variance / mean.clip(1e-12)).clip(1e-6, 1)
    size = np.ceil(mean / chance - 1e-3).clip(1)
    totals[~continuous] = rng.binomial(size.astype(int), (mean / size).clip(0, 1))
    return totals
