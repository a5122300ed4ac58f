"""Lesson 1: one latent variable, two tasks, and the dissociations that it gives."""

import numpy as np

from explorer.lessons.exhibit import PLOT_HEIGHT, Exhibit, Reading, card, wired
from explorer.panels.controls import heading, row, slider
from explorer.plots.sketch_values import sketch
from explorer.plots.state_trace import StateTracePlot
from explorer.plots.task_curves import TaskCurvesPlot
from explorer.widgets.bokeh_view import BokehView
from explorer.widgets.message import hint
from stan_free_models.illustrations import accuracies, crossing_pairs

_STRENGTHS = {"A": -2.5, "B": -1.0, "C": 1.0, "D": 2.5}
_LABELS = tuple(_STRENGTHS)
_AXES = ("Recognition (proportion correct)", "Recall (proportion correct)")


class Dissociation(Exhibit):
    def __init__(self) -> None:
        self.strengths = {label: slider(label, -3.0, 3.0, 0.1) for label in _LABELS}
        for label, control in self.strengths.items():
            control.value = _STRENGTHS[label]
        self.gap = slider("Harder by", 0.0, 4.0, 0.25)
        self.extra = slider("Extra for B", 0.0, 4.0, 0.25)
        self.reading = Reading()
        self._curves = TaskCurvesPlot("Memory strength", height=PLOT_HEIGHT)
        self._trace = StateTracePlot(height=PLOT_HEIGHT)
        self._views = [BokehView(plot.figure) for plot in (self._curves, self._trace)]
        controls = [
            heading("How much harder is recall than recognition?"),
            self.gap,
            heading("Memory strength in each condition"),
            *self.strengths.values(),
            heading("A second latent variable, which only recall uses"),
            self.extra,
            wired(self._redraw, self.gap, self.extra, *self.strengths.values()),
        ]
        key = hint("Solid curve and circles: recognition. Dashed curve and squares: recall.")
        plots = row(
            "stx-cards",
            card("Inside the head", self._views[0], key),
            card("The state trace", self._views[1], hint("A made-up memory, measured exactly.")),
        )
        super().__init__(controls, [self.reading, plots])

    def _redraw(self) -> None:
        strengths = {label: control.value for label, control in self.strengths.items()}
        extra = [self.extra.value * (label == "B") for label in _LABELS]
        means = accuracies(list(strengths.values()), self.gap.value, extra)
        with self._views[0].hold(), self._views[1].hold():
            self._curves.show(strengths, means, self.gap.value)
            self._trace.show(sketch(_LABELS, means, _AXES, (-0.08, 1.08)))
        self.reading.say(_shape(means), f"{_effect(means, 0, 1)} {_effect(means, 2, 3)}")


def _shape(means: np.ndarray) -> str:
    pairs = [" and ".join(_LABELS[i] for i in sorted(pair)) for pair in crossing_pairs(means)]
    if not pairs:
        return "Monotonic: no two conditions swap places."
    return f"Non-monotonic: {' cross; '.join(pairs)} cross."


def _effect(means: np.ndarray, first: int, second: int) -> str:
    recognition, recall = (round(100 * change) for change in means[second] - means[first])
    return (
        f"From {_LABELS[first]} to {_LABELS[second]}, recognition changes by {recognition} "
        f"percentage points and recall by {recall}."
    )
