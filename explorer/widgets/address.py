"""The page's address, which a preheated kernel cannot know, and a button that shares it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets


class Address(anywidget.AnyWidget):
    """Calls `on_link` with a link that the page opened on, was sent to, or had pasted in."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    fragment = traitlets.Unicode(help="What follows the # in the link.").tag(sync=True)
    note = traitlets.Unicode(help="What the link holds, in words.").tag(sync=True)
    class_address = traitlets.Unicode(help="Where a class reaches the server.").tag(sync=True)
    follows = traitlets.Bool(True, help="Whether the address bar is read and kept.").tag(sync=True)

    def __init__(self, on_link: Callable[[str], None], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._on_link, self._shown = on_link, False
        self.on_msg(self._received)

    def _received(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        # A JupyterLab kernel outlives a reload, and then knows better than the address.
        stale, self._shown = self._shown and message["kind"] == "shown", True
        if message["link"] and not stale:
            self._on_link(str(message["link"]))
