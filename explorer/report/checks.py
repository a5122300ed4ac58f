"""One fit's posterior predictive checks, laid out for reading: a row a condition."""

from __future__ import annotations

import math

import pandas as pd

import stan_free_models as sfm
from explorer.report.tables import Table, statistic_words

_CHANCE = 0.05


def check_grids(answer: sfm.Preview) -> dict[str, Table]:
    """Of the two main fits. A preview has none, nor has an analysis that was saved without them."""
    if not isinstance(answer, sfm.Result):
        return {}
    fits = {"unconstrained fit": answer.unconstrained, "best order pair": answer.best}
    return {
        name: _grid(fit, fit.checks, name) for name, fit in fits.items() if fit.checks is not None
    }


def _grid(fit: sfm.Fit, checks: pd.DataFrame, name: str) -> Table:
    words = statistic_words(fit.posterior.names)
    cells = checks.assign(cell=[_cell(row) for row in checks.to_dict("records")])
    frame = cells.pivot(index="condition", columns="statistic", values="cell")
    frame = frame.reindex(fit.posterior.conditions).rename_axis("condition").reset_index()
    wording = {"condition": ("Condition", ""), **{key: (word, "") for key, word in words.items()}}
    note = (
        "Each observed value, with the range of 95% of the studies that this fit simulates. The "
        "measures’ means are over trials."
    )
    if "both" in frame:
        note += (
            " The other columns are the shares of trials right on both measures, one or neither."
        )
        note += " A score counts as right if it is above average." * (
            "continuous" in fit.posterior.kinds
        )
    return Table(f"Checks of the {name}", f"{_summary(checks)} {note}", frame, wording)


def _summary(checks: pd.DataFrame) -> str:
    outside = int((~checks["observed"].between(checks["low"], checks["high"])).sum())
    if not outside:
        return f"The fit reproduces all {len(checks)} observed values."
    return (
        f"{outside} of {len(checks)} observed values lie{'s' * (outside == 1)} above (▲) or below "
        f"(▼) what the fit simulates. A right model would miss up to about "
        f"{max(1, round(_CHANCE * len(checks)))} by chance."
    )


def _cell(row: dict) -> str:
    # Enough decimals to show the width of the range.
    form = f",.{max(0, 1 - math.floor(math.log10(2 * (row['high'] - row['low']) or 0.1)))}f"
    mark = "▲ " * (row["observed"] > row["high"]) + "▼ " * (row["observed"] < row["low"])
    return f"{mark}{row['observed']:{form}} ({row['low']:{form}} to {row['high']:{form}})"
