"""Upload a file, say what its columns are, check what was understood, and use it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from html import escape
from typing import Any

import ipywidgets
import pandas as pd

import stan_free_models as sfm
from stan_free_models.io import description, limits
from stan_free_models.io.formats import Upload, open_tables
from stan_free_models.io.measures import find_measures
from stan_free_models.io.options import ReadOptions
from stan_free_models.io.reader import likely_tables, read_table
from stan_free_models.io.roles import select_rows
from stan_free_models.io.table import Table

from ..widgets.file_picker import FilePicker
from ..widgets.message import Message, hint
from .controls import set_visible
from .upload_codes import CodeForm
from .upload_columns import ColumnForm
from .upload_controls import menu
from .upload_extras import ExtrasForm

_ENDINGS = ".csv,.tsv,.tab,.txt,.dat,.gz,.xlsx,.xls,.sav,.zsav,.RData,.rda,.rds,.parquet"
# The form is taller than a projector, so the question, or the button, stays in view.
_STYLE = "<style>.stx-upload-footer{position:sticky;bottom:-6px;background:white}</style>"


class UploadPanel(ipywidgets.VBox):
    """Calls `on_data` when the user accepts what was read. `data` is None while it is unclear."""

    def __init__(self, on_data: Callable[[sfm.Data], None]) -> None:
        self._on_data = on_data
        self._tables: dict[str, Table] = {}
        self._answers: Upload | None = None
        self._updating = False
        self.data: sfm.Data | None = None

        self.file_message, self.message = Message(), Message()
        self.picker = self._picker("Choose a file…", self.take_file)
        self.answers_picker = self._picker("Choose the accepted answers…", self.take_answers)
        self.sheet = menu("Sheet", "The sheet or R object to read", self._start)
        self.peek, self.summary = ipywidgets.HTML(), ipywidgets.HTML()
        self.columns, self.extras = ColumnForm(self._update), ExtrasForm(self._update)
        self.codes = [CodeForm(self._update), CodeForm(self._update)]
        self.use = ipywidgets.Button(
            description="Use this data", button_style="primary", layout={"width": "auto"}
        )
        self.use.on_click(lambda _: self._accept())
        coding = ipywidgets.VBox([*self.codes, self.answers_picker])
        self.coding = ipywidgets.Accordion([coding], titles=["Codes, ratings and direction"])
        footer = ipywidgets.VBox([self.message, self.use]).add_class("stx-upload-footer")
        self.form = ipywidgets.VBox(
            [
                *(ipywidgets.HTML(_STYLE, layout={"display": "none"}), self.sheet, self.peek),
                *(
                    self.columns,
                    self.coding.add_class("stx-fold"),
                    self.extras,
                    self.summary,
                    footer,
                ),
            ],
            layout={"display": "none"},
        )
        self._formats = hint(
            "CSV, TSV, Excel, SPSS, R, Parquet or STACMR, with a trial or a count a row."
        )
        super().__init__([self.picker, self._formats, self.file_message, self.form])
        self.add_class("stx-upload")

    def _picker(self, label: str, on_file: Callable[[str, bytes], None]) -> FilePicker:
        on_error = self.file_message.error
        return FilePicker(label, _ENDINGS, on_file, on_error, max_bytes=limits.MAX_FILE_BYTES)

    def take_file(self, name: str, content: bytes) -> None:
        """Take a new file. If it cannot be read, the one before it stays."""
        try:
            tables = open_tables(Upload(name, content))
            likeliest = likely_tables(tables, ReadOptions())[0]
            tables[likeliest].require_rows()
        except sfm.InputError as error:
            self.file_message.error(str(error))
            return
        self.file_message.clear()
        self._tables, self._answers = tables, None
        with self._quietly():
            self.sheet.options, self.sheet.value = list(tables), likeliest
        set_visible(self.sheet, len(tables) > 1)
        set_visible(self.form, True)
        set_visible(self._formats, False)
        self._start()

    def take_answers(self, name: str, content: bytes) -> None:
        self._answers = Upload(name, content)
        self._update()

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        """While the panel sets its own controls, their changes are not the user's."""
        self._updating = True
        try:
            yield
        finally:
            self._updating = False

    def _start(self) -> None:
        if self._updating:
            return
        table = self._tables[self.sheet.value]
        self.peek.value = _peek(table)
        with self._quietly():
            self.columns.start(table)
            self.coding.selected_index = None
            self.extras.forget()
            for form in self.codes:
                form.forget()
        self._update()

    def _update(self) -> None:
        if self._updating:
            return
        self.data, self.use.disabled = None, True
        try:
            with self._quietly():
                self.data = self._read()
        except sfm.InputError as error:
            self.message.warning(str(error))
            self.extras.unfold_for(str(error))
            self.summary.value = ""
        else:
            dropped = len(self.data.dropped)
            self.message.show(
                f"Rows dropped: {dropped:,}. The summary says why." if dropped else ""
            )
            self.summary.value, self.use.disabled = _summary(self.data), False

    def _read(self) -> sfm.Data:
        table, measures = self._tables[self.sheet.value], []
        try:
            self.extras.follow(self.columns.arrange())
            options = replace(self.columns.options(), **self.extras.options())
            measures = find_measures(select_rows(table, options)[0])
        finally:
            set_visible(self.coding, measures)
        coding: dict[str, Any] = {}
        for form, measure, chosen in zip(self.codes, measures, (options.x, options.y), strict=True):
            if form.follow(measure, (options.layout, options.measure, options.value, chosen)):
                self.coding.selected_index = 0
            form.add_to(coding)
        typed = any(form.reading.value == "answers" for form in self.codes)
        set_visible(self.answers_picker, typed)
        if typed and self._answers is None:
            raise sfm.InputError("Choose the file of accepted answers: a CSV with a row an item.")
        return read_table(
            table, replace(options, answers=self._answers if typed else None, **coding)
        )

    def _accept(self) -> None:
        if self.data is None:
            return
        try:
            self._on_data(self.data)
        except sfm.InputError as error:
            self.message.error(str(error))
        else:
            self.message.show(f"{self.data.source} is in use.", "success")


