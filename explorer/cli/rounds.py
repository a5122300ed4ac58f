"""`trace-explorer rounds`."""

import argparse
from pathlib import Path
from typing import Any

import pandas as pd

from explorer.cli.printing import print_json, print_text
from explorer.cli.writing import add_overwrite, check_destinations
from explorer.voting.picks import picks_csv
from explorer.voting.rounds import Round
from explorer.voting.store import RoundStore
from stan_free_models import InputError, lineups
from stan_free_models.io.atomic import write_atomically


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("numbers", nargs="*", type=int, metavar="ROUND", help="default: all")
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write the revealed rounds' picks as CSV"
    )
    action.add_argument(
        "--delete", action="store_true", help="erase the rounds named, with their votes and plots"
    )
    add_overwrite(parser)


def run(arguments: argparse.Namespace) -> None:
    store = RoundStore()
    numbers = list(dict.fromkeys(arguments.numbers))
    rounds = [store.round(number) for number in numbers] or store.rounds()[::-1]
    done = ""
    if arguments.delete:
        if not numbers:
            raise InputError("Name the rounds to delete, as in: trace-explorer rounds 3 4 --delete")
        for number in numbers:
            store.delete(number)
        done = "These rounds were deleted."
    elif arguments.output:
        done = _export(rounds, store, arguments)
    rows = [_describe(each) for each in rounds]
    if arguments.json:
        print_json({"file": str(store.path), "rounds": rows})
    else:
        print_text(_table(rows), done or f"{'Kept' if rows else 'No rounds yet'} in {store.path}")


def _export(rounds: list[Round], store: RoundStore, arguments: argparse.Namespace) -> str:
    still_open = ", ".join(str(each.number) for each in rounds if each.is_open)
    closed = [each for each in rounds if each.revealed]
    if still_open and (arguments.numbers or not closed):
        raise InputError(f"Voting is still open in round {still_open}. Reveal it in the dashboard.")
    if not closed:
        raise InputError(f"There are no rounds in {store.path}. Open one in the Lineups tab.")
    check_destinations([arguments.output], [store.path], arguments.overwrite)
    write_atomically(arguments.output, picks_csv(closed).encode())
    left_out = f" Left out, as voting is still open: {still_open}." if still_open else ""
    return f"The picks are in {arguments.output}.{left_out}"


def _describe(each: Round) -> dict[str, Any]:
    """A terminal may be projected too, so an open round's targets and picks are left out."""
    p_value = None
    if each.revealed and each.votes:
        p_value = lineups.evaluate(each.counts, each.targets, other_nulls=each.null_picks).p_value
    return {
        "round": each.number,
        "opened": each.opened and each.opened.astimezone().isoformat(timespec="minutes"),
        **{name: getattr(each, name) for name in ("plot", "panels", "status", "votes")},
        "targets": each.targets if each.revealed else None,
        "p_value": p_value,
        "link": f"/vote/{each.code}",
        "picks": each.counts if each.revealed else None,
    }


def _table(rows: list[dict[str, Any]]) -> str:
    shown = [
        row
        | {
            "opened": row["opened"][:16].replace("T", " "),
            "targets": " ".join(map(str, row["targets"] or ())),
            "p_value": "" if row["p_value"] is None else f"{row['p_value']:.3g}",
        }
        for row in rows
    ]
    return pd.DataFrame(shown).drop(columns="picks").to_string(index=False) if rows else ""
