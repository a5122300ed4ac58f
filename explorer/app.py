"""The whole dashboard, as one widget."""

from __future__ import annotations

from typing import Any

import ipywidgets as w

import stan_free_models as sfm
from explorer.jobs.scheduler import Scheduler
from explorer.panels.checks import ChecksPanel
from explorer.panels.cmr import CmrPanel
from explorer.panels.controls import column, row
from explorer.panels.data import DataPanel
from explorer.panels.figures import CorrelationsPanel, NotesPanel, SubjectsPanel, TracePanel
from explorer.panels.fit import FitPanel
from explorer.panels.link import LinkPanel
from explorer.panels.mixtures import MixturesPanel
from explorer.panels.numbers import NumbersPanel
from explorer.panels.order_table import OrderTablePanel
from explorer.panels.orders import OrdersPanel
from explorer.panels.priors import PriorsPanel
from explorer.panels.sharing import sharing_card
from explorer.panels.verdict import ErrorsPanel, ProbabilityPanel, VerdictPanel
from explorer.state import State, Store
from explorer.widgets.page import with_fittings


class Explorer(w.VBox):
    """The dashboard, opening on `data`, or else on a simulated example.

    `orders` sets the opening pins and constraints.
    """

    def __init__(self, data: sfm.Data | None = None, orders: sfm.Orders | None = None) -> None:
        if data is not None and not isinstance(data, sfm.Data):
            raise sfm.InputError(
                f"Explorer takes a Data, not a {type(data).__name__}. "
                "Read your file or table with stan_free_models.read_data first."
            )
        store = self.store = Store(State.opening(data, orders))
        self.jobs = Scheduler(store)
        self._pages = {"Studies": self._studies, "Lineups": self._lineups, "Lessons": self._lessons}
        first = row("stx-main", self._steps(), self._results())
        self.tabs = w.Tab(
            [first, *(column("stx-page") for _ in self._pages)],
            titles=["State trace", *self._pages],
        ).add_class("stx-tabs")
        self.tabs.observe(self._build_page, "selected_index")
        # Data handed over in a notebook are not for an address to replace.
        self.link = LinkPanel(store, self.tabs, follow_address=data is None and orders is None)
        title = w.HTML("<h1>State-Trace Explorer</h1>").add_class("stx-title")
        super().__init__(with_fittings(title, self.link.address, self.tabs, self.link))
        self.add_class("stx")

    @property
    def model(self) -> sfm.Model:
        """The model that the controls describe."""
        return self.store.state.model

    @property
    def preview(self) -> sfm.Preview | None:
        """The preview of the present settings, once it has arrived."""
        return self.store.state.answer("preview")

    @property
    def result(self) -> sfm.Result | None:
        """The full fit of the present settings. None until there is one, or once it is outdated."""
        return self.store.state.answer("fit")

    @property
    def cmr(self) -> sfm.CMRResult | None:
        """The CMR test of the present settings, once it has been run."""
        return self.store.state.cmr_result

    @property
    def mixtures(self) -> sfm.MixtureComparison | None:
        """The mixtures of the present settings, once they have been fitted."""
        state = self.store.state
        return state.mixtures.result(state.extra_request("mixtures"))

    def close(self) -> None:
        """Stop the background processes and remove the widget."""
        if hasattr(self, "jobs"):
            self.jobs.close()
        if hasattr(self, "studies"):
            self.studies.close()
        super().close()

    def _steps(self) -> w.VBox:
        store = self.store
        steps = w.Accordion(
            [DataPanel(store), OrdersPanel(store), PriorsPanel(store)],
            titles=["Data", "Conditions and order", "Priors and correlations"],
            selected_index=0,
        )
        return column("stx-side", steps.add_class("stx-steps"), FitPanel(store))

    def _results(self) -> w.VBox:
        store = self.store
        trace = TracePanel(store)
        # A kernel heated for a visitor who has yet to come should not hold JAX in memory.
        trace.view.observe(lambda _: self.jobs.start_warming(), "seen")
        beside = column("stx-beside", ProbabilityPanel(store), CorrelationsPanel(store))
        return column(
            "stx-results",
            ErrorsPanel(store),
            column("stx-first-screen", VerdictPanel(store), row("stx-lead", trace, beside)),
            CmrPanel(store),
            OrderTablePanel(store),
            SubjectsPanel(store),
            ChecksPanel(store),
            MixturesPanel(store),
            NotesPanel(store),
            NumbersPanel(store),
            sharing_card(store),
        )

    def _build_page(self, change: Any) -> None:
        """On first visit, so that the opening page does not wait for it."""
        if change.new and not (page := self.tabs.children[change.new]).children:
            page.children = [self._pages[self.tabs.titles[change.new]]()]

    def _studies(self) -> w.Widget:
        from explorer.studies.panel import StudiesPanel

        panel = self.studies = StudiesPanel(self.store)
        place = self.tabs.selected_index
        self.tabs.observe(lambda change: panel.showing(change.new == place), "selected_index")
        return panel

    def _lineups(self) -> w.Widget:
        from explorer.panels.lineup_tab import LineupsTab

        return LineupsTab(self.store)

    def _lessons(self) -> w.Widget:
        from explorer.lessons.menu import LessonMenu

        return LessonMenu(self.link.opener)
