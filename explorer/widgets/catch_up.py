"""A page fetches every widget's state, and drops updates until it has built them all.

A preview that arrived in that moment would never be shown. So once the page is built, whatever has
changed is sent again.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import anywidget
import ipywidgets as w


class CatchUp(anywidget.AnyWidget):
    _esm = "export default { render: ({ model }) => model.send({}) };"

    def __init__(self, parts: Iterable[w.Widget]) -> None:
        super().__init__(layout={"display": "none"})
        self._changed: set[tuple[w.Widget, str]] = set()
        for widget in _within(parts):
            widget.observe(self._note)
        self.on_msg(self._send_again)

    def _note(self, change: Any) -> None:
        if change.name in change.owner.keys:
            self._changed.add((change.owner, change.name))

    def _send_again(self, *_message: Any) -> None:
        for widget, name in self._changed.copy():
            widget.send_state(name)


def _within(parts: Iterable[w.Widget]) -> Iterator[w.Widget]:
    for part in parts:
        yield from (part, part.layout)
        yield from _within(getattr(part, "children", ()))
