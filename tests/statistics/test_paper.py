"""The data of Sadil, Cowell & Huber (2019), against long runs of independent implementations.

The reference values come from a separate JAX prototype, checked against Stan. The tolerances are
theirs: 4 on an elpd, 0.4 on a ratio, and a third of a posterior SD on a mean.
"""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import stan_free_models as sfm
from stan_free_models.analysis.fitter import fitter

CONDITIONS = ("Not Studied", "Word", "CFS", "Binocular")
# Which of Word and CFS is lower, on afc then naming: elpd, distance from the best, and its SE.
ORDERS = {
    "subject": {
        ("Word", "CFS"): (-6705, 0, 0),
        ("Word", "Word"): (-6720, 14.8, 6.9),
        ("CFS", "CFS"): (-6722, 16.4, 8.1),
        ("CFS", "Word"): (-6746, 40.3, 11.1),
    },
    "shared": {
        ("Word", "CFS"): (-6668, 0, 0),
        ("Word", "Word"): (-6677, 8.3, 4.2),
        ("CFS", "CFS"): (-6673, 4.5, 3.2),
        ("CFS", "Word"): (-6684, 16.0, 5.8),
    },
}
BEST_WEIGHT = {"subject": 0.95, "shared": 0.85}
WITHOUT_CORRELATIONS = {"subject": (87.2, 13.6), "shared": (98.9, 13.6)}
MEANS_AND_SDS = {
    "subject": {
        "trial_correlation": ([0.09, 0.40, 0.42, 0.53], 0.05),
        "subject_correlation": (0.55, 0.26),
        "item_correlation": (0.56, 0.07),
        "subject_scale": ([0.10, 0.48], [0.04, 0.06]),
        "item_scale": ([0.38, 0.91], [0.03, 0.07]),
        "condition_effect": (
            [[0.19, -0.70], [0.56, -0.37], [0.81, -0.56], [0.96, -0.16]],
            [0.04, 0.08],
        ),
    },
    "shared": {
        "trial_correlation": ([0.04, 0.39, 0.41, 0.50], 0.05),
        "subject_correlation": (0.82, 0.07),
        "item_correlation": (0.56, 0.07),
        "subject_scale": ([0.22, 0.47], [0.03, 0.05]),
        "item_scale": ([0.39, 0.92], [0.03, 0.06]),
        "condition_effect": (
            [[-0.05, -0.82], [0.69, -0.34], [0.84, -0.55], [1.08, -0.01]],
            [0.05, 0.09],
        ),
    },
}


@pytest.fixture(scope="module")
def model(shared_data):
    data = sfm.read_data(
        shared_data / "sadil2019" / "scored.csv",
        x="afc",
        y="naming",
        condition="condition",
        subject="subject",
        item="item",
    )
    orders = sfm.Orders(data.conditions, lowest="Not Studied", highest="Binocular")
    return sfm.Model(data, orders, priors=sfm.Priors.paper())


@pytest.fixture(scope="module", params=["shared", "subject"])
def result(request, model):
    return replace(model, effects=request.param).fit(random_seed=1)


def test_pooled_effects_predict_better_than_either_and_miss_no_mean(model):
    pair = sfm.OrderPair(CONDITIONS, ("Not Studied", "CFS", "Word", "Binocular"))
    with fitter(model, sampling=sfm.Sampling(chains=2, min_draws=250, max_draws=250)) as fits:
        [(fit, scores)] = fits.ordered([pair])
    assert model.effects == "pooled" and not fit.misses
    assert scores.waic.sum() > max(each["Word", "CFS"][0] for each in ORDERS.values()) + 10


def test_order_table(result):
    effects = result.model.effects
    assert result.diagnostics["converged"].all()
    assert (result.best.pair.x_order[1], result.best.pair.y_order[1]) == ("Word", "CFS")
    assert_allclose(result.table["weight"][0], BEST_WEIGHT[effects], atol=0.08)
    for row in result.table.itertuples():
        elpd, behind, se = ORDERS[effects][row.x_order[1], row.y_order[1]]
        assert_allclose((row.elpd_waic, row.elpd_diff), (elpd, behind), atol=4)
        if se:
            assert_allclose(row.elpd_diff / row.se_diff, behind / se, atol=0.4)
    behind, se = WITHOUT_CORRELATIONS[effects]
    test = result.correlation_test
    assert_allclose(test.elpd_diff, behind, atol=4)
    assert_allclose(test.elpd_diff / test.se_diff, behind / se, atol=0.4)


def test_best_pairs_posterior(result):
    posterior = result.best.posterior
    listed = [posterior.conditions.index(condition) for condition in CONDITIONS]
    for name, (mean, sd) in MEANS_AND_SDS[result.model.effects].items():
        draws = posterior.flat(name)
        draws = draws[:, listed] if name in ("trial_correlation", "condition_effect") else draws
        # The reference is rounded to two decimals.
        assert (np.abs(draws.mean(axis=0) - mean) < np.divide(sd, 3) + 0.005).all(), name
    missed = any("Not Studied at 0.5" in warning for warning in result.warnings)
    assert missed == (result.model.effects == "subject")


def test_verdict_by_nuts_and_by_the_preview(result):
    for each in (result, result.model.preview()):
        assert (each.verdict.conclusion, each.verdict.pair) == ("non-monotonic", ("CFS", "Word"))
        assert_allclose(each.verdict.p_crossing, 0.997, atol=0.003)
        effects, conditions = each.posterior.flat("condition_effect"), each.posterior.conditions
        gap = effects[:, conditions.index("CFS")] - effects[:, conditions.index("Word")]
        assert_allclose(gap.mean(axis=0), [0.17, -0.21], atol=0.02)
        assert_allclose(gap.std(axis=0), 0.06, atol=0.01)
        assert_allclose(
            each.posterior.flat("deviation_scale").mean(axis=0), [0.19, 0.17], atol=0.015
        )
