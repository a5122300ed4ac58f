import csv
import dataclasses
import io
import json
import runpy
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import stan_free_models as sfm
from explorer import report
from explorer.report import methods
from explorer.report.spreadsheet import csv_text


def run_script(result, folder, name):
    path = folder / "script.py"
    path.write_text(report.python_script(result), encoding="utf-8")
    return runpy.run_path(str(path), run_name=name)


def with_data(result, data):
    return dataclasses.replace(result, model=dataclasses.replace(result.model, data=data))


def test_the_report_gives_the_verdict_priors_and_pins_tried(sample):
    orders = sample.model.orders
    tried = [sfm.Orders(orders.conditions, highest="Faces / long"), orders]
    page = BeautifulSoup(report.html_report(sample, tried), "html.parser")
    assert sample.verdict.headline in page.select_one("#verdict").text
    assert [item.text for item in page.select("#pins li")] == ["Faces / long highest"]
    assert f"{sample.table.elpd_waic[0]:.1f}" in page.select_one("#orders-table").text
    written = page.select_one("#methods").text
    for words in ("576 simulated", "half-normal(1.5)", "Gamma(3, 5) on the item SDs", "seed 7"):
        assert words in written
    assert len(page.select(".reference")) == len(methods.REFERENCES)
    assert "above 0.975 (1 − 0.025/m" in written and "above 0.95" in written


def test_the_report_claims_nothing_that_was_not_done(sample):
    draws = {"condition_effect": sample.posterior.draws["condition_effect"]}
    bare = dataclasses.replace(
        sample,
        posterior=dataclasses.replace(sample.posterior, draws=draws),
        table=sample.table.assign(**dict.fromkeys(sample.table.filter(regex="elpd|se_"), np.nan)),
        **dict.fromkeys(("by_subject", "subject_log_odds", "subject_crossing", "correlation_test")),
    )
    text = BeautifulSoup(report.html_report(bare), "html.parser").body.text
    assert "no random effects" in text
    for absent in ("WAIC", "PseudoBMA", "LKJ", "Gamma(", "Yao", "Each subject", " nan"):
        assert absent not in text


def test_labels_stay_text_in_the_report(awkward):
    page = BeautifulSoup(report.html_report(awkward), "html.parser")
    assert not page.select("script")
    assert all(image["src"].startswith("data:image/svg") for image in page.select("img"))
    cells = [cell.text for cell in page.select("#observed-table td.label")]
    assert cells == list(awkward.model.data.conditions)


def test_figures_are_svg_with_labels_as_text_and_png_at_300_dpi(awkward):
    files = report.figure_files(awkward)
    texts = set(ElementTree.fromstring(files["state-trace.svg"]).itertext())
    assert set(awkward.model.data.conditions) <= texts
    pictures = [Image.open(io.BytesIO(files[name])) for name in files if name.endswith(".png")]
    assert [picture.width for picture in pictures] == [1650] * 6


def test_tables_are_unrounded_and_hold_no_formula(awkward):
    files = report.table_files(awkward)
    read = {name: pd.read_csv(io.BytesIO(content)) for name, content in files.items()}
    assert read["orders.csv"].elpd_waic.tolist() == pytest.approx(awkward.table.elpd_waic, 1e-14)
    assert read["subjects.csv"].weight_pair_2.tolist() == pytest.approx(list(awkward.by_subject[1]))
    assert read["observed.csv"].condition[0] == "'=1+1"
    assert read["orders.csv"].x_order[0].startswith("'=1+1 < ")


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text('=+-@;,\t\n\r" a', min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_no_cell_starts_a_formula_whatever_the_separator(label, separator):
    text = csv_text(pd.DataFrame({label: pd.Categorical([label]), "n": [1]}))
    for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator):
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)


def test_numbers_in_a_table_stay_numbers():
    assert (
        csv_text(pd.DataFrame({"lag": ["-1", "a-b"], "z": [-0.5, 2]}))
        == "lag,z\n-1,-0.5\na-b,2.0\n"
    )


def test_arviz_reads_the_draws(awkward, tmp_path):
    import arviz

    files = report.netcdf_draws(awkward)
    assert len(files) == len(awkward.diagnostics)
    (tmp_path / "best.nc").write_bytes(files["pair-1.nc"])
    read = arviz.from_netcdf(tmp_path / "best.nc")
    for group in ("posterior", "sample_stats"):
        for name, expected in awkward.best.idata[group].items():
            assert read[group][name].equals(expected)
    assert tuple(json.loads(read["posterior"].attrs["x_order"])) == awkward.table.x_order[0]
    assert len(arviz.summary(read, var_names=["trial_correlation"])) == 4


def test_the_script_repeats_the_fit_draw_for_draw(awkward, tmp_path):
    """With the data inside the script, as for an uploaded file."""
    data = dataclasses.replace(awkward.model.data, simulation=None)
    model = dataclasses.replace(awkward.model, data=data)
    result = model.fit(3, sfm.Sampling(chains=2, min_draws=20, max_draws=20, max_pairs=2))
    repeated = run_script(result, tmp_path, "__main__")["result"]
    assert repeated.model.key == model.key
    pd.testing.assert_frame_equal(repeated.table, result.table, check_exact=True)


@pytest.mark.parametrize("reverse", [False, True])
def test_the_script_brings_back_simulated_scores_exactly(sample, tmp_path, reverse):
    means = dict.fromkeys(sample.model.data.conditions, (0, 0))
    data = sfm.simulate(means, subjects=3, items=8, kinds=("continuous", "binary"))
    result = with_data(sample, data.reverse("x") if reverse else data)
    script = run_script(result, tmp_path, "script")
    assert script["load_data"]().fingerprint == result.model.data.fingerprint
    assert ("OBSERVATIONS" in script) == reverse
