"""NUTS on small simulated studies. They share one padded size, so little is compiled."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import arviz
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import stan_free_models as sfm
from stan_free_models.analysis import fitter
from stan_free_models.inference import compiled

MEANS = {"A": (-1, -1), "B": (-0.4, 0.4), "C": (0.4, -0.4), "D": (1, 1)}
BRIEF = sfm.Sampling(min_draws=20, max_draws=20, max_pairs=2)


def small(means=MEANS, **settings):
    return sfm.simulate(means, **{"subjects": 16, "items": 32, "trial_correlation": 0.6} | settings)


def pinned(data, **settings):
    return sfm.Model(data, sfm.Orders(data.conditions, lowest="A", highest="D"), **settings)


@pytest.fixture(scope="module")
def reports():
    return []


@pytest.fixture(scope="module")
def result(reports):
    return pinned(small()).fit(random_seed=1, progress=reports.append)


def test_the_truth_is_recovered(result):
    best = result.table.iloc[0]
    assert (best["x_order"], best["y_order"]) == (tuple("ABCD"), tuple("ACBD"))
    assert best["weight"] > 0.9 and not best["monotonic"]
    assert result.verdict.conclusion == "non-monotonic" and result.verdict.p_crossing > 0.99
    rival = result.table[result.table["monotonic"]].iloc[0]
    assert ("in agreement" in result.comparison) == (rival["elpd_diff"] > 2 * rival["se_diff"])
    effects = result.posterior.flat("condition_effect")
    assert (np.abs(effects.mean(axis=0) - list(MEANS.values())) < 3 * effects.std(axis=0)).all()
    assert result.correlation_test.elpd_diff > 2 * result.correlation_test.se_diff
    assert "trial_correlation" not in result.correlation_test.fit.posterior.draws


def test_every_fit_converges_and_obeys_its_order(result):
    assert (result.diagnostics["r_hat"] <= 1.01).all() and (result.diagnostics["ess"] >= 400).all()
    for fit in result.fits:
        for measure, order in enumerate(fit.pair):
            effects = fit.posterior.flat("condition_effect")[
                :, ["ABCD".index(c) for c in order], measure
            ]
            assert (np.diff(effects) >= -1e-6).all()


def test_the_tables_fit_together(result):
    table = result.table
    assert_allclose(table["elpd_diff"], table["elpd_waic"].max() - table["elpd_waic"], atol=1e-6)
    assert_allclose(table["elpd_loo"], table["elpd_waic"], atol=3)
    assert_allclose(table[["weight", "probability"]].sum(), 1)
    assert_allclose(result.by_subject.sum(axis=1), np.ones(16))
    against = result.by_subject.loc[:, ~table["monotonic"]].sum(axis=1)
    assert_allclose(result.subject_log_odds, 2 * np.log(against / (1 - against)), atol=1e-6)


def test_arviz_accepts_the_fits(result):
    idata = result.best.idata
    assert idata.posterior["trial_correlation"].sel(condition="B").dims == ("chain", "draw")
    assert_allclose(
        float(arviz.summary(idata, round_to="none")["ess_bulk"].min()),
        result.best.diagnostics.ess,
        rtol=0.01,
    )
    assert {"subject_correlation", "item_correlation", "subject_scale", "item_scale"} < set(
        idata.posterior
    )


def test_predictive_checks_count_the_data_and_cover_a_right_model(result):
    trials = result.model.data.table
    checks = result.unconstrained.checks.set_index(["statistic", "condition"])
    for statistic, hit in {"y": trials["y"] == 1, "x only": trials["x"] > trials["y"]}.items():
        shares = hit.groupby(trials["condition"], observed=True).mean()
        assert_allclose(checks.loc[statistic, "observed"], shares)
    assert (checks["p_value"] > 0.02).all()
    joint = checks.drop(["x", "y"], level="statistic")["expected"]
    assert_allclose(joint.groupby("condition").sum(), 1, atol=1e-3)
    # A replicate varies by at least binomial noise, and by at most twice its variance.
    binomial = 2 * 1.96 * np.sqrt(checks["expected"] * (1 - checks["expected"]) / checks["n"])
    assert ((checks["high"] - checks["low"]) / binomial).between(0.8, 1.6).all()


def test_predictive_checks_find_ignored_correlations(result):
    checks = result.correlation_test.fit.checks.set_index(["statistic", "condition"])
    excess = (checks["observed"] - checks["expected"]).groupby("statistic").mean()
    assert (excess[["both", "neither"]] > 0.03).all() and (excess[["x", "y"]].abs() < 0.01).all()


def test_order_pairs_on_an_executor_give_the_same_result(result):
    with ThreadPoolExecutor(3) as executor:
        elsewhere = result.model.fit(5, BRIEF, executor=executor)
    assert_frame_equal(elsewhere.table, result.model.fit(5, BRIEF).table, check_exact=True)


def test_progress_rises_and_carries_draws(result, reports):
    fractions = [report.fraction for report in reports]
    assert fractions == sorted(fractions) and (fractions[0], fractions[-1]) == (0, 1)
    sizes = {
        len(report.posterior.flat("condition_effect")) for report in reports if report.posterior
    }
    assert len(sizes) > 3
    assert pickle.loads(pickle.dumps(reports[-1])).preview.verdict == result.verdict


def test_the_preview_agrees_with_nuts(result):
    preview = result.model.preview()
    ours, exact = (
        each.posterior.summary().filter(regex="^(condition|trial)", axis=0)
        for each in (preview, result)
    )
    assert preview.method == "approximation"
    assert (abs(ours["mean"] - exact["mean"]) < 0.25 * exact["sd"]).all()
    assert_allclose(ours["sd"], exact["sd"], rtol=0.2)
    assert_allclose(preview.subject_crossing, result.subject_crossing, atol=0.1)


def test_a_doubtful_preview_is_sampled():
    preview = pinned(small(MEANS | {"D": (9, 9)}), priors=sfm.Priors(effect_sd=5)).preview()
    assert preview.method == "sampling" and "set aside" in preview.notes[-1]


def test_a_seed_fixes_the_result_on_any_number_of_cores(result, monkeypatch):
    first = result.model.fit(5, BRIEF)
    monkeypatch.setattr(fitter, "cpu_count", lambda: 1)
    second = result.model.fit(5, BRIEF)
    assert_frame_equal(first.table, second.table, check_exact=True)
    assert_array_equal(first.posterior.flat("item_scale"), second.posterior.flat("item_scale"))
    assert not first.table.equals(result.model.fit(6, BRIEF).table)


def test_other_data_priors_and_orders_compile_nothing(result):
    before = len(compiled._executables)
    model = sfm.Model(
        small(subjects=11, items=24), priors=sfm.Priors.paper(), correlations=["item"]
    )
    other = model.fit(sampling=BRIEF)
    assert len(compiled._executables) == before
    assert [name for name in other.posterior.draws if "correlation" in name] == ["item_correlation"]
    assert "1 of 24 monotonic and 1 of 552 others" in " ".join(other.notes)


def test_an_unconverged_fit_gives_no_verdict(result):
    brief = result.model.fit(sampling=BRIEF)
    assert brief.verdict.conclusion == "inconclusive" and brief.verdict.p_crossing > 0.975
    assert not brief.table["converged"].any()
    assert any("did not converge" in warning for warning in brief.warnings)


def test_a_model_that_misses_the_means_says_so(result):
    assert not any("misses" in warning for warning in result.warnings)
    cramped = pinned(small(), priors=sfm.Priors(span_sd=0.02)).fit(sampling=BRIEF)
    assert any("misses the observed means. It puts A at" in warning for warning in cramped.warnings)


def test_between_subjects_orders_are_ranked_by_their_posterior():
    data = small({label: (2 * x, 2 * y) for label, (x, y) in MEANS.items()}, subject_scale=0.2)
    table = data.table
    data = replace(
        data, table=table[table["subject"].cat.codes % 4 == table["condition"].cat.codes]
    )
    found = pinned(data).fit(sampling=sfm.Sampling(max_pairs=2))
    assert found.best.pair == (tuple("ABCD"), tuple("ACBD")) and found.table["weight"][0] > 0.9
    assert found.table["elpd_waic"].isna().all() and found.by_subject is None


def test_a_batch_of_chains_gives_what_each_chain_gives_alone(result):
    """The batched path is the one a GPU takes."""
    with fitter.fitter(result.model, 0, sfm.Sampling(chains=3)) as fits:
        run = fits.run(result.best.pair)
        alone = compiled.run_requests(run.target.variant, run.requests, fits.pool)
    for one, batched in zip(
        alone, compiled._run_batched(run.target.variant, run.requests), strict=True
    ):
        assert_allclose(batched.position, one.position, atol=1e-2)
