"""Alpha by study."""

from __future__ import annotations

from typing import Any

import pandas as pd
from bokeh.models import FixedTicker, PlainText, Range1d

from explorer.plots import style
from explorer.plots.lineup import alpha_figure, on_axis
from stan_free_models.lineups.wording import describe_alpha

MAX_ROWS = 40
_LONGEST_LABEL = 36


def group_rows(table: pd.DataFrame) -> style.Rows:
    """A row of `Picks.alpha_table` a mark, from the top down. The pooled row is always kept."""
    estimated = table.dropna(subset="alpha").to_dict("records")
    return [
        {
            **{name: on_axis(row[name]) for name in ("alpha", "low", "high", "plug_in")},
            "y": -place,
            "title": row["group"],
            "detail": "α = {} (95% interval {} to {})\nplug-in estimate: {}".format(
                *(describe_alpha(row[name]) for name in ("alpha", "low", "high", "plug_in"))
            ),
        }
        for place, row in enumerate(estimated[:-1][: MAX_ROWS - 1] + estimated[-1:])
    ]


class AlphaByGroupPlot:
    """`AlphaByGroupPlot().show(picks.alpha_table()).figure`; `show` updates in place."""

    def __init__(self, **options: Any) -> None:
        plot = self.figure = alpha_figure(
            **{"height": 200, **options},
            y_range=Range1d(start=-1, end=1),
            x_axis_label="α   (● estimate and its 95% interval;   ✕ the talk's plug-in estimate)",
        )
        marks = self._marks = style.empty_source(
            "y", "alpha", "low", "high", "plug_in", "title", "detail"
        )
        colour = style.PALETTE[0]
        plot.segment("low", "y", "high", "y", source=marks, color=colour, line_width=2.5)
        plot.scatter("plug_in", "y", source=marks, marker="x", size=10, color=style.INK)
        points = plot.scatter("alpha", "y", source=marks, size=9, color=colour, name="alphas")
        style.add_hover(plot, points)

    def show(self, table: pd.DataFrame) -> AlphaByGroupPlot:
        rows, plot = group_rows(table), self.figure
        style.fill(self._marks, rows)
        plot.yaxis.ticker = FixedTicker(ticks=[row["y"] for row in rows])
        plot.yaxis.major_label_overrides = {
            row["y"]: PlainText(text=row["title"][:_LONGEST_LABEL]) for row in rows
        }
        plot.y_range.update(start=-len(rows) - 0.2, end=0.6)
        plot.height = 110 + 20 * len(rows)
        return self
