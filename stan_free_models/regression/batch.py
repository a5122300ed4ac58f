"""The continuous test on many data sets at once, where every cell has scores of its own.

A power study needs only each test's decision, so a bootstrap stops once that is settled.
"""

from __future__ import annotations

import numpy as np

from .search import Problems, batch_size, reaches, solve, threshold

_FIRST_ROUND = 20
_RESAMPLE_CELLS = 1_000_000


def statistics(scores: np.ndarray) -> np.ndarray:
    """`scores` has the shape (data sets, 2, conditions, scores in a cell)."""
    return solve(_problems(scores.mean(axis=-1), scores.var(axis=-1) / scores.shape[-1])).statistic


def rejects(scores: np.ndarray, level: float, samples: int, rng: np.random.Generator) -> np.ndarray:
    """For each data set, whether the p-value of `samples` bootstrap samples is below `level`."""
    means, observed = scores.mean(axis=-1), threshold(statistics(scores))
    residuals = (scores - means[..., None]).astype(np.float32)
    hits, done = np.where(observed > 0, 0, samples), 0
    batch = max(1, min(batch_size(scores.shape[2]), _RESAMPLE_CELLS // scores[0].size))
    while done < samples and len(unsettled := np.flatnonzero(hits / samples < level)):
        size = min(max(_FIRST_ROUND, done // 2), samples - done)
        draws = unsettled.repeat(size)
        for rows in np.array_split(draws, -(-len(draws) // batch)):
            null = solve(_resampled(residuals, rows, means[rows], rng)).fitted
            reached = reaches(_resampled(residuals, rows, null, rng), observed[rows])
            hits += np.bincount(rows[reached], minlength=len(hits))
        done += size
    return hits / samples < level


def _resampled(
    residuals: np.ndarray, rows: np.ndarray, centre: np.ndarray, rng: np.random.Generator
) -> Problems:
    n = residuals.shape[-1]
    starts = np.arange(0, residuals.size, n).reshape(residuals.shape[:-1])[rows]
    # With the draws on the first axis, the sums run over long contiguous rows.
    drawn = residuals.take(starts + rng.integers(n, size=(n, *starts.shape), dtype=np.int32))
    shift = drawn.mean(axis=0)
    drawn -= shift
    variance = np.einsum("n...,n...->...", drawn, drawn) / n
    # As in the single test, a resample in which nobody differs takes the observed variance.
    if (constant := variance < 1e-8 * variance.max()).any():
        variance = np.where(constant, residuals[rows].var(axis=-1), variance)
    return _problems(centre + shift, variance / n)


def _problems(means: np.ndarray, variances: np.ndarray) -> Problems:
    k = means.shape[-1]
    free, measured = np.zeros((2, k, k), dtype=bool), np.ones((2, k), dtype=bool)
    return Problems(means, variances[..., None] * np.eye(k), free, measured)
