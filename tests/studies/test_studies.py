"""Each study against an answer known without it."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, norm

import stan_free_models as sfm
from explorer.studies import charts
from stan_free_models.regression import batch
from stan_free_models.studies import CMRPower, Planning, Recovery, Sensitivity
from stan_free_models.studies.pilot import Pilot
from stan_free_models.studies.sensitivity import other_orders, other_priors

PINS = sfm.Orders("ABCD", lowest="A", highest="D")
MONOTONIC = {"A": (-1.5, -1.5), "B": (-0.6, -0.6), "C": (0.6, 0.6), "D": (1.5, 1.5)}


def one_subject(scores):
    conditions = np.repeat(list("ABCD"), scores.shape[-1])
    table = {"subject": 1, "condition": conditions, "x": scores[0].ravel(), "y": scores[1].ravel()}
    return sfm.Data(pd.DataFrame(table), kinds=("continuous", "continuous"))


def test_the_batched_test_decides_as_cmr_does():
    rng = np.random.default_rng(1)
    scores = CMRPower().scores("trial", 0.0, 1.8, 6, rng)
    tests = [sfm.cmr(one_subject(s), samples=2000, check_direction=False) for s in scores]
    assert batch.statistics(scores) == pytest.approx([test.statistic for test in tests], abs=1e-6)
    assert any(0.02 < test.p_value < 0.5 for test in tests)
    for each, test in zip(scores[:, None], tests, strict=True):
        margin = 6 * test.monte_carlo_error + 1e-3
        assert not batch.rejects(each, test.p_value - margin, 2000, rng)[0]
        assert batch.rejects(each, test.p_value + margin, 2000, rng)[0]


@pytest.mark.parametrize(("level", "variance"), [("trial", 4.0), ("subject", 4.2)])
def test_the_power_study_simulates_the_papers_data(level, variance):
    scores = CMRPower().scores(level, -0.9, 2.0, 500, np.random.default_rng(0))
    means = scores.mean(axis=(0, 3))
    assert means == pytest.approx(np.array([[1, 2, 3, 4], [1, 3, 2, 4]]), abs=0.08)
    errors = (scores - means[..., None]).swapaxes(0, 1).reshape(2, -1)
    assert np.cov(errors) == pytest.approx(np.array([[variance, -3.6], [-3.6, variance]]), abs=0.1)


def test_cmr_has_the_power_of_two_correlated_z_tests():
    """It rejects when both of the middle pair's gaps pass about z = 2.2, as a 1% test must."""
    study = CMRPower(["trial"], [-0.9, 0.9], [1.4], studies=300, samples=300)
    result = study.run(workers=1)
    for rho, power in zip(study.correlations, result.table["power"], strict=True):
        z = 1 / (1.4 * np.sqrt(2 / 20))
        both = multivariate_normal(cov=[[1, -rho], [-rho, 1]])
        assert both.cdf([z - norm.isf(0.005)] * 2) - 0.05 < power < both.cdf([z - 2.0] * 2) + 0.05
    assert "higher at -0.9 than at 0.9" in result.headline


def test_planning_finds_the_smallest_design_that_is_enough():
    # The middle gap is about 1.5 standard errors with 8 subjects, and 5.5 with 100.
    means = {"A": (-1, -1), "B": (-0.2, 0.2), "C": (0.2, -0.2), "D": (1, 1)}
    plan = Planning(sfm.Simulation(means), PINS, subjects=[100, 8], items=32, studies=3, target=0.9)
    result = plan.run(workers=1)
    assert result.table["power"].tolist()[0] < 0.9
    assert (result.smallest["subjects"], result.smallest["trials"]) == (100, 3200)
    assert result.smallest["low"] == pytest.approx(3 / (3 + 1.96**2), abs=1e-3)
    assert "100 subjects and 32 items" in result.headline


def test_power_for_a_monotonic_truth_is_that_of_confirming_it():
    result = Planning(sfm.Simulation(MONOTONIC), subjects=30, items=64, studies=1).run(workers=1)
    assert result.table.loc[0, ["power", "monotonic", "wrong"]].tolist() == [1, 1, 0]


@pytest.fixture(scope="module")
def pilot():
    """Two groups with two conditions each; unpaired, without items, and one measure in ms."""
    truth = sfm.Simulation(subjects=24, item_scale=0, kinds=("binary", "continuous"))
    table = truth.data().table.drop(columns="item")
    table = table[(table["subject"].cat.codes < 8) == table["condition"].isin(["A", "B"])]
    table = pd.concat([table.assign(x=np.nan, y=600 + 50 * table["y"]), table.assign(y=np.nan)])
    return sfm.Model(sfm.Data(table, kinds=truth.kinds), PINS).preview()


def test_a_pilots_truths_carry_its_uncertainty_and_keep_its_pins(pilot):
    drawn = Pilot.of(pilot, PINS)
    means = np.array([list(drawn.truth(index).means.values()) for index in range(300)])
    assert (means.argmin(axis=1) == 0).all() and (means.argmax(axis=1) == 3).all()
    gaps = means[:, 1] - means[:, 0]
    assert gaps.mean(axis=0) == pytest.approx([0.5, 1.5], abs=0.35)  # In trial SDs, not in ms.
    effects = (
        pilot.posterior.flat("condition_effect") / pilot.posterior.flat("noise_scale")[:, None]
    )
    assert gaps.std(axis=0) == pytest.approx((effects[:, 1] - effects[:, 0]).std(axis=0), rel=0.25)


