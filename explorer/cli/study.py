"""`trace-explorer study`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import Any

import stan_free_models as sfm
from explorer.cli.answer import table_text
from explorer.cli.executor import add_executor, open_executor
from explorer.cli.fit import add_model, read_model
from explorer.cli.options import flag, given
from explorer.cli.orders import add_orders
from explorer.cli.printing import print_json, print_text, wrapped
from explorer.cli.progress import progress_line
from explorer.cli.simulate import add_truth, read_truth
from explorer.cli.source import input_files
from explorer.cli.writing import add_overwrite, check_destinations
from explorer.docstrings import documented_parameters
from explorer.report.exports import SAVED_SUFFIX
from explorer.report.spreadsheet import results_csv
from explorer.studies.catalogue import STUDIES, Entry
from stan_free_models.io.atomic import write_atomically
from stan_free_models.studies import Study, StudyResult

_FILES = {"table": "the table, as CSV", "rows": "what each analysis found, as CSV"}


def add_options(parser: argparse.ArgumentParser) -> None:
    studies = parser.add_subparsers(title="studies", metavar="STUDY", dest="study", required=True)
    for name, entry in STUDIES.items():
        # A study's own --subjects, --items and seed replace those of its simulation.
        command = studies.add_parser(
            name,
            help=entry.summary,
            description=entry.summary,
            allow_abbrev=False,
            conflict_handler="resolve",
        )
        command.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print JSON, not tables"
        )
        settings = command.add_argument_group("the study")
        if entry.source == "simulation":
            add_truth(command)
            add_orders(command)
        elif entry.source:
            command.usage = f"%(prog)s (file | saved{SAVED_SUFFIX} | --dataset NAME) [options]"
            add_model(command)
        _add_settings(settings, entry)
        add_executor(command, default=str(entry.study.default_workers or "one a core"))
        group = command.add_argument_group("files")
        group.add_argument(
            "--checkpoint",
            type=Path,
            metavar="FILE",
            help="keep finished steps here, and resume from them (default: in the user's cache, "
            "until the study ends)",
        )
        for part, explanation in _FILES.items():
            group.add_argument(flag(part), type=Path, metavar="FILE", help=explanation)
        add_overwrite(group)


def run(arguments: argparse.Namespace) -> None:
    entry = STUDIES[arguments.study]
    files = {part: path for part in _FILES if (path := getattr(arguments, part))}
    inputs = input_files(arguments) if "file" in arguments else []
    checkpoint = arguments.checkpoint
    if checkpoint and checkpoint.resolve() in (path.resolve() for path in files.values()):
        raise sfm.InputError(f"{checkpoint} is named for two outputs. Give each its own name.")
    check_destinations(list(files.values()), inputs, arguments.overwrite)
    settings = {
        name: value for name in entry.settings if (value := getattr(arguments, name)) is not None
    }
    result = _run(entry.study(**_source(entry, arguments), **settings), arguments)
    # Files first, since printing ends the command if a pipe has closed.
    try:
        check_destinations(list(files.values()), inputs, arguments.overwrite)
        for part, path in files.items():
            write_atomically(path, results_csv(getattr(result, part)))
    finally:
        if arguments.json:
            print_json(_record(result))
        else:
            print_text(table_text(entry.table(result)), wrapped(result.headline, *result.reasons))


def _add_settings(group: Any, entry: Entry) -> None:
    explanations = documented_parameters(entry.study)
    for name in entry.settings:
        default = getattr(entry.study, name)
        values = default if isinstance(default, tuple) else (default,)
        text, shown = explanations.get(name, ""), ", ".join(map(str, values))
        if choices := entry.choices.get(name):
            text += f" Choose from: {'; '.join(choices)}."
            shown = "all" if values == tuple(choices) else shown
        group.add_argument(
            flag(name),
            *["--seed"] * (name == "random_seed"),
            type=type(values[0]),
            nargs="+" if values is default else None,
            metavar="NAME" if choices else "N",
            help=f"{text} (default: {shown})".replace("%", "%%"),
        )


def _source(entry: Entry, arguments: argparse.Namespace) -> dict[str, Any]:
    if entry.source is None:
        return {}
    if entry.source == "simulation":
        if arguments.suggested_orders:
            raise sfm.InputError("A simulation has no suggested orders. Give your own.")
        stated = read_truth(arguments)
        stated = {name: value for name, value in stated.items() if name not in entry.settings}
        truth = sfm.Simulation(**stated)
        return {"truth": truth, "orders": sfm.Orders(truth.means, **given(arguments, sfm.Orders))}
    saved = _saved(arguments)
    model = saved.model if saved else read_model(arguments)
    if entry.source == "model":
        return {"model": model}
    return {"truth": saved or model.preview(arguments.random_seed or 0)}


def _saved(arguments: argparse.Namespace) -> sfm.Result | None:
    if not (arguments.file and arguments.file.suffix.lower() == SAVED_SUFFIX):
        return None
    bare = argparse.ArgumentParser()
    add_model(bare)
    for name, default in vars(bare.parse_args(["file"])).items():
        if name != "file" and getattr(arguments, name) != default:
            raise sfm.InputError(f"A saved analysis has its own settings. Leave out {flag(name)}.")
    return sfm.load(arguments.file)


def _run(study: Study, arguments: argparse.Namespace) -> StudyResult:
    try:
        with open_executor(arguments) as executor, progress_line() as progress:
            return study.run(executor, checkpoint=arguments.checkpoint or True, progress=progress)
    except KeyboardInterrupt:
        print("Finished steps are kept. Repeat the command to resume.", file=sys.stderr)
        raise


def _record(result: StudyResult) -> dict[str, Any]:
    found = {name: part for name, part in vars(result).items() if name not in ("study", "rows")}
    return found | {"table": result.table.to_dict("records"), "settings": result.study.settings}
