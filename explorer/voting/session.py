"""What one page is showing, and every step that changes it. No widgets."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from explorer import environment
from explorer.plots.lineup_svg import key_html, panel_svgs
from explorer.voting.rounds import MAX_VOTES, Round
from explorer.voting.store import RoundStore
from stan_free_models.errors import InputError
from stan_free_models.lineups.checks import whole_numbers

if TYPE_CHECKING:
    from stan_free_models.lineups import Lineup

Mode = Literal["alone", "hands", "class"]


@dataclass(frozen=True)
class Stage:
    """`round` is on the screen, drawn by `svgs`.

    Attributes
    ----------
    waiting : a lineup that was offered while a class was voting on another.
    left_open : the number of this lineup's open round, while another way of picking is shown.
    rorschachs : revealed rounds with no target, whose alpha later rounds are to use.
    past : the stored rounds, newest first. Only a teacher's page has any.
    """

    round: Round | None = None
    svgs: tuple[str, ...] = ()
    mode: Mode = "alone"
    waiting: Lineup | None = None
    left_open: int | None = None
    rorschachs: tuple[Round, ...] = ()
    past: tuple[Round, ...] = ()

    def with_round(self, shown: Round) -> Stage:
        past = (shown if each.number == shown.number else each for each in self.past)
        return replace(self, round=shown, left_open=None, past=tuple(past))

    def afresh(self, like: Round) -> Stage:
        """The same lineup, hidden again and with no picks. Alpha differs between kinds of plot."""
        alike = tuple(each.counts for each in self.rorschachs if each.plot == like.plot)
        fresh = Round(like.plot, like.key, like.answer, like.targets, (0,) * like.panels, alike)
        return replace(self, round=fresh)


class Session:
    """A page can send any message to its kernel, so each step checks that it is allowed."""

    def __init__(self, store: RoundStore | None = None) -> None:
        self.stage = Stage()
        self._store = store or RoundStore()

    @property
    def can_open(self) -> bool:
        return environment.is_teacher() and environment.address() is not None

    def offer(self, lineup: Lineup) -> None:
        """Show a new lineup, unless that would take an open round off the class's screen."""
        self.stage = replace(self.stage, waiting=lineup)
        if not (self.stage.round and self.stage.round.is_open):
            self.show_waiting()

    def show_waiting(self) -> None:
        if (lineup := self.stage.waiting) is not None:
            counts = (0,) * lineup.panels
            new = Round(lineup.plot, key_html(lineup), lineup.answer, lineup.targets, counts)
            svgs = tuple(panel_svgs(lineup))
            self.stage = replace(self.stage, svgs=svgs, waiting=None, left_open=None).afresh(new)

    def set_mode(self, mode: Mode) -> None:
        """Picks made in one way are not carried into another. An open round stays open."""
        shown, left_open = self.stage.round, self.stage.left_open
        if mode == "class" and left_open:
            self.stage = replace(self.stage, mode=mode, left_open=None)
            self.recall(left_open)
        elif mode != self.stage.mode:
            left_open = shown.number if shown and shown.is_open else left_open
            self.stage = replace(self.stage, mode=mode, left_open=left_open)
            if shown:
                self.stage = self.stage.afresh(shown)

    def count(self, counts: Sequence[int]) -> None:
        """One person's pick, or a show of hands."""
        shown = self._shown
        if self.stage.mode == "class" or shown.revealed or len(counts) != shown.panels:
            return
        checked = whole_numbers("A count of hands", counts, 0, MAX_VOTES)
        self.stage = replace(self.stage, round=replace(shown, counts=tuple(checked.tolist())))

    def reveal(self) -> None:
        shown = self._shown
        if shown.number is None:
            self.stage = replace(self.stage, round=replace(shown, revealed=True))
        else:
            self.stage = self.stage.with_round(self._rounds.reveal(shown.number))

    def open(self) -> None:
        """Let a class vote on the lineup that is shown."""
        if not self.can_open:
            raise InputError("Only the teacher's page of a running trace-explorer opens a round.")
        if not self._shown.is_open:
            like = self.stage.afresh(self._shown).round
            assert like is not None
            opened = self._rounds.open(like, self.stage.svgs)
            self.stage = replace(self.stage, round=opened, mode="class")
            self.list_rounds()

    def poll(self) -> None:
        """Catch up with the votes, and with a reveal on another of the teacher's pages."""
        if (shown := self.stage.round) and shown.is_open and shown.number:
            self.stage = self.stage.with_round(self._rounds.round(shown.number))

    def list_rounds(self) -> None:
        if environment.is_teacher():
            self.stage = replace(self.stage, past=tuple(self._rounds.rounds()))

    def recall(self, number: int) -> None:
        """Show a stored round as it stands: still taking votes, or revealed."""
        stored = self._rounds.round(number)
        svgs = self._rounds.svgs(str(stored.code))
        self.stage = replace(self.stage, svgs=svgs, mode="class").with_round(stored)

    def use_alpha(self, wanted: bool) -> None:
        """Let later rounds draw on the Rorschach round that is shown, or no longer."""
        shown = self._shown
        if shown.revealed and not shown.targets:
            others = tuple(each for each in self.stage.rorschachs if each != shown)
            self.stage = replace(self.stage, rorschachs=others + (shown,) * wanted)

    def forget_alpha(self) -> None:
        """A round that is opened or revealed keeps its alpha, so that picks cannot sway it."""
        self.stage = replace(self.stage, rorschachs=())
        if (shown := self._shown).number is None and not shown.revealed:
            self.stage = replace(self.stage, round=replace(shown, null_picks=()))

    @property
    def _shown(self) -> Round:
        if self.stage.round is None:
            raise InputError("There is no lineup yet. Make one first.")
        return self.stage.round

    @property
    def _rounds(self) -> RoundStore:
        if not environment.is_teacher():
            raise InputError("Voting rounds are the teacher's. Open the teacher's link.")
        return self._store
