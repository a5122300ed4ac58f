"""The command and the dashboard's state give what the library gives."""

import json
from dataclasses import replace

import numpy as np
import pytest

import stan_free_models as sfm
from explorer.cli import main
from explorer.panels.cmr import CmrPanel, comparison_html
from explorer.plots.cmr_values import with_fitted_means
from explorer.plots.style import condition_colours
from explorer.plots.trace_values import observed_trace
from explorer.state import State, Store

MARKUP = "<img src=x>"
DATA = sfm.simulate({"A": (-1, -1), "B": (-0.1, 0.1), MARKUP: (0.1, -0.1), "D": (1, 1)})


@pytest.mark.parametrize("method", ["continuous", "binomial"])
def test_the_command(tmp_path, capsys, method):
    path = tmp_path / "simulated.csv"
    DATA.table.drop(columns="count").to_csv(path, index=False)
    words = ["cmr", str(path), "--lowest", "A", "--samples", "60", "--seed", "3"]
    words += ["--method", method]
    data = sfm.read_data(path)
    expected = sfm.cmr(data, sfm.Orders(data.conditions, lowest="A"), 60, 3, method=method)
    assert main([*words, "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert (record["fit"], record["p_value"]) == (expected.fit, expected.p_value)
    assert [row["y_fitted"] for row in record["means"]] == list(expected.means["y_fitted"])
    assert main(words) == 0
    assert expected.headline in capsys.readouterr().out
    assert main([*words, "--samples", "0"]) == 2


def start(state):
    return state.start_extra("cmr")


def status(state):
    return CmrPanel(Store(state)).controls.status(state)


def test_a_late_result_is_out_of_date_until_its_settings_return():
    running = start(State.opening(DATA))
    request, result = running.cmr.running, sfm.cmr(DATA, samples=100)
    moved = running.revise(lowest="A")
    assert status(moved).startswith("Earlier settings")
    moved = replace(moved, cmr=moved.cmr.answered(request, result))
    assert moved.cmr_result is None
    assert "out of date" in status(moved)
    assert "stx-stale" in comparison_html(moved)
    back = moved.revise(lowest=None, priors=sfm.Priors.paper())
    assert back.cmr_result is result
    assert start(back).cmr.running is None


def test_a_failure_is_shown_as_text():
    state = start(State.opening(DATA))
    state = replace(state, cmr=state.cmr.failed(state.cmr.running, f"Only one in {MARKUP}."))
    assert "Only one in &lt;img" in comparison_html(state)
    assert start(state).cmr.running


@pytest.mark.parametrize("rise", [1, -1])
def test_the_fitted_line_never_turns_back(noisy, rise):
    truth = np.linspace(0, 3, 12)
    data = noisy(truth, rise * truth, noise=1.5)
    result = sfm.cmr(data, samples=1)
    trace = with_fitted_means(observed_trace(data), result, condition_colours(data.conditions))
    (line,) = trace.fitted_line
    assert len(trace.fitted) == 12
    assert np.diff([line["xs"], rise * np.array(line["ys"])]).min() == pytest.approx(0, abs=1e-6)
