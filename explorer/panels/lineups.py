"""A p-value from counts of picks, and how much it depends on alpha."""

import ipywidgets as w

from explorer.panels.controls import heading, switch
from explorer.panels.lineup_controls import LOOK, DesignControls, on_change, page
from explorer.panels.lineup_result import outcome_html
from explorer.plots.lineup import LineupPlot
from explorer.widgets.bokeh_view import BokehView
from explorer.widgets.message import Message, hint
from stan_free_models import InputError, lineups
from stan_free_models.lineups.checks import MAX_PANELS

MAX_EVALUATIONS = 10_000


class LineupPanel(w.VBox):
    """`test` and `estimate` hand back the library's objects for what is shown."""

    def __init__(self) -> None:
        self._evaluations = w.BoundedIntText(
            36, min=1, max=MAX_EVALUATIONS, description="Picks in all", **LOOK
        )
        self._hits = w.IntSlider(14, max=36, description="On the target", **LOOK)
        design = self._design = DesignControls(self._redraw)
        self._counts = w.Textarea(
            placeholder="2, 1, 1, 2, 1, 2, 5", description="Null picks", rows=3, **LOOK
        )
        self._null_panels = w.BoundedIntText(
            20, min=2, max=MAX_PANELS, description="Null panels", **LOOK
        )
        self._use = switch("Use the estimate, with its uncertainty")
        self._use.value, self._use.layout.width = True, "auto"
        self._outcome, self._estimated = w.HTML(), Message()
        self._plot = LineupPlot(height=420)
        self._view = BokehView(self._plot.figure)
        self.estimate: lineups.AlphaEstimate | None = None

        controls = [
            heading("The lineup"),
            hint(
                "A plot of real data, the target, hides among plots of null data. "
                "Each observer picks the panel that looks most different."
            ),
            *(self._evaluations, self._hits, design.panels, design.targets, design.level),
            heading("How alike the null panels look"),
            design.alpha,
            hint(
                "With a small α, a few odd null panels draw most picks, so agreement proves less. "
                "Choose it before seeing the target's picks: 0.05 to 0.1 is usual, and cautious."
            ),
            heading("Estimate α from your own observers"),
            *(self._counts, self._null_panels),
            hint(
                "Type how many picks each null panel drew, one lineup a line. Leave out the "
                "target. Null panels that you do not list count as never picked."
            ),
            self._use,
        ]
        super().__init__([page(controls, [self._outcome, self._view, self._estimated])])
        on_change((self._evaluations, self._hits, self._use), self._redraw)
        on_change((self._counts, self._null_panels), self._estimate_alpha)
        self._redraw()

    @property
    def test(self) -> lineups.LineupTest:
        panels, alpha, targets, level = self._design.values
        chosen = self.estimate if self.estimate and self._use.value else alpha
        picks = (self._hits.value, self._evaluations.value)
        return lineups.LineupTest(*picks, panels, chosen, targets, level)

    def _redraw(self) -> None:
        self._hits.max = self._evaluations.value
        test = self.test
        self._outcome.value = outcome_html(test.headline, test.reasons)
        self._use.disabled = self.estimate is None
        self._design.alpha.disabled = test.estimate is not None
        if self.estimate is not None:
            self._estimated.show(f"{self.estimate}\n{test.sensitivity(self.estimate.interval)}")
        with self._view.hold():
            self._plot.show(test, self.estimate)

    def _estimate_alpha(self) -> None:
        self.estimate = None
        self._estimated.clear()
        try:
            if counts := lineups.parse_counts(self._counts.value):
                self.estimate = lineups.estimate_alpha(counts, self._null_panels.value)
        except InputError as error:
            self._estimated.warning(str(error))
        self._redraw()
