"""A menu of published data sets, each with its citation and suggested constraints."""

import asyncio
from collections.abc import Callable
from html import escape

import ipywidgets

import stan_free_models as sfm

from ..widgets.message import Message, hint
from .background import in_background


class PublishedPanel(ipywidgets.VBox):
    """Calls `on_data` with the data and the suggested orders, once they have arrived."""

    def __init__(self, on_data: Callable[[sfm.Data, sfm.Orders], None]) -> None:
        self._on_data = on_data
        # One study may be published in two forms; the menu offers the first.
        names: dict[str, str] = {}
        for name, entry in sfm.datasets.CATALOGUE.items():
            names.setdefault(entry.title, name)
        self.menu = ipywidgets.Dropdown(options=names, layout={"width": "auto"})
        self.menu.add_class("stx-published-menu")
        self.about = ipywidgets.HTML()
        self.button = ipywidgets.Button(
            description="Load this study", button_style="primary", layout={"width": "auto"}
        )
        self.message = Message()
        self.loading: asyncio.Task[None] | None = None
        source = hint("Fetched once from the authors' repository, then kept on this computer.")
        super().__init__([self.menu, self.about, self.button, self.message, source])
        self.menu.observe(lambda _: self._describe(), "value")
        self.button.on_click(lambda _: self._start())
        self._describe()

    def _describe(self) -> None:
        entry = sfm.datasets.info(self.menu.value)
        self.message.clear()
        self.about.value = (
            '<div style="line-height:1.4;overflow-wrap:anywhere">'
            f'<p style="margin:4px 0">{escape(entry.summary)}</p>'
            f'<p style="margin:4px 0"><b>Suggested constraints.</b> {escape(entry.rationale)}</p>'
            f'<p style="margin:4px 0;font-size:12px;color:#566270">{escape(entry.citation)}</p>'
            "</div>"
        )

    def _start(self) -> None:
        self.loading = in_background(self.load())

    async def load(self) -> None:
        """Load the chosen study in a thread, so that a slow download holds up nothing else."""
        entry = sfm.datasets.info(self.menu.value)
        self.button.disabled = self.menu.disabled = True
        self.message.show(f"Fetching {entry.title}…")
        try:
            data = await asyncio.to_thread(sfm.datasets.load, self.menu.value)
            self._on_data(data, entry.orders)
        except sfm.InputError as error:
            self.message.error(str(error))
        else:
            self.message.show("Loaded, with the suggested constraints.", "success")
        finally:
            self.button.disabled = self.menu.disabled = False
