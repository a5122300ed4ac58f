"""The choices that turn a table into a lineup."""

from __future__ import annotations

from collections.abc import Callable

import ipywidgets as w
import numpy as np
import pandas as pd

from explorer.panels.controls import set_visible
from explorer.panels.lineup_controls import LOOK, TableChooser, column_options, menu, on_change
from explorer.widgets.message import hint
from stan_free_models import InputError, lineups
from stan_free_models.io.table import Table
from stan_free_models.lineups.columns import holds_numbers
from stan_free_models.lineups.lineup import ONE_COLUMN_PLOTS, PANEL
from stan_free_models.lineups.making import NULLS_FOR

_PLOTS = {
    "Scatter": "scatter",
    "Box plots": "box",
    "Histogram": "histogram",
    "Normal Q-Q": "qq",
    "Residuals": "residual",
}
_NULLS = {"permutation": "Shuffle y", "residuals": "Linear model"}
_DECIMALS = {"From the file": "", "Point: 1.5": ".", "Comma: 1,5": ","}
_GUESSED_FROM = 30  # Columns.


def example_table() -> pd.DataFrame:
    """Simulated scores that rise with practice, level off, and have a long upper tail."""
    rng = np.random.default_rng(3)
    hours, group = rng.uniform(0, 10, 90).round(1), rng.integers(3, size=90)
    score = 40 + 12 * np.sqrt(hours) + 4 * group + rng.gamma(3, 7, 90)
    method = np.array(["Reading", "Recall", "Teaching"])[group]
    return pd.DataFrame({"hours": hours, "score": score.round(1), "method": method})


class TableForm(w.VBox):
    """A table with a `.sample` column is a finished lineup, and needs only its targets."""

    def __init__(self, frame: pd.DataFrame | None, changed: Callable[[], None]) -> None:
        name = "Simulated scores" if frame is None else "Your table"
        self.file = TableChooser(example_table() if frame is None else frame, name, self._guess)
        self._changed = changed
        self._plot, self._null = menu("Plot", _PLOTS), menu("Null data")
        self._x, self._y, self._colour = menu("x (across)"), menu("y (up)"), menu("Colour")
        self._predictors = w.SelectMultiple(description="Predictors", rows=3, **LOOK)
        self._decimal = menu("Decimal mark", _DECIMALS)
        # Dots, because the page may be on a projector.
        self._targets = w.Password(description="Target", placeholder="8, or 0 for none", **LOOK)
        self._finished = hint("This is a finished lineup. Type the panel of each target.")
        super().__init__(
            [
                *(self.file, self._plot, self._x, self._y, self._colour, self._null),
                *(self._predictors, self._decimal, self._finished, self._targets),
            ]
        )
        on_change([self._plot], self._suit_plot)
        on_change([self._null], self._show_relevant)
        self._guess(self.file.table, tell=False)

    @property
    def is_finished(self) -> bool:
        return bool(self.file.table.find(PANEL))

    def lineup(self, panels: int, rorschach: bool) -> lineups.Lineup:
        plot, table, decimal = self._plot.value, self.file.table, self._decimal.value or None
        x, colour = (
            control.value or None if _is_shown(control) else None
            for control in (self._x, self._colour)
        )
        roles = (plot, x, self._y.value, colour)
        if not self.is_finished:
            predictors = self._predictors.value if _is_shown(self._predictors) else ()
            null = self._null.value
            return lineups.make(table, *roles, null, predictors, panels, rorschach, decimal=decimal)
        typed = [panel for row in lineups.parse_counts(self._targets.value) for panel in row]
        if not typed:
            raise InputError("The file does not say where the target is. Type its panel, or 0.")
        targets = [panel for panel in typed if panel]
        made = lineups.read_lineup(table, *roles, targets=targets, decimal=decimal)
        self._targets.value = ""
        return made

    def _guess(self, table: Table, tell: bool = True) -> None:
        self._x.options, self._y.options = column_options(table, "None"), column_options(table)
        self._colour.options = column_options(table, "None")
        self._colour.value, self._predictors.options = "", table.columns
        self._suit_plot()
        if tell:
            self._changed()

    def _suit_plot(self) -> None:
        plot, table = self._plot.value, self.file.table
        self._null.options = [(_NULLS.get(n, f"Fitted {n}"), n) for n in NULLS_FOR[plot]]
        self._null.index = 0
        x, y = likely_columns(table, plot)
        self._x.value, self._y.value = x, y or self._y.value
        self._show_relevant()

    def _show_relevant(self) -> None:
        plot, finished = self._plot.value, self.is_finished
        for control, relevant in (
            (self._x, plot not in ONE_COLUMN_PLOTS),
            (self._colour, plot in ("scatter", "residual")),
            (self._null, not finished),
            (self._predictors, self._null.value == "residuals" and not finished),
            (self._decimal, not self.file.table.typed),
            (self._finished, finished),
            (self._targets, finished),
        ):
            set_visible(control, relevant)


def likely_columns(table: Table, plot: str) -> tuple[str, str]:
    """An x and a y that suit the plot, or "" where there is none."""
    unique = table.frame.columns.drop_duplicates(keep=False)[:_GUESSED_FROM]
    names = [name for name in unique if name not in table.find(PANEL)]
    try:
        few = [name for name in names if 1 < table.text(name).nunique() <= 10]
        numeric = sorted((n for n in names if holds_numbers(table, n)), key=few.__contains__)
    except InputError:
        return "", ""
    graded = [name for name in numeric if name not in few]
    y = graded[1] if len(graded) > 1 else next(iter(numeric), "")
    return next((name for name in (few if plot == "box" else numeric) if name != y), ""), y


def _is_shown(control: w.DOMWidget) -> bool:
    return control.layout.display != "none"
