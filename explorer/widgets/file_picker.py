"""A button that sends one file to Python, after checking its size in the browser.

A server drops an oversized websocket message silently, and on Binder its limit is not ours to
raise. So the file travels in pieces that every Jupyter server accepts.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from explorer import environment

MAX_BYTES = 256 * 2**20
# Reading a file takes several times its size, and a class shares one computer's memory.
MAX_BYTES_IN_CLASS = 32 * 2**20
PIECE_BYTES = 4 * 2**20


class FilePicker(anywidget.AnyWidget):
    """`accept` is a comma-separated list of endings, such as ".csv,.xlsx"; empty takes any file."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    label = traitlets.Unicode().tag(sync=True)
    accept = traitlets.Unicode().tag(sync=True)
    max_bytes = traitlets.Int(MAX_BYTES).tag(sync=True)
    _piece_bytes = traitlets.Int(PIECE_BYTES).tag(sync=True)

    def __init__(
        self,
        label: str,
        accept: str,
        on_file: Callable[[str, bytes], None],
        on_error: Callable[[str], None],
        **kwargs: Any,
    ) -> None:
        super().__init__(label=label, accept=accept, **kwargs)
        if environment.in_class():
            self.max_bytes = min(self.max_bytes, MAX_BYTES_IN_CLASS)
        self._limit = self.max_bytes  # The page can set the trait.
        self._on_file = on_file
        self._on_error = on_error
        self._content = bytearray()
        self.on_msg(self._received)

    def _received(self, _widget: object, message: dict[str, Any], buffers: list[bytes]) -> None:
        try:
            self._take(message, buffers)
        finally:
            # The page waits for this before sending more, or offering the button again.
            self.send({"kind": "ready"})

    def _take(self, message: dict[str, Any], buffers: list[bytes]) -> None:
        name = message["name"]
        if message["kind"] == "unreadable":
            self._on_error(f"{name} could not be read. Close any program using it and try again.")
        elif message["size"] > self._limit:
            self._on_error(
                f"{name} is {message['size'] / 2**20:,.1f} MB, and the limit is "
                f"{self._limit / 2**20:,.0f} MB. Remove the columns that you do not need."
            )
        else:
            self._content[message["start"] :] = b"".join(buffers)
            if len(self._content) >= message["size"]:
                content, self._content = bytes(self._content), bytearray()
                self._on_file(name, content)
