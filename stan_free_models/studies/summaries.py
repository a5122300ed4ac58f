"""What the studies' settings and summaries have in common."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..errors import InputError

T = TypeVar("T")
MAX_LEVELS = 30
MAX_STUDIES = 10_000


def check_levels(name: str, values: Any, check: Callable[..., T], *limits: Any) -> tuple[T, ...]:
    """One value or several, each passing `check(name, value, *limits)`, without repeats."""
    listed = np.ravel(np.array(values, dtype=object)).tolist()
    if not 1 <= len(listed) <= MAX_LEVELS:
        raise InputError(f"{name} has {len(listed):,} values. Give from 1 to {MAX_LEVELS}.")
    return tuple(dict.fromkeys(check(name, value, *limits) for value in listed))


def rates(rows: pd.DataFrame, by: Sequence[str], outcome: str, name: str) -> pd.DataFrame:
    """For each group: its `studies`, the share with `outcome`, and a 95% Wilson interval."""
    from scipy.stats import binomtest

    table = rows.groupby(list(by), sort=False)[outcome].agg(studies="size", hits="sum")
    hits = table.pop("hits")
    table[name] = hits / table["studies"]
    table[["low", "high"]] = [
        tuple(binomtest(int(k), int(n)).proportion_ci(method="wilson"))
        for k, n in zip(hits, table["studies"], strict=True)
    ]
    return table.reset_index()
