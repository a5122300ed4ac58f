"""Make a lineup, of the state trace or of any table, and hand it to the stage beside it."""

from __future__ import annotations

import ipywidgets as w
import pandas as pd

from explorer.panels.controls import folded, set_visible
from explorer.panels.downloads import DownloadButton
from explorer.panels.lineup_controls import menu, on_change, page
from explorer.panels.lineup_table_form import TableForm
from explorer.panels.round import RoundPanel
from explorer.plots.lineup_svg import sheet_svg
from explorer.report.spreadsheet import csv_text
from explorer.state import State, Store
from explorer.widgets.message import Message, hint
from stan_free_models import InputError, lineups

_SOURCES = {"The state trace": "trace", "A table": "table"}
_TARGETS = {"One: the real data": 1, "Two: also a crossing fit": 2, "None: a Rorschach": 0}
_STALE = "The state trace has changed since this lineup was made. Press New lineup."


class LineupMaker(w.VBox):
    """Opens on a lineup of `frame`, or else of the state trace in `store`, or else of an example.

    `lineup` is the latest that was made. It stays in the kernel: no widget holds its targets, and
    none is ever made from a seed.
    """

    def __init__(self, store: Store | None = None, frame: pd.DataFrame | None = None) -> None:
        self.lineup: lineups.Lineup | None = None
        self.stage, self._store = RoundPanel(), store
        self._waiting, self._made_from = False, ""
        self._source = menu("Data", _SOURCES, value="trace" if frame is None else "table")
        self._targets = menu("Targets", _TARGETS)
        self._panels = menu("Panels", [6, 9, 12, 16, 20, 25, 30], value=20)
        self.form = TableForm(frame, self._show_relevant)
        self._about = hint(
            "The data and pins are those of the State trace tab. "
            "Anyone who has seen that plot can recognise it here."
        )
        self.message, self._null = Message(), w.HTML()
        new = w.Button(description="New lineup", button_style="primary", layout={"width": "auto"})
        new.on_click(lambda _: self.make())
        self._files = folded(
            "Download this lineup",
            DownloadButton(self._sheet, label="Picture (SVG)", explanation="To print or project"),
            DownloadButton(self._data, label="Data (CSV)", explanation="In nullabor's layout"),
            hint("Neither file says where the target is. Reveal it here, and note it down."),
        )
        controls = [self._source, self._about, self.form, self._targets, self._panels, new]
        controls += [self.message, self._null, self._files]
        super().__init__([page(controls, [self.stage], width=290)])
        on_change([self._source], self._show_relevant)
        self._show_relevant()
        self.make()
        if store:
            store.draw(self._follow)

    def make(self) -> None:
        self._waiting = False
        try:
            if self._source.value == "trace":
                self._make_trace()
            else:
                self._offer(self.form.lineup(self._panels.value, not self._targets.value))
        except InputError as error:
            self.message.error(str(error))
        set_visible(self._files, self.lineup)

    def _make_trace(self) -> None:
        state = self._store.state if self._store else State.opening()
        if problem := state.problem or state.failure("preview"):
            raise InputError(f"The State trace tab has a problem to correct first. {problem}")
        evidence = state.evidence
        analysis = evidence.value if evidence and not evidence.out_of_date else None
        if self._store and analysis is None:
            # Its worker fits the model, since a preview may need JAX, which a kernel must not load.
            self._waiting = True
            self.message.show("Waiting for the preview of the state trace…")
            return
        made = lineups.state_trace(analysis or state.model, self._targets.value, self._panels.value)
        self._offer(made, state.model.key)

    def _offer(self, lineup: lineups.Lineup, made_from: str = "") -> None:
        self.lineup, self._made_from = lineup, made_from
        self.message.show(" ".join(lineup.notes))
        self._null.value = hint(lineup.null).value
        self.stage.offer(lineup)

    def _follow(self, state: State) -> None:
        if self._waiting:
            self.make()
        elif self._made_from and self.message.text in ("", _STALE):
            self.message.warning(_STALE * (state.model.key != self._made_from))

    def _show_relevant(self) -> None:
        is_trace = self._source.value == "trace"
        self._waiting &= is_trace
        chosen = self._targets.value
        options = {label: count for label, count in _TARGETS.items() if is_trace or count < 2}
        self._targets.options = options
        self._targets.value = chosen if chosen in options.values() else 1
        set_visible(self._about, is_trace)
        set_visible(self.form, not is_trace)
        for control in (self._targets, self._panels):
            set_visible(control, is_trace or not self.form.is_finished)

    def _sheet(self) -> tuple[str, bytes] | None:
        return ("lineup.svg", sheet_svg(self.lineup).encode()) if self.lineup else None

    def _data(self) -> tuple[str, bytes] | None:
        return ("lineup.csv", csv_text(self.lineup.data).encode()) if self.lineup else None
