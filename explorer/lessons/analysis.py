"""Lesson 4: the dashboard's steps, one at a time down the page, on the paper's data."""

from html import escape

import ipywidgets as w

from explorer.jobs.scheduler import Scheduler
from explorer.lessons import setups
from explorer.lessons.exhibit import Exhibit, card
from explorer.panels.controls import column, row, set_visible
from explorer.panels.figures import CorrelationsPanel, SubjectsPanel, TracePanel
from explorer.panels.fit import FitPanel
from explorer.panels.opener import Opener
from explorer.panels.order_table import OrderTablePanel
from explorer.panels.orders import OrdersPanel
from explorer.panels.priors import effects_menu
from explorer.panels.sharing import sharing_card
from explorer.panels.verdict import ErrorsPanel, VerdictPanel
from explorer.state import State, Store
from explorer.widgets.message import Message
from stan_free_models.io.description import dropped_rows, overview


class Analysis:
    """Each method gives one step's widget. Nothing is downloaded or computed until asked for."""

    def __init__(self) -> None:
        self.store = Store(State.opening())
        self.jobs: Scheduler | None = None
        self.opener = Opener(self.store, lambda _: self._begin())

    def file(self) -> Exhibit:
        real = w.Button(description="Load the published data").add_class("stx-primary")
        real.on_click(lambda _: self.opener.open(setups.PAPER_UNPINNED, "The data set"))
        stand_in = w.Button(description="Offline? Use a simulated stand-in")
        stand_in.on_click(lambda _: self.opener.open(setups.STAND_IN, "The stand-in"))
        read = w.HTML()

        def show(state: State) -> None:
            data = state.settings.data
            lines = [*overview(data), *dropped_rows(data), *data.notes] if self.jobs else []
            items = "".join(f"<li>{escape(line)}</li>" for line in lines)
            read.value = f"<ul>{items}</ul>" if items else "Nothing has been loaded yet."

        self.store.draw(show)
        return Exhibit([real, stand_in], [card("What was read", self.opener.message, read)])

    def pins(self) -> w.VBox:
        store = self.store
        plots = row("stx-lead", TracePanel(store), column("stx-beside", CorrelationsPanel(store)))
        return self._step([OrdersPanel(store)], [ErrorsPanel(store), VerdictPanel(store), plots])

    def fit(self) -> w.VBox:
        store = self.store
        results = [ErrorsPanel(store), VerdictPanel(store), OrderTablePanel(store)]
        return self._step([effects_menu(store), FitPanel(store)], results)

    def subjects(self) -> w.VBox:
        return self._step([], [SubjectsPanel(self.store)])

    def report(self) -> w.VBox:
        return self._step([], [sharing_card(self.store)])

    def _begin(self) -> None:
        self.jobs = self.jobs or Scheduler(self.store)
        self.store.redraw()

    def _step(self, controls: list[w.Widget], results: list[w.Widget]) -> w.VBox:
        exhibit, waiting = Exhibit(controls, results), Message("Load the data in step 1 first.")

        def show(_state: State) -> None:
            set_visible(exhibit, self.jobs)
            set_visible(waiting, not self.jobs)

        self.store.draw(show)
        return w.VBox([waiting.add_class("stx-waiting"), exhibit])
