"""Step 3: priors, the kind of effects, and which correlations to estimate."""

from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets as w

import stan_free_models as sfm
from explorer.panels.controls import (
    bind,
    bind_setting,
    folded,
    heading,
    preset_menu,
    row,
    set_visible,
    slider,
    switch,
)
from explorer.plots.priors import CURVE_COLOURS, CURVE_DASHES, PriorPlot, prior_curves
from explorer.state import State, Store
from explorer.widgets.bokeh_view import BokehView
from explorer.widgets.message import hint
from stan_free_models.model import CORRELATIONS

PRESETS: dict[str, dict[str, Any]] = {
    "Recommended": {"priors": sfm.Priors(), "effects": "pooled", "correlations": CORRELATIONS},
    "The paper's analysis": {
        "priors": sfm.Priors.paper(),
        "effects": "subject",
        "correlations": CORRELATIONS,
    },
}
EFFECTS = [
    ("Shared by all subjects", "shared"),
    ("For each subject", "subject"),
    ("Each subject, shrunk towards the group", "pooled"),
]
_ORDERED = {
    "lowest_mean": ("Lowest", -2.0, 2.0, "Where the lowest condition is expected, in probits"),
    "lowest_sd": ("Lowest SD", 0.05, 3.0, "How unsure that is"),
    "span_sd": ("Span", 0.05, 3.0, "The expected distance from the lowest to the highest"),
    "gap_sd": ("Gaps", 0.05, 5.0, "Small spaces the conditions evenly; large lets them bunch"),
}
_SCALES = {
    "subject_scale": "Subjects",
    "item_scale": "Items",
    "deviation_scale": "Subj. × cond.",
    "noise_scale": "Score noise",
}
_LKJ = {
    "trial_lkj": "Trials",
    "subject_lkj": "Subjects",
    "item_lkj": "Items",
    "deviation_lkj": "Subj. × cond.",
}


class PriorsPanel(w.VBox):
    def __init__(self, store: Store) -> None:
        self._store = store
        self.plot = PriorPlot()
        self._view = BokehView(self.plot.figure)
        self._drawn: object = None
        self._continuous = hint(
            "For a continuous measure, a probit stands for two SDs of your data."
        )
        presets = preset_menu("Preset", PRESETS)
        key = "".join(
            f'<i style="border-top:3px {CURVE_DASHES[name]} {colour}"></i>{name}'
            for name, colour in CURVE_COLOURS.items()
        )
        super().__init__(
            [
                bind(store, presets, _preset, _with_preset),
                heading("Accuracy that the priors expect"),
                self._view,
                w.HTML(f'<div class="stx-key">Condition:{key}</div>'),
                self._continuous,
                self._prior(
                    "effect_sd",
                    slider("Effect SD", 0.05, 3.0, 0.05, "How far conditions may lie from 50%"),
                ),
                heading("Let the two measures correlate across"),
                row("stx-switches", *map(self._correlation, CORRELATIONS)),
                folded(
                    "Priors for comparing orders",
                    effects_menu(store),
                    *(
                        self._prior(name, slider(label, low, high, 0.01, tooltip))
                        for name, (label, low, high, tooltip) in _ORDERED.items()
                    ),
                    self._prior("fix_first_gap", switch("Fix the first gap, as the paper does")),
                ),
                folded(
                    "Priors on variability",
                    hint("Gamma priors on each SD: shape, then rate. Their ratio is the mean."),
                    *(self._gamma(name, label) for name, label in _SCALES.items()),
                ),
                folded(
                    "Priors on correlations",
                    hint("LKJ priors: 1 is flat, and larger values favour no correlation."),
                    *(
                        self._prior(name, slider(label, 0.5, 10.0, 0.1))
                        for name, label in _LKJ.items()
                    ),
                ),
            ]
        )
        store.draw(self._show)

    def _show(self, state: State) -> None:
        data = state.model.data
        set_visible(self._continuous, "continuous" in data.kinds)
        wanted = (state.settings.priors, len(data.conditions))
        if wanted != self._drawn:
            self._drawn = wanted
            with self._view.hold():
                self.plot.show(prior_curves(*wanted))

    def _prior(self, name: str, control: w.ValueWidget) -> w.ValueWidget:
        return bind(self._store, control, partial(_prior, name), partial(_with_prior, name))

    def _gamma(self, name: str, label: str) -> w.HBox:
        def box(part: int, description: str) -> w.ValueWidget:
            def write(state: State, value: float) -> State:
                shape, rate = _prior(name, state)
                return _with_prior(name, state, (shape, value) if part else (value, rate))

            control = w.BoundedFloatText(description=description, min=0.01, max=1000, step=None)
            return bind(self._store, control, lambda state: _prior(name, state)[part], write)

        return row("stx-gamma", box(0, label), box(1, ""))

    def _correlation(self, level: str) -> w.ValueWidget:
        def write(state: State, on: bool) -> State:
            chosen = {*state.settings.correlations, level} - (set() if on else {level})
            return state.revise(correlations=tuple(each for each in CORRELATIONS if each in chosen))

        control = switch(f"{level.capitalize()}s", "Off fixes this correlation at zero")
        return bind(self._store, control, lambda state: level in state.settings.correlations, write)


def effects_menu(store: Store) -> w.ValueWidget:
    menu = w.Dropdown(description="Effects", options=EFFECTS).add_class("stx-stacked")
    return bind_setting(store, menu, "effects")


def _prior(name: str, state: State) -> Any:
    return getattr(state.settings.priors, name)


def _with_prior(name: str, state: State, value: Any) -> State:
    return state.revise(priors=replace(state.settings.priors, **{name: value}))


def _preset(state: State) -> str:
    for name, preset in PRESETS.items():
        if all(getattr(state.settings, part) == value for part, value in preset.items()):
            return name
    return ""


def _with_preset(state: State, name: str) -> State:
    return state.revise(**PRESETS[name]) if name else state
