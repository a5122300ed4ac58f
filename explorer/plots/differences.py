"""A mark an experiment: the difference between two conditions, on each measure."""

from __future__ import annotations

from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource

from explorer.plots import style

_REACH = 6.5


class DifferencesPlot:
    """The two corners where the differences clearly oppose each other are shaded."""

    def __init__(self, names: tuple[str, str], margin: float, **options: Any) -> None:
        span = (-_REACH, _REACH)
        plot = self.figure = style.blank_figure(
            name="differences", x_range=span, y_range=span, **options
        )
        plot.xaxis.axis_label, plot.yaxis.axis_label = names
        low, high = [-_REACH, margin], [-margin, _REACH]
        plot.quad(
            left=low, right=high, bottom=low[::-1], top=high[::-1], color=style.NON_MONOTONIC,
            alpha=0.12,
        )  # fmt: skip
        plot.multi_line([span, (0, 0)], [(0, 0), span], color=style.MUTED)
        corners = {"x": [0.2 - _REACH, _REACH - 0.2], "y": [_REACH - 0.2, 0.2 - _REACH]}
        plot.text(
            source=ColumnDataSource({**corners, "anchor": ["top_left", "bottom_right"]}),
            text={"value": "clear crossing"},
            anchor={"field": "anchor"},
            text_color=style.NON_MONOTONIC,
            text_font={"value": style.FONT},
            text_font_size="13px",
        )
        self._source = style.empty_source("x", "y")
        plot.scatter(source=self._source, color=style.PALETTE[0], alpha=0.5, size=5, name="repeats")

    def show(self, differences: np.ndarray) -> None:
        self._source.data = dict(zip("xy", differences.T.round(2).tolist(), strict=True))
