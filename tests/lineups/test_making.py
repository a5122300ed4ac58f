import io
import pickle
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from explorer.plots.lineup_svg import key_html, panel_svgs, sheet_svg
from stan_free_models import InputError, lineups
from stan_free_models.lineups import nulls

PLOTS = [
    {"plot": "scatter", "x": "dose", "colour": "<i>"},
    {"plot": "scatter", "x": "dose", "null": "residuals"},
    {"plot": "box", "x": "<i>"},
    {"plot": "histogram", "null": "lognormal"},
    {"plot": "qq"},
    {"plot": "residual", "predictors": ["dose", "<i>"]},
]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    dose = rng.uniform(0, 5, 40).round(2)
    score = (20 + 2 * dose + rng.normal(size=40)).round(1)
    score[3] = np.nan
    return pd.DataFrame({"dose": dose, "score": score, "<i>": ["a", "</svg>&"] * 20})


@pytest.mark.parametrize("settings", PLOTS)
def test_nothing_but_the_data_marks_the_target(table, settings):
    lineup = pickle.loads(pickle.dumps(lineups.make(table, y="score", **settings)))
    assert lineup.data.groupby(".sample").size().tolist() == [39] * 20
    assert "missing value: 1" in lineup.notes[0]
    # The same rows in another order, with another panel called the target.
    other = replace(lineup, data=lineup.data.sample(frac=1), targets=(lineup.targets[0] % 20 + 1,))
    for shown in (panel_svgs, sheet_svg, key_html, repr, lambda each: each.data.to_csv()):
        assert shown(other) == shown(lineup)
    assert len(set(panel_svgs(lineup))) > 15
    assert lineup.axes in ElementTree.fromstring(sheet_svg(lineup)).itertext()
    assert "<i>" not in key_html(lineup)


def test_the_target_holds_the_data_and_nulls_shuffle_it(table):
    lineup = lineups.make(table, "scatter", "dose", "score", random_seed=1)
    real = table.dropna().sort_values(["dose", "score"])
    values = lineup.values("score")
    assert np.flatnonzero((values == real["score"].to_numpy()).all(axis=1)) + 1 == lineup.targets
    assert (np.sort(values) == np.sort(real["score"])).all()
    rorschach = lineups.make(table, "scatter", "dose", "score", rorschach=True)
    assert rorschach.targets == ()
    assert not (rorschach.values("score") == real["score"].to_numpy()).all(axis=1).any()


def test_panels_share_their_axes():
    data = pd.DataFrame({"x": [0, 1, 0, 4], "y": [0, 1, 0, 2], ".sample": [1, 1, 2, 2]})
    first, second = panel_svgs(lineups.Lineup(data, "scatter", "x", "y"))
    assert "M40,560h0" in first and "M220,300h0" in first
    assert "M40,560h0" in second and "M760,40h0" in second


def test_the_position_is_uniform_and_repeats_only_with_a_seed(table):
    def position(seed):
        return lineups.make(table, "qq", y="score", panels=4, random_seed=seed).targets[0]

    assert stats.chisquare(np.bincount([position(seed) for seed in range(60)])[1:]).pvalue > 0.01
    assert len({position(5) for _ in range(4)}) == 1
    assert len({position(None) for _ in range(16)}) > 1


@pytest.mark.parametrize(
    ("name", "truth"),
    [
        ("normal", stats.norm(3, 2)),
        ("lognormal", stats.lognorm(0.5)),
        ("exponential", stats.expon()),
        ("poisson", stats.poisson(40)),
        ("uniform", stats.uniform()),
    ],
)
def test_data_from_the_distribution_rank_uniformly_among_its_nulls(name, truth):
    rng, ranks = np.random.default_rng(1), []
    for real in truth.rvs((200, 15), random_state=rng).astype(float):
        panels = np.vstack([real, nulls.fitted(name, real, "y", 4, rng)])
        panels -= panels.mean(axis=1, keepdims=True)
        skews = (panels**3).sum(axis=1) + 1e-9 * rng.random(5)
        ranks.append((skews < skews[0]).sum())
    assert stats.chisquare(np.bincount(ranks, minlength=5)).pvalue > 0.001


