"""The three methods side by side. Each figure is set by hand, so that every case is reached."""

from dataclasses import replace
from itertools import product

import pytest

import stan_free_models as sfm

DATA = sfm.simulate(subjects=30, items=64, trial_correlation=-0.7, random_seed=1)


@pytest.fixture(scope="module")
def answers():
    return sfm.cmr(DATA, samples=1000), sfm.Model(DATA).preview()


@pytest.fixture
def compare(answers):
    def build(p_value, bayes_factor, conclusion, **changes):
        test, preview = answers
        verdict = replace(preview.verdict, bayes_factor=bayes_factor, conclusion=conclusion)
        test = replace(test, p_value=p_value, **changes)
        return sfm.compare_methods(test, replace(preview, verdict=verdict))

    return build


def test_a_clear_crossing_is_seen_by_all_three(answers):
    agreement = sfm.compare_methods(*answers)
    assert agreement.agree
    assert [reading.lean for reading in agreement.readings] == ["non-monotonic"] * 3


def test_every_disagreement_is_explained(compare):
    conclusions = ("monotonic", "non-monotonic", "inconclusive")
    for case in product((0.001, 0.05, 0.5), (0.1, 1, 10, float("nan")), conclusions):
        agreement = compare(*case)
        assert agreement.agree != bool(agreement.reasons), case


def test_not_rejecting_agrees_with_a_monotonic_verdict_but_not_with_a_crossing(compare):
    assert compare(0.5, 10, "monotonic").agree
    assert not compare(0.5, 0.1, "non-monotonic").agree
    assert "opposite directions" in compare(0.001, 10, "monotonic").headline


def test_the_explanation_draws_on_the_data_and_the_method(compare):
    text = str(compare(0.001, 1, "inconclusive"))
    assert "correlate by up to -0." in text
    assert "too ready to reject" in text
    assert "ignores items" in text
    assert "own trace" in str(compare(0.001, 1, "inconclusive", method="binomial"))
    # A negative correlation cannot be why CMR missed a crossing.
    assert "correlate" not in str(compare(0.5, 0.1, "non-monotonic"))


def test_a_reversed_measure_is_named_and_its_misleading_figures_are_withheld():
    data = sfm.simulate({"A": (-1, 1), "B": (0, 0), "C": (1, -1)}, subjects=20, items=48)
    agreement = sfm.compare_methods(sfm.cmr(data, samples=100), sfm.Model(data).preview())
    assert not agreement.agree and "reverse it" in str(agreement)
    assert "constraints" not in str(agreement)
    assert [reading.figure for reading in agreement.readings[1:]] == ["not defined", ""]


def test_a_false_constraint_is_named_even_if_it_leaves_only_monotonic_orders():
    orders = sfm.Orders(DATA.conditions, constraints="D < B < C < A")
    answers = sfm.cmr(DATA, orders, samples=100), sfm.Model(DATA, orders).preview()
    assert "the data contradict a pin or constraint" in str(sfm.compare_methods(*answers))


def test_answers_about_different_constraints_are_refused(answers):
    pinned = sfm.cmr(DATA, sfm.Orders(DATA.conditions, lowest="A"), samples=1)
    with pytest.raises(sfm.InputError, match="different data or constraints"):
        sfm.compare_methods(pinned, answers[1])
