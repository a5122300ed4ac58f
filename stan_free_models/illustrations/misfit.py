"""Monotonic accounts of some condition means, and how far they miss (Sadil et al., Fig. 1).

`means` has shape (conditions, 2). Each mean has the same (2, 2) error `covariance`.
"""

from itertools import permutations

import numpy as np
from scipy.optimize import nnls

from ..checks import check_count
from ..partial_order import components
from .latent import crossing_pairs

MAX_CONDITIONS = 6  # Every order is tried.


def misfit(means: np.ndarray, fitted: np.ndarray, covariance: np.ndarray) -> float:
    """The distance between `means` and `fitted`, in standard errors (Mahalanobis)."""
    return float(np.linalg.norm((means - fitted) @ _whitener(covariance).T))


def merged(means: np.ndarray) -> np.ndarray:
    """Conditions that cross are put at one point, their centre. That leaves no crossing."""
    crosses = np.zeros((len(means),) * 2, dtype=bool)
    crosses[tuple(crossing_pairs(means).T)] = True
    fitted = means.astype(float)
    for group in components(crosses):
        fitted[group] = means[group].mean(axis=0)
    return fitted


def best_monotonic(means: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """The monotonic means with the least misfit. The paper's figure chooses its own by hand."""
    count = check_count("The number of conditions", len(means), 2, MAX_CONDITIONS)
    whitener, centre = _whitener(covariance), means.mean(axis=0)
    target = ((means - centre) @ whitener.T).ravel()
    # Column j raises every condition above gap j. Centring leaves the best intercept at zero.
    steps = np.tri(count, count - 1, -1)
    steps -= steps.mean(axis=0)

    def fit(ranks: tuple[int, ...]) -> tuple[float, np.ndarray]:
        design = steps[list(ranks)]
        gaps, distance = nnls(np.kron(design, whitener), target)
        # Rounded, so that of two equally good fits the same one always wins.
        return round(distance, 9), centre + design @ gaps.reshape(-1, 2)

    return min(map(fit, permutations(range(count))), key=lambda found: found[0])[1]


def _whitener(covariance: np.ndarray) -> np.ndarray:
    return np.linalg.inv(np.linalg.cholesky(covariance))
