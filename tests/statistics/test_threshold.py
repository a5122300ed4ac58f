"""The crossing threshold, where the posterior is exactly normal."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from stan_free_models.comparison import threshold
from stan_free_models.comparison.smooth import SmoothPosterior

RATE = threshold.SIMULATED_RATE


def posterior(x, y, rho=0.0):
    """The difference between two conditions has SD 1."""
    scale = np.kron([[1, rho], [rho, 1]], np.eye(len(x))) / 2
    return SmoothPosterior(np.r_[x, y].astype(float), scale, 1e6)


def threshold_of(x, y, rho=0.0):
    return threshold.crossing_threshold(posterior(x, y, rho), ~np.eye(len(x), dtype=bool))


@pytest.mark.parametrize("ties", [1, 2, 4])
def test_independent_ties_give_sidaks_threshold(ties):
    x, y = np.repeat(np.arange(ties), 2) * 50, np.arange(2 * ties) * 50
    assert_allclose(1 - threshold_of(x, y), 1 - (1 - RATE) ** (1 / ties), rtol=0.15)


def test_pairs_that_clearly_rise_cost_nothing():
    alone = threshold_of([0, 0], [0, 9])
    assert_allclose(threshold_of([-9, 0, 0, 9], [-9, 0, 9, 18]), alone, atol=0.005)
    assert threshold_of([0, 9], [0, 9]) == threshold.LEAST_THRESHOLD


def test_it_does_not_depend_on_units_or_on_which_measure_is_first():
    x, y = [0, 1, 1.5, 4], [0, 2, 0.5, 3]
    assert_allclose(threshold_of(y, x, 0.5), threshold_of(x, y, 0.5), atol=0.005)
    given, units = posterior(x, y, 0.5), np.repeat([1000, 0.01], 4)
    scaled = SmoothPosterior(given.mean * units, given.scale * np.outer(units, units), given.df)
    free = ~np.eye(4, dtype=bool)
    assert_allclose(threshold.crossing_threshold(scaled, free), threshold_of(x, y, 0.5))


@pytest.mark.parametrize(
    ("x", "y", "rho"), [([0, 0], [0, 0], -0.99), ([0, 0, 0], [0, 3, 6], 0), ([0, 0], [0, 6], 0.9)]
)
def test_false_alarms_stay_under_five_percent(x, y, rho):
    truth, studies, alarms = posterior(x, y, rho), 1500, 0
    crossing = stats.multivariate_normal(cov=[[1, -rho], [-rho, 1]], seed=0)
    for seen in np.random.default_rng(0).multivariate_normal(truth.mean, truth.scale, studies):
        seen = seen.reshape(2, -1)
        gaps = ((seen[:, :, None] - seen[:, None]).reshape(2, -1).T) * [1, -1]
        if len(gaps := gaps[gaps.min(axis=1) > 1]):
            alarms += np.max(crossing.cdf(gaps)) > threshold_of(*seen, rho)
    assert stats.binomtest(int(alarms), studies, 0.05, "greater").pvalue > 0.1
    assert alarms > 0.02 * studies
