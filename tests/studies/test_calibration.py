import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtr

import stan_free_models as sfm
from explorer.studies.catalogue import STUDIES
from stan_free_models.studies import CASES, Calibration


def crosses(means):
    x, y = np.array(list(means.values())).T
    return ((x[:, None] - x) * (y[:, None] - y) < 0).any()


@pytest.mark.parametrize("name", CASES)
def test_a_truth_is_what_its_label_says(name):
    case = CASES[name]
    groups = [case.simulation.means, case.other_means or case.simulation.means]
    assert any(map(crosses, groups)) == (case.truth == "non-monotonic")


def test_each_half_of_the_subjects_follows_its_own_means():
    case = CASES["orders differ, average crosses, 200 subjects"]
    trials = case.data(0).table
    halves = trials.groupby([trials["subject"].cat.codes >= 100, "condition"], observed=True)
    truth = [*case.simulation.means.values(), *case.other_means.values()]
    assert_allclose(halves[["x", "y"]].mean(), ndtr(np.divide(truth, 1.5**0.5)), atol=0.08)


def test_the_verdict_resists_an_averaging_artefact_that_cmr_calls():
    cases = ["rising", "orders differ, average crosses, 200 subjects"]
    result = Calibration(cases, studies=1).run(workers=1)
    assert result.table["rate"].tolist() == [0, 0, 0, 1]
    assert "reach 100.0% (orders differ" in str(result)
    [chart] = STUDIES["calibration"].charts(result)
    assert chart.reference == 0.05 and len(chart.marks) == 4


def test_the_papers_rule_calls_a_wide_crossing_and_not_a_clear_rise():
    from stan_free_models.analysis.two_se import two_se_calls

    sampling = sfm.Sampling(chains=2, min_draws=100, max_draws=100)
    for y, expected in ((-0.8, True), (0.8, False)):
        means = {"A": (-1.2, -1.2), "B": (-0.8, -y), "C": (0.8, y), "D": (1.2, 1.2)}
        data = sfm.simulate(means, subjects=16, items=32)
        preview = sfm.Model(data, sfm.Orders(data.conditions, "A", "D")).preview()
        assert two_se_calls(preview, ["pooled"], sampling) == {"pooled": expected}


def test_unknown_names_are_refused():
    with pytest.raises(sfm.InputError, match="cases cannot be 'tied'"):
        Calibration(["tied"])
    with pytest.raises(sfm.InputError, match="methods cannot be ''"):
        Calibration(methods=[])
