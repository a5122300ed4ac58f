"""Downloads, saved analyses and the report, in the served dashboard."""

import zipfile
from pathlib import Path

from driver import Dashboard
from playwright.sync_api import expect

import stan_free_models as sfm

SAMPLE = Path(__file__).parents[1] / "outputs" / "samples" / "v1.stx"


def test_a_saved_analysis_reopens_and_everything_downloads(dashboard, page, tmp_path):
    app = Dashboard(page).open(dashboard.url)
    expect(app.button("Report (HTML)")).to_be_disabled()
    picker = page.get_by_label("Open a saved analysis…")
    (tmp_path / "cut.stx").write_bytes(SAMPLE.read_bytes()[:5000])
    picker.set_input_files(tmp_path / "cut.stx")
    expect(app.errors).to_contain_text("cut.stx is damaged")

    expect(app.button("Open a saved analysis…")).to_be_enabled()
    picker.set_input_files(SAMPLE)
    sample = sfm.load(SAMPLE)
    assert app.wait_for("fit") == sample.verdict.conclusion
    assert app.p_monotonic() == sample.p_monotonic
    expect(app.errors).to_have_count(0)

    def download(label):
        with page.expect_download() as started:
            app.button(label).click()
        path = tmp_path / started.value.suggested_filename
        started.value.save_as(path)
        return path

    for label, member in [
        ("Figures (SVG and PNG)", "state-trace.png"),
        ("Tables (CSV)", "orders.csv"),
        ("Draws (netCDF)", "unconstrained.nc"),
    ]:
        with zipfile.ZipFile(download(label)) as archive:
            assert archive.read(member)
    assert "random_seed=7" in download("Script (Python)").read_text(encoding="utf-8")
    assert sfm.load(download("Save the analysis")).model.key == sample.model.key

    report = download("Report (HTML)")
    page.goto("about:blank")
    page.context.set_offline(True)
    page.goto(report.as_uri())
    expect(page.locator("#verdict")).to_contain_text(sample.verdict.headline)
    expect(page.locator("#pins li")).to_have_text(["no pins or constraints"])
    assert (
        page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True] * 6
    )


def test_a_fit_shows_its_checks_and_mixtures_say_why_they_cannot_run(dashboard, page):
    app, card = Dashboard(page).open(dashboard.url), page.locator(".stx-checks")
    expect(card).to_be_hidden()
    app.button("Fit mixtures").click()
    expect(page.locator(".stx-mixtures")).to_contain_text("would have 576 order pairs")
    page.get_by_label("Open a saved analysis…").set_input_files(SAMPLE.with_stem("v2"))
    app.wait_for("fit")
    app.button("Best order pair").click()
    first = sfm.load(SAMPLE.with_stem("v2")).best.checks.iloc[0]
    expect(card.locator("td").nth(1)).to_contain_text(
        f"({first['low']:.2f} to {first['high']:.2f})"
    )
