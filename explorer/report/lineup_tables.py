"""A study's picks as tables, worded alike in the dashboard and the terminal."""

from __future__ import annotations

from typing import Any

from explorer.report.tables import Table, Wording
from stan_free_models.lineups import TYPICAL_ALPHA, Picks
from stan_free_models.lineups.distribution import ROUNDING
from stan_free_models.lineups.wording import describe_alpha


def alpha_table(picks: Picks) -> Table:
    frame = picks.alpha_table()
    note = (
        "From the picks of null panels. The talk's plug-in estimate replaces each zero count by a "
        "tiny number, and mostly reflects that choice."
    )
    if frame["alpha"].isna().any():
        note += (
            " Where there is no figure, α cannot be estimated from so few picks: "
            f"use {TYPICAL_ALPHA[0]} to {TYPICAL_ALPHA[1]}."
        )
    wording: Wording = {
        "group": ("Group", ""),
        "lineups": ("Lineups with null picks", ",.0f"),
        "null_picks": ("Null picks", ",.0f"),
        "alpha": ("α", describe_alpha),
        "low": ("95% from", describe_alpha),
        "high": ("to", describe_alpha),
        "plug_in": ("Plug-in", describe_alpha),
    }
    return Table("α by group", note, frame, wording)


def p_value_table(picks: Picks, level: float = 0.05, **settings: Any) -> Table:
    frame = picks.p_values(level=level, **settings)
    note = (
        f"{frame['significant'].sum():,} of {len(frame):,} lineups with a target have "
        f"p < {level:g}, with no correction for their number. The binomial test would pass "
        f"{(frame['binomial_p_value'] < level * (1 - ROUNDING)).sum():,}."
    )
    wording: Wording = {
        "group": ("Group", ""),
        "lineup": ("Lineup", ""),
        "targets": ("Target", ""),
        "hits": ("Its picks", ",d"),
        "evaluations": ("All picks", ",d"),
        "alpha": ("α", describe_alpha),
        "alpha_basis": ("α is", ""),
        "p_value": ("p", ".3g"),
        "binomial_p_value": ("Binomial p", ".3g"),
    }
    return Table("p-values", note, frame, wording)
