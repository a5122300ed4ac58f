"""WAIC, PSIS-LOO and PseudoBMA+ from pointwise log-likelihoods.

WAIC and PSIS follow Vehtari, Gelman & Gabry (2017), and PseudoBMA+ Yao et al. (2018). ArviZ 1 has
no WAIC, and smooths one trial at a time; here a block of trials goes at once.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_softmax, logsumexp, softmax

SCORE_COLUMNS = ["elpd_waic", "elpd_loo", "elpd_diff", "se_diff", "mcse_elpd"]
_BOOTSTRAPS = 1000
_BOOTSTRAP_ROWS = 2048


@dataclass(frozen=True, eq=False)
class Pointwise:
    """One value for each row of the data table, and the Monte Carlo error of the WAIC total."""

    waic: np.ndarray
    loo: np.ndarray
    pareto_k: np.ndarray
    mcse: float


def pointwise(blocks: Iterable[tuple[np.ndarray, np.ndarray]], controls: np.ndarray) -> Pointwise:
    """From blocks of rows: their log-likelihoods, shape (row, draw), and their counts.

    `controls`, shape (draw, control), have a known posterior mean of 0. How far their sample mean
    is from it shows how unusually spread these draws are, and that is regressed out.
    """
    centred = controls - controls.mean(axis=0)
    slopes = np.linalg.pinv(centred)
    excess = (controls.mean(axis=0) @ slopes).astype(np.float32)
    parts, total = [], np.zeros(len(controls))
    for log_likelihood, count in blocks:
        peak = log_likelihood.max(axis=1, keepdims=True)
        likelihood = np.exp(log_likelihood - peak)
        mean = likelihood.mean(axis=1, keepdims=True)
        squares = (log_likelihood - log_likelihood.mean(axis=1, keepdims=True)) ** 2
        waic = (peak + np.log(mean))[:, 0] - squares.sum(axis=1) / (squares.shape[1] - 1)
        loo, pareto_k = psis_loo(log_likelihood)
        influence = likelihood / mean - squares  # Of each draw on each row's elpd.
        influence -= influence.mean(axis=1, keepdims=True)
        total += count @ influence
        error = influence @ excess
        parts.append((waic - error, loo - error, pareto_k))
    waic, loo, pareto_k = (
        np.concatenate(column, dtype=float) for column in zip(*parts, strict=True)
    )
    batches = [batch.mean() for batch in np.array_split(total - centred @ (slopes @ total), 20)]
    return Pointwise(waic, loo, pareto_k, float(np.std(batches, ddof=1) / math.sqrt(len(batches))))


def psis_loo(log_likelihood: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's leave-one-out log predictive density, and its Pareto k."""
    n_draws = log_likelihood.shape[1]
    n_tail = math.ceil(min(n_draws / 5, 3 * math.sqrt(n_draws)))
    least = log_likelihood.min(axis=1, keepdims=True)
    ratios = np.sort(np.exp(least - log_likelihood), axis=1).clip(1e-30)
    body, tail = ratios[:, :-n_tail], ratios[:, -n_tail:]
    k, sigma = _fit_pareto((tail - body[:, -1:]).clip(1e-12))
    quantiles = (np.arange(n_tail) + 0.5) / n_tail
    smoothed = (body[:, -1:] + sigma * np.expm1(-k * np.log1p(-quantiles)) / k).clip(max=1)
    # Outside the tail, weight times likelihood is the same for every draw.
    weighted = body.shape[1] + (smoothed / tail).sum(axis=1)
    return least[:, 0] + np.log(weighted / (body.sum(axis=1) + smoothed.sum(axis=1))), k[:, 0]


def _fit_pareto(excess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Shape and scale for each ascending row, by Zhang & Stephens (2009) with a weak prior."""
    n = excess.shape[1]
    size = 30 + int(math.sqrt(n))
    spacing = (1 - np.sqrt(size / (np.arange(size) + 0.5))).astype(excess.dtype)
    grid = spacing / (3 * excess[:, [int(n / 4 + 0.5) - 1]]) + 1 / excess[:, -1:]
    shapes = np.log(1 - grid[:, :, None] * excess[:, None, :]).mean(axis=2)
    # Where the grid passes through 0, the ratio tends to that of an exponential distribution.
    rates = np.tile(1 / excess.mean(axis=1, keepdims=True), size)
    np.divide(-grid, shapes, out=rates, where=np.abs(shapes) > 1e-4)
    theta = (grid * softmax(n * (np.log(rates) - shapes), axis=1)).sum(
        axis=1, keepdims=True, dtype=float
    )
    k = np.log1p(-theta * excess).mean(axis=1, keepdims=True)
    return (n * k + 5) / (n + 10), -k / theta


def difference(first: np.ndarray, second: np.ndarray, count: np.ndarray) -> tuple[float, float]:
    """The total of first minus second over trials, and its standard error."""
    gaps = first - second
    total = count @ gaps
    return float(total), math.sqrt(count @ (gaps - total / count.sum()) ** 2)


def score_table(scores: Mapping[Any, Pointwise], count: np.ndarray) -> pd.DataFrame:
    """A row for each fit, best first by WAIC."""
    ranked = sorted(scores, key=lambda name: -count @ scores[name].waic)
    best = scores[ranked[0]].waic
    rows = [
        (count @ score.waic, count @ score.loo, *difference(best, score.waic, count), score.mcse)
        for score in map(scores.__getitem__, ranked)
    ]
    return pd.DataFrame(rows, ranked, SCORE_COLUMNS)


def pseudo_bma_plus(
    elpd: np.ndarray, count: np.ndarray, subject: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Weights overall, (model,), and log weights by subject, (subject, model).

    `elpd` has shape (row, model), with each subject's rows together. A row that stands for several
    trials gets the sum of their Bayesian-bootstrap weights.
    """
    # The extra column collects the weights themselves.
    terms = np.column_stack([elpd - elpd.mean(axis=1, keepdims=True), np.ones(len(elpd))])

    def log_weights(sums: np.ndarray, n_trials: float) -> np.ndarray:
        totals = sums[:, :-1] / sums[:, -1:] * n_trials
        return logsumexp(log_softmax(totals, axis=1), axis=0) - math.log(_BOOTSTRAPS)

    overall, by_subject = np.zeros((_BOOTSTRAPS, terms.shape[1])), []
    for rows in np.split(np.arange(len(elpd)), np.flatnonzero(np.diff(subject)) + 1):
        sums = np.zeros_like(overall)
        for block in np.array_split(rows, math.ceil(len(rows) / _BOOTSTRAP_ROWS)):
            sums += rng.standard_gamma(count[block], (_BOOTSTRAPS, len(block))) @ terms[block]
        overall += sums
        by_subject.append(log_weights(sums, count[rows].sum()))
    return np.exp(log_weights(overall, count.sum())), np.array(by_subject)
