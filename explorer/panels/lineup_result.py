"""What the picks of one lineup show: the p-value, alpha, and how the one depends on the other."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from typing import Any

import ipywidgets as w
from numpy.typing import ArrayLike

from explorer.panels.controls import set_visible
from explorer.plots.lineup import LineupPlot
from explorer.widgets.bokeh_view import BokehView
from stan_free_models import lineups


class LineupResult(w.VBox):
    """`evaluation` hands back the library's object for what is shown. `height` is the plot's."""

    def __init__(self, height: int = 280) -> None:
        self.evaluation: lineups.Evaluation | None = None
        self._outcome = w.HTML()
        self._plot = LineupPlot(height=height)
        self._view = BokehView(self._plot.figure)
        super().__init__([self._outcome, self._view], layout={"width": "100%"})
        self.clear()

    def show(self, lineup: lineups.Lineup, counts: ArrayLike, other_nulls: Any = ()) -> None:
        """`counts` has the picks of each panel. `other_nulls` has those of Rorschach rounds like
        this one, a row each, which sharpen alpha. Only `lineup.targets` is read.
        """
        found = lineups.evaluate(counts, lineup.targets, other_nulls=other_nulls)
        if not found.counts.any():
            self.clear()
            self._outcome.value = outcome_html("There are no picks, and so no p-value.", ())
            return
        self.evaluation = found
        self._outcome.value = outcome_html(found.headline, found.reasons)
        set_visible(self._view, found.test)
        if found.test:
            with self._view.hold():
                self._plot.show(found.test, found.estimate)

    def clear(self) -> None:
        self.evaluation, self._outcome.value = None, ""
        set_visible(self._view, False)


def outcome_html(headline: str, reasons: Iterable[str]) -> str:
    return (
        '<div class="stx-lineup-outcome" role="status" style="line-height:1.4;padding:6px 0">'
        f'<div style="font-size:18px;font-weight:600">{escape(headline)}</div>'
        f"{'<br>'.join(map(escape, reasons))}</div>"
    )
