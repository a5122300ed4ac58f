"""A lineup's p-value against alpha."""

from __future__ import annotations

from typing import Any

import numpy as np
from bokeh.models import CustomJSTickFormatter, Range1d
from bokeh.models.annotations.geometry import BoxAnnotation, Span
from bokeh.models.annotations.labels import Label

from explorer.plots import style
from stan_free_models.lineups import TYPICAL_ALPHA, AlphaEstimate, LineupTest
from stan_free_models.lineups.wording import describe_alpha, describe_p

LOG_ALPHA_RANGE = (-3, 3)
ALPHAS = np.logspace(*LOG_ALPHA_RANGE, 121)
# A deeper axis would squeeze the threshold against the top.
LOWEST_SHOWN = 1e-12
_TOP = 1.5
# In pixels: the axis below the frame, and the two rows of labels at the frame's foot.
_AXIS_HEIGHT, _FOOT_HEIGHT = 65, 42
_CURVE, _ESTIMATE, _THRESHOLD = style.PALETTE[0], style.PALETTE[2], style.PALETTE[3]
_DECIMALS = "return tick < 0.00099 ? tick.toExponential(0) : String(+tick.toPrecision(3))"


def curve_rows(test: LineupTest, alphas: Any = ALPHAS) -> style.Rows:
    return [
        {"x": alpha, "y": p, "title": describe_p(p), "detail": f"at α = {describe_alpha(alpha)}"}
        for alpha, p in zip(alphas, test.p_at(alphas), strict=True)
    ]


class LineupPlot:
    """`LineupPlot().show(LineupTest(14, 36)).figure`; `show` updates in place."""

    def __init__(self, **options: Any) -> None:
        plot = self.figure = alpha_figure(
            **{"height": 440, "name": "lineup", **options},
            y_axis_type="log",
            y_range=Range1d(start=LOWEST_SHOWN, end=1),
            x_axis_label="α (small: a few null panels draw every eye)",
            y_axis_label="p-value",
        )
        plot.yaxis.formatter = CustomJSTickFormatter(code=f'if (tick > 1) return ""; {_DECIMALS}')
        self._curve, self._chosen = (style.empty_source("x", "y", "title", "detail") for _ in "ab")
        self._interval = add_band(plot, "interval", _ESTIMATE, 1, 1)
        self._estimate = add_rule(plot, _ESTIMATE, dimension="height", line_dash="solid")
        self._estimate_label = add_label(plot, _ESTIMATE, x=1, text="estimate", **_foot(20))
        self._allowance = add_label(
            plot, _CURVE, x=ALPHAS[-1], text="● allows for uncertain α", **_foot(2, "right")
        )
        self._threshold = add_rule(plot, _THRESHOLD, line_dash="dashed")
        self._threshold_label = add_label(plot, _THRESHOLD, x=ALPHAS[-1], y=1, text_align="right")
        self._binomial = add_rule(plot, style.INK, line_dash="dotted")
        self._binomial_label = add_label(plot, style.INK, x=ALPHAS[0], y=1, x_offset=6)
        curve = plot.line(source=self._curve, color=_CURVE, line_width=3, name="p-values")
        plot.scatter(source=self._chosen, size=15, color=_CURVE, line_color="white", line_width=2)
        style.add_hover(plot, curve)
        plot.hover.update(mode="vline", line_policy="nearest")

    def show(self, test: LineupTest, estimate: AlphaEstimate | None = None) -> LineupPlot:
        rows, binomial = curve_rows(test), test.binomial_p_value
        estimate = estimate or test.estimate
        style.fill(self._curve, rows)
        style.fill(self._chosen, [{**rows[0], "x": on_axis(test.alpha_value), "y": test.p_value}])
        lowest = max(
            min(binomial, test.level, test.p_value, *(row["y"] for row in rows)), LOWEST_SHOWN
        )
        foot = _FOOT_HEIGHT / max(self.figure.height - _AXIS_HEIGHT - _FOOT_HEIGHT, _FOOT_HEIGHT)
        self.figure.y_range.update(start=lowest * (lowest / _TOP) ** foot, end=_TOP)
        self._threshold.location = test.level
        self._threshold_label.update(y=test.level, text=f"threshold: p = {test.level:g}")
        off_axis = binomial < LOWEST_SHOWN
        self._binomial.update(location=binomial, visible=not off_axis)
        self._binomial_label.update(
            y=max(binomial, LOWEST_SHOWN),
            text=f"binomial test: {describe_p(binomial)}{' (further down)' * off_axis}",
        )
        for mark in (self._interval, self._estimate, self._estimate_label):
            mark.visible = estimate is not None
        self._allowance.visible = test.estimate is not None
        if estimate is not None:
            low, high = map(on_axis, estimate.interval)
            self._interval.update(left=low, right=high)
            self._estimate.location = place = on_axis(estimate.alpha)
            self._estimate_label.update(
                x=place,
                text_align="right" if place > 1 else "left",
                x_offset=-5 if place > 1 else 5,
            )
        return self


def alpha_figure(**options: Any) -> Any:
    """A figure with alpha across it, and the talk's range shaded."""
    span = Range1d(start=ALPHAS[0], end=ALPHAS[-1])
    plot = style.blank_figure(x_axis_type="log", x_range=span, min_border_right=20, **options)
    plot.xaxis.formatter = CustomJSTickFormatter(code=_DECIMALS)
    add_band(plot, "usual", style.MUTED, *TYPICAL_ALPHA)
    add_label(plot, style.MUTED, text="usual α", x=np.sqrt(np.prod(TYPICAL_ALPHA)), **_foot(2))
    return plot


def add_band(plot: Any, name: str, colour: str, left: float, right: float) -> BoxAnnotation:
    look: dict[str, Any] = {"fill_color": colour, "fill_alpha": 0.12, "line_color": None}
    return _added(plot, BoxAnnotation(name=name, left=left, right=right, **look))


def add_rule(plot: Any, colour: str, **look: Any) -> Span:
    return _added(plot, Span(location=1, line_color=colour, line_width=1.5, **look))


def add_label(plot: Any, colour: str, **look: Any) -> Label:
    font: dict[str, Any] = {"text_font": style.FONT, "text_font_size": "13px"}
    return _added(plot, Label(text_color=colour, y_offset=3, **font, **look))


def _added(plot: Any, annotation: Any) -> Any:
    plot.add_layout(annotation)
    return annotation


def _foot(pixels: int, align: str = "center") -> dict[str, Any]:
    return {"y": pixels, "y_units": "screen", "text_align": align}


def on_axis(alpha: float) -> float:
    return float(np.clip(alpha, ALPHAS[0], ALPHAS[-1]))
