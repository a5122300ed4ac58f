"""`trace-explorer show`."""

import argparse
from pathlib import Path

from explorer.cli.answer import add_checks, print_answer
from explorer.cli.writing import add_exports, check_exports, write_exports
from stan_free_models.io import saved


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, help="an analysis saved by `fit --save` or the dashboard"
    )
    add_checks(parser)
    add_exports(parser)


def run(arguments: argparse.Namespace) -> None:
    check_exports(arguments, [arguments.file])
    result, tried = saved.read(arguments.file)
    write_exports(arguments, [arguments.file], result, tried)
    print_answer(result, arguments)
