"""A study's result: its reading in words, its charts, and its table."""

from __future__ import annotations

from html import escape

import ipywidgets as w

from explorer.panels.controls import column, row, set_visible
from explorer.panels.downloads import DownloadButton
from explorer.report.spreadsheet import results_csv
from explorer.state import Store
from explorer.studies.catalogue import STUDIES
from explorer.studies.charts import Chart
from explorer.studies.plot import chart_figure
from explorer.studies.state import StudiesState
from explorer.widgets.bokeh_view import BokehView
from explorer.widgets.message import Message
from stan_free_models.studies import StudyResult


class StudyResults(w.VBox):
    def __init__(self, store: Store[StudiesState], height: int = 360) -> None:
        self._store, self._height = store, height
        self._drawn: StudyResult | None = None
        self._error, self._reading, self._table = Message(), w.HTML(), w.HTML()
        self._error.add_class("stx-errors")
        self._charts = w.Box().add_class("stx-study-charts")
        downloads = [
            DownloadButton(lambda: self._file("table", ""), label="Table (CSV)"),
            DownloadButton(lambda: self._file("rows", "-rows"), label="Every analysis (CSV)"),
        ]
        head = row("stx-card-head", w.HTML("<h3>The numbers</h3>"), *downloads)
        self._body = column("stx-study-body", self._charts, column("stx-card", head, self._table))
        super().__init__([self._error, self._reading, self._body])
        self.add_class("stx-study-results")
        store.draw(self._show)

    def _show(self, state: StudiesState) -> None:
        result, entry = state.shown, STUDIES[state.chosen]
        self._error.error(state.error)
        self._reading.value = reading_html(state)
        set_visible(self._body, result)
        (self._body.remove_class if state.result else self._body.add_class)("stx-stale")
        if result and result is not self._drawn:
            self._drawn, old = result, self._charts.children
            self._charts.children = [self._card(chart) for chart in entry.charts(result)]
            table = entry.table(result).readable().to_html(index=False, border=0)
            self._table.value = f'<div class="stx-scroll" tabindex="0">{table}</div>'
            for card in old:
                for widget in (*card.children, card):
                    widget.close()

    def _card(self, chart: Chart) -> w.VBox:
        note = " ".join(["Bars are 95% intervals."] * ("low" in chart.marks) + [chart.note])
        return column(
            "stx-card",
            w.HTML(f"<h3>{escape(chart.title)}</h3>"),
            BokehView(chart_figure(chart, self._height)),
            w.HTML(f'<div class="stx-note">{escape(note)}</div>'),
        )

    def _file(self, part: str, suffix: str) -> tuple[str, bytes] | None:
        state = self._store.state
        if state.shown is None:
            return None
        return f"{state.chosen}{suffix}.csv", results_csv(getattr(state.shown, part))


def reading_html(state: StudiesState) -> str:
    entry, result = STUDIES[state.chosen], state.shown
    tags = {"": entry.title}
    if result is None:
        here = state.running and state.running.request == state.prepared.request
        stage, headline = "waiting", entry.summary
        step = "The study is running." if here else "Check the settings, and run the study."
        detail = f"{entry.about} {step}"
    else:
        stage = "done" if state.result else "stale"
        headline, detail = result.headline, " ".join(result.reasons)
    if stage == "stale":
        tags["stx-tag-stage"] = "Out of date: the settings have changed"
    model = getattr(result and result.study, "model", state.source.model)
    if entry.source != "model" or model.data.simulation:
        tags["stx-tag-simulated"] = "Simulated data"
    spans = "".join(f'<span class="stx-tag {name}">{text}</span>' for name, text in tags.items())
    return (
        f'<div class="stx-study-reading" data-stage="{stage}" role="status">'
        f'<div class="stx-tags">{spans}</div>'
        f"<h2>{escape(headline)}</h2><p>{escape(detail)}</p></div>"
    )
