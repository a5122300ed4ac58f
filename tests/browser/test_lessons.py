"""Scenarios, links and lessons under --host, mostly by keyboard."""

import re

import pytest
from driver import Dashboard
from playwright.sync_api import expect
from serving import served_class


@pytest.fixture
def classroom():
    with served_class(4) as server:
        yield server


def test_a_scenario_is_handed_out_and_its_lesson_opened(classroom, page):
    teachers = classroom.process.stdout.readline().split()[-1]
    app = Dashboard(page).open(teachers)
    page.get_by_role("tab", name="State trace").press("ArrowLeft")
    page.keyboard.press("Enter")
    lesson = page.get_by_role("link", name="Open lesson 2").evaluate("link => link.href")
    app.button("Pins").press("Enter")
    expect(page.locator(".stx-strip")).to_contain_text("pin A lowest")
    page.get_by_role("slider", name="Subjects").last.press("ArrowRight")
    page.get_by_role("button", name="Conditions and order").press("Space")
    app.choose("Lowest", "A")
    expect(app.counts).to_contain_text("6 monotonic")
    drawn = app.drawn("points", "x")

    app.button("Share these settings").press("Enter")
    link = page.get_by_label("The link", exact=True).input_value()
    assert link.startswith(f"{classroom.url}#settings=1.")
    assert teachers.split("token=")[1] not in link
    expect(page).to_have_url(link)

    # As a student, to whom the link arrives cut short and then whole.
    page.goto("about:blank")
    page.context.clear_cookies()
    app.open(link[:-20])
    expect(page.locator(".stx-strip")).to_contain_text("damaged")
    page.goto(link)
    expect(app.slider("Subjects").locator(".widget-readout")).to_have_text("13")
    expect(app.counts).to_contain_text("6 monotonic")
    assert app.drawn("points", "x") == drawn

    page.goto(lesson)
    ring = page.locator(".stx-handles button").nth(1)
    miss = page.locator(".stx-exhibit [role=status]").first
    page.wait_for_selector(".stx-draggable .bokeh-view[data-paints]")
    ring.press("ArrowUp")
    expect(miss).to_contain_text("2.1 standard errors")
    frame = page.locator(".stx-handles").first.bounding_box()
    ring.hover()
    page.mouse.down()
    page.mouse.move(frame["x"] + 0.4 * frame["width"], frame["y"] + 0.7 * frame["height"], steps=3)
    page.mouse.up()
    expect(miss).to_contain_text("0.0 standard errors")
    expect(ring).to_have_accessible_name(re.compile("B, at 2 and 1.5"))
