"""How two tasks turn one latent variable into accuracy."""

from __future__ import annotations

from typing import Any

import numpy as np

from explorer.plots import style
from stan_free_models.illustrations import accuracies

_STRENGTHS = np.linspace(-3.3, 3.3, 67)


class TaskCurvesPlot:
    """The first task has a solid curve and circles; the second, a dashed one and squares."""

    def __init__(self, latent: str, **options: Any) -> None:
        plot = self.figure = style.blank_figure(
            name="task curves", x_range=(-3.3, 3.3), y_range=(-0.03, 1.13), **options
        )
        plot.xaxis.axis_label, plot.yaxis.axis_label = latent, "Proportion correct"
        plot.xgrid.visible = False
        self._curves = style.empty_source("strength", "first", "second")
        self._marks = style.empty_source("strength", "first", "second", "colour", "text")
        marks: dict[str, Any] = {"source": self._marks, "color": "colour"}
        plot.segment("strength", 0, "strength", 1.03, line_alpha=0.5, **marks)
        for task, dash, marker in (("first", "solid", "circle"), ("second", "dashed", "square")):
            plot.line(
                "strength",
                task,
                source=self._curves,
                color=style.MUTED,
                line_dash=dash,
                line_width=2,
            )
            plot.scatter("strength", task, marker=marker, size=11, **marks)
        plot.text(
            "strength",
            1.03,
            source=self._marks,
            anchor="bottom_center",
            text_color=style.INK,
            text_font={"value": style.FONT},
            text_font_style="bold",
        )

    def show(self, strengths: dict[str, float], observed: np.ndarray, gap: float) -> None:
        first, second = accuracies(_STRENGTHS, gap).T
        self._curves.data = {"strength": _STRENGTHS, "first": first, "second": second}
        self._marks.data = {
            "strength": list(strengths.values()),
            "first": observed[:, 0],
            "second": observed[:, 1],
            "colour": list(style.condition_colours(list(strengths)).values()),
            "text": list(strengths),
        }
