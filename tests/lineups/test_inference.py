import itertools
import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from stan_free_models import InputError, lineups

TALK = [11, 0, 0, 5, 0, 3, 0, 14, 0, 2, 0, 1, *[0] * 8]


@pytest.mark.parametrize("alpha", [1e-4, 0.07, 3, math.inf])
def test_joint_probabilities_sum_to_one_and_to_the_margin(alpha):
    counts = np.array([c for c in itertools.product(range(7), repeat=4) if sum(c) == 6])
    joint = lineups.joint_probability(counts, alpha)
    assert joint.sum() == pytest.approx(1, abs=1e-12)
    for targets in (1, 2):
        margin = np.bincount(counts[:, :targets].sum(axis=1), joint)
        assert_allclose(lineups.density(range(7), 6, 4, alpha, targets), margin, rtol=1e-10)


def test_joint_probability_matches_high_precision_for_thousands_of_picks():
    counts, alphas = [2400, 0, 550, 49, 1], [1e-4, 0.07, 1e4, 1e12]
    with mpmath.workdps(60):
        exact = [
            mpmath.log(
                mpmath.factorial(3000)
                / mpmath.rf(5 * a, 3000)
                * mpmath.fprod(mpmath.rf(a, c) / mpmath.factorial(c) for c in counts)
            )
            for a in map(mpmath.mpf, alphas)
        ]
    expected = [*map(float, exact), stats.multinomial.logpmf(counts, 3000, [0.2] * 5)]
    assert_allclose(lineups.joint_probability(counts, [*alphas, math.inf], True), expected, 1e-10)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(1, 80), st.integers(4, 30), st.floats(1e-2, 1e2), st.integers(1, 2))
def test_density_and_quantile_match_scipy(n, panels, alpha, targets):
    margin = stats.betabinom(n, targets * alpha, (panels - targets) * alpha)
    design, chances = (n, panels, alpha, targets), [0.013, 0.511, 0.9513, 0.9993]
    assert_allclose(lineups.density(range(n + 1), *design), margin.pmf(range(n + 1)), rtol=1e-8)
    expected = np.searchsorted(margin.pmf(range(n + 1)).cumsum(), chances)
    assert lineups.quantile([0, *chances, 1], *design).tolist() == [0, *expected, n]


@pytest.mark.parametrize("alpha", [1e-4, 0.3, math.inf])
def test_simulated_picks_follow_the_margin(alpha):
    picks = lineups.simulate_picks(8, 5, alpha, lineups=20_000)
    shares = np.bincount(picks[:, 2], minlength=9) / len(picks)
    assert_allclose(shares, lineups.density(range(9), 8, 5, alpha), atol=0.01)


def test_power_is_the_share_of_simulated_classes_that_pass():
    hits = np.random.default_rng(0).binomial(30, 0.4, 20_000)
    passed = np.mean(lineups.p_value(hits, 30) < 0.05)
    assert lineups.power(30, 0.4) == pytest.approx(passed, abs=0.01)
    assert lineups.power([1, 30], 1).tolist() == [0, 1]


@pytest.mark.parametrize(("chance", "alpha"), [(0.5, 0.07), (0.9, 0.07), (0.15, math.inf)])
def test_power_stays_at_the_goal_from_the_observers_needed(chance, alpha):
    needed = lineups.observers_needed(chance, alpha=alpha)
    powers = lineups.power(range(needed - 1, 300), chance, alpha=alpha)
    assert powers[0] < 0.8 <= powers[1:].min()


def test_no_class_is_large_enough_for_a_target_that_null_panels_can_match():
    share = lineups.share_needed()
    assert share == pytest.approx(stats.beta.ppf(0.95, 0.07, 19 * 0.07))
    assert lineups.picks_needed(100_000) / 100_000 == pytest.approx(share, abs=1e-3)
    assert lineups.observers_needed(share - 0.01) == math.inf
    assert lineups.share_needed(alpha=math.inf, targets=2) == 0.1


@pytest.mark.parametrize("nulls", [[2, 1, 1, 2, 1, 2, 5], [1, 11, 1, 1], [30], [2] * 20])
@pytest.mark.parametrize("hits", [0, 6, 14, 30])
def test_an_uncertain_p_value_matches_a_brute_force_search(nulls, hits):
    row, alphas = np.pad(nulls, (0, 20 - len(nulls))), np.geomspace(1e-7, 1e6, 8000)
    heights = stats.dirichlet_multinomial.logpmf(row, np.outer(alphas, [1] * 20), row.sum())
    plausible = stats.chi2.sf(2 * (heights.max() - heights), 1)
    known = stats.betabinom.pmf(np.arange(hits, 37)[:, None], 36, alphas, 19 * alphas).sum(axis=0)
    found = lineups.p_value(hits, 36, alpha=lineups.estimate_alpha(row))
    assert found == pytest.approx(np.minimum(known, plausible).max(), rel=0.02)


