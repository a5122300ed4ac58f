import math

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from stan_free_models import InputError
from stan_free_models.lineups import (
    LineupTest,
    estimate_alpha,
    p_value,
    parse_counts,
    picks_needed,
)


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        ((14, 36, 20, math.inf), "8.118e-10"),
        ((14, 36, 20, 0.07), "4.76e-02"),
        ((14, 36, 20, 0.07, 2), "1.00e-01"),
        ((10, 30, 20, 0.1), "5.3126e-02"),
    ],
)
def test_published_p_values(arguments, printed):
    digits = printed.index("e") - 2
    assert f"{p_value(*arguments):.{digits}e}" == printed


def test_picks_needed_in_the_talk():
    assert picks_needed(20, alpha=[0.01, 0.07, 1, 1000]).tolist() == [10, 8, 5, 4]


@pytest.mark.parametrize("alpha", [1e-4, 0.07, 3, 1e4, 1e12])
@pytest.mark.parametrize("hits", [1, 170, 600])
def test_tail_matches_high_precision_for_thousands_of_evaluations(hits, alpha):
    n = 3000
    with mpmath.workdps(250):
        a, b = mpmath.mpf(alpha), 19 * mpmath.mpf(alpha)
        below = mpmath.fsum(math.comb(n, k) * mpmath.beta(k + a, n - k + b) for k in range(hits))
        exact = float(1 - below / mpmath.beta(a, b))
    assert_allclose(p_value(hits, n, alpha=alpha), exact, rtol=1e-9)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.integers(0, 200), st.integers(4, 40), st.floats(1e-3, 1e3), st.integers(1, 3))
def test_tails_match_scipy(n, panels, alpha, targets):
    hits = np.arange(n + 1)
    mass = stats.betabinom.pmf(hits, n, targets * alpha, (panels - targets) * alpha)
    assert_allclose(p_value(hits, n, panels, alpha, targets), mass[::-1].cumsum()[::-1], rtol=1e-7)
    binomial = stats.binom.sf(hits - 1, n, targets / panels)
    assert_allclose(p_value(hits, n, panels, math.inf, targets), binomial, rtol=1e-9, atol=1e-250)


def test_arguments_broadcast():
    grid = p_value([[3], [9]], 20, alpha=[0.1, 1, math.inf])
    assert grid.shape == (2, 3)
    assert grid[1, 1] == p_value(9, 20, alpha=1)


def test_a_p_value_equal_to_the_level_is_not_significant():
    assert (picks_needed(1, alpha=np.geomspace(1e-3, 1e3, 50)) == math.inf).all()
    assert "Even 1 of 1" in str(LineupTest(1, 1))


def test_a_p_value_is_never_zero():
    test = LineupTest(5000, 5000, alpha=math.inf)
    assert test.p_value > 0
    assert "p < 1e-307" in test.headline


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"hits": 37}, "more hits"),
        ({"hits": 1.5}, "whole number"),
        ({"hits": "many"}, "not numeric"),
        ({"evaluations": 10**9}, "1,000,000"),
        ({"alpha": 0}, "above 0"),
        ({"alpha": math.nan}, "above 0"),
        ({"targets": 20}, "no null panel"),
        ({"hits": [1, 2], "alpha": [1, 2, 3]}, "differ in length"),
    ],
)
def test_impossible_lineups_are_refused(change, words):
    with pytest.raises(InputError, match=words):
        p_value(**{"hits": 14, "evaluations": 36} | change)


@pytest.mark.parametrize(
    ("counts", "plug_in", "alpha"),
    [([2, 1, 1, 2, 1, 2, 5], 0.0811, 0.4236), ([1, 11, 1, 1], 0.0663, 0.0835)],
)
def test_alpha_of_the_talks_null_lineups(counts, plug_in, alpha):
    estimate = estimate_alpha(counts, panels=20)
    assert_allclose([estimate.plug_in, estimate.alpha], [plug_in, alpha], atol=5e-5)


@pytest.mark.parametrize(
    ("study", "plug_in", "alpha"),
    [("turk10", 0.0688, 0.1576), ("turk14", 0.0994, 0.3757), ("turk4", 0.0702, 0.7388)],
)
def test_alpha_of_real_studies(shared_data, study, plug_in, alpha):
    picks = pd.read_csv(shared_data / "lineups" / "turk-studies-summary.csv")
    nulls = picks[(picks.study == study) & (picks.response_no != picks.obs_plot_location)]
    estimate = estimate_alpha(nulls.pivot(index="pic_id", columns="response_no", values="n"))
    assert_allclose([estimate.plug_in, estimate.alpha], [plug_in, alpha], atol=5e-5)


@pytest.mark.parametrize("alpha", [0.1, 1, 5])
def test_simulated_alpha_is_recovered(alpha):
    rng = np.random.default_rng(1)
    estimate = estimate_alpha(rng.multinomial(30, rng.dirichlet(np.full(20, alpha), size=500)))
    assert estimate.alpha == pytest.approx(alpha, rel=0.15)
    assert estimate.plug_in < 0.25


def test_interval_covers_the_truth_95_times_in_100():
    rng = np.random.default_rng(2)
    studies = rng.multinomial(30, rng.dirichlet(np.full(20, 0.3), size=(400, 3)))
    low, high = np.transpose([estimate_alpha(study).interval for study in studies])
    assert np.mean((low < 0.3) & (high > 0.3)) == pytest.approx(0.95, abs=0.03)


def test_interval_ends_where_scipys_likelihood_has_dropped_by_1_92():
    rows = [[4, 0, 0, 1, 7], [0, 0, 3, 3, 0, 9, 1], [1, 0, 0]]

    def log_likelihood(alpha):
        return sum(
            stats.dirichlet_multinomial.logpmf(row, [alpha] * len(row), sum(row)) for row in rows
        )

    estimate = estimate_alpha(rows)
    drops = [log_likelihood(estimate.alpha) - log_likelihood(end) for end in estimate.interval]
    assert_allclose(drops, 1.9207, atol=1e-4)


def test_even_picks_give_infinity_and_unanimous_picks_the_floor():
    even = estimate_alpha([2] * 20)
    assert even.alpha == even.interval[1] == even.plug_in == math.inf
    assert 0 < even.interval[0] < math.inf
    unanimous = estimate_alpha([30], panels=20)
    assert unanimous.alpha == pytest.approx(1e-4, rel=1e-4)
    assert unanimous.interval[0] == 0


@pytest.mark.parametrize("counts", [[], [0] * 20, [2, 1, 0, 0], np.eye(20)])
def test_too_few_picks_give_no_number(counts):
    with pytest.raises(InputError, match=r"cannot be estimated.*0\.05 to 0\.1"):
        estimate_alpha(counts)


@pytest.mark.parametrize("counts", [[5, -1, 9], [0.5, 0.5], [[20]], "5 5", 7, [[[5, 5]]]])
def test_malformed_counts_are_refused(counts):
    with pytest.raises(InputError):
        estimate_alpha(counts)


def test_typed_counts():
    assert parse_counts("1, 2  3\r\n\n4\t5; 6,7,") == [[1, 2, 3], [4, 5], [6, 7]]
    with pytest.raises(InputError, match=r"2\.5"):
        parse_counts("1 2.5")
