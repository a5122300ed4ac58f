"""Mixtures over orders. The likelihood itself is checked in test_model_density."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

import stan_free_models as sfm
from explorer.cli import main
from explorer.panels.mixtures import mixtures_html
from explorer.state import State
from stan_free_models.comparison.modes import label_modes
from stan_free_models.mimicry import fitted_normals, mimicry_model

SAMPLING = sfm.Sampling(chains=2, min_draws=150, max_draws=1000, max_r_hat=1.1, min_ess=100)


@pytest.fixture(scope="module")
def comparison():
    return mimicry_model().mixtures(["unidimensional", "non-monotonic"], sampling=SAMPLING)


def test_monotonic_orders_mimic_a_crossing_as_in_figure_7(comparison):
    mixture = comparison.fits["unidimensional"]
    assert mixture.components()["monotonic"].all() and not mixture.multimodal
    assert_allclose(mixture.components()["weight"], 0.5, atol=0.05)
    for effects, pair in zip(np.moveaxis(mixture.effects, 2, 0), mixture.pairs, strict=True):
        assert (
            np.diff(effects[:, :, ["ABCD".index(c) for c in pair.x_order]], axis=2) > -1e-5
        ).all()
    _, b, c, _ = fitted_normals(mixture.predict(4000)).mean
    assert c[0] - b[0] > 0.5 and c[1] - b[1] < -0.5


def test_the_elpd_of_the_right_mixture_is_that_of_the_truth(comparison):
    data, table = comparison.model.data, comparison.table
    errors = data.table[["x", "y"]].to_numpy() - [
        data.simulation.means[c] for c in data.table["condition"]
    ]
    truth = stats.multivariate_normal(cov=[[1, 0.9], [0.9, 1]]).logpdf(errors).sum()
    assert list(table.index) == ["non-monotonic", "unidimensional"]
    assert_allclose(table.iloc[0][["elpd_waic", "elpd_loo"]].astype(float), truth, atol=15)
    assert "a clear lead" in comparison.headline and np.isnan(comparison.margin)


def test_the_bidimensional_mixture_finds_the_true_pair_and_leads():
    sampling = replace(SAMPLING, max_draws=150)
    found = mimicry_model().mixtures(["unidimensional", "bidimensional"], sampling=sampling)
    heaviest = found.fits["bidimensional"].components().nlargest(1, "weight").iloc[0]
    assert (heaviest["x_order"], heaviest["y_order"]) == (tuple("ABCD"), tuple("ACBD"))
    behind = found.table.loc["unidimensional"]
    assert found.margin == pytest.approx(-behind["elpd_diff"] / behind["se_diff"])
    assert found.margin < -3


def test_a_mixture_for_each_subject_recovers_their_order_and_means():
    means = {"A": (-0.6, -0.6), "B": (0.5, 0.5), "C": (-0.5, -0.5), "D": (0.6, 0.6)}
    data = sfm.simulate(means, subjects=8, items=240, subject_scale=0.1, item_scale=0.1)
    model = sfm.Model(data, sfm.Orders(data.conditions, "A", "D"))
    sampling = replace(SAMPLING, max_draws=150)
    mixture = model.mixtures("unidimensional", True, sampling=sampling).fits["unidimensional"]
    assert mixture.components().set_index("x_order")["weight"][[tuple("ACBD")]].item() > 0.8
    effects = mixture.fit.posterior.flat("condition_effect").mean(axis=0)
    assert_allclose(effects, list(means.values()), atol=0.2)


def test_the_mimics_elpd_is_near_its_maximum_likelihood(comparison):
    """WAIC should lie below the best fit by about the number of parameters, which is 21."""
    mixture, trials = comparison.fits["unidimensional"], comparison.model.data.table
    points, condition = trials[["x", "y"]].to_numpy(), trials["condition"].cat.codes.to_numpy()
    effects, weights = (np.concatenate(d).mean(axis=0) for d in (mixture.effects, mixture.weights))
    covariance = mixture.fit.posterior.spread().covariance

    def log_likelihood(weight):
        densities = np.zeros(len(points))
        for index in range(4):
            rows = condition == index
            for share, means in zip((weight, 1 - weight), effects, strict=True):
                normal = stats.multivariate_normal(means[index], covariance[index])
                densities[rows] += share * normal.pdf(points[rows])
        return np.log(densities).sum()

    best = optimize.minimize_scalar(lambda weight: -log_likelihood(weight), bounds=(0.01, 0.99))
    assert_allclose(weights[0], best.x, atol=0.01)
    assert 5 < -best.fun - comparison.table.loc["unidimensional", "elpd_waic"] < 30


@pytest.mark.parametrize("seed", range(5))
def test_modes_are_found_only_where_draws_clump(seed):
    rng = np.random.default_rng(seed)

    def weights(logits):
        return np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)

    skewed = -rng.gamma(2, 2, (1000, 4))
    assert not any(label_modes(weights(x)).any() for x in (rng.normal(0, 3, (1000, 4)), skewed))
    second = np.arange(1000) < 250
    found = label_modes(weights(rng.normal(0, 0.5, (1000, 4)) + np.outer(second, [3, 0, 0, -3])))
    assert max((found == second).mean(), (found != second).mean()) > 0.99


@pytest.mark.parametrize("seed", range(3))
def test_modes_are_found_where_any_two_components_can_share_the_weight(seed):
    """As in the paper's data. The others' log weights are so diffuse that they blur any ratio."""
    rng = np.random.default_rng(seed)
    sharing = np.array([[0, 0, 1, 1], [1, 0, 0, 1], [1, 0, 1, 0]])[rng.choice(3, 2000)]
    logits = np.where(sharing, rng.normal(0, 0.2, (2000, 4)), rng.normal(-4.5, 1.6, (2000, 4)))
    assert label_modes(special.softmax(logits, axis=1)).any()


def test_a_lead_that_rests_on_a_blend_is_not_taken_for_a_monotonic_trace(comparison):
    table = comparison.table.rename({"non-monotonic": "bidimensional"})
    assert "can mimic a crossing" in str(replace(comparison, table=table, margin=3.0))
    assert not replace(comparison, table=table, margin=-3.0).warnings


def test_a_multimodal_mixture_is_named_and_not_compared(comparison):
    sound = comparison.fits["unidimensional"]
    split = replace(sound, weights=sound.weights * [[[1.9, 0.1]], [[0.1, 1.9]]])
    table = comparison.table.rename({"non-monotonic": "bidimensional"})
    found = replace(
        comparison,
        table=table.assign(converged=True, multimodal=[True, False]),
        fits={"bidimensional": split, "unidimensional": sound},
        margin=-9.0,
    )
    assert "cannot be compared" in found.headline and "is multimodal" in found.warnings[0]
    state = State.opening(found.model.data, found.model.orders).start_extra("mixtures")
    state = state.with_extra("mixtures", state.mixtures.answered(state.mixtures.running, found))
    assert "is multimodal" in mixtures_html(state)
    assert "is multimodal" not in mixtures_html(state.revise(priors=sfm.Priors.paper()))


def test_what_cannot_be_compared_is_refused():
    data = sfm.simulate()
    with pytest.raises(sfm.InputError, match=r"576 order pairs.*Pin"):
        sfm.Model(data).mixtures()
    with pytest.raises(sfm.InputError, match="only monotonic"):
        sfm.Model(data, sfm.Orders(data.conditions, constraints="A < B < C < D")).mixtures()
    with pytest.raises(sfm.InputError, match="kinds cannot be 'both'"):
        sfm.Model(data).mixtures("both")


def test_the_command_passes_its_options_and_prints_the_comparison(
    comparison, monkeypatch, capsys, tmp_path
):
    calls = []
    monkeypatch.setattr(sfm.Model, "mixtures", lambda *call: calls.append(call) or comparison)
    comparison.model.data.table.drop(columns="count").to_csv(
        tmp_path / "simulated.csv", index=False
    )
    words = ["mixtures", str(tmp_path / "simulated.csv"), "--x", "x", "--y", "y", "--lowest", "A"]
    assert main([*words, "--per-subject", "--seed", "4", "--max-draws", "300", "--json"]) == 0
    model, _, per_subject, seed, sampling, _ = calls[0]
    assert (model.orders.lowest, per_subject, seed, sampling.max_draws) == ("A", True, 4, 300)
    printed = json.loads(capsys.readouterr().out)
    assert [row["elpd_waic"] for row in printed["table"]] == comparison.table["elpd_waic"].tolist()
    assert main(words) == 0 and comparison.headline in capsys.readouterr().out
