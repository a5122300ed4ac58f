"""Run coupled monotonic regression, and set it beside the Bayes factor and the verdict."""

from __future__ import annotations

from html import escape

import ipywidgets as w

import stan_free_models as sfm
from explorer.panels.controls import folded, switch
from explorer.panels.extras import ExtraControls
from explorer.state import State, Store
from explorer.widgets.message import hint, notice
from stan_free_models.regression.agreement import Reading, readings
from stan_free_models.regression.analysis import MAX_SAMPLES

_METHODS = {
    "Chosen from the data": "auto",
    "Continuous: the group’s means": "continuous",
    "Binomial: each subject’s counts": "binomial",
}


class CmrPanel(w.VBox):
    def __init__(self, store: Store) -> None:
        self.controls = ExtraControls(
            store,
            "cmr",
            "Three methods side by side",
            ("Run CMR", "Stop CMR"),
            done="CMR’s fitted means are on the plot above.",
        )
        self._body, option = w.HTML(), self.controls.option
        self._drawn: object = ()
        samples = w.BoundedIntText(description="Samples", min=100, max=MAX_SAMPLES, step=100)
        super().__init__(
            [
                self.controls,
                self._body,
                folded(
                    "CMR settings",
                    option("method", w.Dropdown(description="Method", options=_METHODS)),
                    option("samples", samples),
                    option("check_direction", switch("Check the direction")),
                    hint(
                        "The check turns a measure round if the trace clearly falls, as with an "
                        "error rate. Pins, constraints and the seed are those on the left."
                    ),
                ),
            ]
        )
        self.add_class("stx-card").add_class("stx-cmr")
        store.draw(self._show)

    def _show(self, state: State) -> None:
        inputs = (state.cmr_result, state.cmr.results, state.evidence, _failure(state))
        if inputs != self._drawn:
            self._drawn, self._body.value = inputs, comparison_html(state)


def comparison_html(state: State) -> str:
    """An explanation is given only when all three answers are about the present settings."""
    evidence, present, source = state.evidence, state.cmr_result, state.model.data.source
    earlier = [result for _, result in state.cmr.results if result.data.source == source]
    test = present or (earlier[-1] if earlier else None)
    outdated = bool(evidence and evidence.out_of_date)
    cmr, *bayesian = readings(test, evidence and evidence.value)
    stage = " (preview)" if evidence and evidence.stage == "preview" else ""
    columns = _column(cmr, "", stale=test is not present) + "".join(
        _column(reading, stage, outdated) for reading in bayesian
    )
    parts = [f'<div class="stx-readings">{columns}</div>']
    if failure := _failure(state):
        parts.append(notice(failure, "error"))
    if present and evidence and not outdated:
        agreement = sfm.compare_methods(present, evidence.value)
        reasons = "".join(f"<li>{escape(reason)}</li>" for reason in agreement.reasons)
        parts.append(f'<p class="stx-agreement">{escape(agreement.headline)}</p><ul>{reasons}</ul>')
    if present:
        parts += [notice(warning, "warning") for warning in present.warnings]
        detail = " ".join((*present.reasons, *present.notes))
    else:
        detail = "Coupled monotonic regression (CMR) is the field’s usual test of a state trace."
    return "".join(parts) + f'<p class="stx-note">{escape(detail)}</p>'


def _failure(state: State) -> str:
    return state.cmr.problem(state.extra_request("cmr"))


def _column(reading: Reading, stage: str, stale: bool) -> str:
    return (
        f'<div class="stx-reading{" stx-stale" * stale}" data-lean="{reading.lean}">'
        f'<h4>{escape(reading.method)}{stage}</h4><div class="stx-note">'
        f"{escape(reading.question)}</div><b>{escape(reading.answer.capitalize())}</b>"
        f"<div>{escape(reading.figure)}</div></div>"
    )
