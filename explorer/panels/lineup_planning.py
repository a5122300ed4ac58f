"""What alpha means, and how many observers a lineup needs."""

import ipywidgets as w

from explorer.panels.controls import heading
from explorer.panels.lineup_controls import LOOK, DesignControls, on_change, page
from explorer.panels.lineup_result import outcome_html
from explorer.plots.lineup_planning import PicksNeededPlot, PowerPlot, SortedPicksPlot
from explorer.widgets.bokeh_view import BokehView
from explorer.widgets.message import hint
from stan_free_models import lineups


class PlanningPanel(w.VBox):
    """`plan` hands back the library's object for what is shown."""

    def __init__(self) -> None:
        self._observers = w.IntSlider(20, min=1, max=200, description="Observers", **LOOK)
        self._chance = w.FloatSlider(
            0.5, min=0, max=1, step=0.01, readout_format=".0%", description="They spot it", **LOOK
        )
        design = self._design = DesignControls(self._redraw)
        self._outcome = w.HTML()
        self._sorted, self._needed, self._power = SortedPicksPlot(), PicksNeededPlot(), PowerPlot()
        self._views = [BokehView(each.figure) for each in (self._sorted, self._needed, self._power)]
        controls = [
            heading("How alike the null panels look"),
            design.alpha,
            hint(
                "The top plot simulates lineups with no target. With a small α, observers still "
                "agree on one or two odd panels. With a large α, their picks scatter."
            ),
            heading("The study"),
            *(self._observers, design.panels, design.targets, design.level),
            heading("How plain the target is"),
            self._chance,
            hint("The chance that one observer picks a target. It changes only the power."),
        ]
        for view in self._views[1:]:
            view.layout.width = "49%"
        super().__init__([page(controls, [self._outcome, self._views[0], w.HBox(self._views[1:])])])
        on_change((self._observers, self._chance), self._redraw)
        self._redraw()

    @property
    def plan(self) -> lineups.Plan:
        return lineups.Plan(self._observers.value, self._chance.value, *self._design.values)

    def _redraw(self) -> None:
        plan, design = self.plan, self._design.values
        self._outcome.value = outcome_html(plan.headline, plan.reasons)
        with self._views[0].hold(), self._views[1].hold(), self._views[2].hold():
            self._sorted.show(plan.evaluations, plan.panels, plan.alpha)
            self._needed.show(plan.evaluations, *design)
            self._power.show(plan.evaluations, plan.chance, *design)
