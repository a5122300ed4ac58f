"""Keep a link to the present settings, and open links and scenarios."""

import ipywidgets as w

import stan_free_models as sfm
from explorer import environment
from explorer.panels.controls import set_visible
from explorer.panels.opener import Opener
from explorer.state import State, Store, link
from explorer.state.setup import Setup
from explorer.widgets.address import Address

_NAME = "This link"
_HOLDS = (
    "It restores the data set, conditions, pins, priors and seed of the State trace tab. "
    "A link never holds uploaded data or results."
)
_LACKS = (
    "A link never holds your own data, nor their conditions and pins. This one restores the "
    "priors, correlations and seed. To pass on the data too, save the analysis."
)
_LACKED = (
    "These settings were made with data that a link never holds, such as an uploaded file. "
    "The priors and seed are restored. Load the data again, and set the pins."
)


class LinkPanel(w.HBox):
    """A strip for what a link or scenario has to say. `address` is the button that shares one."""

    def __init__(self, store: Store, tabs: w.Tab, follow_address: bool = True) -> None:
        self._store, self._tabs = store, tabs
        self.opener = Opener(store, self._show_tab)
        self.address = Address(self.open_link, follows=follow_address).add_class("stx-address")
        if environment.in_class():
            self.address.class_address = environment.address()
        self._linked: Setup | None = None
        message, dismiss = self.opener.message, w.Button(description="Dismiss")
        dismiss.on_click(lambda _: message.clear())
        super().__init__([message, dismiss])
        self.add_class("stx-strip")
        set_visible(self, False)
        message.observe(lambda change: set_visible(self, change.new), "value")
        tabs.observe(lambda _: store.redraw(), "selected_index")
        store.draw(self._show)

    def open_link(self, text: str) -> None:
        try:
            setup = link.decode(text)
        except sfm.InputError as error:
            self.opener.refuse(_NAME, error)
            return
        self.opener.open(setup, _NAME, "" if setup.has_data else _LACKED)

    def _show(self, state: State) -> None:
        if state.problem:
            return  # The link keeps the last settings that worked, as the results do.
        index = self._tabs.selected_index
        setup = Setup.of(state, self._tabs.titles[index] if index else "")
        if setup != self._linked:
            self._linked = setup
            with self.address.hold_sync():
                self.address.note = _HOLDS if setup.has_data else _LACKS
                self.address.fragment = link.encode(setup)

    def _show_tab(self, setup: Setup) -> None:
        titles = self._tabs.titles
        self._tabs.selected_index = titles.index(setup.tab) if setup.tab in titles else 0
