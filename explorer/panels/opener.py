"""Move a store to a `Setup`, and say how that went."""

import asyncio
from collections.abc import Callable

import stan_free_models as sfm
from explorer.panels.background import in_background
from explorer.state import Store
from explorer.state.setup import Setup
from explorer.widgets.message import Message


class Opener:
    """A setup is applied whole or not at all. `on_open` is told of each that is."""

    def __init__(self, store: Store, on_open: Callable[[Setup], None] = lambda _: None) -> None:
        self._store, self._on_open = store, on_open
        self.message = Message()
        self.fetching: asyncio.Task[None] | None = None

    def open(self, setup: Setup, name: str, greeting: str = "") -> None:
        """`name` starts the sentence that reports a failure; `greeting` follows success."""
        if self.fetching:
            self.fetching.cancel()
        if setup.published:
            self.fetching = in_background(self._fetch(setup, name, greeting))
        else:
            self._apply(setup, setup.data, name, greeting)

    def refuse(self, name: str, error: sfm.InputError) -> None:
        self.message.error(f"{name} could not be opened, so nothing has changed. {error}")

    async def _fetch(self, setup: Setup, name: str, greeting: str) -> None:
        self.message.show("Fetching the published data…")
        try:
            data = await asyncio.to_thread(setup.data)
        except sfm.InputError as error:
            self.refuse(name, error)
        else:
            self._apply(setup, lambda: data, name, greeting)

    def _apply(self, setup: Setup, data: Callable[[], sfm.Data], name: str, greeting: str) -> None:
        try:
            self._store.update(lambda state: setup.applied(state, data()))
        except sfm.InputError as error:
            self.refuse(name, error)
        else:
            self.message.show(greeting)
            self._on_open(setup)
