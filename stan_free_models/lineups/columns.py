"""Numbers and labels from the columns of any table that the data reader can open."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..io.cells import as_numbers, as_text, first_cell, fold, is_blank, is_number, levels, matches
from ..io.formats import Source, open_tables
from ..io.options import ReadOptions
from ..io.reader import choose_table
from ..io.rows import SUMMARY_WORDS
from ..io.table import Table


def open_table(source: Source | Table, sheet: str | None = None) -> Table:
    if not isinstance(source, Table):
        source = choose_table(open_tables(source), ReadOptions(sheet=sheet))
    source.require_rows()
    return source


def without_summaries(table: Table) -> tuple[Table, tuple[str, ...]]:
    """Less the last rows whose first cell is a word like Total and no label; and a note of them."""
    first = table.frame.iloc[:, 0]
    foot = first.tail(len(SUMMARY_WORDS)).astype(str)
    named = foot[matches(as_text(foot), SUMMARY_WORDS)]
    rows = [row for row, cell in named.items() if (first == cell).sum() == 1]
    if not rows:
        return table, ()
    note = f"Rows left out as summaries, such as a total: {len(rows):,}."
    return replace(table, frame=table.frame.drop(rows)), (note,)


def holds_numbers(table: Table, column: str) -> bool:
    """Mostly, so that one mistyped cell is reported and does not turn its column into labels."""
    if table.is_numeric(column):
        return True
    text = table.text(column)
    head = text[~is_blank(text)].head(200).astype(str)
    return bool(len(head)) and head.str.replace("−", "-").map(is_number).mean() > 0.5


def read_numbers(table: Table, column: str, decimal: str | None = None) -> pd.Series:
    """NaN where a cell is blank."""
    if table.is_numeric(column):
        numbers = table.frame[column].astype(float)
        text, wrong = numbers, np.isinf(numbers)
    else:
        text = table.text(column)
        present = text[~is_blank(text)]
        numbers = as_numbers(present, decimal).reindex(text.index)
        wrong = numbers.isna() & ~is_blank(text)
    if wrong.any():
        raise InputError(
            f"{first_cell(text, wrong)}, where a number is expected. Correct it, or leave it blank."
        )
    return numbers


def read_labels(table: Table, column: str) -> pd.Series:
    """Text, NaN where blank. Spellings that differ only in case or spacing become the first one."""
    text = table.text(column)
    present = text[~is_blank(text)]
    spellings: dict[str, str] = {}
    merged = {label: spellings.setdefault(fold(label), label) for label in levels(present)}
    return text.astype(object).map(merged).astype(object)
