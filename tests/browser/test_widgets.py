"""The general widgets, alone on a served page."""

import hashlib
import random

from playwright.sync_api import expect

PAGE = """
import hashlib
import ipywidgets as w
from bokeh.events import Tap
from bokeh.plotting import figure
from explorer.widgets.bokeh_view import BokehView
from explorer.widgets.file_picker import FilePicker
from explorer.widgets.message import Message

said = Message()
plot = figure(height=200, sizing_mode="stretch_width", x_range=(0, 1), y_range=(0, 1), tools="")
dots = plot.scatter([0.5], [0.5], name="dots")

def tapped(event):
    dots.data_source.data = {"x": [0.1, 0.2], "y": [0.3, 0.4]}
    said.show("<b>tapped</b>")

plot.on_event(Tap, tapped)
digest = lambda name, content: said.show(f"{name} {hashlib.sha256(content).hexdigest()}")
picker = FilePicker("Choose", "", digest, said.error, max_bytes=12 * 2**20)
w.VBox([BokehView(plot), picker, said])
"""
CHANGED_JUST_AFTER_THE_PAGE_ASKS = """
import ipywidgets as w
from explorer.widgets.page import with_fittings

answer, send_states = w.HTML("waiting").add_class("answer"), w.Widget._handle_control_comm_msg

def send_then_change(message):
    send_states(message)
    answer.value = "arrived"

w.Widget._handle_control_comm_msg = send_then_change
w.VBox(with_fittings(w.VBox([answer])))
"""
DOTS = "Array.from(Bokeh.documents[0].get_model_by_name('dots').data_source.data.x)"


def test_taps_patches_and_files_cross_between_page_and_kernel(serve_code, page, tmp_path):
    page.goto(serve_code(PAGE))
    said = page.locator(".stx-notice")

    page.locator(".bokeh-view[data-paints]").click()
    expect(said).to_have_text("<b>tapped</b>")
    assert page.evaluate(DOTS) == [0.1, 0.2]

    # Larger than the 10 MiB that a Jupyter server takes in one message.
    for name, size in [("large.csv", 11 * 2**20), ("empty.csv", 0)]:
        content = random.Random(0).randbytes(size)
        (tmp_path / name).write_bytes(content)
        expect(page.get_by_role("button", name="Choose")).to_be_enabled()
        page.set_input_files("input[type=file]", tmp_path / name)
        expect(said).to_have_text(f"{name} {hashlib.sha256(content).hexdigest()}")

    (tmp_path / "huge.csv").write_bytes(bytes(13 * 2**20))
    page.set_input_files("input[type=file]", tmp_path / "huge.csv")
    expect(said).to_contain_text("huge.csv is 13.0 MB, and the limit is 12 MB")


def test_a_change_made_while_the_page_is_being_built_is_shown(serve_code, page):
    page.goto(serve_code(CHANGED_JUST_AFTER_THE_PAGE_ASKS))
    expect(page.locator(".answer")).to_have_text("arrived", timeout=60_000)