def test_planned_studies_have_the_pilots_layout(pilot):
    drawn = Pilot.of(pilot, PINS)
    data = drawn.layout.applied_to(replace(drawn.truth(0), subjects=60, items=16).data())
    subjects = data.table.groupby("condition", observed=True)["subject"].nunique()
    assert subjects.tolist() == [20, 20, 40, 40]
    assert not data.items and data.table[["x", "y"]].isna().any(axis=1).all()
    result = Planning(pilot, subjects=30, items=64, studies=1).run(workers=1)
    assert result.table["trials"].tolist() == [30 * 32]
    assert "drawn from the pilot's posterior" in str(result)
    with pytest.raises(sfm.InputError, match="too few to fill"):
        Planning(pilot, subjects=1)
    with pytest.raises(sfm.InputError, match="contradict"):
        Planning(pilot, sfm.Orders("ABCD", lowest="D"))


def test_settings_tell_studies_apart_exactly_when_their_rows_could_differ(pilot):
    truth = sfm.Simulation()
    assert Planning(truth).settings == Planning(replace(truth, subjects=9, random_seed=4)).settings
    other_draws = replace(
        pilot.posterior, draws={k: v[:, 1:] for k, v in pilot.posterior.draws.items()}
    )
    studies = [
        Planning(truth),
        Planning(truth, PINS),
        Planning(truth, priors=sfm.Priors(effect_sd=2)),
        Planning(truth, correlations=()),
        Planning(replace(truth, item_scale=0.4)),
        Planning(pilot),
        Planning(replace(pilot, posterior=other_draws)),
        Sensitivity(sfm.Model(sfm.simulate())),
        Sensitivity(sfm.Model(sfm.simulate(random_seed=1))),
    ]
    assert len({str(study.settings) for study in studies}) == len(studies)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Planning(sfm.simulate()), "not from a Data"),
        (lambda: Planning(orders=sfm.Orders("ABCD", lowest="B")), "break a pin"),
        (lambda: Planning(orders=sfm.Orders("ABCD", constraints="A<B<C<D")), "settle"),
        (lambda: Planning(items=[3]), "items is 3"),
        (lambda: Planning(subjects=[]), "0 values"),
        (lambda: Planning(subjects=2000, items=10_000), "more than 5,000,000"),
        (lambda: Planning(subjects=range(5, 30), studies=10_000), "the limit is"),
        (lambda: CMRPower(samples=50), "at least 100"),
        (lambda: CMRPower(levels="item"), "Choose from"),
        (lambda: CMRPower().run(workers=0), "workers is 0"),
        (lambda: Sensitivity(sfm.Model(sfm.simulate()), priors=[sfm.Priors()]), "by name"),
    ],
)
def test_bad_settings_are_refused_before_any_work(make, message):
    with pytest.raises(sfm.InputError, match=message):
        make()


def test_sensitivity_names_the_setting_that_moves_the_verdict():
    model = sfm.Model(sfm.simulate(subjects=16, items=32), PINS)
    priors = {"Wide": sfm.Priors(effect_sd=2), "Dogmatic": sfm.Priors(effect_sd=0.01)}
    orders = {"Upside down": sfm.Orders("ABCD", lowest="D")}
    result = Sensitivity(model, priors, orders).run(workers=1)
    table = result.table.set_index("setting")
    assert table.loc["As given", "p_crossing"] == model.preview().verdict.p_crossing
    assert table["verdict"].tolist() == ["non-monotonic"] * 2 + ["inconclusive"] * 2
    assert table["contradicted"].tolist() == [False] * 3 + [True]
    assert "depends on the priors" in result.headline and "1 of 2" in result.headline
    assert "inconclusive with: Dogmatic." in str(result)


def test_default_variants_are_distinct_and_bear_on_the_design(pilot):
    assert list(other_orders(sfm.Model(sfm.simulate(), PINS))) == [
        *("No pins or constraints", "No lowest pin", "Lowest: B", "Lowest: C"),
        *("No highest pin", "Highest: B", "Highest: C"),
    ]
    assert other_orders(sfm.Model(sfm.simulate()))["Ends: A and D"] == PINS
    priors = other_priors(pilot.model)
    assert priors["Prior: trial SD ×4"].noise_scale == (2, 1)
    assert not any("item" in name for name in priors)


def test_recovery_simulates_the_papers_eighteen_data_sets():
    truths = [simulation for _, simulation in Recovery().simulations()]
    cases = {(t.means["B"], t.trial_correlation, t.subject_correlation) for t in truths}
    assert len(cases) == len({truth.random_seed for truth in truths}) == 18
    assert truths[0].data().summary()["x_n"].tolist() == [50 * 40] * 4


def test_recovery_scores_a_method_that_always_prefers_one_dimension(monkeypatch):
    def mixtures(model, kinds, **_):
        draws = {"trial_correlation": np.linspace(0.4, 0.6, 400).reshape(1, 100, 4)}
        posterior = sfm.Posterior(model.data.conditions, model.data.names, model.data.kinds, draws)
        scores = {"elpd_waic": [-1.0, -9.0], "elpd_loo": 0, "converged": True, "multimodal": False}
        fits = dict.fromkeys(kinds, SimpleNamespace(fit=SimpleNamespace(posterior=posterior)))
        return SimpleNamespace(table=pd.DataFrame(scores, kinds), fits=fits, margin=4.0)

    monkeypatch.setattr(sfm.Model, "mixtures", mixtures)
    result = Recovery([0, 0.5], [0], subjects=4, items=8).run(workers=1)
    assert result.table["margin"].tolist() == [4, -4] * 2
    assert "best in 2 of 4" in result.headline
    assert "correlation in 50% of cases" in str(result)
    errors = charts.recovery(result)[0].marks.groupby(
        lambda row: result.rows["trial_correlation"][row]
    )
    assert errors["value"].mean().tolist() == pytest.approx([0.5, 0], abs=0.01)
