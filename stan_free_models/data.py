"""A data set: a table of observations in which a measure, the item or the pairing may be absent."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from .errors import InputError
from .intervals import condition_summary

if TYPE_CHECKING:
    from .simulation import Simulation

Kind = Literal["binary", "continuous"]
MEASURES = ("x", "y")
LEVELS = ("subject", "item", "deviation")  # Of random effects; a deviation is subject by condition.
MAX_CONDITIONS = 50


def _nothing_dropped() -> pd.DataFrame:
    return pd.DataFrame({"row": [], "reason": []})


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    """Observations of two measures, x and y, in labelled conditions.

    Parameters
    ----------
    table
        Columns `subject`, `condition`, `x`, `y`, and optionally `item` and `count`. NaN marks a
        measure not taken; a row with both is a paired trial. `count` says how many identical
        observations a row stands for. Labels are sorted and identical rows merged, so neither
        the order of rows nor the choice between counts and trials can change a result.
    names, kinds
        What each measure is called, and whether it is "binary" or "continuous".
    factors
        For crossed designs: a row a condition, a column a factor.
    dropped, notes, source
        What the reader left out (`row`, `reason`), what it has to say, and what it read.
    simulation
        The truth behind simulated data.
    """

    table: pd.DataFrame
    names: tuple[str, str] = ("x", "y")
    kinds: tuple[Kind, Kind] = ("binary", "binary")
    factors: pd.DataFrame | None = None
    dropped: pd.DataFrame = field(default_factory=_nothing_dropped)
    notes: tuple[str, ...] = ()
    source: str = ""
    simulation: Simulation | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "table", _canonical(self.table))
        self._check_conditions()
        for measure, name, kind in zip(MEASURES, self.names, self.kinds, strict=True):
            _check_values(self.table[measure].dropna().to_numpy(), name, kind)
        if self.factors is not None:
            object.__setattr__(self, "factors", self.factors.loc[list(self.conditions)])

    def __repr__(self) -> str:
        origin = "simulated " if self.simulation else ""
        return (
            f"<Data: {self.n_trials:,} {origin}observations of {' and '.join(self.names)}; "
            f"{len(self.conditions)} conditions, {len(self.subjects)} subjects, "
            f"{len(self.items)} items>"
        )

    @cached_property
    def conditions(self) -> tuple[str, ...]:
        return tuple(self.table["condition"].cat.categories)

    @cached_property
    def subjects(self) -> tuple[str, ...]:
        return tuple(self.table["subject"].cat.categories)

    @cached_property
    def items(self) -> tuple[str, ...]:
        return tuple(self.table["item"].cat.categories) if "item" in self.table else ()

    @property
    def n_trials(self) -> int:
        return int(self.table["count"].sum())

    @cached_property
    def fingerprint(self) -> str:
        """Text that changes whenever anything an analysis depends on does."""
        factors = None if self.factors is None else self.factors.to_numpy().tolist()
        digest = hashlib.sha256(repr((self.names, self.kinds, self.conditions, factors)).encode())
        digest.update(pd.util.hash_pandas_object(self.table, index=False).to_numpy().tobytes())
        return digest.hexdigest()

    def summary(self) -> pd.DataFrame:
        """A row a condition: each measure's mean over subjects, 95% interval, and trial count."""
        parts = [
            condition_summary(self.table, measure, binary=kind == "binary").add_prefix(
                f"{measure}_"
            )
            for measure, kind in zip(MEASURES, self.kinds, strict=True)
        ]
        return pd.concat(parts, axis=1)

    def select(self, conditions: Iterable[str]) -> Data:
        """The same data with only these conditions."""
        wanted = [str(condition) for condition in conditions]
        for condition in wanted:
            if condition not in self.conditions:
                raise InputError(
                    f"There is no condition {condition!r}. "
                    f"Choose from: {', '.join(self.conditions)}."
                )
        return replace(self, table=self.table[self.table["condition"].isin(wanted)])

    def reverse(self, measure: str) -> Data:
        """Turn round a measure on which less is better, such as errors or response times."""
        if measure not in (*MEASURES, *self.names):
            raise InputError(
                f"There is no measure {measure!r} to reverse. "
                f"Use 'x' ({self.names[0]}) or 'y' ({self.names[1]})."
            )
        index = MEASURES.index(measure) if measure in MEASURES else self.names.index(measure)
        column, name, suffix = MEASURES[index], self.names[index], " (reversed)"
        values = (1.0 if self.kinds[index] == "binary" else 0.0) - self.table[column]
        name = name.removesuffix(suffix) if name.endswith(suffix) else name + suffix
        return replace(
            self,
            table=self.table.assign(**{column: values}),
            names=(self.names[0], name) if index else (name, self.names[1]),
            simulation=self.simulation and self.simulation.reverse(index),
        )

    def _check_conditions(self) -> None:
        count = len(self.conditions)
        if count < 2:
            found = f"only {self.conditions[0]!r}" if count else "none"
            raise InputError(
                f"A state trace needs at least two conditions, and there is {found}. "
                "Include more conditions, or check which column holds them."
            )
        if count > MAX_CONDITIONS:
            raise InputError(
                f"There are {count:,} conditions, and the limit is {MAX_CONDITIONS}. "
                "Check which column holds the conditions, or keep only some of them."
            )


