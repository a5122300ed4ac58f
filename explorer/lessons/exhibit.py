"""The frame round each thing that a lesson lets you move."""

from collections.abc import Callable, Sequence
from html import escape

import ipywidgets as w

from explorer.panels.controls import column, row
from explorer.widgets.page import with_fittings

PLOT_HEIGHT = 350


class Exhibit(w.VBox):
    """Controls on the left and results on the right, as in the dashboard. Either may be absent."""

    def __init__(self, controls: Sequence[w.Widget], results: Sequence[w.Widget]) -> None:
        sides = {"stx-side": controls, "stx-results": results}
        body = row("stx-main", *(column(name, *parts) for name, parts in sides.items() if parts))
        super().__init__(with_fittings(body))
        self.add_class("stx").add_class("stx-exhibit")


class Reading(w.HTML):
    """What the exhibit now shows, in a sentence or two."""

    def __init__(self) -> None:
        super().__init__()
        self.add_class("stx-card")

    def say(self, headline: str, detail: str) -> None:
        self.value = f'<div role="status"><h3>{escape(headline)}</h3>{escape(detail)}</div>'


def card(title: str, *parts: w.Widget) -> w.VBox:
    return column("stx-card", w.HTML(f"<h3>{escape(title)}</h3>"), *parts)


def start_again(reset: Callable[[], object]) -> w.Button:
    button = w.Button(description="Start again", tooltip="Put these controls back as they were")
    button.on_click(lambda _: reset())
    return button.add_class("stx-again")


def wired(redraw: Callable[[], None], *controls: w.ValueWidget) -> w.Button:
    """Redraw now, and whenever a control moves. The button returned puts them all back."""
    opening = [control.value for control in controls]

    def reset() -> None:
        for control, value in zip(controls, opening, strict=True):
            control.value = value

    for control in controls:
        control.observe(lambda _: redraw(), "value")
    redraw()
    return start_again(reset)
