"""The Studies tab, and the planning study on its own."""

from __future__ import annotations

from dataclasses import replace
from html import escape
from typing import Any

import ipywidgets as w

import stan_free_models as sfm
from explorer.panels.controls import bind, column, row, set_visible
from explorer.state import State, Store
from explorer.studies.catalogue import STUDIES
from explorer.studies.controls import RunControls, settings_form
from explorer.studies.jobs import StudyJobs
from explorer.studies.results import StudyResults
from explorer.studies.state import Source, StudiesState, as_typed
from explorer.widgets.page import with_fittings
from stan_free_models.io.description import overview
from stan_free_models.studies import StudyResult


class _Studies(w.VBox):
    def __init__(self, state: StudiesState) -> None:
        super().__init__()
        self.store = Store(state)
        self.jobs = StudyJobs(self.store)

    @property
    def result(self) -> StudyResult | None:
        """The chosen study's result for the present settings, once it has been run."""
        return self.store.state.result

    def close(self) -> None:
        if hasattr(self, "jobs"):
            self.jobs.worker.close()
        super().close()

    def _columns(self, *settings: w.Widget, height: int = 360) -> w.HBox:
        side = column("stx-side", column("stx-study-settings", *settings), RunControls(self.store))
        return row("stx-main", side, column("stx-results", StudyResults(self.store, height)))


class StudiesPanel(_Studies):
    """Every study, starting from what `main` holds. It follows that only while `showing`."""

    def __init__(self, main: Store) -> None:
        super().__init__(StudiesState(Source.of(main.state)))
        self._main, self._showing = main, True
        self._origin = w.HTML()
        self._forms = {name: settings_form(self.store, name) for name in STUDIES}
        menu = w.RadioButtons(options={entry.title: name for name, entry in STUDIES.items()})
        bind(self.store, menu, lambda s: s.chosen, lambda s, name: replace(s, chosen=name))
        self.children = [self._columns(menu, self._origin, *self._forms.values())]
        self.add_class("stx-studies")
        self.store.draw(self._show)
        main.draw(self._follow)

    def showing(self, visible: bool) -> None:
        """While the tab is hidden, the sliders of another should not wait for it."""
        self._showing = visible
        self._follow(self._main.state)

    def _follow(self, main: State) -> None:
        if self._showing:
            self.store.update(lambda state: state.with_source(Source.of(main)))

    def _show(self, state: StudiesState) -> None:
        for name, form in self._forms.items():
            set_visible(form, name == state.chosen)
        self._origin.value = f'<div class="stx-study-origin">{escape(origin(state))}</div>'


class PlanningPanel(_Studies):
    """Design planning for one truth, complete in itself. `settings` are those of `Planning`."""

    def __init__(
        self, truth: sfm.Simulation | None = None, orders: sfm.Orders | None = None, **settings: Any
    ) -> None:
        truth = truth or sfm.Simulation()
        sfm.studies.Planning(truth, orders, **settings)  # Refuses what cannot be planned.
        typed = {("planning", name): as_typed(value) for name, value in settings.items()}
        source = Source(sfm.Model(truth.data(), orders), truth)
        super().__init__(StudiesState(source, "planning", typed))
        effects = w.HTML(f'<div class="stx-study-origin">{escape(_effects(truth))}</div>')
        columns = self._columns(effects, settings_form(self.store, "planning"), height=280)
        self.children = with_fittings(columns)
        self.add_class("stx").add_class("stx-studies").add_class("stx-planning")


def origin(state: StudiesState) -> str:
    """What the chosen study starts from."""
    kind, data = STUDIES[state.chosen].source, state.source.model.data
    if kind is None:
        return "It simulates its own data."
    if kind != "simulation":
        return f"It uses the data, pins and priors under State trace. {overview(data)[0]}"
    effects = _effects(state.source.arguments(kind)["truth"]) if not state.source.problem else ""
    if data.simulation:
        return f"It uses the simulation, pins and priors under State trace. {effects}"
    return (
        "It does not use your data or pins, but the simulation’s last settings. To change those, "
        f"switch to simulated data under State trace. {effects}"
    )


def _effects(truth: sfm.Simulation) -> str:
    means = ", ".join(f"{label} ({x:g}, {y:g})" for label, (x, y) in truth.means.items())
    return f"True means: {means}."
