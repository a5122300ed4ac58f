"""Whether a full fit reproduces the data."""

from __future__ import annotations

import ipywidgets as w

import stan_free_models as sfm
from explorer.panels.controls import row, set_visible
from explorer.report.checks import check_grids
from explorer.state import State, Store
from explorer.widgets.table import table_html


class ChecksPanel(w.VBox):
    """Hidden until the present settings have a full fit."""

    def __init__(self, store: Store) -> None:
        self.which = w.ToggleButtons(options=["Unconstrained fit", "Best order pair"])
        self.which.add_class("stx-segments")
        self.which.observe(lambda _: store.redraw(), "value")
        self._body = w.HTML()
        self._drawn: object = ()
        title = w.HTML("<h3>Does the model reproduce the data?</h3>")
        super().__init__([row("stx-card-head", title, self.which), self._body])
        self.add_class("stx-card").add_class("stx-checks")
        store.draw(self._show)

    def _show(self, state: State) -> None:
        result: sfm.Result | None = state.answer("fit")
        if (result, self.which.value) == self._drawn:
            return
        self._drawn = (result, self.which.value)
        set_visible(self, result)
        if result:
            grid = check_grids(result).get(self.which.value.lower())
            self._body.value = (
                table_html(grid, titled=False)
                if grid
                else '<p class="stx-note">This analysis was saved without predictive checks.</p>'
            )
