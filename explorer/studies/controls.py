"""A study's settings, and the buttons that run, cancel and resume it."""

from __future__ import annotations

from contextlib import suppress
from html import escape

import ipywidgets as w

import stan_free_models as sfm
from explorer.docstrings import documented_parameters
from explorer.panels.controls import bind, column, heading, row, set_visible, switch
from explorer.panels.wording import time_left
from explorer.state import Store
from explorer.studies.catalogue import STUDIES
from explorer.studies.state import StudiesState
from explorer.widgets.message import hint


def settings_form(store: Store[StudiesState], name: str) -> w.VBox:
    entry = STUDIES[name]
    explanations = documented_parameters(entry.study)

    def tick(setting: str, choice: str) -> w.Widget:
        def read(state: StudiesState) -> bool:
            return choice in state.text(name, setting).splitlines()

        def write(state: StudiesState, _ticked: bool) -> StudiesState:
            chosen = set(state.text(name, setting).splitlines()) ^ {choice}
            return state.with_text(
                name, setting, "\n".join(each for each in entry.choices[setting] if each in chosen)
            )

        return bind(store, switch(choice), read, write)

    def box(setting: str) -> w.Widget:
        if choices := entry.choices.get(setting):
            ticks = column("stx-study-ticks", *(tick(setting, choice) for choice in choices))
            return w.VBox([heading(entry.settings[setting]), ticks])

        def read(state: StudiesState) -> str:
            return state.text(name, setting)

        def write(state: StudiesState, text: str) -> StudiesState:
            return state.with_text(name, setting, text)

        return bind(store, w.Text(description=entry.settings[setting]), read, write)

    parts = ((box(setting), hint(explanations.get(setting, ""))) for setting in entry.settings)
    return w.VBox([part for pair in parts for part in pair]).add_class("stx-study-form")


class RunControls(w.VBox):
    def __init__(self, store: Store[StudiesState]) -> None:
        self.run = w.Button().add_class("stx-primary")
        self.run.on_click(lambda _: store.update(StudiesState.started))
        self.cancel = w.Button(description="Stop study", tooltip="What is finished is kept")
        self.cancel.on_click(lambda _: store.update(StudiesState.stopped))
        self._bar, self._status = w.FloatProgress(min=0, max=1), w.HTML()
        super().__init__([row("stx-buttons", self.run, self.cancel), self._bar, self._status])
        self.add_class("stx-fit").add_class("stx-study-run")
        store.draw(self._show)

    def _show(self, state: StudiesState) -> None:
        kept = _kept_share(state)
        self.run.description = "Resume study" if kept else "Run study"
        self.run.disabled = not state.can_run
        set_visible(self.cancel, state.running)
        set_visible(self._bar, state.running or kept)
        self._bar.value = state.progress.fraction if state.progress else kept
        text = escape(status(state, kept))
        self._status.value = f'<div class="stx-study-status" role="status">{text}</div>'


def status(state: StudiesState, kept: float) -> str:
    if state.running and (request := state.running.request):
        other = request != state.prepared.request
        which = STUDIES[request.name].title if request.name != state.chosen else "Earlier settings"
        progress = state.progress or sfm.Progress(0, None, "Starting…")
        message = progress.message.rstrip(".") + time_left(progress.seconds_left)
        return f"{which}: {message}" if other else message
    if state.result:
        return "Done."
    if kept:
        return f"Stopped with {kept:.0%} done. Resuming keeps that work."
    if state.prepared.problem:
        return "Correct the settings first."
    return "You can stop a study, and resume it later."


def _kept_share(state: StudiesState) -> float:
    study = state.prepared.study
    if study and state.can_run:
        with suppress(OSError, sfm.InputError):  # Running the study reports these.
            return study.finished_share()
    return 0.0
