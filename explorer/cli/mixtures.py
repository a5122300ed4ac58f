"""`trace-explorer mixtures`."""

from __future__ import annotations

import argparse
from dataclasses import asdict, replace
from typing import Any

import stan_free_models as sfm
from explorer.cli.answer import opening, table_text
from explorer.cli.fit import add_model, read_model
from explorer.cli.interrupt import exit_at_once_on_interrupt
from explorer.cli.options import add_seed, flag, given
from explorer.cli.printing import print_json, print_text, wrapped
from explorer.cli.progress import progress_line
from explorer.cli.records import data_record
from explorer.docstrings import documented_parameters
from explorer.report.mixtures import component_table, mean_table, mixture_table
from stan_free_models.mixtures import KINDS, MIXTURE_SAMPLING


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s (file | --dataset NAME) [options]"
    parser.add_argument(
        "--kinds", nargs="+", choices=KINDS, default=list(KINDS), help="(default: all three)"
    )
    parser.add_argument(
        "--per-subject", action="store_true", help="own weights and effects for each subject"
    )
    add_seed(parser)
    add_model(parser, with_effects=False)
    group, explanations = parser.add_argument_group("sampling"), documented_parameters(sfm.Sampling)
    for name, default in asdict(MIXTURE_SAMPLING).items():
        if name != "max_pairs":
            text = f"{explanations[name]} (default: {default})"
            group.add_argument(flag(name), type=type(default), metavar="N", help=text)


def run(arguments: argparse.Namespace) -> None:
    model = read_model(arguments)
    sampling = replace(MIXTURE_SAMPLING, **given(arguments, sfm.Sampling))
    with exit_at_once_on_interrupt(), progress_line() as progress:
        comparison = model.mixtures(
            arguments.kinds, arguments.per_subject, arguments.random_seed, sampling, progress
        )
    if arguments.json:
        print_json(_record(comparison))
        return
    print_text(
        wrapped(*opening(model.data, model.orders, arguments.random_seed), *model.notes),
        table_text(component_table(comparison)),
        table_text(mean_table(comparison)),
        table_text(mixture_table(comparison)),
        wrapped(*(f"Warning: {warning}" for warning in comparison.warnings)),
        wrapped(comparison.headline),
    )


def _record(comparison: sfm.MixtureComparison) -> dict[str, Any]:
    names = ("headline", "warnings", "margin", "per_subject", "random_seed")
    return {
        **{name: getattr(comparison, name) for name in names},
        "table": mixture_table(comparison).frame.to_dict("records"),
        "components": component_table(comparison).frame.to_dict("records"),
        "blended_effects": mean_table(comparison).frame.to_dict("records"),
        "orders": asdict(comparison.model.orders),
        "data": data_record(comparison.model.data),
    }
