"""Sliders for a known truth."""

from functools import partial
from html import escape
from string import ascii_uppercase
from typing import Any

import ipywidgets as w
import numpy as np

from explorer.panels.controls import (
    bind,
    folded,
    heading,
    preset_menu,
    row,
    set_visible,
    slider,
    swatch,
)
from explorer.plots.style import condition_colours
from explorer.state import State, Store
from explorer.state.state import EXAMPLE
from explorer.widgets.message import hint

EXAMPLES: dict[str, dict[str, Any]] = {
    "Two dimensions": {"means": EXAMPLE.means, "trial_correlation": EXAMPLE.trial_correlation},
    "One dimension": {
        "means": {"A": (-0.9, -1.0), "B": (-0.3, -0.5), "C": (0.4, 0.1), "D": (1.0, 0.9)},
        "trial_correlation": EXAMPLE.trial_correlation,
    },
    "A tie, hard to call": {
        "means": {"A": (-0.5, -0.5), "B": (0.0, 0.0), "C": (0.0, 0.0), "D": (0.5, 0.5)},
        "trial_correlation": -0.9,
    },
}
MOST_CONDITIONS = 8
PROBITS = "Means and SDs are in probits: 0 is 50% correct, 1 is about 84%."
_CORRELATIONS = {
    "trial_correlation": ("Trials", "Both answers on one trial tend to be right together"),
    "subject_correlation": ("Subjects", "People good at one task are good at the other"),
    "item_correlation": ("Items", "Items easy in one task are easy in the other"),
}
_SCALES = {"subject_scale": "Subjects", "item_scale": "Items", "deviation_scale": "Subj. × cond."}


class SimulatePanel(w.VBox):
    def __init__(self, store: Store) -> None:
        self._start = w.Button(description="Switch to simulated data")
        self._start.on_click(lambda _: store.update(State.simulate))
        conditions = slider("Conditions", 2, MOST_CONDITIONS, 1)
        self._sliders = w.VBox(
            [
                bind(store, preset_menu("Truth", EXAMPLES), _example, _with_example),
                MeanSliders(store),
                *correlation_sliders(store),
                *size_sliders(store),
                folded(
                    "Variability and more",
                    *scale_sliders(store),
                    bind(store, conditions, lambda s: len(s.simulation.means), _with_conditions),
                    hint(PROBITS),
                    resample_button(store),
                ),
            ]
        )
        super().__init__([self._start, self._sliders])
        store.draw(self._show)

    def _show(self, state: State) -> None:
        # Hidden over real data, which one stray touch of a slider would replace.
        set_visible(self._sliders, state.settings.data.simulation)
        set_visible(self._start, not state.settings.data.simulation)


class MeanSliders(w.VBox):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._heading = store, _pair_heading("True means")
        self._rows: list[w.HBox] = []
        self._labels: tuple[str, ...] = ()
        store.draw(self._show)

    def _show(self, state: State) -> None:
        labels = tuple(state.simulation.means)
        if labels != self._labels:
            self._labels = labels
            self._rows += map(self._row, range(len(self._rows), len(labels)))
            self.children = [self._heading, *self._rows[: len(labels)]]
            colours = condition_colours(labels)
            for label, each in zip(labels, self._rows, strict=False):
                each.children[0].value = swatch(colours[label]) + escape(label)

    def _row(self, index: int) -> w.HBox:
        def read(measure: int, state: State) -> float:
            means = list(state.simulation.means.values())
            return means[index][measure] if index < len(means) else 0.0

        def write(measure: int, state: State, value: float) -> State:
            means = dict(state.simulation.means)
            label = list(means)[index]
            return state.simulate(means=means | {label: _with(means[label], measure, value)})

        name = f"Mean of condition {index + 1}"
        return _pair(self._store, "", name, (-2.0, 2.0), read, write).add_class("stx-mean")


def correlation_sliders(store: Store) -> list[w.Widget]:
    sliders = (
        _number(store, name, slider(label, -0.95, 0.95, 0.05, tooltip))
        for name, (label, tooltip) in _CORRELATIONS.items()
    )
    return [heading("Correlation between the two tasks"), *sliders]


def size_sliders(store: Store) -> list[w.Widget]:
    return [
        heading("Size of the study"),
        _number(store, "subjects", slider("Subjects", 1, 200, 1)),
        _number(store, "items", slider("Items", 8, 256, 4, "Each subject sees each once")),
    ]


def scale_sliders(store: Store) -> list[w.Widget]:
    def read(name: str, measure: int, state: State) -> float:
        return getattr(state.simulation, name)[measure]

    def write(name: str, measure: int, state: State, value: float) -> State:
        return state.simulate(**{name: _with(getattr(state.simulation, name), measure, value)})

    rows = (
        _pair(store, label, f"SD, {label}", (0.0, 1.5), partial(read, name), partial(write, name))
        for name, label in _SCALES.items()
    )
    return [_pair_heading("SD between"), *(each.add_class("stx-scale") for each in rows)]


def resample_button(store: Store) -> w.Button:
    button = w.Button(description="Draw another sample", tooltip="Same truth, new chance")
    button.on_click(lambda _: store.update(_resampled))
    return button


def _number(store: Store, name: str, control: w.ValueWidget) -> w.ValueWidget:
    return bind(
        store,
        control,
        # A notebook may have given each condition a trial correlation of its own.
        lambda state: np.mean(getattr(state.simulation, name)).item(),
        lambda state, value: state.simulate(**{name: value}),
    )


def _pair(
    store: Store, label: str, name: str, span: tuple[float, float], read: Any, write: Any
) -> w.HBox:
    """A slider for each task. `label` is shown, and `name` is what a screen reader says."""
    sliders = (
        bind(
            store,
            slider(f"{name}, task {each + 1}", *span, 0.05),
            partial(read, each),
            partial(write, each),
        )
        for each in (0, 1)
    )
    return row("stx-pair", w.HTML(label), *sliders)


def _pair_heading(title: str) -> w.HTML:
    tasks = "<span>Task 1</span><span>Task 2</span>"
    return w.HTML(f'<h4 class="stx-heading stx-pair-heading">{title}{tasks}</h4>')


def _with(pair: tuple[float, float], measure: int, value: float) -> tuple[float, float]:
    return (pair[0], value) if measure else (value, pair[1])


def _example(state: State) -> str:
    matches = (name for name, truth in EXAMPLES.items() if truth["means"] == state.simulation.means)
    return next(matches, "")


def _with_example(state: State, name: str) -> State:
    return state.simulate(**EXAMPLES[name]) if name else state


def _resampled(state: State) -> State:
    return state.simulate(random_seed=state.simulation.random_seed + 1)


def _with_conditions(state: State, count: int) -> State:
    """Keep the first conditions, and spread any new ones along the diagonal."""
    old = state.simulation
    means = dict(list(old.means.items())[:count])
    unused = (letter for letter in ascii_uppercase if letter not in old.means)
    while len(means) < count:
        place = (-1.5, 1.5, 0.0, -0.6, 0.7)[(len(means) + 1) % 5]
        means[next(unused)] = (place, place)
    return state.simulate(means=means, trial_correlation=float(np.mean(old.trial_correlation)))
