"""The Lineups tab."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import ipywidgets as w

from explorer.panels.controls import set_visible
from explorer.panels.lineup_controls import on_change
from explorer.panels.lineup_maker import LineupMaker
from explorer.panels.lineup_picks import PicksPanel
from explorer.panels.lineup_planning import PlanningPanel
from explorer.panels.lineups import LineupPanel
from explorer.state import Store


class LineupsTab(w.VBox):
    """`pages` holds those visited so far, by title. Each also works alone."""

    def __init__(self, store: Store | None = None) -> None:
        self._builders: dict[str, Callable[[], w.DOMWidget]] = {
            "Make and show": partial(LineupMaker, store),
            "p-value": LineupPanel,
            "α and power": PlanningPanel,
            "A study's picks": PicksPanel,
        }
        self.pages: dict[str, w.DOMWidget] = {}
        self.menu = w.ToggleButtons(options=list(self._builders)).add_class("stx-lineup-menu")
        super().__init__(layout={"width": "100%"})
        self.add_class("stx-lineups")
        on_change([self.menu], self._turn)
        self._turn()

    def _turn(self) -> None:
        if (title := self.menu.value) not in self.pages:
            self.pages[title] = self._builders[title]()
            self.children = [self.menu, *self.pages.values()]
        for name, page in self.pages.items():
            set_visible(page, name == title)
