"""The buttons and the status line of an analysis that is run on request."""

from __future__ import annotations

from html import escape

import ipywidgets as w

from explorer.panels.controls import bind, set_visible
from explorer.panels.wording import time_left
from explorer.state import State, Store
from explorer.state.extras import ExtraName


class ExtraControls(w.HBox):
    """`labels` are those of the buttons that run and stop it, and `done` is its last status."""

    def __init__(
        self, store: Store, name: ExtraName, title: str, labels: tuple[str, str], done: str = ""
    ) -> None:
        self._store, self._done = store, done
        self._name: ExtraName = name
        self.run, self.cancel = (w.Button(description=label) for label in labels)
        self.run.add_class("stx-primary").on_click(
            lambda _: store.update(lambda s: s.start_extra(name))
        )
        self.cancel.on_click(
            lambda _: store.update(lambda s: s.with_extra(name, s.extra(name).stopped()))
        )
        self._status = w.HTML()
        super().__init__([w.HTML(f"<h3>{escape(title)}</h3>"), self._status, self.cancel, self.run])
        self.add_class("stx-card-head").add_class("stx-extra")
        store.draw(self._show)

    def option(self, field: str, control: w.ValueWidget) -> w.ValueWidget:
        name = self._name
        return bind(
            self._store,
            control,
            lambda state: getattr(state.extra(name).options, field),
            lambda state, value: state.with_extra_options(name, **{field: value}),
        )

    def status(self, state: State) -> str:
        extra, request = state.extra(self._name), state.extra_request(self._name)
        if extra.running:
            earlier = "" if extra.running == request else "Earlier settings: "
            if extra.progress is None:
                return earlier + "Starting…"
            return f"{earlier}{extra.progress.message}{time_left(extra.progress.seconds_left)}"
        if extra.result(request):
            return self._done
        if extra.cancelled == request:
            return "Stopped."
        return "This is out of date: the data or settings have changed." if extra.results else ""

    def _show(self, state: State) -> None:
        extra = state.extra(self._name)
        self.run.disabled = state.start_extra(self._name) is state
        set_visible(self.cancel, extra.running)
        text = escape(self.status(state))
        self._status.value = f'<div class="stx-note" role="status">{text}</div>'
