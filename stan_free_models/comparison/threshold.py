"""How probable a crossing must be before it counts.

Noise alone gives a monotonic trace a likeliest crossing, and gives it a likelier one the more
pairs of conditions are nearly tied. So the threshold is found by simulation: move each pair to a
monotonic place near the data, add noise with the posterior's covariance, and see how probable the
likeliest crossing gets. Pairs that clearly rise together drop out, as in the moment selection of
Andrews & Soares (2010).
"""

import numpy as np
from scipy.special import ndtri

from ..families.bivariate_normal import bivariate_cdf_terms
from .smooth import SmoothPosterior

FALSE_ALARMS = 0.05  # What the rule promises, for any monotonic truth.
LEAST_THRESHOLD = 0.9  # However rare by chance, a crossing must itself be probable.
# The monotonic place is estimated, which costs some false alarms. These two pay for them.
SIMULATED_RATE = 0.04
_ALLOWANCE = 1.5  # In SDs: how much nearer to a tie a pair may be than it looks.
_OUT_OF_REACH = 2.5  # In SDs from a crossing: such a pair passes once in 10,000 studies.
_OPPOSED, _CLEAR = -0.85, 4.0  # A correlation, and a number of SDs.
_STUDIES = 10_000


def crossing_threshold(smooth: SmoothPosterior, can_cross: np.ndarray) -> float:
    """`can_cross[i, j]` says that i above j on x and below it on y would count as a crossing."""
    scores, rho = smooth.differences
    # With errors this opposed, a double tie crosses either way, so it is the worst place.
    doubly_tied = (rho < _OPPOSED) & (np.abs(scores).max(axis=0) < _CLEAR)
    x, y = _monotonic_place(scores, rho) * ~doubly_tied
    # A fixed seed makes the threshold a function of the posterior alone.
    standard = np.random.default_rng(0).standard_normal((len(smooth.mean), _STUDIES))
    noise = (np.linalg.cholesky(smooth.scale) @ standard).reshape(2, -1, _STUDIES)
    likeliest = np.full(_STUDIES, LEAST_THRESHOLD)
    for i, j in np.argwhere(can_cross & (np.minimum(x, -y) > -_OUT_OF_REACH)):
        errors = noise[:, i] - noise[:, j]
        errors /= errors.std(axis=1, keepdims=True)
        above, below = x[i, j] + errors[0], -y[i, j] - errors[1]
        # A crossing is no likelier than either of its halves, which rules out most studies.
        near = np.flatnonzero(np.minimum(above, below) > ndtri(LEAST_THRESHOLD))
        terms = bivariate_cdf_terms(above[near], below[near], -rho[i, j].clip(-0.9999, 0.9999))
        likeliest[near] = np.maximum(likeliest[near], np.exp(terms.log_p))
    return float(np.quantile(likeliest, 1 - SIMULATED_RATE))


def _monotonic_place(scores: np.ndarray, rho: np.ndarray) -> np.ndarray:
    """A pair's less clear difference moves towards a tie, or to it if it opposes the other."""
    clearer = np.abs(scores).argmax(axis=0) == np.arange(2)[:, None, None]
    direction = np.sign((scores * clearer).sum(axis=0))
    large, small = (direction * (scores * mask).sum(axis=0) for mask in (clearer, ~clearer))
    moved = (small - _ALLOWANCE).clip(0)
    # The error that this undoes also shrank the clearer difference, if the two correlate.
    return direction * np.where(clearer, large + (rho * (moved - small)).clip(0), moved)
