"""Single trials as a cloud for each condition (Sadil et al., Fig. 7)."""

from __future__ import annotations

from typing import Any

import pandas as pd

from explorer.plots import style
from explorer.plots.trace_values import EVIDENCE_MASS, ellipses
from stan_free_models.mimicry import fitted_normals

_MARKERS = ("circle", "triangle", "square", "diamond")


class CloudPlot:
    def __init__(self, span: tuple[float, float], names: tuple[str, str], **options: Any) -> None:
        plot = self.figure = style.blank_figure(x_range=span, y_range=span, **options)
        for axis, name in zip(plot.axis, names, strict=True):
            style.set_label(axis, name)
        self._trials = style.empty_source("x", "y", "colour", "marker")
        self._outlines = style.empty_source("xs", "ys", "colour")
        self._labels = style.empty_source("x", "y", "text")
        plot.scatter(source=self._trials, color="colour", marker="marker", size=4, alpha=0.3)
        plot.multi_line("xs", "ys", source=self._outlines, color="colour", line_width=2)
        plot.text(
            source=self._labels,
            anchor="center",
            text_color=style.INK,
            text_font={"value": style.FONT},
            text_font_style="bold",
        )

    def show(self, trials: pd.DataFrame) -> CloudPlot:
        """`trials` has the columns condition, x and y. Each label stands at its cloud's mean."""
        normals, condition = fitted_normals(trials), trials["condition"].astype(str)
        colours = style.condition_colours(normals.conditions)
        markers = {label: _MARKERS[i % len(_MARKERS)] for i, label in enumerate(colours)}
        self._trials.data = {
            **{axis: trials[axis].to_numpy("float32") for axis in "xy"},
            "colour": condition.map(colours).tolist(),
            "marker": condition.map(markers).tolist(),
        }
        style.fill(self._outlines, ellipses(normals, EVIDENCE_MASS, colours))
        centres = zip(normals.conditions, normals.mean.tolist(), strict=True)
        style.fill(self._labels, [{"x": x, "y": y, "text": label} for label, (x, y) in centres])
        return self
