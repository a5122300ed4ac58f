"""A study's chart in Bokeh. Series differ in marker and dash as well as colour."""

from __future__ import annotations

from itertools import cycle
from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, FixedTicker, PlainText, Range1d
from bokeh.models.annotations.geometry import Span
from bokeh.models.annotations.legends import Legend
from bokeh.plotting import figure

from explorer.plots import style
from explorer.studies.charts import Chart

_VERDICTS = {
    "monotonic": (style.MONOTONIC, "circle", "solid"),
    "non-monotonic": (style.NON_MONOTONIC, "triangle", "solid"),
    "inconclusive": (style.MUTED, "square", "solid"),
}
_LOOKS = (
    ("#17324d", "circle", "solid"),
    ("#b45309", "square", "dashed"),
    ("#2f80c9", "triangle", "dotted"),
    ("#882255", "diamond", "dashdot"),
    ("#6b6b1f", "inverted_triangle", "dotdash"),
)
_ROW_HEIGHT, _LINE_HEIGHT, _LONGEST_NAME = 19, 7, 54


def chart_figure(chart: Chart, height: int = 360) -> figure:
    marks = chart.marks
    across = marks["place"].dtype.kind not in "iuf"
    if across:
        codes, names = marks["place"].factorize()
        # Marks that share a row take a line each, so that none hides another.
        line_of = marks.groupby(codes).cumcount()
        lines = line_of.max() + 1
        marks = marks.assign(place=codes + 0.7 * (line_of - (lines - 1) / 2) / lines)
        rows_height = (_ROW_HEIGHT + _LINE_HEIGHT * (lines - 1)) * len(names)
        plot = style.blank_figure(
            height=max(height, 90 + int(rows_height)), y_range=(len(names) - 0.4, -0.6)
        )
        _label_ticks(plot, 1, {place: _short(name) for place, name in enumerate(names)})
    else:
        scale = "log" if chart.log_places else "linear"
        plot = style.blank_figure(height=height, x_axis_type=scale)
        if chart.place_ticks:
            _label_ticks(plot, 0, dict(chart.place_ticks))
        if chart.log_places:
            _label_ticks(plot, 0, {int(place): f"{place:,}" for place in marks["place"]})
            plot.x_range = Range1d(marks["place"].min() / 1.15, marks["place"].max() * 1.15)
            # A little apart, so that the series' intervals do not hide each other.
            series = marks["series"].factorize()[0]
            marks = marks.assign(place=marks["place"] * 1.012 ** (series - series.mean()))
    values = 0 if across else 1
    style.set_label(_axis(plot, values), chart.value_label)
    if chart.place_label:
        style.set_label(_axis(plot, 1 - values), chart.place_label)
    if chart.ticks:
        _label_ticks(plot, values, dict(chart.ticks))
    setattr(plot, "x_range" if across else "y_range", _value_range(chart))
    if chart.reference is not None:
        line: dict[str, Any] = {"line_color": style.INK, "line_dash": "dashed"}
        plot.add_layout(
            Span(location=chart.reference, dimension="height" if across else "width", **line)
        )

    def at(value: str) -> tuple[str, str]:
        return (value, "place") if across else ("place", value)

    items = []
    for (name, rows), look in zip(marks.groupby("series", sort=False), cycle(_LOOKS)):
        colour, marker, dash = _VERDICTS.get(str(name), look)
        columns = rows.filter(["place", "value", "low", "high", "title", "detail"])
        source = ColumnDataSource(columns.sort_values("place").to_dict("list"))
        shared: dict[str, Any] = {"source": source, "color": colour}
        parts: list[Any] = []
        if "low" in rows:
            plot.segment(*at("low"), *at("high"), line_width=2, line_alpha=0.45, **shared)
        if chart.joined and not across:
            parts.append(plot.line(*at("value"), line_width=2, line_dash=dash, **shared))
        size = 9 if chart.joined else 6
        parts.append(plot.scatter(*at("value"), marker=marker, size=size, name=name, **shared))
        items.append((name, parts))
    style.add_hover(plot, *(parts[-1] for _, parts in items))
    plot.add_layout(_legend(items), "above")
    plot.min_border_right = 28
    return plot


def _legend(items: list[Any]) -> Legend:
    return Legend(  # type: ignore[call-arg]
        items=items,
        location="top_right",
        ncols=min(len(items), 3),
        border_line_color=None,
        label_text_font=style.FONT,
        label_text_font_size="12px",
        label_text_color=style.INK,
        glyph_width=30,
        margin=0,
        padding=2,  # type: ignore[arg-type]
        spacing=6,
    )


def _value_range(chart: Chart) -> Range1d:
    shown = [*chart.marks.filter(["value", "low", "high"]).to_numpy().ravel(), *chart.ticks]
    shown += [] if chart.reference is None else [0, chart.reference]
    low, high = np.nanmin(shown), np.nanmax(shown)
    margin = 0.04 * (high - low) or 1
    return Range1d(low - margin, high + margin)


def _axis(plot: figure, dimension: int) -> Any:
    return (plot.xaxis, plot.yaxis)[dimension][0]


def _label_ticks(plot: figure, dimension: int, labels: dict[Any, str]) -> None:
    """As plain text, since a label may hold a user's name for a condition."""
    axis, ticker = _axis(plot, dimension), FixedTicker(ticks=list(labels))
    axis.ticker = (plot.xgrid, plot.ygrid)[dimension].ticker = ticker
    axis.major_label_overrides = {tick: PlainText(text=text) for tick, text in labels.items()}


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
