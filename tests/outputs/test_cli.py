import dataclasses
import io
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import stan_free_models as sfm
from explorer.cli import main
from explorer.cli.printing import print_text
from explorer.docstrings import documented_parameters

PROGRAM = [sys.executable, "-m", "explorer.cli"]
SIMULATE = ("simulate", "--subjects", 12, "--items", 48)
PINS = ("--lowest", "A", "--highest", "D")
QUICK = ("--chains", 2, "--min-draws", 20, "--max-draws", 20, "--max-pairs", 2)


@pytest.fixture
def study(command):
    command(*SIMULATE, "-o", "study.csv")
    return ("study.csv", "--x", "x", "--y", "y", "--item", "item")


def test_help_imports_no_numerical_library():
    timings = subprocess.run(
        [sys.executable, "-X", "importtime", *PROGRAM[1:], "--help"], capture_output=True, text=True
    )
    assert "simulate" in timings.stdout
    assert not any(name in timings.stderr for name in ("numpy", "pandas", "bokeh", "voila"))


@pytest.mark.parametrize("name", ["describe", "fit", "show", "simulate", "lineup"])
def test_each_command_has_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert "--json" in capsys.readouterr().out


@pytest.mark.parametrize("settings", [sfm.Priors, sfm.Sampling, sfm.lineups.LineupTest])
def test_every_setting_is_explained(settings):
    names = {field.name for field in dataclasses.fields(settings)}
    assert set(documented_parameters(settings)) == names


def test_no_command_serves_the_dashboard(command, monkeypatch):
    calls = []
    monkeypatch.setattr("explorer.serve.serve", lambda *a, **k: calls.append((*a, *k.values())))
    command()
    command("--port", 9000, "--no-browser", "--max-tabs", 5, "--host")
    assert calls == [(None, True, None, None), (9000, False, "0.0.0.0", 5)]


def test_lineup(command):
    talk = ("lineup", "--hits", 14, "--evaluations", 36)
    assert "p = 0.0476" in command(*talk)
    binomial = command(*talk, "--alpha", "inf", "--json")
    assert (binomial["alpha"], f"{binomial['p_value']:.3e}") == ("Infinity", "8.118e-10")
    estimated = command(*talk, "--null-counts", "1,11,1,1", "--json")
    assert estimated["alpha"] == estimated["estimate"]["alpha"] == pytest.approx(0.0835, abs=5e-5)
    assert "cannot be estimated" in command("lineup", "--null-counts", "1,2", refused=True)
    assert "--evaluations" in command("lineup", "--hits", 3, refused=True)


def test_simulated_files_read_back_as_the_librarys_data(command):
    command(
        *SIMULATE, "-o", "s.csv", "--means", "Low=-1,-2", "Top=1,2", "--kinds", "binary",
        "continuous", "--item-scale", 0.1, 0.9, "--trial-correlation", -0.5, "--random-seed", 4,
    )  # fmt: skip
    expected = sfm.simulate(
        {"Low": (-1, -2), "Top": (1, 2)}, 12, 48, item_scale=(0.1, 0.9), trial_correlation=-0.5,
        kinds=("binary", "continuous"), random_seed=4,
    )  # fmt: skip
    read = sfm.read_data("s.csv", x="x", y="y", item="item")
    pd.testing.assert_frame_equal(read.table, expected.table)
    assert set(pd.read_csv(io.StringIO(command(*SIMULATE))).source) == {"simulated"}
    assert "twice" in command("simulate", "--means", "A=0,0", "A=1,1", "B=2,2", refused=True)


def test_describe_gives_the_cells_and_dropped_rows(command, study):
    table = pd.read_csv("study.csv").query("subject == 1 and condition != 'C'")
    options = ("--where", "subject=1", "--select", "A", "B", "D")
    found = command("describe", *study, *options, "--json")
    means = table.groupby("condition").x.mean().to_dict()
    assert {row["condition"]: row["x_mean"] for row in found["summary"]} == pytest.approx(means)
    assert len(found["dropped"]) == 11 * 48
    assert "Dropped 528 rows" in command("describe", *study, *options)


def test_options_reach_the_model(command, study):
    found = command(
        "fit", *study, "--preview", "--json", "--lowest", "A", "--y-constraints", "B < D",
        "--paper", "--span-sd", 2, "--item-scale", 3, 5, "--correlations", "none", "--seed", 9,
    )  # fmt: skip
    data = sfm.read_data("study.csv", x="x", y="y", item="item")
    priors = dataclasses.replace(sfm.Priors.paper(), span_sd=2, item_scale=(3, 5))
    orders = sfm.Orders(data.conditions, "A", y_constraints=["B < D"])
    preview = sfm.Model(data, orders, "subject", priors, ()).preview(9)
    assert found["verdict"]["p_monotonic"] == preview.p_monotonic
    assert (found["model"]["effects"], sfm.Priors(**found["model"]["priors"])) == (
        "subject",
        priors,
    )
    assert "Provisional verdict" in command("fit", *study, *PINS, "--preview")


