import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import stan_free_models as sfm
from stan_free_models import lineups
from stan_free_models.lineups.trace_noise import mean_covariance, without_drift

TIED = {"A": (-0.9, -1.0), "B": (-0.3, 0.0), "C": (0.4, 0.0), "D": (1.0, 0.9)}
TRUTH = sfm.Simulation(TIED, 20, 48, trial_correlation=0.5, subject_correlation=0.5)


@pytest.fixture(scope="module")
def preview():
    return sfm.Model(TRUTH.data()).preview()


def replication(preview, seed, **changes):
    """Another study. It borrows the first one's scales, which saves a fit for each."""
    return replace(preview, model=sfm.Model(replace(TRUTH, random_seed=seed, **changes).data()))


def means(data):
    return data.summary()[["x_mean", "y_mean"]].to_numpy().T


def traces(lineup):
    ordered = lineup.data.sort_values([".sample", "condition"])[[lineup.x, lineup.y]]
    return ordered.to_numpy().reshape(lineup.panels, -1, 2).swapaxes(1, 2)


def test_the_noise_is_that_of_repeated_unbalanced_studies():
    rng = np.random.default_rng(0)
    # Subjects lack cells, items recur in a cell, and a third of the trials lack y.
    subject, item, condition = rng.integers([[12], [6], [3]], size=(3, 70))
    lacks_y = rng.random(70) < 0.3
    scales = {"subject": (0.8, 3), "item": (0.5, 2), "deviation": (0.4, 1), "noise": (1, 2)}
    correlations = {"subject": 0.5, "item": -0.3, "deviation": 0.2, "trial": 0.6}

    def effects(level, correlation, group):
        covariance = np.outer(scales[level], scales[level]) * np.where(np.eye(2), 1, correlation)
        return rng.multivariate_normal([0, 0], covariance, (20_000, group.max() + 1))[:, group]

    groups = (subject, item, subject * 3 + condition, np.arange(70))
    evidence = sum(map(effects, scales, correlations.values(), groups))
    evidence += np.array([-0.5, 0.3, 1.5])[condition, None]
    evidence[..., 0] = evidence[..., 0] > 0
    table = pd.DataFrame({"subject": subject, "item": item, "condition": condition})
    weights = np.zeros((70, 2, 3))
    for measure, rows in enumerate((table, table[~lacks_y])):
        trials = rows.groupby(["subject", "condition"])["item"].transform("size")
        people = rows.groupby("condition")["subject"].transform("nunique")
        weights[rows.index, measure, rows["condition"]] = 1 / trials / people
    repeated = np.einsum("srm,rmc->smc", evidence, weights).reshape(-1, 6)

    table = table.assign(x=evidence[0, :, 0], y=np.where(lacks_y, np.nan, evidence[0, :, 1]))
    design = sfm.Model(sfm.Data(table, kinds=("binary", "continuous"))).design
    parameters = {f"{level}_scale": np.array(scale) for level, scale in scales.items()}
    parameters |= {f"{level}_correlation": value for level, value in correlations.items()}
    parameters["trial_correlation"] = np.full(3, 0.6)
    found = mean_covariance(design, repeated.mean(axis=0).reshape(2, 3), parameters)
    sd = repeated.std(axis=0)
    assert_allclose(found / np.outer(sd, sd), np.corrcoef(repeated.T), atol=0.07)
    gaps = np.kron(np.eye(2), [[1, -1, 0], [0, 1, -1]])
    assert_allclose(gaps @ without_drift(found) @ gaps.T, gaps @ found @ gaps.T)


def test_under_a_monotonic_truth_the_target_ranks_uniformly(preview):
    ranks = pd.DataFrame(
        [lineups.target_ranks(replication(preview, seed), 5, seed) for seed in range(100)]
    )
    for _, column in ranks.items():
        assert stats.chisquare(np.bincount(column, minlength=6)[1:]).pvalue > 0.005


def test_under_a_crossing_truth_only_the_crossing_stands_out(preview):
    crossing = TIED | {"B": (-0.3, 0.35), "C": (0.4, -0.35)}
    ranks = pd.DataFrame(
        [lineups.target_ranks(replication(preview, n, means=crossing), 20, n) for n in range(20)]
    )
    assert (ranks["distance from monotonic"] == 1).mean() >= 0.85
    assert 6 < ranks["level"].mean() < 15


def test_one_target_two_targets_and_a_rorschach(preview):
    observed = means(preview.model.data)
    for targets in (0, 1, 2):
        lineup = lineups.state_trace(preview, targets, random_seed=3)
        panels = traces(lineup)
        real = np.flatnonzero(np.isclose(panels, observed).all(axis=(1, 2))) + 1
        assert (tuple(real), len(lineup.targets)) == (lineup.targets[:1], targets)
        assert_allclose(panels * 240, np.rint(panels * 240), atol=1e-9)
    assert "C and B cross" in lineup.answer


def test_the_second_target_crosses_more_often_than_a_null(preview):
    def crosses(lineup):
        gaps = traces(lineup)[..., 2] - traces(lineup)[..., 1]
        crossed = gaps.prod(axis=1) < 0
        return crossed[lineup.targets[1] - 1], np.delete(crossed, np.subtract(lineup.targets, 1))

    study = replication(preview, 1, means=TIED | {"B": (-0.3, 0.2), "C": (0.4, -0.2)})
    second, nulls = zip(
        *(crosses(lineups.state_trace(study, 2, 20, n)) for n in range(15)), strict=True
    )
    assert np.mean(second) > 0.8
    assert np.mean(nulls) == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize(
    ("orders", "targets", "words"),
    [
        ({"lowest": "D"}, 1, "put D below A, but the data clearly do not"),
        ({"x_constraints": ["B < C"], "y_constraints": ["C < B"]}, 1, "no monotonic trace"),
        ({"constraints": ["A < B < C < D"]}, 2, "no two conditions cross"),
    ],
)
def test_pins_that_spoil_a_lineup_are_refused(preview, orders, targets, words):
    model = sfm.Model(preview.model.data, sfm.Orders("ABCD", **orders))
    with pytest.raises(sfm.InputError, match=words):
        lineups.state_trace(replace(preview, model=model), targets, random_seed=0)


def test_a_lineup_of_scores_is_made_without_jax():
    code = (
        "import sys, stan_free_models as sfm;"
        "data = sfm.simulate(subjects=12, items=32, kinds=('continuous', 'binary'));"
        "assert sfm.lineups.state_trace(sfm.Model(data)).panels == 20;"
        "[getattr(sfm.lineups, name) for name in dir(sfm.lineups)];"
        "sys.exit('jax' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
