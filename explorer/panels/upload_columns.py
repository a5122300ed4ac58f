"""The part of the upload form that gives each column its role."""

from typing import Any

import ipywidgets

from stan_free_models.errors import InputError
from stan_free_models.io import stacmr
from stan_free_models.io.cells import levels
from stan_free_models.io.guess import guess_options
from stan_free_models.io.options import LAYOUTS, ReadOptions
from stan_free_models.io.table import Table

from .controls import set_visible
from .upload_controls import MOST_CHOICES, ColumnList, OnChange, labelled, menu, offer

_TOTALS = {
    "Trials or scores": "",
    "Counts, with failures": "failures",
    "Counts, of trials": "trials",
}


class ColumnForm(ipywidgets.VBox):
    """Shows only the controls that the chosen layout needs."""

    def __init__(self, on_change: OnChange) -> None:
        layouts = [(text, name) for name, text in LAYOUTS.items()]
        self.shape = menu("Layout", "How the table is arranged", on_change, options=layouts)
        self.subject = menu("Subject", "The column that says whose each row is", on_change)
        self.item = menu("Item", "The column of stimuli, if they have effects", on_change)
        self.condition = ColumnList(
            "Condition", "crossed with", "The column of conditions; several are crossed", on_change
        )
        self.measure = menu("Measure", "The column that says which measure a row holds", on_change)
        self.x = menu("First (x)", "The measure on the horizontal axis", on_change)
        self.y = menu("Second (y)", "The measure on the vertical axis", on_change)
        self.stems = [
            labelled(
                ipywidgets.Text,
                label,
                "The part of the name that this measure's columns share, as afc in afc_Word",
                on_change,
                continuous_update=False,
                placeholder="afc, for afc_Word…",
            )
            for label in ("x columns", "y columns")
        ]
        self.value = ColumnList(
            "Outcome", "and also", "The outcome column, or a column a condition", on_change
        )
        self.counts = menu(
            "Cells hold", "Whether outcomes count successes", on_change, options=_TOTALS
        )
        self.totals = ColumnList(
            "Column", "for y", "The column of failures or trials, or one a measure", on_change
        )
        self.trials = labelled(
            ipywidgets.BoundedIntText, "or always", "Trials a cell", on_change, min=0, max=10**9
        )
        self.pairing = menu(
            "Same trial",
            "Which rows of the two measures come from one trial",
            on_change,
            options={"Rows with the same labels": False, "Adjacent rows": True},
        )
        self.pair_by = ColumnList(
            "Trial column", "and", "A column that the two rows of a trial share", on_change
        )
        super().__init__(
            [
                *(self.shape, self.subject, self.item, self.condition, self.measure),
                *(self.x, self.y, *self.stems, self.value, self.counts, self.totals, self.trials),
                *(self.pairing, self.pair_by),
            ]
        )

    def start(self, table: Table) -> None:
        """Fill the form with the guesses for a new table."""
        self._table = table
        self._offered: tuple[bool, str] | None = None
        guess = self._guess = guess_options(table)
        by_row = guess.measure or guess.value or guess.successes
        self.shape.value = guess.layout or ("long" if by_row else "paired")
        columns = table.columns
        offer(self.subject, columns, guess.subject, "(a single subject)")
        offer(self.item, columns, guess.item, "(no items)")
        offer(self.measure, columns, guess.measure)
        self.condition.offer(columns, guess.condition)
        self.value.offer(columns, guess.value or guess.successes)
        self.counts.value = "failures" if guess.failures else "trials" if guess.trials else ""
        self.totals.offer(columns, guess.failures or guess.trials)
        self.trials.value, self.pairing.value = 0, False
        self.pair_by.offer(columns, ())
        for stem, name in zip(self.stems, (guess.x, guess.y), strict=True):
            stem.value = (guess.layout == "wide" and name) or ""

    def arrange(self) -> Table:
        """Show what the layout needs, and return the table with the layout's column names."""
        layout, counts = self.shape.value, self.counts.value
        ordinary, long = not layout.startswith("stacmr"), layout == "long"
        for control, needed in (
            *((each, ordinary) for each in (self.subject, self.item, self.condition, self.counts)),
            *((each, layout == "wide") for each in self.stems),
            *((each, layout != "wide") for each in (self.x, self.y)),
            *((each, long) for each in (self.measure, self.value)),
            (self.totals, ordinary and counts),
            (self.trials, ordinary and counts == "trials" and not self.totals.value),
            (self.pairing, long and not counts),
            (self.pair_by, long and not counts and not self.pairing.value),
        ):
            set_visible(control, needed)
        table = stacmr.name_columns(self._table, layout)
        self._offer_measures(table, self.measure.value if ordinary else table.columns[2])
        return table

    def _offer_measures(self, table: Table, column: str) -> None:
        paired = self.shape.value == "paired"
        if self._offered == (paired, column):
            return
        self._offered = (paired, column)
        if paired:
            choices, chosen = table.columns, [self._guess.x, self._guess.y]
        else:
            stored = table.value_labels.get(column, {})
            codes = filter(None, levels(table.text(column))[:MOST_CHOICES]) if column else ()
            choices = sorted(stored.get(code, code) for code in codes)
            chosen = [*choices] if len(choices) == 2 else [None, None]
        for control, choice in zip((self.x, self.y), chosen, strict=True):
            offer(control, choices, choice)

    def options(self) -> ReadOptions:
        layout = self.shape.value
        x, y = (each.value for each in (self.stems if layout == "wide" else (self.x, self.y)))
        chosen: dict[str, Any] = {"layout": layout, "x": x or None, "y": y or None}
        if layout.startswith("stacmr"):
            return ReadOptions(**chosen)
        chosen |= {"subject": self.subject.value, "item": self.item.value}
        if counts := self.counts.value:
            chosen[counts] = self.totals.value or (counts == "trials" and self.trials.value) or ()
        if layout == "long":
            chosen |= {"measure": self.measure.value, "value": self.value.value}
        if layout == "long" and not counts:
            chosen["pair_adjacent"] = self.pairing.value
            chosen["pair_by"] = () if self.pairing.value else self.pair_by.value
        self._ask_for_gaps(chosen)
        return ReadOptions(condition=self.condition.value, **chosen)

    def _ask_for_gaps(self, chosen: dict[str, Any]) -> None:
        # The reader would guess at a gap; here the form must show all that is used.
        spread = self.shape.value == "wide" or len(chosen.get("value", ())) > 1
        needed = {
            "the condition column": self.condition.value or spread,
            "the column that says which measure a row holds": chosen.get("measure", True),
            "the outcome column": chosen.get("value", True),
            "the two measures": (chosen["x"] and chosen["y"]) or chosen.get("measure") == "",
            f"the {self.counts.value} beside the counts": chosen.get(self.counts.value, True),
        }
        if gaps := [what for what, given in needed.items() if not given]:
            raise InputError(f"Choose {', and '.join(gaps)}.")
