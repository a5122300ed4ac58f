"""What pointing at the plots would tell, as text for a keyboard or a screen reader."""

from html import escape

import ipywidgets as w

from explorer.panels.controls import folded
from explorer.plots.correlations import correlation_rows
from explorer.plots.style import Rows
from explorer.plots.subjects import crossing_bars, log_odds_bars
from explorer.plots.trace_values import observed_trace
from explorer.state import State, Store


class NumbersPanel(w.VBox):
    def __init__(self, store: Store) -> None:
        self._text = w.HTML()
        self.fold = folded("The plots’ numbers", self._text)
        self.fold.observe(lambda _: store.redraw(), "selected_index")
        super().__init__([self.fold])
        self.add_class("stx-card").add_class("stx-numbers")
        store.draw(self._show)

    def _show(self, state: State) -> None:
        if self.fold.selected_index is not None:
            self._text.value = numbers_html(state)


def numbers_html(state: State) -> str:
    data, evidence = state.model.data, state.evidence
    tables = {
        "Observed means, with 95% intervals": observed_trace(data).points,
        "Correlations": correlation_rows(data, state.posterior),
    }
    if evidence and not evidence.out_of_date:
        odds = log_odds_bars(evidence.value) if evidence.stage == "fit" else None
        if bars := odds or crossing_bars(evidence.value):
            tables["Subjects"] = bars.rows
    body = "".join(_table(caption, rows) for caption, rows in tables.items() if rows)
    return f'<div class="stx-scroll">{body}</div>'


def _table(caption: str, rows: Rows) -> str:
    lines = (
        f'<tr><th scope="row">{escape(row["title"])}</th>'
        + "".join(f"<td>{escape(part)}</td>" for part in row["detail"].splitlines())
        + "</tr>"
        for row in rows
    )
    return f"<table><caption>{caption}</caption>{''.join(lines)}</table>"
