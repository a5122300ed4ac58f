"""What alpha does to a lineup: how picks cluster, how many it takes, and the power of a class."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from bokeh.core.properties import value
from bokeh.models import FixedTicker, NumeralTickFormatter, Range1d

from explorer.plots import style
from explorer.plots.lineup import ALPHAS, add_label, add_rule, alpha_figure, on_axis
from stan_free_models import lineups
from stan_free_models.lineups.wording import describe_alpha

COMPARED_ALPHAS = (0.01, 0.1, 1, 10, 1000)
_SIMULATED, _DRAWN = 400, 25
_FACET = 0.86  # Of the step from one alpha to the next.
_BLUE, _RED = style.PALETTE[0], style.PALETTE[3]


def sorted_picks(evaluations: int, panels: int, alpha: float) -> np.ndarray:
    """Simulated null lineups, a row each, from the most picked panel to the least."""
    return -np.sort(-lineups.simulate_picks(evaluations, panels, alpha, _SIMULATED))


class SortedPicksPlot:
    """The talk's "What does alpha mean?", as facets of one figure. The first is the chosen one."""

    def __init__(self, **options: Any) -> None:
        facets = len(COMPARED_ALPHAS) + 1
        plot = self.figure = style.blank_figure(
            **{"height": 280, **options},
            x_range=Range1d(start=-0.06, end=facets - 0.08),
            y_range=Range1d(start=0, end=1),
            x_axis_label="Null panels, from most to least picked (thin: simulated; thick: mean)",
            y_axis_label="Picks",
        )
        plot.xgrid.visible = False
        plot.xaxis.ticker = FixedTicker(ticks=[])
        self._lines = style.empty_source("xs", "ys", "colour")
        self._means = style.empty_source("xs", "ys", "colour", "title", "detail")
        self._titles = style.empty_source("x", "y", "text", "colour")
        plot.multi_line(source=self._lines, color="colour", alpha=0.18)
        means = plot.multi_line(source=self._means, color="colour", line_width=3, name="sorted")
        font: dict[str, Any] = {"text_font": value(style.FONT), "text_font_size": "13px"}
        plot.text(source=self._titles, color="colour", text_align="center", **font)
        style.add_hover(plot, means)

    def show(self, evaluations: int, panels: int, alpha: float) -> SortedPicksPlot:
        lines, means, titles = [], [], []
        for facet, each in enumerate((alpha, *COMPARED_ALPHAS)):
            picks = sorted_picks(evaluations, panels, each)
            xs = (facet + np.linspace(0, _FACET, panels)).round(3).tolist()
            title = f"{'your ' * (not facet)}α = {describe_alpha(each)}"
            mark = {"xs": xs, "colour": style.MUTED if facet else _BLUE, "title": title}
            lines += [{**mark, "ys": row} for row in picks[:_DRAWN].tolist()]
            detail = f"The most picked panel draws {picks[:, 0].mean():.1f} on average."
            means.append({**mark, "ys": picks.mean(axis=0).tolist(), "detail": detail})
            titles.append({**mark, "x": facet + _FACET / 2, "y": 1.03 * evaluations, "text": title})
        for source, rows in ((self._lines, lines), (self._means, means), (self._titles, titles)):
            style.fill(source, rows)
        self.figure.y_range.update(start=-0.02 * evaluations, end=1.15 * evaluations)
        return self


class PicksNeededPlot:
    def __init__(self, **options: Any) -> None:
        plot = self.figure = alpha_figure(
            **{"height": 280, "x_axis_label": "α", **options},
            y_range=Range1d(start=0, end=1),
            y_axis_label="Picks of the target needed",
        )
        self._curve, self._chosen = (style.empty_source("x", "y", "title", "detail") for _ in "ab")
        curve = plot.line(source=self._curve, color=_BLUE, line_width=3, name="picks needed")
        _add_marker(plot, self._chosen)
        self._note = add_label(plot, style.MUTED, x=ALPHAS[-1], y=0, text_align="right")
        style.add_hover(plot, curve)

    def show(
        self, evaluations: int, panels: int, alpha: float, targets: int = 1, level: float = 0.05
    ) -> PicksNeededPlot:
        alphas = np.append(ALPHAS, on_axis(alpha))
        needed = lineups.picks_needed(evaluations, panels, alphas, targets, level)
        rows = [
            {"x": x, "y": y, "title": f"{y:.0f} picks", "detail": f"at α = {describe_alpha(x)}"}
            for x, y in zip(alphas, needed, strict=True)
        ]
        for source, part in ((self._curve, rows[:-1]), (self._chosen, rows[-1:])):
            style.fill(source, [row for row in part if math.isfinite(row["y"])])
        self.figure.y_range.update(end=1.12 * evaluations)
        impossible = "Where there is no line, even all the picks would not do."
        self._note.update(y=evaluations, text=impossible * bool(np.isinf(needed).any()))
        return self


class PowerPlot:
    def __init__(self, **options: Any) -> None:
        plot = self.figure = style.blank_figure(
            **{"height": 280, "min_border_right": 20, **options},
            x_range=Range1d(start=0, end=1),
            y_range=Range1d(start=-0.02, end=1.04),
            x_axis_label="Observers",
            y_axis_label="Chance of a significant result",
        )
        plot.yaxis.formatter = NumeralTickFormatter(format="0%")
        self._curve, self._chosen = (style.empty_source("x", "y", "title", "detail") for _ in "ab")
        add_rule(plot, _RED, line_dash="dashed").location = 0.8
        curve = plot.line(source=self._curve, color=_BLUE, line_width=2, name="power")
        _add_marker(plot, self._chosen)
        style.add_hover(plot, curve)

    def show(self, evaluations: int, chance: float, *design: Any) -> PowerPlot:
        """`design` is the panels, alpha, targets and level, as for `lineups.power`."""
        most = max(60, 2 * evaluations)
        observers = np.append(np.unique(np.linspace(1, most, 120).round()), evaluations)
        rows = [
            {"x": x, "y": y, "title": f"{y:.0%}", "detail": f"with {x:.0f} observers"}
            for x, y in zip(observers, lineups.power(observers, chance, *design), strict=True)
        ]
        style.fill(self._curve, rows[:-1])
        style.fill(self._chosen, rows[-1:])
        self.figure.x_range.update(end=most)
        return self


def _add_marker(plot: Any, source: Any) -> None:
    plot.scatter(source=source, size=13, color=_BLUE, line_color="white", line_width=2)
