"""The `study` command, and the Studies tab's state."""

import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import stan_free_models as sfm
from explorer.cli import main
from explorer.state import State
from explorer.studies import charts
from explorer.studies.plot import chart_figure
from explorer.studies.state import Source, StudiesState

SAVED = Path(__file__).parents[1] / "outputs" / "samples" / "v1.stx"


def test_the_command_gives_the_librarys_result(tmp_path, capsys):
    """It finds every step in the library's checkpoint, so it starts no process."""
    truth = sfm.Simulation({"=a": (0, 0), "b": (1, -1), "c": (2, 2)}, trial_correlation=0.5)
    study = sfm.studies.Planning(
        truth, sfm.Orders(truth.means, highest="c"), subjects=12, items=30, studies=1, random_seed=3
    )
    expected = study.run(workers=1, checkpoint=tmp_path / "kept")
    truth_words = "--means =a=0,0 b=1,-1 c=2,2 --trial-correlation 0.5 --highest c"
    words = f"study planning {truth_words} --subjects 12 --items 30 --studies 1 --seed 3".split()
    words += ["--checkpoint", str(tmp_path / "kept")]
    assert main([*words, "--json", "--rows", str(tmp_path / "rows.csv")]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["table"] == expected.table.to_dict("records")
    assert printed["smallest"] == expected.smallest
    assert pd.read_csv(tmp_path / "rows.csv")["verdict"].equals(expected.rows["verdict"])
    assert main(words) == 0
    assert expected.headline in capsys.readouterr().out

    for extra, message in [
        (["--target", "0.9"], "differs in target"),
        (["--table", str(tmp_path / "rows.csv")], "already exists"),
        (["--table", str(tmp_path / "kept"), "--overwrite"], "two outputs"),
    ]:
        assert main([*words, *extra]) == 2
        assert message in capsys.readouterr().err


def test_a_saved_analysis_keeps_its_own_settings(capsys):
    assert main(["study", "pilot", str(SAVED), "--lowest", "A"]) == 2
    assert "Leave out --lowest" in capsys.readouterr().err


@pytest.fixture
def state():
    return StudiesState(Source.of(State.opening()))


@pytest.mark.parametrize("text", ["10 20", " 10,  20, ", "20;10"])
def test_lists_are_read_as_people_type_them(state, text):
    assert state.with_text("planning", "subjects", text).prepared.study.subjects == (10, 20)


@pytest.mark.parametrize(
    ("setting", "text", "message"),
    [
        ("subjects", "1,500", "Subjects is “1,500”"),
        ("subjects", "", "such as 10 20 40 80"),
        ("target", "80", "Target power is 80.0"),
        ("studies", "5 6", "Give a number"),
    ],
)
def test_a_bad_setting_is_named_by_its_label(state, setting, text, message):
    state = state.with_text("planning", setting, text)
    assert message in state.error and not state.can_run


def test_a_late_result_is_out_of_date_and_stops_no_newer_run(state):
    first = state.started()
    second = first.stopped().with_text("planning", "studies", "7").started()
    late = second.answered(first.running.request, "result")
    assert (late.result, late.shown, late.running) == (None, "result", second.running)
    assert late.with_text("planning", "studies", "50").result == "result"


def test_planning_follows_the_conditions_and_pins_of_the_first_tab(state):
    main_state = State.opening().revise(left_out=frozenset("D"), lowest="A")
    study = replace(state, source=Source.of(main_state)).prepared.study
    assert (list(study.truth.means), study.orders.lowest) == (["A", "B", "C"], "A")


def test_a_conditions_name_stays_text_on_an_axis():
    marks = pd.DataFrame(
        {"series": "monotonic", "place": ["$$x$$"], "value": 1, "title": "", "detail": ""}
    )
    label = chart_figure(charts.Chart("", "", "p", marks)).yaxis[0].major_label_overrides[0]
    assert (type(label).__name__, label.text) == ("PlainText", "$$x$$")
