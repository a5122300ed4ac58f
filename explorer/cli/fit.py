"""`trace-explorer fit`."""

from __future__ import annotations

import argparse
from dataclasses import replace

import stan_free_models as sfm
from explorer.cli.answer import add_checks, print_answer
from explorer.cli.executor import add_executor, open_executor
from explorer.cli.interrupt import exit_at_once_on_interrupt
from explorer.cli.options import add_fields, add_seed, flag, given
from explorer.cli.orders import add_orders, read_orders
from explorer.cli.progress import progress_line
from explorer.cli.source import add_source, input_files, read_source
from explorer.cli.writing import add_exports, check_exports, wanted_exports, write_exports
from stan_free_models.model import CORRELATIONS, EFFECTS


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s (file | --dataset NAME) [options]"
    parser.add_argument("--preview", action="store_true", help="only the quick approximation")
    add_seed(parser)
    add_model(parser)
    add_fields(parser.add_argument_group("sampling"), sfm.Sampling)
    add_executor(parser, default="threads in this process")
    add_checks(parser)
    add_exports(parser)


def add_model(parser: argparse.ArgumentParser, with_effects: bool = True) -> None:
    add_source(parser)
    add_orders(parser)

    group = parser.add_argument_group("model")
    paper = "--effects subject " * with_effects + "--priors paper"
    group.add_argument("--paper", action="store_true", help=f"the paper's analysis: {paper}")
    parser.set_defaults(effects=None)
    if with_effects:
        group.add_argument(
            "--effects",
            choices=EFFECTS,
            help="ordered effects: for all, for each, or each shrunk to all (default: pooled)",
        )
    group.add_argument(
        "--correlations",
        nargs="+",
        choices=(*CORRELATIONS, "none"),
        metavar="LEVEL",
        help=f"those to estimate, or none (default: {' '.join(CORRELATIONS)})",
    )

    group = parser.add_argument_group("priors", "In probits, or two SDs of a continuous measure.")
    group.add_argument(
        "--priors", choices=("default", "paper"), help="the set that the options below change"
    )
    add_fields(group, sfm.Priors)


def run(arguments: argparse.Namespace) -> None:
    sampling = given(arguments, sfm.Sampling)
    if arguments.preview:
        full_only = [
            name for name in ("checks", "workers", "scheduler") if getattr(arguments, name)
        ]
        for name in (*(export.name for export in wanted_exports(arguments)), *sampling, *full_only):
            raise sfm.InputError(f"{flag(name)} needs a full fit. Leave it or --preview out.")
    inputs = input_files(arguments)
    check_exports(arguments, inputs)
    model = read_model(arguments)
    with exit_at_once_on_interrupt(), progress_line() as progress, open_executor(arguments) as pool:
        if arguments.preview:
            answer = model.preview(arguments.random_seed)
        else:
            answer = model.fit(arguments.random_seed, sfm.Sampling(**sampling), progress, pool)
    # Files first, since printing ends the command if a pipe has closed.
    try:
        if isinstance(answer, sfm.Result):
            write_exports(arguments, inputs, answer)
    finally:
        print_answer(answer, arguments)


def read_model(arguments: argparse.Namespace) -> sfm.Model:
    data = read_source(arguments)
    preset = (sfm.Model.paper if arguments.paper else sfm.Model)(data, read_orders(arguments, data))
    priors = {None: preset.priors, "default": sfm.Priors(), "paper": sfm.Priors.paper()}
    correlations = arguments.correlations or preset.correlations
    return sfm.Model(
        data,
        preset.orders,
        effects=arguments.effects or preset.effects,
        priors=replace(priors[arguments.priors], **given(arguments, sfm.Priors)),
        correlations=() if correlations == ["none"] else correlations,
    )
