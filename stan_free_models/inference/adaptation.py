"""Tuning the step size and the metric, from the warm-up draws of all chains together."""

import numpy as np
from scipy.special import ndtri

from .kernel import Metric


def tuned_step_size(step_size: float, acceptance: float, target: float) -> float:
    """With many coordinates, acceptance is close to 2 Φ(-c step²) (Beskos et al. 2013)."""
    ratio = np.sqrt(ndtri(target / 2) / ndtri(np.clip(acceptance, 1e-3, 0.995) / 2))
    return step_size * float(np.clip(ratio, 0.3, 1.6))


def chains_to_follow(energy: np.ndarray) -> np.ndarray:
    """For each chain: itself, or the best chain if it is stuck in a mode of negligible mass.

    `energy` has shape (chain, draw). Modes of like energy keep their chains, and are reported.
    """
    means = energy.mean(axis=1)
    stuck = means - means.min() > 1.5 * np.median(energy.std(axis=1))
    return np.where(stuck, means.argmin(), np.arange(len(means)))


def tuned_metric(metric: Metric, positions: np.ndarray, gradients: np.ndarray) -> Metric:
    """The geometric mean of the draws' covariance and the inverse of their gradients'.

    For a normal posterior this is exact as soon as there are more draws than coordinates. Both
    are shrunk towards the present metric, in whose units the gradients are given.
    """
    size, count = len(metric.dense), len(positions)
    offsets = positions - positions.mean(axis=0)
    gradients = gradients - gradients.mean(axis=0)

    def covariance(columns: np.ndarray) -> np.ndarray:
        return (columns.T @ columns + size * np.eye(size)) / (count + size)

    of_draws = covariance(np.linalg.solve(metric.dense, offsets[:, :size].T).T)
    of_gradients = covariance(gradients[:, :size])
    root = _power(of_draws, 0.5)
    mean = root @ _power(root @ of_gradients @ root, -0.5) @ root

    def variance(columns: np.ndarray) -> np.ndarray:
        return ((columns**2).sum(axis=0) + 5) / (count + 5)

    ratio = variance(offsets[:, size:] / metric.diagonal) / variance(gradients[:, size:])
    return Metric(metric.dense @ _power(mean, 0.5), metric.diagonal * ratio**0.25)


def _power(matrix: np.ndarray, exponent: float) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrix)
    return vectors * values**exponent @ vectors.T
