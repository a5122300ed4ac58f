"""The downloads, tied to a store."""

import ipywidgets as w

from explorer.panels.controls import column
from explorer.panels.downloads import DownloadsPanel
from explorer.state import State, Store


def sharing_card(store: Store) -> w.VBox:
    panel = DownloadsPanel(lambda result: store.update(lambda s: s.with_result(result)))
    shown: list[object] = [()]

    def show(state: State) -> None:
        result = state.answer("fit")
        offer = (result, state.orders_tried(result.model.data) if result else ())
        if offer != shown[0]:
            shown[0] = offer
            panel.show(*offer)

    store.draw(show)
    return column("stx-card", w.HTML("<h3>Save and share</h3>"), panel)
