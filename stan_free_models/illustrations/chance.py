"""How often two conditions are seen to cross (the pattern of Sadil et al., Fig. 3).

Everything is in standard errors of the difference between the conditions. In truth the first is
`size` above the second on x and `size` below it on y, so 0 is a tie.
"""

import numpy as np
from scipy.special import ndtr, owens_t

from ..checks import check_number
from ..spread import covariance_matrix


def crossing_chance(size: float, correlation: float, margin: float = 0.0) -> float:
    """The chance that the two differences have opposite signs, and that each exceeds `margin`."""
    rho = check_number("correlation", correlation, -0.999, 0.999)
    bounds = np.array([margin - size, margin + size])  # The true crossing, and its mirror image.
    return float(
        (ndtr(-bounds) - 2 * owens_t(bounds, np.sqrt((1 + rho) / (1 - rho)))).sum().clip(0)
    )


def repeated_differences(size: float, correlation: float, repeats: int) -> np.ndarray:
    """(repeats, 2) observed differences. The luck is fixed, so they move with the arguments."""
    return np.random.default_rng(0).multivariate_normal(
        [size, -size], covariance_matrix((1, 1), correlation), repeats, method="cholesky"
    )