def _canonical(table: pd.DataFrame) -> pd.DataFrame:
    for column in ("subject", "condition", *MEASURES):
        if column not in table:
            raise InputError(f"The table has no column {column!r}. Read it with read_data().")
    for column in (*MEASURES, "count"):
        if column in table and not pd.api.types.is_numeric_dtype(table[column]):
            raise InputError(f"The column {column!r} is not numeric. Read it with read_data().")
    counts = table["count"].to_numpy() if "count" in table else np.ones(len(table), dtype=int)
    if not ((counts >= 0) & (counts % 1 == 0)).all():
        raise InputError("Counts must be whole numbers, zero or more. Correct the count column.")
    x, y = (table[name].to_numpy(dtype=float, na_value=np.nan) for name in MEASURES)
    used = (counts > 0) & ~(np.isnan(x) & np.isnan(y))
    roles = [role for role in ("subject", "condition", "item") if role in table]
    labels = {role: _labels(table[role][used], role) for role in roles}
    values = {"x": x[used], "y": y[used]}

    # Plain arrays, because this runs at every move of a slider.
    keys = [column.codes for column in labels.values()]
    keys += [np.nan_to_num(column, nan=np.inf) for column in values.values()]
    order = np.lexsort(keys[::-1])
    differs = np.zeros(len(order), dtype=bool)
    differs[:1] = True
    for key in (key[order] for key in keys):
        differs[1:] |= key[1:] != key[:-1]
    starts = np.flatnonzero(differs)
    merged = {name: column[order[starts]] for name, column in (labels | values).items()}
    totals = np.add.reduceat(counts[used][order].astype(np.int64), starts)
    return pd.DataFrame(merged | {"count": totals})


def _labels(column: pd.Series, role: str) -> pd.Categorical:
    codes, found = pd.factorize(column, sort=isinstance(column.dtype, pd.CategoricalDtype))
    if (codes < 0).any():
        raise InputError(f"Some rows have no {role}. Fill it in, or remove those rows.")
    texts = [str(label) for label in found.tolist()]
    names = list(dict.fromkeys(texts))
    if not getattr(column.dtype, "ordered", False):
        names.sort(key=natural_key)
    position = {name: index for index, name in enumerate(names)}
    recoded = np.array([position[text] for text in texts], dtype=int)[codes]
    return pd.Categorical.from_codes(recoded, names, ordered=True)


def natural_key(label: str) -> tuple[list[str | float], str]:
    """Sort key that puts "block 2" before "block 10", 0.25 before 0.5, and -2 before -1."""
    parts = re.split(r"((?:(?<!\S)-)?\d+(?:\.\d+)?)", label.casefold())
    return [float(part) if index % 2 else part for index, part in enumerate(parts)], label


def _check_values(values: np.ndarray, name: str, kind: Kind) -> None:
    if kind not in ("binary", "continuous"):
        raise InputError(f"A measure is 'binary' or 'continuous', not {kind!r}.")
    if not len(values):
        raise InputError(f"There are no values of {name}. Check its column and any filters.")
    wrong = ~np.isin(values, (0, 1)) if kind == "binary" else ~np.isfinite(values)
    if wrong.any():
        expected = "0 or 1" if kind == "binary" else "a finite number"
        raise InputError(
            f"{name} holds {values[wrong][0]:g}, where {expected} is expected. "
            "Correct that value, or declare it missing."
        )
    if kind == "continuous" and values.min() == values.max():
        raise InputError(f"Every value of {name} is {values[0]:g}. Choose a measure that varies.")
