"""`trace-explorer lineup`. With no action, it tests one lineup's picks."""

import argparse
from typing import Any

from explorer.cli import lineup_making, lineup_picks
from explorer.cli.options import flag

_ACTIONS = {
    "test": ("Give a p-value, or estimate alpha (the default).", lineup_picks.add_test),
    "picks": ("Read a study's picks: alpha by group, and each p-value.", lineup_picks.add_picks),
    "power": ("Give the picks and observers needed, and the power.", lineup_picks.add_power),
    "size": ("Simulate how often each method rejects.", lineup_picks.add_size),
    "make": ("Hide a table's data among null panels.", lineup_making.add_make),
    "draw": ("Draw a lineup that is in nullabor's layout.", lineup_making.add_draw),
    "trace": ("Hide a state trace among monotonic ones.", lineup_making.add_trace),
}


class _Actions(argparse._SubParsersAction):
    """An action would silently drop the options that came before it, so they are refused."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        early = [
            name for name, value in vars(namespace).items() if value != parser.get_default(name)
        ]
        if early := [flag(name) for name in early if name != "json"]:
            parser.error(f"put {', '.join(early)} after the action, {values[0]}")
        super().__call__(parser, namespace, values, option_string)


def add_options(parser: argparse.ArgumentParser) -> None:
    lineup_picks.add_test(parser)
    actions = parser.add_subparsers(title="actions", metavar="[ACTION]", action=_Actions)
    for name, (summary, add) in _ACTIONS.items():
        action = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        # Not False, which would undo a --json that came before the action.
        action.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print JSON, not tables"
        )
        add(action)


def run(arguments: argparse.Namespace) -> None:
    arguments.act(arguments)
