"""Results out, and saved analyses back in."""

from __future__ import annotations

import io
import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as w
import traitlets

import stan_free_models as sfm
from explorer.panels.controls import set_visible
from explorer.report.exports import EXPORTS, SAVED_SUFFIX, Export
from explorer.widgets.file_picker import FilePicker
from explorer.widgets.message import Message, hint
from stan_free_models.io import saved

_LOG = logging.getLogger(__name__)


class DownloadButton(anywidget.AnyWidget):
    """Makes its file when pressed, and sends it over the kernel's own connection.

    Nothing is written on the server, so it works alike in Voila, JupyterLab and Binder.
    """

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    label = traitlets.Unicode().tag(sync=True)
    explanation = traitlets.Unicode().tag(sync=True)
    disabled = traitlets.Bool(False).tag(sync=True)

    def __init__(self, make: Callable[[], tuple[str, bytes] | None], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._make = make
        self.on_msg(self._pressed)

    def _pressed(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        name, content = self._make() or ("", b"")
        self.send({"view": message["view"], "name": name}, buffers=[content])


class DownloadsPanel(w.VBox):
    def __init__(self, on_open: Callable[[sfm.Result], None]) -> None:
        self._on_open = on_open
        self._message = Message()
        # By data set: the pins tried before an opened analysis was saved.
        self._tried_before: dict[str, tuple[sfm.Orders, ...]] = {}
        self._buttons = [
            DownloadButton(
                partial(self._make, export), label=export.label, explanation=export.explanation
            )
            for export in EXPORTS
        ]
        picker = FilePicker("Open a saved analysis…", SAVED_SUFFIX, self._open, self._message.error)
        self._waiting = hint("Downloads need a full fit of the present settings. Press Fit.")
        self._ready = hint("The saved analysis and the script contain your data.")
        grid = w.GridBox(
            [*self._buttons, picker],
            layout={"grid_template_columns": "repeat(auto-fill, minmax(max(190px, 22%), 1fr))"},
        )
        super().__init__([grid, self._waiting, self._ready, self._message])
        self.show(None)

    def show(self, result: sfm.Result | None, tried: Sequence[sfm.Orders] = ()) -> None:
        """Offer `result`. `tried` is every set of pins looked at, for the report to list."""
        self._result, self._tried = result, tuple(tried)
        for button in self._buttons:
            button.disabled = result is None
        set_visible(self._waiting, result is None)
        set_visible(self._ready, result is not None)
        self._message.clear()

    def _make(self, export: Export) -> tuple[str, bytes] | None:
        if self._result is None:
            return None
        self._message.clear()
        earlier = self._tried_before.get(self._result.model.data.fingerprint, ())
        try:
            return export.download(self._result, list(dict.fromkeys(earlier + self._tried)))
        except Exception as error:
            # The button waits for an answer, and the page has nowhere to show a traceback.
            _LOG.exception("Could not make %s", export.filename)
            self._message.error(f"{export.filename} could not be made ({error}). The fit is kept.")
            return None

    def _open(self, name: str, content: bytes) -> None:
        stream = io.BytesIO(content)
        stream.name = name
        try:
            result, tried = saved.read(stream)
            self._tried_before[result.model.data.fingerprint] = tried
            self._on_open(result)
        except sfm.InputError as error:
            self._message.error(str(error))
        else:
            self._message.clear()
