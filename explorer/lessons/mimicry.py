"""Lesson 5: crossed data, beside what a mixture of monotonic orders makes of them (Fig. 7)."""

from __future__ import annotations

import stan_free_models as sfm
from explorer.jobs.extras import ExtraJobs
from explorer.lessons.exhibit import PLOT_HEIGHT, Exhibit, Reading, card, wired
from explorer.panels.controls import column, heading, row, set_visible, slider
from explorer.panels.extras import ExtraControls
from explorer.plots.clouds import CloudPlot
from explorer.state import State, Store
from explorer.widgets.bokeh_view import BokehView
from explorer.widgets.message import Message, hint
from stan_free_models.mimicry import TRIALS, fitted_normals, mimicry_model

_SPAN = (-5.0, 5.0)


class Mimicry(Exhibit):
    def __init__(self) -> None:
        model = mimicry_model()
        opening = State.opening(model.data, model.orders)
        store = self.store = Store(
            opening.with_extra_options("mixtures", kinds=("unidimensional",))
        )
        self._jobs = ExtraJobs(store, "mixtures")
        store.listen(self._jobs.follow)
        self.correlation = slider("Correlation", -0.9, 0.9, 0.1)
        self.crossing = slider("Crossing", 0.0, 1.5, 0.25)
        self.correlation.value, self.crossing.value = 0.9, 1.0
        self.controls = ExtraControls(
            store, "mixtures", "A mixture of monotonic orders", ("Fit the mixture", "Stop")
        )
        self.reading, self._error = Reading(), Message()
        self._plots = [CloudPlot(_SPAN, model.data.names, height=PLOT_HEIGHT) for _ in range(2)]
        self._views = [BokehView(plot.figure) for plot in self._plots]
        self._mimic = card("Trials that the fitted mixture simulates", self._views[1])
        self._drawn: list[object] = [None, ()]
        side = [
            heading("Luck on the two tasks"),
            self.correlation,
            heading("How far B and C cross"),
            self.crossing,
            hint(f"{TRIALS} simulated trials a condition. Each letter stands at its cloud’s mean."),
            wired(self._simulate, self.correlation, self.crossing),
        ]
        plots = row("stx-cards", card("The simulated data", self._views[0]), self._mimic)
        head = column("stx-card", self.controls, self._error)
        super().__init__(side, [head, self.reading, plots])
        store.draw(self._show)

    def close(self) -> None:
        if hasattr(self, "_jobs"):
            self._jobs.worker.close()
        super().close()

    def _simulate(self) -> None:
        data = mimicry_model(self.correlation.value, self.crossing.value).data
        self.store.update(lambda state: state.revise(data=data))

    def _show(self, state: State) -> None:
        request = state.extra_request("mixtures")
        data, comparison = state.model.data, state.mixtures.result(request)
        self._error.error(state.mixtures.problem(request))
        if data is not self._drawn[0]:
            with self._views[0].hold():
                self._plots[0].show(data.table)
        if comparison is not self._drawn[1]:
            set_visible(self._mimic, comparison)
            set_visible(self.reading, comparison)
            if comparison:
                self._show_fit(comparison)
        self._drawn = [data, comparison]

    def _show_fit(self, comparison: sfm.MixtureComparison) -> None:
        mixture = comparison.fits["unidimensional"]
        trials = mixture.predict(TRIALS)
        with self._views[1].hold():
            self._plots[1].show(trials)
        orders, weights = comparison.model.orders, mixture.components()
        shares = " and ".join(
            f"{pair.weight:.0%} follow {sfm.describe_order(pair.x_order, orders)}"
            for pair in weights.itertuples()
        )
        x, y = fitted_normals(trials).mean[2] - fitted_normals(trials).mean[1]
        self.reading.say(
            f"Of the mixture’s trials, {shares} on both tasks.",
            f"Every trial is monotonic. Yet on average C minus B is {x:+.1f} on Task 1 and "
            f"{y:+.1f} on Task 2. " + " ".join(comparison.warnings),
        )
