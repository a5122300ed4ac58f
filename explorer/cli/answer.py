"""Printing a preview or a full fit, for `fit` and `show`."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from typing import Any

import pandas as pd

import stan_free_models as sfm
from explorer.cli.printing import print_json, print_text, wrapped
from explorer.cli.records import data_record
from explorer.report.checks import check_grids
from explorer.report.methods import describe_pins
from explorer.report.tables import Table, tables, verdict_record
from stan_free_models.io.description import overview

_PRINTED = ("observed", "orders", "correlations", "diagnostics")
_WIDEST_COLUMN = 30


def add_checks(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--checks", action="store_true", help="print the predictive checks too")


def print_answer(answer: sfm.Preview, arguments: argparse.Namespace) -> None:
    if arguments.json:
        print_json(_record(answer))
    else:
        print_text(*_sections(answer, arguments.checks))


def _sections(answer: sfm.Preview, checks: bool) -> list[str]:
    """The verdict comes last, where it stays on the screen."""
    model, data, found = answer.model, answer.model.data, tables(answer)
    if isinstance(answer, sfm.Result):
        title = "Verdict"
        comparison = wrapped(f"{answer.comparison} {answer.correlation_test or ''}".strip())
    else:
        title, comparison = f"Provisional verdict (preview by {answer.method})", ""
    verdict = answer.verdict
    return [
        wrapped(*opening(data, model.orders, answer.random_seed), *answer.notes),
        *(table_text(found[name]) for name in _PRINTED if name in found),
        *(table_text(grid) for grid in check_grids(answer).values() if checks),
        comparison,
        wrapped(*(f"Warning: {warning}" for warning in answer.warnings)),
        wrapped(f"{title}: {verdict.conclusion}", verdict.headline, *verdict.reasons),
    ]


def opening(data: sfm.Data, orders: sfm.Orders, seed: int) -> list[str]:
    """What was analysed."""
    dropped = [f"Rows dropped: {len(data.dropped):,}; `describe` lists them."] * (
        not data.dropped.empty
    )
    setting = f"Order: {describe_pins(orders, data.names)}. Seed: {seed}."
    return [" ".join(overview(data)), *dropped, *data.notes, setting]


def table_text(table: Table) -> str:
    rows = table.readable()
    # Long orders go under their row, so that the numbers beside them stay on one screen.
    wide = rows.map(len).max().to_numpy() > _WIDEST_COLUMN
    wide[0] = False
    aligned = zip(*(_aligned(column) for _, column in rows.loc[:, ~wide].items()), strict=True)
    heading, *lines = ("  " + "  ".join(cells).rstrip() for cells in aligned)
    text = [wrapped(f"{table.title}. {table.note}"), heading]
    for line, (_, rest) in zip(lines, rows.loc[:, wide].iterrows(), strict=True):
        text += [line, *(f"        {name}: {cell}" for name, cell in rest.items())]
    return "\n".join(text)


def _aligned(column: pd.Series) -> list[str]:
    """Text reads from the left, and numbers line up on the right."""
    cells = [str(column.name), *column]
    pad = str.rjust if column.str.fullmatch("[-–0-9.,e+]*").all() else str.ljust
    width = max(map(len, cells))
    return [pad(cell, width) for cell in cells]


def _record(answer: sfm.Preview) -> dict[str, Any]:
    model = answer.model
    found = {name: table.frame.to_dict("records") for name, table in tables(answer).items()}
    del found["observed"]
    record = {
        "verdict": verdict_record(answer.verdict),
        "preview": not isinstance(answer, sfm.Result),
        "method": answer.method,
        "table": found.pop("orders"),
        "warnings": answer.warnings,
        "notes": answer.notes,
        **{"correlations": [], "subjects": [], **found},
        "data": data_record(model.data),
        "model": {
            "orders": asdict(model.orders),
            "effects": model.effects,
            "priors": asdict(model.priors),
            "correlations": model.correlations,
        },
        "random_seed": answer.random_seed,
    }
    if isinstance(answer, sfm.Result):
        test = answer.correlation_test
        record |= {
            "sampling": asdict(answer.sampling),
            "comparison": answer.comparison,
            "correlation_test": test and {"elpd_diff": test.elpd_diff, "se_diff": test.se_diff},
        }
    return record
