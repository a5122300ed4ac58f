"""Step 1: where the data come from."""

from collections.abc import Callable

import ipywidgets as w

import stan_free_models as sfm
from explorer.panels.controls import set_visible
from explorer.panels.published import PublishedPanel
from explorer.panels.simulate import SimulatePanel
from explorer.panels.upload import UploadPanel
from explorer.state import State, Store
from explorer.state.setup import Setup


class DataPanel(w.VBox):
    def __init__(self, store: Store) -> None:
        def load(data: sfm.Data, orders: sfm.Orders | None = None) -> None:
            store.update(lambda state: state.with_data(data, orders))

        builders: dict[str, Callable[[], w.Widget]] = {
            "Simulate": lambda: SimulatePanel(store),
            "Upload": lambda: UploadPanel(load),
            "Published": lambda: PublishedPanel(load),
        }
        self.sources = {name: build() for name, build in builders.items()}
        first = "Simulate" if store.state.settings.data.simulation else "Upload"
        self.source = w.ToggleButtons(options=list(builders), value=first).add_class("stx-segments")
        self.source.observe(lambda _: self._show_source(), "value")
        super().__init__([self.source, *self.sources.values()])
        self._show_source()
        self._data = store.state.settings.data
        store.draw(self._follow)

    def _follow(self, state: State) -> None:
        """A link or a scenario may bring data from another source."""
        if state.settings.data is not self._data:
            self._data = state.settings.data
            if self._data.simulation:
                self.source.value = "Simulate"
            elif name := Setup.of(state).published:
                self.source.value = "Published"
                self.sources["Published"].menu.value = name

    def _show_source(self) -> None:
        for name, panel in self.sources.items():
            set_visible(panel, name == self.source.value)
