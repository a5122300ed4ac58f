"""Controls that the pages of the Lineups tab share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import ipywidgets as w
import pandas as pd

from explorer.panels.controls import column, row, set_visible
from explorer.plots.lineup import LOG_ALPHA_RANGE
from explorer.widgets.file_picker import FilePicker
from explorer.widgets.message import Message, hint
from stan_free_models import InputError, lineups
from stan_free_models.io.formats import Upload, open_tables
from stan_free_models.io.options import ReadOptions
from stan_free_models.io.reader import likely_tables
from stan_free_models.io.table import Table, from_frame

# Inline, so that a page looks right without the app's style sheets.
LOOK: dict[str, Any] = {"style": {"description_width": "92px"}, "layout": {"width": "auto"}}


def page(controls: Sequence[w.Widget], results: Sequence[w.Widget], width: int = 320) -> w.HBox:
    side, main = column("stx-lineup-side", *controls), column("stx-lineup-main", *results)
    side.layout = {"flex": f"0 0 {width}px", "padding": "0 14px 0 0"}
    main.layout = {"flex": "1 1 420px", "min_width": "0"}
    whole = row("stx-lineup-page", side, main)
    whole.layout = {"width": "100%", "flex_flow": "row wrap"}
    return whole


def menu(label: str, options: Any = (), **settings: Any) -> w.Dropdown:
    return w.Dropdown(description=label, options=options, **settings, **LOOK)


def column_options(table: Table, blank: str = "") -> list[tuple[str, str]]:
    return [(blank, "")] * bool(blank) + [(name, name) for name in table.columns]


def on_change(controls: Iterable[w.Widget], react: Callable[[], None]) -> None:
    for control in controls:
        control.observe(lambda _: react(), "value")


class DesignControls:
    """The size of a lineup, its alpha and the threshold."""

    def __init__(self, changed: Callable[[], None]) -> None:
        self.panels = w.IntSlider(20, min=2, max=100, description="Panels", **LOOK)
        self.targets = w.IntSlider(1, min=1, max=4, description="Targets", **LOOK)
        self.level = menu("Threshold", [0.1, 0.05, 0.01, 0.005, 0.001], value=0.05)
        self.alpha = w.FloatLogSlider(
            lineups.DEFAULT_ALPHA,
            min=LOG_ALPHA_RANGE[0],
            max=LOG_ALPHA_RANGE[1],
            # The page rounds every value to a step, typed ones too.
            step=0.0005,
            readout_format=".3r",
            description="α",
            **LOOK,
        )
        self.panels.observe(self._leave_a_null, "value")
        on_change((self.panels, self.targets, self.level, self.alpha), changed)

    @property
    def values(self) -> tuple[int, float, int, float]:
        """In the order that the library's functions take them."""
        return self.panels.value, self.alpha.value, self.targets.value, self.level.value

    def _leave_a_null(self, change: Any) -> None:
        self.targets.max = min(4, change.new - 1)


class TableChooser(w.VBox):
    """An upload, and its sheets. If a file cannot be read, the table before it stays."""

    def __init__(self, frame: pd.DataFrame, name: str, chosen: Callable[[Table], None]) -> None:
        self.table, self._chosen = from_frame(frame, name), chosen
        self._tables: dict[str, Table] = {}
        self._name, self._message = hint(name), Message()
        self._sheet = menu("Sheet")
        picker = FilePicker("Upload a file…", "", self.take_file, self._message.error)
        super().__init__([picker, self._message, self._name, self._sheet])
        set_visible(self._sheet, False)
        on_change([self._sheet], self._use_sheet)

    def take_file(self, name: str, content: bytes) -> None:
        try:
            tables = open_tables(Upload(name, content))
            likeliest = likely_tables(tables, ReadOptions())[0]
            tables[likeliest].require_rows()
        except InputError as error:
            self._message.error(str(error))
            return
        self._message.clear()
        self._tables = {}
        self._sheet.options, self._sheet.value = list(tables), likeliest
        self._tables = tables
        set_visible(self._sheet, len(tables) > 1)
        self._use_sheet()

    def _use_sheet(self) -> None:
        if self._tables:
            self.table = self._tables[self._sheet.value]
            self._name.value = hint(self.table.source).value
            self._chosen(self.table)
