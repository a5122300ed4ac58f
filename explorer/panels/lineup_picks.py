"""The picks of a whole study: alpha by group, and a p-value for each lineup."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from html import escape

import ipywidgets as w
import numpy as np
import pandas as pd

from explorer.panels.controls import heading, set_visible, switch
from explorer.panels.downloads import DownloadButton
from explorer.panels.lineup_controls import (
    LOOK,
    TableChooser,
    column_options,
    menu,
    on_change,
    page,
)
from explorer.plots.lineup_groups import MAX_ROWS, AlphaByGroupPlot
from explorer.report.lineup_tables import alpha_table, p_value_table
from explorer.report.spreadsheet import results_csv
from explorer.report.tables import Table as Worded
from explorer.widgets.bokeh_view import BokehView
from explorer.widgets.message import Message, hint
from stan_free_models import InputError, lineups
from stan_free_models.io.table import Table
from stan_free_models.lineups.checks import MAX_PANELS
from stan_free_models.lineups.picks_roles import find_roles

_ROLES = {
    "lineup": ("Lineup", "None: there is one"),
    "panel": ("Panel picked", "Choose…"),
    "count": ("Its picks", "None: a row a response"),
    "observer": ("Observer", "None: one a row"),
    "target": ("Target", "Choose…"),
    "group": ("α by", "None: one α for all"),
}
_SHOWN_LINEUPS = 200


def example_picks() -> pd.DataFrame:
    """Simulated null lineups from three known alphas, a row a panel."""
    lineup, panel = np.divmod(np.arange(12 * 20), 20)
    return pd.concat(
        pd.DataFrame(
            {
                "study": f"Simulated, α = {alpha}",
                "lineup": lineup + 1,
                "target": 7 * lineup % 20 + 1,
                "panel": panel + 1,
                "picks": lineups.simulate_picks(30, 20, alpha, 12, random_seed=seed).ravel(),
            }
        )
        for seed, alpha in enumerate((0.07, 0.5, 3))
    )


class PicksPanel(w.VBox):
    """Opens on `frame`, or else on simulated picks. `picks` is the library's object, if read."""

    def __init__(self, frame: pd.DataFrame | None = None) -> None:
        self.picks: lineups.Picks | None = None
        name = "Simulated picks of null lineups" if frame is None else "Your table"
        self.file = TableChooser(example_picks() if frame is None else frame, name, self._guess)
        self._roles = {role: menu(label) for role, (label, _) in _ROLES.items()}
        self._panels = w.BoundedIntText(0, max=MAX_PANELS, description="Panels", **LOOK)
        self._rorschach = switch("These lineups have no targets")
        self._pooled = switch("Test with the α of all groups together")
        self._message, self._alphas, self._tests = Message(), w.HTML(), w.HTML()
        self._plot = AlphaByGroupPlot()
        self._view = BokehView(self._plot.figure)
        self._tables: dict[str, Worded] = {}
        self._downloads = [
            DownloadButton(self._file(name), label=label, explanation="CSV")
            for name, label in (("alpha", "Download α by group"), ("p-values", "Download p-values"))
        ]
        self._guessing = False
        controls = [
            heading("The picks"),
            hint("A row a panel with its count, or a row a response. A response may list several."),
            self.file,
            heading("Columns"),
            *self._roles.values(),
            self._panels,
            hint("With 0, as many panels as the file states or lists, or else 20."),
            *(self._rorschach, self._pooled, *self._downloads),
        ]
        super().__init__([page(controls, [self._message, self._view, self._alphas, self._tests])])
        on_change((*self._roles.values(), self._panels, self._rorschach, self._pooled), self._read)
        self._guess(self.file.table)

    def _guess(self, table: Table) -> None:
        found, self._guessing = find_roles(table), True
        for role, control in self._roles.items():
            control.options = column_options(table, _ROLES[role][1])
            control.value = found.get(role, "")
        self._panels.value, self._rorschach.value, self._guessing = 0, False, False
        self._read()

    def _read(self) -> None:
        if self._guessing:
            return
        self.picks, self._tables = None, {}
        try:
            picks = lineups.read_picks(
                self.file.table,
                **{role: control.value for role, control in self._roles.items()},
                panels=self._panels.value or None,
                rorschach=self._rorschach.value,
            )
            tests = p_value_table(picks, pooled=self._pooled.value)
            self.picks, self._tables = picks, {"alpha": alpha_table(picks), "p-values": tests}
        except InputError as error:
            self._message.error(str(error))
        self._draw()

    def _draw(self) -> None:
        self._alphas.value = self._tests.value = ""
        for button in self._downloads:
            button.disabled = self.picks is None
        alphas = self._tables.get("alpha")
        set_visible(self._view, alphas and alphas.frame["alpha"].notna().any())
        if self.picks and alphas:
            self._message.show(" ".join(self.picks.notes))
            with self._view.hold():
                self._plot.show(alphas.frame)
            self._alphas.value = _table_html(alphas, MAX_ROWS)
            self._tests.value = _table_html(self._tables["p-values"], _SHOWN_LINEUPS)

    def _file(self, name: str) -> Callable[[], tuple[str, bytes] | None]:
        def make() -> tuple[str, bytes] | None:
            table = self._tables.get(name)
            return (f"lineup-{name}.csv", results_csv(table.frame)) if table else None

        return make


def _table_html(table: Worded, most: int) -> str:
    if table.frame.empty:
        return ""
    rows = replace(table, frame=table.frame.head(most)).readable()
    more = f" The first {most} rows are shown; the download has all." * (len(table.frame) > most)
    return (
        f'<p class="stx-lineup-caption"><b>{table.title}.</b> {escape(table.note)}{more}</p>'
        f'<div class="stx-lineup-table" tabindex="0">{rows.to_html(index=False, border=0)}</div>'
    )
