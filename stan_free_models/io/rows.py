"""Which rows take part, and whose and of which condition each is."""

from __future__ import annotations

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..errors import InputError
from .cells import clean_label, first_cell, fold, is_blank, levels, listing, matches, row_ranges
from .options import ReadOptions
from .table import Table

SUMMARY_WORDS = ("total", "totals", "grand total", "sum", "mean", "average", "median", "std")


class Rows:
    """The rows of a table that are still in, with why each other one is out."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.table, self.options = table, options
        self.kept = table.frame.index
        self.notes: list[str] = []
        self._dropped = dict(table.skipped)
        self._renames = {
            table.column(name, "labels"): renames for name, renames in options.labels.items()
        }

    def drop(self, flagged: pd.Series, reason: str) -> None:
        """Drop the kept rows that are flagged. If that is all of them, something is wrong."""
        out = flagged.loc[self.kept].to_numpy()
        if out.all():
            raise InputError(
                f"No row of {self.table.source} is left: {row_ranges(self.kept, 3)} went with the "
                f'reason "{reason}". Check the columns and filters.'
            )
        self._dropped[reason] = [*self._dropped.get(reason, ()), *self.kept[out]]
        self.kept = self.kept[~out]

    def dropped(self) -> pd.DataFrame:
        rows = [row for group in self._dropped.values() for row in group]
        reasons = [reason for reason, group in self._dropped.items() for _ in group]
        table = pd.DataFrame({"row": np.array(rows, int), "reason": pd.Series(reasons, dtype=str)})
        return table.sort_values("row", ignore_index=True)

    def labels(self, column: str) -> pd.Series:
        """A column on every row, with codes replaced by the user's labels or else the file's."""
        text = self.table.text(column)
        renames = self._renames.get(column, {})
        stored = self.table.value_labels.get(column, {})
        known = {*text.cat.categories, *stored.values()}
        for code in renames.keys() - known:
            raise InputError(
                f"labels names the code {code!r}, which is not in column {column!r}. "
                f"Choose from {listing(levels(text))}."
            )
        if not renames and not stored:
            return text
        named = {code: stored.get(code, code) for code in text.cat.categories}
        final = {code: renames.get(code, renames.get(name, name)) for code, name in named.items()}
        return text.map(final).astype("category")

    def holding(self, column: str, wanted: tuple[str, ...]) -> pd.Series:
        """Which rows have one of these values, given as a code or as its label."""
        found = pd.Series(False, self.table.frame.index)
        for value in wanted:
            texts = (self.labels(column), self.table.text(column))
            hits = next((hit for text in texts if (hit := matches(text, [value])).any()), None)
            if hits is None:
                raise InputError(
                    f"Column {column!r} never has {value!r}. "
                    f"Choose from {listing(levels(texts[0]))}."
                )
            found |= hits
        return found

    def apply_filters(self) -> None:
        for name, wanted in self.options.where.items():
            column = self.table.column(name, "where")
            self.drop(~self.holding(column, wanted), f"{column} is not {' or '.join(wanted)}")

    def drop_unlabelled(self, columns: Mapping[str, str]) -> None:
        """Drop what is no observation. `columns` maps each column to its role."""
        self._check_stacked_headers(list(columns))
        repeats = [self.table.text(column) == column for column in columns]
        if len(repeats) > 1:
            self.drop(pd.concat(repeats, axis=1).all(axis=1), "repeats the header")
        for column, role in columns.items():
            text = self.labels(column)
            if role == "subject":
                self.drop(matches(text, SUMMARY_WORDS), "a summary, not a subject")
            blank = self._lacks_label(column)
            if blank.loc[self.kept].mean() > 0.5 and (
                role == "subject" or (role == "condition" and self._heads_blocks(column))
            ):
                raise InputError(
                    f"Column {column!r} is blank in most rows, from row "
                    f"{blank.loc[self.kept].idxmax()} on. Fill in the {role} on every row, "
                    "or filter out the rows that have none (where)."
                )
            self.drop(blank, f"no {column}")
        for column, role in columns.items():
            self._check_spelling(column, role)

    def _check_stacked_headers(self, columns: list[str]) -> None:
        """Files pasted one under another may have their columns in different orders."""
        if len(columns) < 2 or not self.table.has_header:
            return
        frame = self.table.frame
        names = list(frame.columns)
        # Over every row, since a filter drops a header but not the rows under it.
        headers = pd.concat([self.table.text(column).isin(names) for column in columns], axis=1)
        for row, *cells in frame[headers.all(axis=1)].itertuples():
            for name, cell in zip(names, map(clean_label, cells), strict=True):
                if cell != name and cell in names and set(columns) <= set(map(clean_label, cells)):
                    raise InputError(
                        f"Row {row} is another header, with {cell!r} in column {name!r}. "
                        "Put the columns of the rows below it in the same order as those above."
                    )

    def _heads_blocks(self, column: str) -> bool:
        """Whether each label stands alone above blanks, as when it is typed once a block."""
        filled = (self.table.text(column).loc[self.kept] != "").to_numpy()
        return bool(filled[0] and not (filled[1:] & filled[:-1]).any())

    def _lacks_label(self, column: str) -> pd.Series:
        """Blanks and their stand-ins. An "NA" as common as the labels may be one itself."""
        text = self.labels(column)
        declared = [label for label in self._renames.get(column, {}).values() if label]
        errors = [label for label in levels(text) if re.fullmatch(r"#[A-Z/0]+[!?]", label)]
        blank = (is_blank(text) | text.isin(errors)) & ~text.isin(declared)
        counts = text.loc[self.kept].value_counts().loc[lambda counts: counts > 0]
        stand_ins = counts.index.isin(levels(text[blank]))
        usual = max(counts[~stand_ins].median() / 2, 1)
        for word in counts.index[stand_ins & (counts > usual) & (counts.index != "")]:
            if not self.table.typed:
                raise InputError(
                    f"{first_cell(text, text == word)}, which may be a label or may mean that "
                    f"there is none. Keep it with labels={ {column: {word: word}} }, or drop "
                    f"those rows with labels={ {column: {word: ''}} }."
                )
            blank &= text != word
        return blank

    def _check_spelling(self, column: str, role: str) -> None:
        text = self.labels(column).loc[self.kept]
        declared = self._renames.get(column, {}).values()
        seen: dict[str, str] = {}
        words = [label for label in levels(text) if not label.isdecimal()]
        if role == "subject" and 0 < len(words) <= text.nunique() / 3:
            self.notes.append(f"{column} is a number but for {listing(words)}, which is kept.")
        for label in levels(text):
            twin = seen.setdefault(fold(label).lstrip("0"), label)
            if twin == label or (twin in declared or label in declared):
                continue
            if role == "item":
                self.notes.append(f"{twin!r} and {label!r} in {column} count as different items.")
                return
            rare, usual = sorted((twin, label), key=lambda value: (text == value).sum())
            raise InputError(
                f"{first_cell(text, text == rare)}, and {usual!r} elsewhere. If they are the same, "
                f"spell them alike or give labels={ {column: {rare: usual}} }. "
                "If they differ, give one of them a distinct label."
            )
