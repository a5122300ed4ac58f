"""The picks of a study of many lineups: alpha, pooled or by group, and each lineup's p-value."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from .alpha import SMALLEST_ALPHA, AlphaEstimate, TooFewPicks, estimate_alpha
from .checks import alphas, threshold
from .evaluation import cautious_test, is_rivalled, null_picks, whole_hits

ALL = "all lineups"


class LineupPicks(NamedTuple):
    """`counts` has an entry a panel. An observer who picked k panels gives each 1/k."""

    group: str
    lineup: str
    counts: np.ndarray
    targets: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Picks:
    """From `read_picks`, whose `notes` say how the file was read."""

    lineups: tuple[LineupPicks, ...]
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Picks: {len(self.lineups):,} lineups in {len(self.estimates):,} groups>"

    def alpha(self) -> AlphaEstimate:
        """From the null panels of all groups together. Raises `TooFewPicks` if it cannot be."""
        return estimate_alpha(_null_rows(self.lineups))

    @cached_property
    def estimates(self) -> dict[str, AlphaEstimate | None]:
        """By group; None where the null panels drew too few picks."""
        groups = defaultdict(list)
        for lineup in self.lineups:
            groups[lineup.group].append(lineup)
        return {group: _estimate(members) for group, members in groups.items()}

    def alpha_table(self) -> pd.DataFrame:
        """A row a group, and one for them all. NaN where alpha cannot be estimated."""
        estimates = list(self.estimates.items())
        if len(estimates) > 1:
            estimates.append((ALL, _estimate(self.lineups)))
        rows = [
            (group, found.lineups, found.picks, found.alpha, *found.interval, found.plug_in)
            if found
            else (group, *[math.nan] * 6)
            for group, found in estimates
        ]
        columns = ["group", "lineups", "null_picks", "alpha", "low", "high", "plug_in"]
        return pd.DataFrame(rows, columns=columns)

    def p_values(
        self, alpha: float | None = None, pooled: bool = False, level: float = 0.05
    ) -> pd.DataFrame:
        """A row for each lineup that has a target, with no correction for their number.

        Unless `alpha` is given, each p-value carries the uncertainty of its group's estimate, or
        of the `pooled` one. With too few null picks it assumes alpha as `evaluate` does.
        """
        threshold(level)
        shared = float(alphas(alpha)) if alpha is not None else pooled and _estimate(self.lineups)

        @cache
        def outcome(group: str, sizes: tuple[int, int, int], targets: int, rivalled: bool) -> tuple:
            chosen = shared or (None if pooled else self.estimates[group])
            test = cautious_test(*sizes, chosen, targets, rivalled, level)
            assumed = "near 0" if test.alpha == SMALLEST_ALPHA else "usual range"
            basis = "estimated" if test.estimate else "given" if chosen else assumed
            return test.alpha_value, basis, test.p_value, test.binomial_p_value, test.significant

        rows = []
        for group, lineup, counts, targets in self.lineups:
            if targets:
                hits, nulls = whole_hits(counts, targets), null_picks(counts, targets)
                sizes = (hits, hits + int(nulls.sum()), len(counts))
                found = outcome(group, sizes, len(targets), is_rivalled(counts, targets, nulls))
                named = (group, lineup, " ".join(map(str, targets)))
                rows.append((*named, *sizes, *found))
        columns = ["group", "lineup", "targets", "hits", "evaluations", "panels", "alpha"]
        columns += ["alpha_basis", "p_value", "binomial_p_value", "significant"]
        return pd.DataFrame(rows, columns=columns)


def _null_rows(lineups: Iterable[LineupPicks]) -> list[np.ndarray]:
    rows = (null_picks(lineup.counts, lineup.targets) for lineup in lineups)
    return [row for row in rows if len(row) > 1]


def _estimate(lineups: Iterable[LineupPicks]) -> AlphaEstimate | None:
    try:
        return estimate_alpha(_null_rows(lineups))
    except TooFewPicks:
        return None
