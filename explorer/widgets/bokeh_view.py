"""A live Bokeh figure as a widget.

jupyter_bokeh leaves a plot stale when it changes while hidden, and shows its first data after a
reload. Here every view asks for the document as it now stands, then follows patches.
"""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import anywidget
import bokeh
import traitlets
from bokeh.core.json_encoder import serialize_json
from bokeh.core.serialization import Serializer
from bokeh.document import Document
from bokeh.document.events import DocumentChangedEvent, DocumentPatchedEvent
from bokeh.model import Model
from bokeh.settings import settings

BOKEH_JS = Path(settings.bokehjs_path()) / "js" / "bokeh.min.js"


class BokehView(anywidget.AnyWidget):
    """Show `figure`, and keep showing it as Python changes it.

    Taps (`figure.on_event`) and selections (`source.selected.on_change`) come back to Python.
    Only core BokehJS is loaded: no Bokeh widgets, tables or maths.
    """

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _bokeh_version = traitlets.Unicode(bokeh.__version__).tag(sync=True)
    seen = traitlets.Bool(False, help="Whether a page has asked for the figure yet.")

    def __init__(self, figure: Model, **kwargs: Any) -> None:
        kwargs.setdefault("layout", {"width": "100%"})
        super().__init__(**kwargs)
        self.figure = figure
        # JupyterLab delivers widget messages on a thread of their own.
        self._lock = threading.RLock()
        self._held: list[DocumentPatchedEvent] | None = None
        self._document = Document()
        self._document.add_root(figure)
        self._document.on_change(self._changed)
        self.on_msg(self._received)

    @contextmanager
    def hold(self) -> Iterator[None]:
        """Send every change made inside the block as one message, and so as one repaint."""
        with self._lock:
            self._held = []
            try:
                yield
            finally:
                events, self._held = self._held, None
                self._send_patch(events)

    def _changed(self, event: DocumentChangedEvent) -> None:
        if not isinstance(event, DocumentPatchedEvent) or event.setter is self:
            return
        with self._lock:
            if self._held is None:
                self._send_patch([event])
            else:
                self._held.append(event)

    def _send_patch(self, events: list[DocumentPatchedEvent]) -> None:
        if not events or not self.seen:
            return
        models = self._document.models
        serializer = Serializer(references=models.synced_references, deferred=False)
        patch = {"events": serializer.encode(events)}
        models.flush_synced(lambda model: not serializer.has_ref(model))
        self.send({"kind": "patch", "json": serialize_json(patch)})

    def _received(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if message["kind"] == "library":
            self.send({"kind": "library"}, buffers=[BOKEH_JS.read_bytes()])
        elif message["kind"] == "document":
            with self._lock:
                document = serialize_json(self._document.to_json(deferred=False))
                self.send({"kind": "document", "view": message["view"], "json": document})
                self.seen = True
        elif message["kind"] == "patch" and _is_tap_or_selection(message["patch"]):
            with self._lock:
                self._document.apply_json_patch(message["patch"], setter=self)  # type: ignore[arg-type]


def _is_tap_or_selection(patch: dict[str, Any]) -> bool:
    """A page may not build or change models: given a path as its icon, one reads that file."""
    return '"type": "object"' not in json.dumps(patch) and all(
        event["kind"] == "MessageSent" or event.get("attr") == "indices"
        for event in patch["events"]
    )
