"""CSV in which no label becomes a formula."""

import re
from typing import Any

import pandas as pd

# What a spreadsheet would evaluate, short of a plain signed number such as the label "-1".
# A semicolon or tab starts a new cell where that is the separator, as in much of Europe.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?![+-]\d+(?:\.\d+)?\Z)(?=[\s\"]*[=+\-@])")


def csv_text(table: pd.DataFrame) -> str:
    """The table without its index. Text that could be a formula gets an apostrophe before it."""
    safe = table.rename(columns=_as_text)
    for place, (_, column) in enumerate(table.items()):
        if not pd.api.types.is_numeric_dtype(column):
            safe.isetitem(place, column.map(_as_text))
    return safe.to_csv(index=False, lineterminator="\n")


def results_csv(table: pd.DataFrame) -> bytes:
    """With the byte-order mark by which Excel knows UTF-8. Data for programs go without it."""
    return csv_text(table).encode("utf-8-sig")


def _as_text(cell: Any) -> Any:
    return _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell
