"""Convergence checks."""

import numpy as np
from arviz_stats.base import array_stats


def r_hat_and_ess(scalars: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Rank-normalised split R-hat and bulk ESS of each (chain, draw) array."""
    draws = np.stack(scalars)
    return array_stats.rhat(draws), array_stats.ess(draws)
