"""`trace-explorer cmr`."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from typing import Any

import pandas as pd

import stan_free_models as sfm
from explorer.cli.answer import opening, table_text
from explorer.cli.interrupt import exit_at_once_on_interrupt
from explorer.cli.options import add_seed
from explorer.cli.orders import add_orders, read_orders
from explorer.cli.printing import print_json, print_text, wrapped
from explorer.cli.progress import progress_line
from explorer.cli.records import data_record
from explorer.cli.source import add_source, read_source
from explorer.report.tables import Table
from stan_free_models.regression.analysis import METHODS, SAMPLES

_FIELDS = (
    *("conclusion", "headline", "reasons", "fit", "constraints_fit", "statistic", "p_value"),
    *("monte_carlo_error", "method", "samples", "random_seed", "reversed_measure"),
    *("warnings", "notes"),
)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s (file | --dataset NAME) [options]"
    add_seed(parser)
    parser.add_argument(
        "--samples",
        type=int,
        default=SAMPLES,
        metavar="N",
        help="bootstrap samples (default: %(default)s)",
    )
    parser.add_argument(
        "--method",
        choices=METHODS,
        default="auto",
        help="test the group's means, or each subject's counts (default: chosen from the data)",
    )
    parser.add_argument(
        "--check-direction",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="turn a measure round if the trace clearly falls (default: on)",
    )
    parser.add_argument(
        "--compare",
        action="store_true",
        help="set it beside the Bayes factor and verdict of a preview, and explain any difference",
    )
    add_source(parser)
    add_orders(parser)


def run(arguments: argparse.Namespace) -> None:
    data, agreement = read_source(arguments), None
    with exit_at_once_on_interrupt(), progress_line() as progress:
        result = sfm.cmr(
            data,
            read_orders(arguments, data),
            arguments.samples,
            arguments.random_seed,
            method=arguments.method,
            check_direction=arguments.check_direction,
            progress=progress,
        )
        if arguments.compare:
            preview = sfm.Model(data, result.orders).preview(arguments.random_seed)
            agreement = sfm.compare_methods(result, preview)
    if arguments.json:
        print_json(_record(result, agreement))
    else:
        print_text(*_sections(result), *_comparison(agreement))


def _sections(result: sfm.CMRResult) -> list[str]:
    wording = {"condition": ("Condition", "")}
    for axis, name in zip("xy", result.data.names, strict=True):
        wording |= {f"{axis}_mean": (name, "#.4g"), f"{axis}_fitted": ("Fitted", "#.4g")}
    tables = [Table("Means", "Observed, and as fitted.", result.means.reset_index(), wording)]
    if result.by_subject is not None:
        wording = {
            "subject": ("Subject", ""),
            "fit": ("G²", ".3f"),
            "constraints_fit": ("Constraints alone", ".3f"),
            "statistic": ("Statistic", ".3f"),
            "p_value": ("p", ".4f"),
        }
        note = "Each one's own test, not corrected for their number."
        tables.append(Table("Subjects", note, result.by_subject.reset_index(), wording))
    return [
        wrapped(*opening(result.data, result.orders, result.random_seed), *result.notes),
        *map(table_text, tables),
        wrapped(*(f"Warning: {warning}" for warning in result.warnings)),
        wrapped(f"CMR: {result.conclusion}", result.headline, *result.reasons),
    ]


def _comparison(agreement: sfm.Agreement | None) -> list[str]:
    if agreement is None:
        return []
    wording = {name: (name.capitalize(), "") for name in ("method", "answer", "figure")}
    note = "The last two are from the preview, with the default priors."
    table = Table("Three methods", note, pd.DataFrame(agreement.readings), wording)
    return [table_text(table), wrapped(agreement.headline, *agreement.reasons)]


def _record(result: sfm.CMRResult, agreement: sfm.Agreement | None) -> dict[str, Any]:
    record = {name: getattr(result, name) for name in _FIELDS}
    for name in ("means", "by_subject", "subject_means"):
        table = getattr(result, name)
        record[name] = None if table is None else table.reset_index().to_dict("records")
    if agreement:
        readings = [reading._asdict() for reading in agreement.readings]
        record["comparison"] = asdict(agreement) | {"readings": readings}
    return record | {"orders": asdict(result.orders), "data": data_record(result.data)}
