"""The paper's mixtures over orders, fitted on request."""

from __future__ import annotations

from html import escape

import ipywidgets as w

from explorer.panels.controls import folded, switch
from explorer.panels.extras import ExtraControls
from explorer.report.mixtures import component_table, mean_table, mixture_table
from explorer.state import State, Store
from explorer.widgets.message import hint, notice
from explorer.widgets.table import table_html

_INTRODUCTION = (
    "The paper’s first method lets each trial follow any of the allowed orders, and asks whether "
    "the monotonic ones alone predict as well as all of them. It takes a minute or more. A blend "
    "of monotonic orders can mimic a crossing, so the verdict does not use it."
)


class MixturesPanel(w.VBox):
    def __init__(self, store: Store) -> None:
        labels = ("Fit mixtures", "Stop mixtures")
        self.controls = ExtraControls(store, "mixtures", "Mixtures over orders", labels)
        self._body = w.HTML()
        self._drawn: object = ()
        settings = folded(
            "Mixture settings",
            self.controls.option("per_subject", switch("A mixture for each subject")),
            hint("Each subject gets their own weights and effects, as in the paper’s appendix."),
            self.controls.option(
                "max_draws",
                w.BoundedIntText(description="Draws, at most", min=250, max=4000, step=250),
            ),
        )
        super().__init__([self.controls, self._body, settings])
        self.add_class("stx-card").add_class("stx-mixtures")
        store.draw(self._show)

    def _show(self, state: State) -> None:
        request = state.extra_request("mixtures")
        inputs = (state.mixtures.result(request), state.mixtures.problem(request))
        if inputs != self._drawn:
            self._drawn, self._body.value = inputs, mixtures_html(state)


def mixtures_html(state: State) -> str:
    request = state.extra_request("mixtures")
    comparison, problem = state.mixtures.result(request), state.mixtures.problem(request)
    if comparison is None:
        return f'<p class="stx-note">{_INTRODUCTION}</p>' + (problem and notice(problem, "error"))
    return (
        f'<p class="stx-agreement">{escape(comparison.headline)}</p>'
        + "".join(notice(warning, "warning") for warning in comparison.warnings)
        + table_html(mixture_table(comparison))
        + table_html(component_table(comparison))
        + table_html(mean_table(comparison))
    )
