"""The picks of rounds as CSV, in a layout that `lineups.read_picks` reads with no options."""

from collections.abc import Iterable

import pandas as pd

from explorer.report.spreadsheet import csv_text
from explorer.voting.rounds import Round

# Alpha is estimated by group, and differs between kinds of plot.
COLUMNS = ["group", "round", "panels", "panel", "votes", "target"]


def picks_csv(rounds: Iterable[Round]) -> str:
    """A row a panel, those that nobody picked included."""
    rows = [
        (each.plot, each.number or 0, each.panels, panel, votes, _yes_no(panel in each.targets))
        for each in rounds
        for panel, votes in enumerate(each.counts, start=1)
    ]
    return csv_text(pd.DataFrame(rows, columns=COLUMNS))


def _yes_no(flag: bool) -> str:
    return "yes" if flag else "no"
