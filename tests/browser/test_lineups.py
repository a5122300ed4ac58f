"""Every page of the Lineups tab, on one visit to the served dashboard."""

import pandas as pd
import pytest
from driver import Dashboard
from playwright.sync_api import expect

from stan_free_models import lineups


def test_the_lineups_tab(dashboard, page, tmp_path):
    app = Dashboard(page).open(dashboard.url)
    page.get_by_role("tab", name="Lineups").click()
    panels, side = page.locator(".stx-lineup-panel"), page.locator(".stx-lineup-side:visible")
    outcome = page.locator(".stx-lineup-outcome:visible")

    def check_fit():
        overflow = (
            "(tab) => [tab.scrollHeight - tab.clientHeight, tab.scrollWidth - tab.clientWidth]"
        )
        assert page.locator(".stx-page:visible").evaluate(overflow) == [0, 0]

    expect(panels).to_have_count(20)
    expect(side).to_contain_text("best monotonic fit")
    check_fit()

    app.choose("Data", "A table")
    scores = pd.DataFrame({"dose": range(30), "<b>score": [n * 7 % 11 + n for n in range(30)]})
    scores.to_csv(tmp_path / "mine.csv", sep=";", index=False)
    side.locator("input[type=file]").set_input_files(tmp_path / "mine.csv")
    expect(side).to_contain_text("mine.csv")
    app.choose("Plot", "Residuals")
    app.button("New lineup").click()
    expect(side).to_contain_text("<b>score is linear in dose")
    check_fit()
    app.unfold("Download this lineup")
    with page.expect_download() as download:
        app.button("Data (CSV)").click()
    assert pd.read_csv(download.value.path())[".sample"].value_counts().tolist() == [30] * 20

    app.button("p-value").click()
    expect(outcome).to_contain_text("stands out from the null panels: p = 0.0476")
    app.set_slider(app.slider("Targets"), 2)
    expect(outcome).to_contain_text("not shown to differ from the null panels: p = 0.1.")
    app.fill("Null picks", "1, 2")
    expect(page.locator(".stx-page .stx-notice:visible")).to_contain_text("cannot be estimated")
    assert app.drawn("p-values", "y")[60] == lineups.p_value(14, 36, alpha=1, targets=2)
    app.fill("Null picks", "2, 1, 1, 2, 1, 2, 5")
    estimate = lineups.estimate_alpha([2, 1, 1, 2, 1, 2, 5], 20)
    expect(outcome).to_contain_text(f"p = {lineups.p_value(14, 36, 20, estimate, 2):.3g}")
    check_fit()

    app.button("α and power").click()
    expect(outcome).to_contain_text("It takes 8 picks of 20")
    expect(page.locator(".stx-page .bokeh-view[data-paints]:visible")).to_have_count(3)
    app.set_slider(app.slider("Observers"), 40)
    expect(outcome).to_contain_text("picks of 40")
    page.wait_for_function(
        """(needed) => Bokeh.documents.some(
            (doc) => doc.get_model_by_name("picks needed")?.data_source.data.y[0] === needed)""",
        arg=lineups.picks_needed(40, alpha=0.001),
    )
    check_fit()

    app.button("A study's picks").click()
    expect(page.locator(".stx-lineup-table")).to_have_count(2)
    assert app.drawn("alphas", "alpha")[:3] == pytest.approx([0.07, 0.5, 3], rel=0.5)
    page.wait_for_selector(".stx-page .bokeh-view[data-paints]:visible")
    check_fit()
