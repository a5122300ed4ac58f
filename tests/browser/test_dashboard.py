"""The dashboard in Voila, as a user meets it."""

import numpy as np
import pytest
from driver import Dashboard
from playwright.sync_api import expect

import stan_free_models as sfm

MARKUP = "<img src=x onerror=alert(1)> $$x$$"
TRUTH = {"Neither": (-1, -1), "Word": (-0.5, 0.6), MARKUP: (0.6, -0.5), "Both": (1.1, 1.1)}


@pytest.fixture
def app(dashboard, page):
    return Dashboard(page).open(dashboard.url)


@pytest.fixture
def study(tmp_path):
    """A simulated study whose columns cannot all be guessed."""
    table = sfm.simulate(TRUTH, subjects=20, items=32, random_seed=3).table
    table = table.rename(columns={"x": "seen", "y": "named", "item": "k"}).drop(columns="count")
    table.to_csv(tmp_path / "simulated.csv", index=False)
    return table


def test_from_a_file_to_a_verdict_and_through_mistakes(app, study, tmp_path):
    expect(app.verdict).to_contain_text("Simulated data")
    columns = {"Item": "k", "First (x)": "seen", "Second (y)": "named"}
    app.upload(tmp_path / "simulated.csv", columns)
    app.pin("Neither", "Both")
    expect(app.counts).to_contain_text("2 monotonic 2 non-monotonic")
    assert app.wait_for("preview") == "non-monotonic"
    observed = study.groupby("condition", observed=True)["seen"].mean()
    drawn = dict(zip(app.drawn("points", "title"), app.drawn("points", "x"), strict=True))
    assert drawn == pytest.approx(observed.to_dict())

    app.button("Fit").dblclick()
    assert app.wait_for("fit") == "non-monotonic"
    assert app.p_monotonic() < 0.01
    table = app.order_table()
    assert len(table) == 4
    assert (table[0]["seen"], table[0]["named"]) == (f"Word < {MARKUP}", f"{MARKUP} < Word")
    expect(app.hover(list(drawn).index(MARKUP))).to_contain_text(MARKUP)
    assert app.page.locator("img[src=x]").count() == 0

    app.pin(highest="Neither")
    expect(app.errors).to_contain_text("Neither is pinned both lowest and highest. Remove one")
    expect(app.button("Fit")).to_be_disabled()
    assert app.order_table() == table
    app.pin(highest="Both")
    expect(app.errors).to_have_count(0)

    (tmp_path / "broken.xlsx").write_bytes(b"PK\x03\x04 and then nothing")
    app.choose_file(tmp_path / "broken.xlsx")
    expect(app.page.locator(".stx-upload .stx-error")).to_contain_text("broken.xlsx")
    assert app.order_table() == table

    app.pin(lowest="No pin")
    expect(app.page.locator(".stx-earlier")).to_contain_text("out of date")
    app.wait_for("preview")
    app.button("Go back to it").click()
    app.wait_for("fit")
    assert app.order_table() == table


def test_sliders_redraw_and_preview_without_a_fit(app):
    assert app.wait_for("preview") == "non-monotonic"
    # Merely showing a slider must not round the setting behind it.
    expect(app.page.get_by_label("Preset")).to_have_value("Recommended")
    expect(app.page.get_by_label("Truth")).to_have_value("Two dimensions")
    before, place = app.drawn("points", "y"), app.page.locator(".stx-trace").bounding_box()
    app.set_slider(app.mean_slider(1, 1), -0.65)
    expect(app.verdict).not_to_have_attribute("data-conclusion", "non-monotonic")
    assert app.page.locator(".stx-trace").bounding_box() == pytest.approx(place, abs=0.5)
    moved = np.subtract(app.drawn("points", "y"), before)
    assert moved[1] < -0.2
    assert not moved[[0, 2, 3]].any()

    app.button("Underlying evidence").click()
    expect(app.page.locator(".stx-legend")).to_contain_text("simulated truth")
    assert len(app.drawn("evidence", "colour")) == len(app.drawn("truth", "colour")) == 4
    assert app.drawn("truths", "truth") == [0.4] * 4 + [0.5] * 2

    app.page.get_by_role("tab", name="Lineups").click()
    expect(app.page.get_by_role("radio", name="Panel 20")).to_be_visible()