def test_a_saved_fit_shows_the_same_and_exports(command, study):
    printed = command("fit", *study, *PINS, *QUICK, "--save", "fit.stx", "--report", "fit.html")
    assert "Verdict: inconclusive" in printed and "did not converge" in printed
    assert "did not converge" in Path("fit.html").read_text(encoding="utf-8")
    assert command("show", "fit.stx", "--tables", "tables", "--script", "fit.py") == printed
    assert len(pd.read_csv("tables/orders.csv")) == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--x", "accuracy"), "accuracy"),
        (("--lowest", "A", "--highest", "A"), "both lowest and highest"),
        (("--constraints", "A < B", "B < A"), "is a loop"),
        (("--span-sd", -1), "span_sd is -1"),
        (("--max-pairs", 9999), "too many"),
        (("--suggested-orders",), "--dataset"),
        (("--preview", "--save", "a.stx"), "needs a full fit"),
        (("--save", "study.csv", "--overwrite"), "is an input"),
        (("--report", "link.csv", "--overwrite"), "is an input"),
        (("--tables", ".", "--overwrite"), "holds an input"),
        (("--report", "notes.txt"), "add --overwrite"),
        (("--figures", "notes.txt"), "Name a folder"),
        (("--save", "a", "--report", "a"), "two outputs"),
        (("--save", "absent/a.stx"), "no folder"),
    ],
)
def test_refusals_come_before_any_fit_and_change_no_file(
    command, study, words, message, monkeypatch
):
    monkeypatch.setattr(sfm.Model, "fit", None)
    Path("notes.txt").write_text("mine")
    os.link("study.csv", "link.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in command("fit", *study, *words, refused=True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_long_orders_go_under_their_row(command, awkward):
    sfm.save(awkward, "long.stx")
    lines = [line.strip() for line in command("show", "long.stx").splitlines()]
    order = sfm.describe_order(awkward.table.y_order[0], awkward.model.orders)
    assert f"{awkward.table.elpd_waic[0]:.1f}" in lines[lines.index(f"@SUM(A1): {order}") - 2]


def test_missing_and_foreign_files_are_refused(command, study):
    assert "absent.csv" in command("describe", "absent.csv", refused=True)
    assert "not a saved analysis" in command("show", "study.csv", refused=True)
    assert "sadil2019" in command("describe", "--dataset", "absent", refused=True)


def test_a_label_cannot_control_the_terminal(capsys):
    print_text("a\x1b[2Jb")
    assert capsys.readouterr().out == "a\N{REPLACEMENT CHARACTER}[2Jb\n"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_sees_progress_and_ctrl_c_is_clean(study):
    ours, theirs = os.openpty()
    words = ["fit", *study, "--save", "fit.stx"]
    with subprocess.Popen([*PROGRAM, *words], stderr=theirs) as process:
        try:
            seen = b""
            while b"0% Preparing" not in seen:
                assert select.select([ours], [], [], 300)[0], seen
                seen += os.read(ours, 4096)
            process.send_signal(signal.SIGINT)
            assert process.wait(120) == 130
            while select.select([ours], [], [], 0)[0]:
                seen += os.read(ours, 4096)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert b"Traceback" not in seen and seen.rstrip().endswith(b"interrupted.")
    assert list(Path().iterdir()) == [Path("study.csv")]


def test_the_papers_analysis_agrees_with_the_reference_values(command, shared_data):
    found = command(
        "fit", shared_data / "sadil2019" / "scored.csv", "--x", "afc", "--y", "naming", "--item",
        "item", "--lowest", "Not Studied", "--highest", "Binocular", "--paper", "--json",
    )  # fmt: skip
    assert found["verdict"]["conclusion"] == "non-monotonic"
    assert found["verdict"]["p_crossing"] == pytest.approx(0.997, abs=0.006)
    elpd = {(row["x_order"][1], row["y_order"][1]): row["elpd_waic"] for row in found["table"]}
    reference = {
        ("Word", "CFS"): -6705,
        ("Word", "Word"): -6720,
        ("CFS", "CFS"): -6722,
        ("CFS", "Word"): -6746,
    }
    assert elpd == pytest.approx(reference, abs=4)
    test = found["correlation_test"]
    assert test["elpd_diff"] / test["se_diff"] == pytest.approx(87.2 / 13.6, abs=0.4)
    means = {row["parameter"]: row["mean"] for row in found["best_pair_parameters"]}
    assert means["item_correlation"] == pytest.approx(0.56, abs=0.07 / 3)


def test_a_published_set_by_name(command, shared_data, monkeypatch):
    monkeypatch.setenv("STATE_TRACE_DATA", str(shared_data))
    found = command("fit", "--dataset", "sadil2019", "--suggested-orders", "--preview", "--json")
    assert (found["verdict"]["pair"], len(found["table"])) == (["CFS", "Word"], 4)