@pytest.mark.parametrize("step", [0.01, 0.5, 1, 25])
def test_nulls_are_recorded_as_coarsely_as_the_data(step):
    real = np.round(np.random.default_rng(0).integers(10, 60, 50) * step, 2).astype(float)
    steps = nulls.fitted("normal", real, "y", 5, np.random.default_rng(1)) / step
    assert_allclose(steps, np.rint(steps), atol=1e-9)
    assert (np.rint(steps) % 2 == 1).any()


def test_null_residuals_are_residuals_of_the_same_model(table):
    lineup = lineups.make(table, "residual", "dose", "score")
    rows = table.dropna()
    real = rows["score"] - np.polyval(np.polyfit(rows["dose"], rows["score"], 1), rows["dose"])
    residuals = lineup.values(lineup.y)
    assert_allclose(np.sort(residuals[lineup.targets[0] - 1]), np.sort(real), atol=1e-9)
    assert_allclose((residuals**2).sum(axis=1), (real**2).sum(), rtol=0.04)
    assert_allclose((residuals * lineup.values("dose")).sum(axis=1), 0, atol=1e-9)


def test_nullabors_layout_goes_out_and_comes_back(table):
    lineup = lineups.make(table, "box", "<i>", "score")
    saved = pd.read_csv(io.StringIO(lineup.data.to_csv(index=False)))
    back = lineups.read_lineup(saved, "box", "<i>", "score", targets=lineup.targets)
    assert (panel_svgs(back), back.answer) == (panel_svgs(lineup), lineup.answer)
    with pytest.raises(InputError, match="38 to 39 complete rows"):
        lineups.read_lineup(saved[1:], "box", "<i>", "score", targets=1)


def test_a_real_lineup_from_nullabor(shared_data):
    path = shared_data / "lineups" / "turk6_60_96_1_8.csv"
    lineup = lineups.read_lineup(path, "box", "group", "vals", targets=())
    assert (lineup.panels, lineup.points, lineup.labels("group")) == (20, 192, ("1", "2"))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"plot": "pie"}, "no plot"),
        ({"plot": "histogram", "x": None, "null": "permutation"}, "cannot take"),
        ({"x": "<i>"}, "'a' in row 1, where a number"),
        ({"x": "age"}, "no column 'age'"),
        ({"x": "score"}, "two roles"),
        ({"null": "poisson"}, "whole numbers"),
        ({"null": "residuals", "predictors": ["score"]}, "itself"),
        ({"predictors": ["dose"]}, "linear model"),
        ({"panels": 101}, "2 to 100"),
    ],
)
def test_impossible_lineups_are_refused(table, settings, words):
    with pytest.raises(InputError, match=words):
        lineups.make(table, **{"x": "dose", "y": "score"} | settings)


def test_a_total_row_is_no_point():
    rows = pd.DataFrame({"name": [*"abcde", "Total"], "y": [1, 4, 2, 8, 5, 20]})
    lineup = lineups.make(rows, "qq", y="y")
    assert lineup.values("y")[lineup.targets[0] - 1].tolist() == [1, 2, 4, 5, 8]
    assert "such as a total: 1" in lineup.notes[0]


def test_too_many_points_are_refused():
    with pytest.raises(InputError, match="limit is 20,000"):
        lineups.make(pd.DataFrame({"y": np.arange(20_001)}), "qq", y="y")


def test_an_empty_column_is_named():
    table = pd.DataFrame({"x": [1, 2] * 2, "y": [np.nan] * 4, ".sample": [1, 1, 2, 2]})
    with pytest.raises(InputError, match="'y' is empty"):
        lineups.read_lineup(table, "scatter", "x", "y", targets=1)
