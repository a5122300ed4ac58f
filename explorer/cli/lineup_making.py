"""The actions of `trace-explorer lineup` that make one."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import stan_free_models as sfm
from explorer.cli.lineup_options import add_parameters, given_parameters
from explorer.cli.orders import add_orders, read_orders
from explorer.cli.printing import print_json, print_text
from explorer.cli.source import SEVERAL, add_source, input_files, read_source
from explorer.cli.writing import add_overwrite, check_destinations
from explorer.plots.lineup_svg import sheet_svg
from explorer.report.spreadsheet import csv_text
from stan_free_models import lineups
from stan_free_models.io.atomic import write_atomically

_SEED: dict[str, Any] = {"type": int, "metavar": "N"}
_FILES: dict[str, tuple[str, Callable[[lineups.Lineup], str]]] = {
    "svg": ("the panels, numbered, as a picture", sheet_svg),
    "csv": ("their data, in nullabor's layout", lambda lineup: csv_text(lineup.data)),
    "key": ("where the target is, which is then not printed", lambda lineup: lineup.answer + "\n"),
}


def add_make(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a table, in any format that `describe` reads")
    add_parameters(parser, lineups.make, predictors=SEVERAL, random_seed=_SEED)
    _add_files(parser, _make)


def add_draw(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a table whose column .sample is the panel")
    add_parameters(parser, lineups.read_lineup, targets={"nargs": "*", "type": int})
    _add_files(parser, _draw)


def add_trace(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s (file | --dataset NAME) [options]"
    add_parameters(parser, lineups.state_trace, random_seed=_SEED)
    _add_files(parser, _trace)
    add_source(parser)
    add_orders(parser)


def _add_files(parser: argparse.ArgumentParser, act: Callable[[argparse.Namespace], None]) -> None:
    group = parser.add_argument_group("files to write")
    for name, (explanation, _) in _FILES.items():
        group.add_argument(f"--{name}", type=Path, metavar="FILE", help=explanation)
    add_overwrite(group)
    parser.set_defaults(act=act)


def _make(arguments: argparse.Namespace) -> None:
    files = _destinations(arguments, [arguments.file])
    lineup = lineups.make(arguments.file, **given_parameters(arguments, lineups.make))
    _deliver(lineup, files, arguments.json)


def _draw(arguments: argparse.Namespace) -> None:
    files = _destinations(arguments, [arguments.file])
    settings = given_parameters(arguments, lineups.read_lineup)
    lineup = lineups.read_lineup(arguments.file, **{"targets": (), **settings})
    if "key" in files and arguments.targets is None:
        raise sfm.InputError("The file does not say where the target is. Give --targets for --key.")
    _deliver(lineup, files, arguments.json, tell=arguments.targets is not None)


def _trace(arguments: argparse.Namespace) -> None:
    files = _destinations(arguments, input_files(arguments))
    data = read_source(arguments)
    model = sfm.Model(data, read_orders(arguments, data))
    lineup = lineups.state_trace(model, **given_parameters(arguments, lineups.state_trace))
    _deliver(lineup, files, arguments.json)


def _destinations(arguments: argparse.Namespace, inputs: Sequence[Path]) -> dict[str, Path]:
    files = {name: path for name in _FILES if (path := getattr(arguments, name))}
    if not files.keys() - {"key"}:
        raise sfm.InputError("Say where the lineup should go: --svg FILE, --csv FILE, or both.")
    check_destinations(list(files.values()), inputs, arguments.overwrite)
    return files


def _deliver(
    lineup: lineups.Lineup, files: dict[str, Path], as_json: bool, tell: bool = True
) -> None:
    for name, path in files.items():
        write_atomically(path, _FILES[name][1](lineup).encode())
    tell &= "key" not in files
    if as_json:
        names = ("plot", "panels", "points", "null", "notes", *["targets", "target_names"] * tell)
        written = {name: str(path) for name, path in files.items()}
        print_json({name: getattr(lineup, name) for name in names} | {"files": written})
    else:
        made = f"Wrote {', '.join(map(str, files.values()))}: {lineup.panels} panels. {lineup.axes}"
        print_text(
            "\n".join(filter(None, (made, lineup.null, *lineup.notes))), lineup.answer * tell
        )
