import numpy as np
import pytest
from scipy.stats import multivariate_normal

from stan_free_models import illustrations
from stan_free_models.spread import covariance_matrix

CROSSED = np.array([[1, 1], [2, 3], [3, 2], [4, 4.0]])


def test_one_latent_variable_never_gives_a_crossing_and_two_can():
    rng = np.random.default_rng(0)
    for gap in (0, 1, 4):
        means = illustrations.accuracies(rng.uniform(-3, 3, 8), gap)
        assert not len(illustrations.crossing_pairs(means))
    means = illustrations.accuracies([0, 1], 0, extra=[2, 0])
    assert illustrations.crossing_pairs(means).tolist() == [[1, 0]]


@pytest.mark.parametrize("rho", [-0.9, 0, 0.9])
def test_misfits_of_one_crossing_match_their_closed_forms(rho):
    covariance = covariance_matrix((0.5, 0.5), rho)
    merged, best = illustrations.merged(CROSSED), illustrations.best_monotonic(CROSSED, covariance)
    assert illustrations.misfit(CROSSED, merged, covariance) == pytest.approx(2 / np.sqrt(1 - rho))
    # Closing one gap of 1, whose standard error is 0.5√2, costs the same at any correlation.
    assert illustrations.misfit(CROSSED, best, covariance) == pytest.approx(np.sqrt(2))


def test_no_monotonic_trace_beats_the_best():
    rng = np.random.default_rng(1)
    for _ in range(20):
        means, covariance = rng.normal(size=(4, 2)), covariance_matrix((1, 1), rng.uniform(-1, 1))
        best = illustrations.best_monotonic(means, covariance)
        rivals = [illustrations.merged(means), *(best + rng.normal(0, 0.05, (50, 4, 2)))]
        assert not len(illustrations.crossing_pairs(best.round(9)))
        assert not len(illustrations.crossing_pairs(rivals[0]))
        least = illustrations.misfit(means, best, covariance)
        for rival in (each for each in rivals if not len(illustrations.crossing_pairs(each))):
            assert least <= illustrations.misfit(means, rival, covariance) + 1e-8


@pytest.mark.parametrize(
    ("size", "rho", "margin"), [(0, 0.9, 0), (0, -0.9, 1.96), (2.5, 0.4, 1.96)]
)
def test_the_chance_of_a_crossing_matches_scipy_and_the_repeats(size, rho, margin):
    chance = illustrations.crossing_chance(size, rho, margin)
    flipped = multivariate_normal(cov=covariance_matrix((1, 1), -rho))
    expected = sum(flipped.cdf([each - margin] * 2) for each in (size, -size))
    assert chance == pytest.approx(expected, abs=1e-4)
    seen = illustrations.repeated_differences(size, rho, 50_000)
    clear = (seen.prod(axis=1) < 0) & (np.abs(seen).min(axis=1) > margin)
    assert chance == pytest.approx(clear.mean(), abs=0.01)