def test_uncertainty_fades_as_null_picks_mount():
    many, few = (lineups.estimate_alpha(lineups.simulate_picks(30, 20, 0.5, n)) for n in (5000, 1))
    assert lineups.p_value(12, 36, alpha=many) == pytest.approx(
        lineups.p_value(12, 36, alpha=0.5), rel=0.15
    )
    assert lineups.p_value(12, 36, alpha=few) > 2 * lineups.p_value(12, 36, alpha=few.alpha)
    needed = lineups.picks_needed(36, alpha=few)
    assert (lineups.p_value([needed - 1, needed], 36, alpha=few) < 0.05).tolist() == [False, True]


@pytest.mark.parametrize("alpha", [0.07, 0.5])
def test_the_default_rejects_at_most_5_percent_of_null_lineups(alpha):
    rates = lineups.rejection_rates(alpha, lineups=1000)
    assert 0.005 < rates["default"] <= 0.05
    assert rates["binomial"] > 0.07


def test_the_default_finds_a_plain_target():
    assert lineups.rejection_rates(0.5, detection=0.5, lineups=100)["default"] > 0.8


def test_evaluating_counts():
    assert lineups.evaluate(TALK, 8, alpha=0.07).p_value == pytest.approx(0.0476, abs=5e-5)
    found = lineups.evaluate(TALK, 8)
    estimate = lineups.estimate_alpha([11, 5, 3, 2, 1], panels=19)
    assert found.p_value == pytest.approx(lineups.p_value(14, 36, alpha=estimate))
    both = lineups.evaluate(TALK, (8, 1), alpha=1)
    assert both.p_value == lineups.p_value(25, 36, 20, 1, targets=2)
    assert both.by_target[8].p_value == lineups.p_value(14, 25, 19, 1)
    rorschach = lineups.evaluate(TALK)
    assert (rorschach.p_value, rorschach.estimate.picks) == (None, 36)


def test_too_few_null_picks_give_the_cautious_end_of_the_talks_range():
    counts = [20, 2, 1, *[0] * 17]
    found = lineups.evaluate(counts, 1)
    assert found.estimate is None
    assert found.p_value == lineups.p_value(20, 23, alpha=0.05)
    assert "cannot be estimated" in str(found)
    assert lineups.evaluate(counts, 1, other_nulls=[TALK]).estimate.picks == 39


def test_shared_picks_never_flatter_the_target():
    test = lineups.evaluate([2.5, 1 / 3, 1 / 3, 5 / 6], 1).test
    assert (test.hits, test.evaluations) == (2, 4)


@pytest.mark.parametrize(
    "arguments",
    [([1, -1, 2], 1), ([1, 2], 3), ([1, 2], (1, 2)), ([1, 2, 3], (1, 1)), ([1, 2], 1, 0), (4, 1)],
)
def test_impossible_evaluations_are_refused(arguments):
    with pytest.raises(InputError):
        lineups.evaluate(*arguments)


def test_with_no_estimate_a_target_passes_only_by_outdrawing_every_null_panel():
    assert lineups.p_value(7, 15, alpha=0.05) < 0.05
    rivalled, ahead = np.pad([7, 8], (0, 18)), np.pad([7, 4, 4], (0, 17))
    found = lineups.evaluate(rivalled, 1)
    assert (found.estimate, found.p_value) == (None, pytest.approx(1 / 20, rel=0.01))
    assert not found.test.significant
    assert "near 0" in str(found)
    assert lineups.evaluate(ahead, 1).p_value == lineups.p_value(7, 15, alpha=0.05)
    study = lineups.Picks((lineups.LineupPicks("a", "1", rivalled, (1,)),)).p_values()
    assert (study["p_value"][0], study["alpha_basis"][0]) == (found.p_value, "near 0")


@pytest.mark.parametrize("targets", [1, 2])
def test_the_default_holds_its_level_when_observers_all_but_agree(targets):
    rates = lineups.rejection_rates(0.01, evaluations=12, targets=targets, lineups=20_000)
    assert rates["default"] < 0.053


def test_with_no_estimate_two_targets_pass_only_if_both_stand_out():
    unanimous, split = np.pad([30], (0, 19)), np.pad([20, 10], (0, 18))
    assert lineups.evaluate(unanimous, (1, 2)).p_value == pytest.approx(2 / 20, rel=0.01)
    assert "alone assumes the usual range" in str(lineups.evaluate(unanimous, (1, 2)))
    assert lineups.evaluate(split, (1, 2)).p_value == lineups.p_value(30, 30, 20, 0.05, targets=2)


def test_a_result_that_rests_on_the_talks_range_says_so():
    assert "near 0 would give p = 0.1" in str(lineups.evaluate(np.pad([30], (0, 9)), 1))
    assert "near 0" not in str(lineups.evaluate(np.pad([30], (0, 19)), 1))
