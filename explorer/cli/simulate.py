"""`trace-explorer simulate`."""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

import stan_free_models as sfm
from explorer.cli.options import add_fields, given
from explorer.cli.printing import print_json, print_text
from explorer.cli.records import data_record
from explorer.cli.writing import add_overwrite, check_destinations
from explorer.report.spreadsheet import csv_text
from stan_free_models.io.atomic import write_atomically
from stan_free_models.io.description import describe

_HELP = {
    "subjects": "how many subjects",
    "items": "how many items; each subject meets every one once",
    "subject_scale": "SD of subject effects, on each measure",
    "item_scale": "SD of item effects",
    "deviation_scale": "SD of subject-by-condition effects",
    **{
        f"{level}_correlation": f"correlation of {level} effects between the measures"
        for level in ("subject", "item", "deviation")
    },
    "random_seed": "the same seed gives the same data",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="the CSV file (default: print it)"
    )
    add_overwrite(parser)
    add_truth(parser)


def add_truth(parser: argparse.ArgumentParser) -> None:
    example = " ".join(f"{name}={x:g},{y:g}" for name, (x, y) in sfm.Simulation().means.items())
    add_fields(
        parser.add_argument_group("the truth, in probits"),
        sfm.Simulation,
        **{name: {"help": text} for name, text in _HELP.items()},
        means={
            "action": "extend",
            "nargs": "+",
            "type": _mean,
            "metavar": "LABEL=X,Y",
            "help": f"each condition's mean on the two measures (default: {example})",
        },
        trial_correlation={"nargs": "+", "help": "one value, or one for each condition"},
        kinds={"choices": ("binary", "continuous"), "metavar": "KIND", "help": "of each measure"},
    )


def read_truth(arguments: argparse.Namespace) -> dict[str, Any]:
    """The settings of `sfm.Simulation` that the command line gave."""
    settings = given(arguments, sfm.Simulation)
    if arguments.means:
        settings["means"] = dict(arguments.means)
        if len(settings["means"]) < len(arguments.means):
            raise sfm.InputError("--means names a condition twice. Give each its own label.")
    if arguments.kinds:
        settings["kinds"] = tuple(arguments.kinds)
    return settings


def run(arguments: argparse.Namespace) -> None:
    settings = read_truth(arguments)
    if arguments.output:
        check_destinations([arguments.output], [], arguments.overwrite)
    simulation = sfm.Simulation(**settings)
    data = simulation.data()
    trials = _trials(data)
    if arguments.output:
        write_atomically(arguments.output, csv_text(trials).encode())
    if arguments.json:
        rows = {} if arguments.output else {"trials": trials.to_dict("records")}
        print_json({"simulation": asdict(simulation), **data_record(data), **rows})
    elif arguments.output:
        print_text(describe(data))
    else:
        sys.stdout.write(csv_text(trials))


def _mean(word: str) -> tuple[str, tuple[float, float]]:
    label, _, numbers = word.rpartition("=")
    try:
        x, y = map(float, numbers.split(","))
    except ValueError:
        label = ""
    if not label:
        raise argparse.ArgumentTypeError(f"write {word!r} as LABEL=X,Y, such as Word=0.5,-0.5")
    return label, (x, y)


def _trials(data: sfm.Data) -> pd.DataFrame:
    """A row a trial. The last column keeps the file from being mistaken for real data."""
    whole = {axis: int for axis, kind in zip("xy", data.kinds, strict=True) if kind == "binary"}
    columns = ["subject", "item", "condition", "x", "y"]
    return data.table[columns].astype(whole).assign(source="simulated")
