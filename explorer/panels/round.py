"""The stage of the Lineups tab: a lineup, the picks of one person or a class, and the reveal."""

from __future__ import annotations

from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING, Any

import ipywidgets as w

from explorer.panels.controls import column, row, set_visible, switch
from explorer.panels.downloads import DownloadButton
from explorer.panels.lineup_result import LineupResult
from explorer.voting import wording
from explorer.voting.grid import Grid
from explorer.voting.invitation import invitation_html
from explorer.voting.picks import picks_csv
from explorer.voting.rounds import Round
from explorer.voting.session import Session, Stage
from explorer.voting.store import RoundStore
from explorer.widgets.message import Message
from stan_free_models.errors import InputError

if TYPE_CHECKING:
    from stan_free_models.lineups import Evaluation, Lineup

_MODES = {"Play alone": "alone", "Show of hands": "hands", "Class vote": "class"}


class RoundPanel(w.VBox):
    """Draws the lineup that it is offered. `evaluation` is the library's result, once revealed."""

    def __init__(self, store: RoundStore | None = None) -> None:
        session = self.session = Session(store)
        self._drawing = False
        self._evaluated: Round | None = None
        self._mode = w.ToggleButtons(options=_MODES).add_class("stx-round-modes")
        self._past = w.Dropdown(description="Rounds").add_class("stx-round-past")
        self._grid = Grid(self._count, self._poll)
        self._key, self._tally, self._invitation = w.HTML(), w.HTML(), w.HTML()
        self._borrowed, self._message = w.HTML(), Message()
        self._miscounted = False
        self._open = self._button("Open voting", session.open)
        self._reveal = self._button("Reveal", self._reveal_if_counted)
        self._next = self._button("Show the new lineup", session.show_waiting)
        self._forget = self._button("Stop using Rorschach rounds", session.forget_alpha)
        self._use_alpha = switch("Use this round's α in later rounds")
        self._download = DownloadButton(
            self._picks_file, label="Download the picks", explanation="CSV, a row a panel"
        )
        self._result = LineupResult(height=230)
        self._follow(self._mode, session.set_mode)
        self._follow(self._past, lambda number: session.recall(number) if number else None)
        self._follow(self._use_alpha, session.use_alpha)

        buttons = row("stx-round-buttons", self._open, self._reveal, self._download, self._next)
        side = column(
            "stx-round-side",
            *(self._message, self._tally, self._invitation, self._result),
            *(self._use_alpha, self._borrowed, buttons, self._forget),
        )
        lineup = column("stx-round-lineup", self._grid, self._key)
        self._body = row("stx-round-body", lineup, side)
        super().__init__([row("stx-round-bar", self._mode, self._past), self._body])
        self.add_class("stx-round")
        self._step(session.list_rounds)

    @property
    def evaluation(self) -> Evaluation | None:
        return self._result.evaluation

    def offer(self, lineup: Lineup) -> None:
        """Show `lineup`. While a class is voting on another, it waits behind a button."""
        self._step(self.session.offer, lineup)

    def _button(self, label: str, step: Callable[[], None]) -> w.Button:
        button = w.Button(description=label)
        button.on_click(lambda _: self._step(step))
        return button

    def _follow(self, control: w.ValueWidget, step: Callable[[Any], object]) -> None:
        control.observe(lambda change: self._drawing or self._step(step, change.new), "value")

    def _step(self, step: Callable[..., object], *arguments: Any) -> bool:
        """Take a step and redraw. A refusal is shown until a later step succeeds."""
        try:
            step(*arguments)
            self._message.clear()
            self._miscounted = False
        except InputError as error:
            self._message.error(str(error))
        self._drawing = True
        try:
            self._draw(self.session.stage)
        finally:
            self._drawing = False
        return not self._message.text

    def _count(self, counts: list[int]) -> None:
        self._miscounted = not self._step(self.session.count, counts)

    def _reveal_if_counted(self) -> None:
        # The page then shows counts that the session does not hold.
        if self._miscounted:
            raise InputError(self._message.text)
        self.session.reveal()

    def _poll(self) -> None:
        # Quietly, so that it does not wipe a message within a second of its appearing.
        before = self.session.stage
        try:
            self.session.poll()
        except InputError as error:
            self._message.error(str(error))
        if self.session.stage != before:
            self._step(lambda: None)

    def _picks_file(self) -> tuple[str, bytes] | None:
        shown = self.session.stage.round
        if shown is None or not shown.revealed:
            return None
        name = f"picks-round-{shown.number}.csv" if shown.number else "picks.csv"
        return name, picks_csv([shown]).encode()

    def _draw(self, stage: Stage) -> None:
        shown = stage.round
        self._mode.value = stage.mode
        self._draw_past(stage)
        set_visible(self._body, shown)
        if shown is None:
            return
        self._grid.show(stage)
        self._key.value = f'<div class="stx-round-key">{shown.key}</div>'
        self._tally.value = wording.tally_html(stage, shown)
        in_class = stage.mode == "class"
        self._invitation.value = invitation_html(shown) if in_class and not shown.revealed else ""
        borrowed = wording.borrowed_alpha(stage, shown)
        self._borrowed.value = borrowed and f'<div class="stx-round-key">{escape(borrowed)}</div>'
        self._use_alpha.value = shown in stage.rorschachs
        self._open.description = "Open for another class" if shown.revealed else "Open voting"
        self._reveal.description = "Close voting and reveal" if shown.is_open else "Reveal"
        self._reveal.button_style = "primary"
        self._open.button_style = "" if shown.revealed else "primary"
        for widget, visible in (
            (self._open, in_class and self.session.can_open and not shown.is_open),
            (self._reveal, shown.is_open or not (in_class or shown.revealed)),
            (self._download, shown.revealed and shown.votes),
            (self._next, stage.waiting),
            (self._use_alpha, shown.revealed and not shown.targets and shown.votes > 1),
            (self._forget, stage.rorschachs and not (shown.revealed or shown.is_open)),
        ):
            set_visible(widget, visible)
        self._draw_result(shown if shown.revealed and shown.votes else None)

    def _draw_past(self, stage: Stage) -> None:
        options = (("Past rounds…", 0), *((wording.label(r), r.number) for r in stage.past))
        if self._past.options != options:
            self._past.options = options
        number = stage.round.number if stage.round else None
        self._past.value = number if any(r.number == number for r in stage.past) else 0
        set_visible(self._past, stage.past)

    def _draw_result(self, revealed: Round | None) -> None:
        if revealed != self._evaluated:
            self._evaluated = revealed
            if revealed:
                self._result.show(revealed, revealed.counts, revealed.null_picks)  # type: ignore[arg-type]
            else:
                self._result.clear()
