"""The verdict on simulated truths. The preview serves, as it shares the rule with the full fit."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import stan_free_models as sfm
from stan_free_models.comparison import rule
from stan_free_models.comparison.evidence import Evidence
from stan_free_models.comparison.order_posterior import order_posterior
from stan_free_models.comparison.smooth import SmoothPosterior

RISING = {"A": (-1, -1), "B": (-0.35, -0.35), "C": (0.35, 0.35), "D": (1, 1)}
PINS = {"lowest": "A", "highest": "D"}


def verdict(data, **orders):
    return sfm.Model(data, sfm.Orders(data.conditions, **orders)).preview().verdict


@pytest.mark.parametrize("rho", [0, 0.5, -0.9])
def test_recovers_both_truths(rho):
    crossed = verdict(sfm.simulate(trial_correlation=rho), **PINS)
    assert (crossed.conclusion, crossed.pair) == ("non-monotonic", ("C", "B"))
    assert crossed.p_crossing > 0.999 and 0 < crossed.p_monotonic < 1e-6
    rising = verdict(sfm.simulate(RISING, trial_correlation=rho), **PINS)
    assert rising.conclusion == "monotonic" and rising.p_monotonic > 0.99


@pytest.mark.parametrize("seed", range(6))
def test_tied_negatively_correlated_conditions_raise_no_false_alarm(seed):
    tied = {"A": (-0.5, -0.5), "B": (0, 0), "C": (0, 0), "D": (0.5, 0.5)}
    data = sfm.simulate(tied, subjects=200, items=128, trial_correlation=-0.9, random_seed=seed)
    found = verdict(data, **PINS)
    assert found.conclusion == "inconclusive" and found.p_crossing < 0.975


def test_an_average_that_crosses_in_few_subjects_is_not_called():
    case = sfm.studies.CASES["orders differ, average crosses, 200 subjects"]
    found = verdict(case.data(1), **PINS)
    assert found.p_crossing > 0.999 and found.conclusion == "inconclusive"
    assert "not in most subjects" in found.headline


@pytest.mark.parametrize("shift", [0.0, 0.12, 0.3])
def test_reversing_or_swapping_both_measures_changes_nothing(shift):
    data = sfm.simulate(
        RISING | {"B": (-shift, shift), "C": (shift, -shift)}, trial_correlation=0.4
    )
    swapped = replace(data, table=data.table.rename(columns={"x": "y", "y": "x"}))
    original = verdict(data, **PINS)
    for other in (
        verdict(swapped, **PINS),
        verdict(data.reverse("x").reverse("y"), lowest="D", highest="A"),
    ):
        assert other.conclusion == original.conclusion
        assert_allclose(
            (other.p_crossing, other.p_monotonic),
            (original.p_crossing, original.p_monotonic),
            atol=0.02,
        )


def test_changing_units_changes_nothing():
    data = sfm.simulate(RISING | {"C": (-0.2, -0.4)}, kinds=("continuous", "continuous"))
    in_other_units = replace(data, table=data.table.assign(x=data.table["x"] * 1000 + 650))
    first, second = (sfm.Model(each).preview() for each in (data, in_other_units))
    assert_allclose(second.p_monotonic, first.p_monotonic, atol=1e-3)
    effects = [
        each.posterior.flat("condition_effect")[..., 0].mean(axis=0) for each in (first, second)
    ]
    assert_allclose(effects[1], effects[0] * 1000 + 650, atol=1)


def test_a_decreasing_trace_is_not_evidence_of_two_dimensions():
    errors = sfm.simulate(RISING).reverse("y")
    found = verdict(errors)
    assert found.conclusion == "inconclusive" and found.p_crossing > 0.999
    assert "reverse it" in str(found)
    assert verdict(errors.reverse("y")).conclusion == "monotonic"
    assert verdict(sfm.simulate().reverse("y")).conclusion == "non-monotonic"


def test_a_contradicted_pin_is_named():
    found = verdict(sfm.simulate(), lowest="D")
    assert found.conclusion == "inconclusive" and "D is set below A" in str(found)


def test_traces_that_do_not_overlap_are_uninformative():
    data = sfm.simulate(RISING)
    factors = pd.DataFrame({"group": list("ppqq"), "level": list("1212")}, index=list("ABCD"))
    crossed = replace(data, factors=factors)
    for found in (
        verdict(crossed),
        verdict(replace(data, factors=factors[["level", "group"]])),
        verdict(data, constraints=["A < B", "C < D"], lowest="A"),
    ):
        assert found.conclusion == "inconclusive" and "uninformative" in found.headline
        assert found.p_monotonic > 0.99
    assert verdict(crossed, constraints=["A < C", "B < D"]).conclusion == "monotonic"


def counts(rates, trials, subjects=10):
    """Every subject has exactly these success rates; None is a measure not taken."""
    rows = [
        {"subject": subject, "condition": label, measure: outcome, "count": round(n * share)}
        for subject in range(subjects)
        for (label, pair), n in zip(rates.items(), trials, strict=True)
        for measure, rate in zip("xy", pair, strict=True)
        if rate is not None
        for outcome, share in ((1, rate), (0, 1 - rate))
    ]
    return sfm.Data(pd.DataFrame(rows))


@pytest.mark.parametrize("y", [(0.98, 0.995), (0.005, 0.02)])
def test_the_prior_never_stands_in_for_a_missing_measure(y):
    found = verdict(counts({"A": (0.6, y[0]), "B": (0.7, y[1]), "C": (0.9, None)}, [400] * 3))
    assert found.headline == "Inconclusive: there is only one measure in C."


def test_unequal_trials_at_ceiling_neither_cross_nor_contradict_a_pin():
    data = counts({"A": (0.2, 0.5), "B": (0.6, 1), "C": (0.8, 1)}, [100, 1000, 5])
    assert "ceiling hides the order of C and B" in verdict(data).headline
    assert "contradict" not in verdict(data, highest="C").headline


@pytest.mark.parametrize("seed", range(3))
def test_a_weakly_decreasing_trace_points_to_its_direction(seed):
    means = {label: (v, -v) for label, v in zip("ABCDE", np.linspace(-0.25, 0.25, 5), strict=True)}
    found = verdict(sfm.simulate(means, random_seed=seed))
    assert "one measure falls" in found.headline and "against" not in str(found)
    assert np.isnan(found.bayes_factor)


@pytest.mark.parametrize("seed", range(3))
def test_scores_with_far_more_spread_between_people_than_within(seed):
    scores = ("continuous", "continuous")
    data = sfm.simulate(items=4, subject_scale=8, item_scale=0, kinds=scores, random_seed=seed)
    preview = sfm.Model(sfm.Data(data.table.drop(columns="item"), kinds=scores)).preview()
    assert_allclose(preview.posterior.flat("noise_scale").mean(axis=0), 1, atol=0.25)


def test_wild_and_degenerate_scores_are_named():
    data = sfm.simulate(kinds=("continuous", "continuous"))
    table = data.table
    wild = replace(data, table=table.assign(y=table["y"].where(table.index != 5, 999)))
    assert "such as 999 for subject 1 in A" in sfm.Model(wild).preview().warnings[0]
    for y, message in [(2 * table["x"], "copies"), (table["condition"].cat.codes, "no noise")]:
        with pytest.raises(sfm.InputError, match=message):
            sfm.Model(replace(data, table=table.assign(y=y))).preview()


def test_constraints_that_decide_the_answer_give_none():
    found = verdict(sfm.simulate(RISING), constraints=["A < B < C < D"])
    assert found.conclusion == "inconclusive" and np.isnan(found.bayes_factor)


def test_bayes_factor_is_posterior_odds_over_prior_odds():
    found = verdict(sfm.simulate(RISING | {"C": (-0.3, -0.3)}))
    assert found.prior_monotonic == 1 / 24
    assert_allclose(found.bayes_factor, found.p_monotonic / (1 - found.p_monotonic) * 23)


@pytest.mark.parametrize(
    ("z", "ess", "converged", "headline"),
    [
        (1.85, 40_000, True, "not enough"),
        (1.8, 400, True, "too close to a threshold"),
        (1.66, 40_000, True, "no one pair clearly crosses"),
        (1.0, 40_000, True, "neither"),
        (9, 40_000, False, "not converged"),
    ],
)
def test_the_threshold_allows_for_monte_carlo_error(z, ess, converged, headline):
    rng, orders = np.random.default_rng(0), sfm.Orders("ABCD", **PINS)
    means = np.array([[-50, 0, 20, 50], [-50, z * 2**0.5, 0, 50]])
    draws = means + rng.standard_normal((40_000, 2, 4))
    smooth = SmoothPosterior.fit(draws)
    posterior = order_posterior(draws, smooth, orders, 8, rng)
    evidence = Evidence(sfm.Model(sfm.simulate()).design, orders, draws, smooth, ess)
    assert headline in rule.verdict(evidence, posterior, converged).headline


@pytest.mark.parametrize(
    ("probability", "text"),
    [
        (0.5, "0.5"),
        (0.9972, "0.9972"),
        (0.975, "0.975"),
        (3e-9, "below 0.00001"),
        (1.0, "above 0.99999"),
    ],
)
def test_probabilities_are_never_rounded_to_certainty(probability, text):
    assert sfm.probability_text(probability) == text
