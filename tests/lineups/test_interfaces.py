import json
import math
from pathlib import Path

import pandas as pd
import pytest

import stan_free_models as sfm
from explorer.cli import main
from explorer.panels.lineup_maker import LineupMaker
from explorer.panels.lineup_picks import PicksPanel, example_picks
from explorer.panels.lineup_table_form import example_table
from explorer.plots.lineup import LOWEST_SHOWN, LineupPlot
from explorer.plots.lineup_planning import sorted_picks
from explorer.state import State, Store
from stan_free_models import lineups


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, refused=False):
        assert main(["lineup", *line.split()]) == 2 * refused
        out, err = capsys.readouterr()
        return err if refused else json.loads(out) if "--json" in line else out

    return run


def control(widget, label):
    if getattr(widget, "description", None) == label:
        return widget
    return next(filter(None, (control(c, label) for c in getattr(widget, "children", ()))), None)


def test_the_command_makes_a_lineup_and_draws_it_again(run):
    example_table().to_csv("t.csv", index=False)
    make = "make t.csv --plot box --x method --y score --svg a.svg --csv a.csv --random-seed 2"
    assert "Panel" not in run(f"{make} --key key.txt")
    expected = lineups.make(example_table(), "box", "method", "score", random_seed=2)
    assert Path("key.txt").read_text().strip() == expected.answer
    drawn = run("draw a.csv --plot box --x method --y score --targets 3 --svg b.svg --json")
    assert (drawn["targets"], Path("b.svg").read_text()) == ([3], Path("a.svg").read_text())
    assert "already exists" in run(make, refused=True)
    assert "never replaced" in run("make t.csv --csv t.csv --overwrite", refused=True)


def test_the_command_makes_a_state_trace_lineup(run):
    sfm.simulate(subjects=12, items=32).table.drop(columns="count").to_csv("s.csv", index=False)
    made = run("trace s.csv --x x --y y --lowest A --targets 2 --panels 9 --csv t.csv --json")
    assert (len(made["targets"]), len(pd.read_csv("t.csv"))) == (2, 36)


def test_the_command_tests_and_plans(run):
    counts = [14, 11, 5, 3, 2, 1, *[0] * 14]
    found = run(f"--json test --counts {','.join(map(str, counts))} --target 1")
    assert found["p_value"] == lineups.evaluate(counts, 1).p_value
    plan = run("power --evaluations 20 --chance 0.5 --json")
    assert (plan["picks_needed"], plan["power"]) == (8, lineups.power(20, 0.5))
    assert run("size --alpha 1 --detection 1 --lineups 5 --json")["default"] == 1
    example_picks().to_csv("p.csv", index=False)
    assert "Simulated, α = 0.5" in run("picks p.csv --pooled -o out.csv")
    expected = lineups.read_picks(example_picks()).p_values(pooled=True)["p_value"]
    pd.testing.assert_series_equal(pd.read_csv("out.csv")["p_value"], expected)
    with pytest.raises(SystemExit):
        run("--alpha 1 power --evaluations 20 --chance 0.5")


def test_sorted_picks_cluster_at_a_small_alpha_only():
    assert sorted_picks(20, 20, 0.001)[:, 0].mean() > 19
    assert sorted_picks(20, 20, 1000)[:, 0].mean() < 4


def test_the_maker_waits_for_the_preview_and_notices_a_change():
    store = Store(State.opening(sfm.simulate(subjects=12, items=32)))
    maker = LineupMaker(store)
    assert maker.lineup is None
    store.update(lambda state: state.answered(state.request("preview"), state.model.preview()))
    assert maker.lineup.plot == "trace"
    store.update(lambda state: state.revise(lowest="A"))
    assert "has changed" in maker.message.text


def test_the_maker_opens_every_plot_on_columns_that_suit_it():
    maker = LineupMaker(frame=example_table())
    for plot in ("box", "histogram", "qq", "residual", "scatter"):
        control(maker, "Plot").value = plot
        maker.make()
        assert maker.lineup.plot == plot
    made = maker.lineup
    maker.form.file.take_file("done.csv", made.data.to_csv(index=False).encode())
    control(maker, "Target").value = "7"
    maker.make()
    assert (maker.lineup.targets, control(maker, "Target").value) == ((7,), "")
    pd.testing.assert_frame_equal(maker.lineup.data, made.data)


def test_a_file_of_picks_that_cannot_be_read_shows_no_earlier_result():
    panel = PicksPanel()
    table = panel.picks.alpha_table()[:3]
    assert ((table["low"] < [0.07, 0.5, 3]) & (table["high"] > [0.07, 0.5, 3])).all()
    panel.file.take_file("mine.csv", b"guess,truth\n1,2\n3,2\n")
    assert panel.picks is None
    control(panel, "Panel picked").value, control(panel, "Target").value = "guess", "truth"
    assert panel.picks.lineups[0].targets == (2,)


@pytest.mark.parametrize("hits", [2, 14, 36])
def test_a_low_plot_keeps_its_lines_clear_of_the_labels_at_its_foot(hits):
    test = lineups.LineupTest(hits, 36)
    axis = LineupPlot(height=230).show(test).figure.y_range
    line = max(test.binomial_p_value, LOWEST_SHOWN)
    assert math.log(line / axis.start) / math.log(axis.end / axis.start) > 0.25
