"""Version 2 of the saved format: version 1, the crossing threshold, and each fit's checks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ..orders import Orders
from ..results import Fit, Result
from . import saved_v1
from .saved_v1 import Arrays, Json

_LABELS = ("statistic", "condition")
_CHECKS = {
    **dict.fromkeys(_LABELS, str),
    "n": int,
    **dict.fromkeys(("observed", "expected", "low", "high", "p_value"), float),
}
_STATISTICS = {"x", "y", "both", "x only", "y only", "neither"}


def write(result: Result, tried: Sequence[Orders]) -> Json:
    return saved_v1.write(result, tried) | {
        "crossing_threshold": result.verdict.crossing_threshold,
        "checks": [_write_checks(fit.checks) for fit in result.every_fit],
    }


def read(saved: Json, array: Arrays) -> tuple[Result, tuple[Orders, ...]]:
    result, tried = saved_v1.read(saved, array)
    unconstrained, *others = (
        _with_checks(fit, checks, array)
        for fit, checks in zip(result.every_fit, saved["checks"], strict=True)
    )
    test = result.correlation_test
    result = replace(
        result,
        verdict=replace(result.verdict, crossing_threshold=float(saved["crossing_threshold"])),
        unconstrained=unconstrained,
        fits=tuple(others[: len(result.fits)]),
        correlation_test=test and replace(test, fit=others[-1]),
    )
    return result, tried


def _write_checks(checks: pd.DataFrame | None) -> Json | None:
    if checks is None:
        return None
    return saved_v1.write_columns(checks[list(_CHECKS)].astype(dict.fromkeys(_LABELS, "category")))


def _with_checks(fit: Fit, saved: Json | None, array: Arrays) -> Fit:
    if saved is None:
        return fit
    checks = saved_v1.read_columns(saved, array)[list(_CHECKS)].astype(_CHECKS)
    known = checks["statistic"].isin(_STATISTICS) & checks["condition"].isin(
        fit.posterior.conditions
    )
    if not known.all():
        raise ValueError("a check is of no known statistic or condition")
    return replace(fit, checks=checks)
