"""One showing of a lineup, and the picks that it drew."""

from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote

QUESTION = "Which panel is the most different?"
MAX_VOTES = 5_000


@dataclass(frozen=True)
class Round:
    """A round that a class votes in has a `number` and a `code`. One played alone has neither.

    Attributes
    ----------
    plot : the kind, as in `Lineup.plot`.
    key : HTML that says what the axes and marks mean.
    answer : where the targets are, in words.
    targets : panels, from 1; none in a Rorschach round.
    counts : picks a panel.
    null_picks : the counts of earlier Rorschach rounds, from which alpha is also estimated.
    code : the secret in the students' link.
    """

    plot: str
    key: str
    answer: str
    targets: tuple[int, ...]
    counts: tuple[int, ...]
    null_picks: tuple[tuple[int, ...], ...] = ()
    revealed: bool = False
    number: int | None = None
    code: str | None = None
    opened: datetime | None = None

    @property
    def panels(self) -> int:
        return len(self.counts)

    @property
    def votes(self) -> int:
        return sum(self.counts)

    @property
    def is_open(self) -> bool:
        """Whether students can vote in it now."""
        return self.code is not None and not self.revealed

    @property
    def status(self) -> str:
        """Safe to project: that a round has no target is not said before its reveal."""
        if self.revealed:
            return "revealed" if self.targets else "Rorschach"
        return "open"


def image_address(svg: str) -> str:
    """A panel as the source of an <img>, in which it can run no script and style nothing else."""
    return "data:image/svg+xml;charset=utf-8," + quote(svg, safe=" =:/,;()")
