"""A bar for each panel of a lineup: how many observers picked it."""

from __future__ import annotations

from typing import Any

import numpy as np

from explorer.plots import style


class PicksPlot:
    def __init__(self, panels: int, observers: int, **options: Any) -> None:
        plot = self.figure = style.blank_figure(
            name="picks", x_range=(0.4, panels + 0.6), y_range=(0, observers), **options
        )
        plot.xaxis.axis_label, plot.yaxis.axis_label = "Panel", "Picks"
        plot.xaxis.ticker, plot.xgrid.visible = list(range(1, panels + 1)), False
        self._source = style.empty_source("x", "top")
        plot.vbar("x", 0.8, "top", source=self._source, color=style.PALETTE[0], name="bars")

    def show(self, counts: np.ndarray) -> None:
        self._source.data = {"x": list(range(1, len(counts) + 1)), "top": counts.tolist()}
