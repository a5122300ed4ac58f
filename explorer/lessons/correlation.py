"""Lesson 2: what a correlation between the measures does to a crossing."""

import ipywidgets as w
import numpy as np

import stan_free_models as sfm
from explorer.lessons.exhibit import PLOT_HEIGHT, Exhibit, Reading, card, wired
from explorer.panels.controls import column, heading, row, slider
from explorer.panels.wording import percent
from explorer.plots.differences import DifferencesPlot
from explorer.plots.sketch_values import sketch, with_account
from explorer.plots.state_trace import StateTracePlot
from explorer.widgets.bokeh_view import BokehView
from explorer.widgets.handles import BORDERS, Handles
from explorer.widgets.message import hint
from stan_free_models import illustrations
from stan_free_models.spread import covariance_matrix

_LABELS, _MEANS = ("A", "B", "C", "D"), [[1, 1], [2, 3], [3, 2], [4, 4]]
_SPAN, _STANDARD_ERROR = (0.0, 5.0), 0.5
_MARGIN = 1.96  # Significant at .05, on one task alone.
_REPEATS = 500


class Clouds(Exhibit):
    """Fig. 1, with means that can be dragged."""

    def __init__(self) -> None:
        self.means = Handles(labels=_LABELS, value=_MEANS, span=_SPAN)
        self.correlation = _correlation_slider()
        self.claim = w.RadioButtons(
            options=["Crossing conditions are the same", "The best monotonic trace"],
            layout={"width": "auto"},
        )
        self.ignoring = _Account("Ignoring the correlation", self.means)
        self.allowing = _Account("Allowing for it", self.means)
        controls = [
            heading("Luck on the two tasks"),
            self.correlation,
            heading("What the sceptic claims"),
            self.claim,
            heading("The means"),
            hint("Drag a ring on either plot. Or reach it with Tab, and use the arrow keys."),
            heading("Key"),
            hint(
                "Coloured clouds: how far luck moves a mean, in half of all experiments. "
                "Diamonds: the sceptic's true means. Dashed clouds: the luck that the analysis "
                "expects round them. The numbers are made up."
            ),
            wired(self._redraw, self.means, self.correlation, self.claim),
        ]
        super().__init__(controls, [row("stx-cards", self.ignoring, self.allowing)])

    def _redraw(self) -> None:
        means = np.array(self.means.value, dtype=float)
        seen = _spread(means, self.correlation.value)
        for account, assumed in ((self.ignoring, 0.0), (self.allowing, self.correlation.value)):
            covariance = _spread(means, assumed).covariance[0]
            if self.claim.index:
                fitted = illustrations.best_monotonic(means, covariance)
            else:
                fitted = illustrations.merged(means)
            account.show(seen, _spread(fitted, assumed))


class _Account(w.VBox):
    def __init__(self, title: str, handles: Handles) -> None:
        borders = {f"min_border_{side}": pixels for side, pixels in BORDERS.items()}
        self._plot = StateTracePlot(height=PLOT_HEIGHT + 30, **borders)
        self._view, self.reading = BokehView(self._plot.figure), w.HTML()
        super().__init__([card(title, self.reading, column("stx-draggable", self._view, handles))])

    def show(self, seen: sfm.Spread, claimed: sfm.Spread) -> None:
        distance = illustrations.misfit(seen.mean, claimed.mean, claimed.covariance[0])
        self.reading.value = (
            f'<div role="status">The sceptic misses by <b>{distance:.1f} standard errors</b>.</div>'
        )
        trace = sketch(seen.conditions, seen.mean, ("Task 1", "Task 2"), _SPAN)
        with self._view.hold():
            self._plot.show(with_account(trace, seen, claimed))


class Repeats(Exhibit):
    """The same experiment many times over, and how often it shows a crossing (after Fig. 3)."""

    def __init__(self) -> None:
        self.correlation, self.size = _correlation_slider(), slider("Size", 0.0, 4.0, 0.25)
        self.reading = Reading()
        names = ("C minus B on Task 1 (standard errors)", "C minus B on Task 2")
        self._plot = DifferencesPlot(names, _MARGIN, height=PLOT_HEIGHT)
        self._view = BokehView(self._plot.figure)
        controls = [
            heading("Luck on the two tasks"),
            self.correlation,
            heading("The true crossing, in standard errors"),
            self.size,
            hint("At 0, B and C are truly the same, and any crossing is a false alarm."),
            wired(self._redraw, self.correlation, self.size),
        ]
        plot = card(f"{_REPEATS} simulated repeats of one experiment", self._view)
        super().__init__(controls, [self.reading, plot])

    def _redraw(self) -> None:
        truth = (self.size.value, self.correlation.value)
        self.reading.say(
            f"B and C cross in {percent(illustrations.crossing_chance(*truth))} of experiments.",
            f"They cross clearly in {percent(illustrations.crossing_chance(*truth, _MARGIN))}: "
            "there, each task's difference is significant by itself.",
        )
        with self._view.hold():
            self._plot.show(illustrations.repeated_differences(*truth, _REPEATS))


def _correlation_slider() -> w.ValueWidget:
    return slider("Correlation", -0.9, 0.9, 0.1)


def _spread(means: np.ndarray, correlation: float) -> sfm.Spread:
    scales = (_STANDARD_ERROR, _STANDARD_ERROR)
    return sfm.Spread(_LABELS, means, covariance_matrix(scales, [correlation] * len(means)))
