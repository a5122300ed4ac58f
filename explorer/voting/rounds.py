"""One showing of a lineup, and the picks that it drew."""

from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote

QUESTION = "Which panel is the most different?"
MAX_VOTES = 5_000

# Picks of null panels, a row a lineup.
NullPicks = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Round:
    """A round that a class votes in has a `number` and a `code`. One played alone has neither.

    Attributes
    ----------
    targets : positions, from 1; none in a Rorschach round.
    counts : picks a panel.
    null_picks : from earlier Rorschach rounds; the p-value's alpha is estimated from them.
    code : the secret in the students' link.
    """

    title: str
    targets: tuple[int, ...]
    counts: tuple[int, ...]
    revealed: bool = False
    null_picks: NullPicks = ()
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
    def path(self) -> str:
        return f"/vote/{self.code}"


def image_address(svg: str) -> str:
    """A panel as the source of an <img>, in which it can run no script and style nothing else."""
    return "data:image/svg+xml;charset=utf-8," + quote(svg, safe=" =:/,;()")
