"""Lineups from any table: made from its rows, or read from nullabor's layout."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..data import natural_key
from ..errors import InputError
from ..io.formats import Source
from ..io.table import Table
from . import nulls
from .columns import holds_numbers, open_table, read_labels, read_numbers, without_summaries
from .lineup import (
    MAX_GROUPS,
    ONE_COLUMN_PLOTS,
    PANEL,
    Lineup,
    check_plot,
    check_size,
    hide,
    streams,
)

NULLS = ("permutation", "residuals", *nulls.DISTRIBUTIONS)
# For each plot, the nulls that differ from the data in something that it shows. The first is usual.
NULLS_FOR = {
    "scatter": NULLS,
    "box": NULLS,
    "histogram": (*nulls.DISTRIBUTIONS, "residuals"),
    "qq": (*nulls.DISTRIBUTIONS, "residuals"),
    "residual": ("residuals",),
}
FITTED, RESIDUAL = "fitted value", "Residual"
_FEWEST_ROWS = 4


def make(
    source: Source | Table,
    plot: str = "scatter",
    x: str | None = None,
    y: str | None = None,
    colour: str | None = None,
    null: str | None = None,
    predictors: Iterable[str] = (),
    panels: int = 20,
    rorschach: bool = False,
    random_seed: int | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Lineup:
    """Hide a table's data among null versions of it. The nulls change only `y`.

    Parameters
    ----------
    source
        A DataFrame, or a file in any format that `read_data` opens.
    plot
        scatter (the default), box, histogram, qq or residual.
    x
        The column across: labels for a box plot. A residual plot without it uses fitted values.
    y
        The column up, or the only one of a histogram or Q-Q plot.
    colour
        A column of labels, for a scatter or residual plot.
    null
        permutation, the residuals of a linear model, or a distribution to fit: normal,
        lognormal, exponential, poisson or uniform. By default, the plot's usual one.
    predictors
        Of the linear model; by default x.
    panels
        Panels, the target included.
    rorschach
        Leave the real data out.
    random_seed
        Makes the lineup repeatable, and so lets anyone who knows it find the target.
    sheet
        The sheet of a workbook, or the object in an R file.
    decimal
        The decimal mark, where a file leaves it in doubt.
    """
    table = open_table(source, sheet)
    null = _check_null(plot, null)
    predictors = [predictors] if isinstance(predictors, str) else list(predictors)
    if predictors and null != "residuals":
        raise InputError("Predictors are for the residuals of a linear model. Choose that null.")
    check_size(plot, len(table.frame), panels)
    x, y, colour = _roles(
        table, plot, x, y, colour, needs_x=not (predictors and plot == "residual")
    )
    predictors = [table.column(name, "a predictor") for name in predictors] or [x] * bool(x)  # type: ignore[list-item]
    if y in predictors:
        raise InputError(f"{y} cannot predict itself. Take it out of the predictors.")
    frame, notes = _complete_rows(table, plot, x, y, colour, predictors, decimal)
    real = frame[y].to_numpy()
    if len(real) < _FEWEST_ROWS or real.min() == real.max():
        raise InputError(
            f"A lineup needs at least {_FEWEST_ROWS} complete rows, in which {y} varies. "
            f"{table.source} has {len(real)}. Choose other columns."
        )

    rng, places = streams(random_seed)
    count = panels - (not rorschach)
    if null == "permutation":
        others, how = nulls.permuted(real, count, rng), f"{y} is shuffled among the rows"
    elif null == "residuals":
        model = nulls.LinearModel(real, frame[predictors])
        others = nulls.rounded_like(real, model.fitted + model.rotated(count, rng))
        how = f"{y} is linear in {', '.join(predictors) or 'a constant'}, with normal errors"
        if plot != "scatter":
            real, others, y = model.residuals, model.left_over(others), f"{RESIDUAL} of {y}"
            if plot == "residual" and x is None:
                x, frame = FITTED, frame.assign(**{FITTED: model.fitted})
    else:
        others = nulls.fitted(null, real, y, count, rng)
        how = f"{y} is drawn from the {null} distribution that fits it"

    values, targets = hide([] if rorschach else [real], others, places)
    data = frame[[name for name in (x, colour) if name]].iloc[np.tile(range(len(frame)), panels)]
    numbers = np.repeat(np.arange(1, panels + 1), len(frame))
    # Adding zero turns -0.0, which only rounding makes, into 0.0.
    data = data.assign(**{y: values.ravel() + 0.0, PANEL: numbers})
    return Lineup(data, plot, x, y, colour, targets, null=f"In a null panel, {how}.", notes=notes)


def read_lineup(
    source: Source | Table,
    plot: str = "scatter",
    x: str | None = None,
    y: str | None = None,
    colour: str | None = None,
    *,
    targets: int | Sequence[int],
    sheet: str | None = None,
    decimal: str | None = None,
) -> Lineup:
    """A finished lineup in nullabor's layout, whose column `.sample` is the panel.

    Parameters
    ----------
    plot, x, y, colour, sheet, decimal
        As for `make`.
    targets
        The panel of each, which such a file does not give; none for a Rorschach lineup.
    """
    table = open_table(source, sheet)
    check_plot(plot)
    x, y, colour = _roles(table, plot, x, y, colour)
    panel = table.column(PANEL, "the panel")
    frame, notes = _complete_rows(table, plot, x, y, colour, [panel], decimal)
    listed: Any = targets
    return Lineup(frame.rename(columns={panel: PANEL}), plot, x, y, colour, listed, notes=notes)


def _check_null(plot: str, null: str | None) -> str:
    if plot not in NULLS_FOR:
        raise InputError(f"There is no plot {plot!r}. Choose from: {', '.join(NULLS_FOR)}.")
    if null is not None and null not in NULLS_FOR[plot]:
        raise InputError(
            f"A {plot} plot cannot take the null {null!r}. "
            f"Choose from: {', '.join(NULLS_FOR[plot])}."
        )
    return null or NULLS_FOR[plot][0]


def _roles(
    table: Table, plot: str, x: str | None, y: str | None, colour: str | None, needs_x: bool = True
) -> tuple[str | None, str, str | None]:
    if plot in ONE_COLUMN_PLOTS:
        if bool(x) == bool(y):
            raise InputError(f"A {plot} plot shows one column. Name it as y.")
        x, y = None, x or y
    elif not y or (needs_x and not x):
        raise InputError(f"A {plot} plot needs two columns. Name them as x and y.")
    if colour and plot in ("box", *ONE_COLUMN_PLOTS):
        raise InputError(f"A {plot} plot has no colours. Leave colour out.")
    y = table.column(str(y), "y")
    x, colour = x and table.column(x, "x"), colour and table.column(colour, "colour")
    chosen = [name for name in (x, y, colour, PANEL) if name]
    if twice := [name for name in chosen if chosen.count(name) > 1]:
        raise InputError(f"{twice[0]} has two roles in the plot. Choose a column for each.")
    return x, y, colour


def _complete_rows(
    table: Table,
    plot: str,
    x: str | None,
    y: str,
    colour: str | None,
    others: list[str],
    decimal: str | None,
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Incomplete rows go before any null is made, so that all panels have as many points."""
    table, notes = without_summaries(table)
    groups = [name for name in (colour, x if plot == "box" else None) if name]
    labelled = {*groups, *(n for n in others if n not in (x, y) and not holds_numbers(table, n))}
    frame = pd.DataFrame(
        {
            name: read_labels(table, name)
            if name in labelled
            else read_numbers(table, name, decimal)
            for name in dict.fromkeys(filter(None, (x, y, colour, *others)))
        }
    )
    if len(empty := frame.columns[frame.isna().all()]):
        raise InputError(f"Column {empty[0]!r} is empty. Choose another.")
    frame = frame.dropna()
    for name in labelled:
        labels = sorted(frame[name].unique(), key=natural_key)
        if name in groups and len(labels) > MAX_GROUPS:
            raise InputError(
                f"{name} has {len(labels):,} different values, and a plot can show {MAX_GROUPS} "
                "groups. Choose a column of labels."
            )
        frame[name] = pd.Categorical(frame[name], labels)
    if dropped := len(table.frame) - len(frame):
        notes = (f"Rows left out for a missing value: {dropped:,}.", *notes)
    return frame, notes