def _grid(frame: pd.DataFrame) -> str:
    """A small table that scrolls sideways if it must."""
    cell = "padding:0 5px;text-align:right;white-space:nowrap;border-bottom:1px solid #e3e7eb"
    rows = [("th", frame.columns), *(("td", row) for row in frame.to_numpy().tolist())]
    body = "".join(
        "<tr>"
        + "".join(f'<{tag} style="{cell}">{escape(str(v)[:40])}</{tag}>' for v in row)
        + "</tr>"
        for tag, row in rows
    )
    return (
        '<div style="overflow-x:auto;margin:4px 0"><table style="font-size:11px;line-height:1.6;'
        f'border-collapse:collapse;width:100%">{body}</table></div>'
    )


def _peek(table: Table) -> str:
    head = table.frame.iloc[:3, :40].astype(object)
    return (
        f'<div style="line-height:1.4;overflow-wrap:anywhere"><b>{escape(table.source)}</b>, '
        f"{len(table.frame):,} rows{_grid(head.where(head.notna(), ''))}</div>"
    )


def _summary(data: sfm.Data) -> str:
    counts = description.cell_counts(data).map(
        lambda value: f"{value:.4g}".replace("nan", "-") if isinstance(value, float) else value
    )
    notes, dropped = (
        "".join(f'<p style="margin:3px 0">{escape(line)}</p>' for line in lines)
        for lines in (data.notes, description.dropped_rows(data))
    )
    return (
        '<div class="stx-understood" style="font-size:12px;line-height:1.4;overflow-wrap:anywhere">'
        f'<p style="margin:6px 0 3px">{escape(" ".join(description.overview(data)))}</p>'
        f'{_grid(counts)}{notes}<div style="max-height:120px;overflow-y:auto">{dropped}</div></div>'
    )
