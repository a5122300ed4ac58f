"""`trace-explorer lineup`."""

import argparse
from dataclasses import asdict
from typing import Any

from explorer.cli.options import add_fields, given
from explorer.cli.printing import print_json, print_text
from stan_free_models import InputError, lineups

_OUTCOMES = ("p_value", "binomial_p_value", "picks_needed", "significant")


def add_options(parser: argparse.ArgumentParser) -> None:
    count = {"type": int, "metavar": "N"}
    group = parser.add_argument_group("the p-value")
    add_fields(group, lineups.LineupTest, hits=count, evaluations=count)
    group = parser.add_argument_group(
        "estimating alpha", "The p-value uses the estimate, unless --alpha is given."
    )
    group.add_argument(
        "--null-counts",
        action="extend",
        nargs="+",
        metavar="COUNTS",
        help="picks of each null panel, one lineup an argument, such as 2,1,1,2,1,2,5",
    )
    group.add_argument(
        "--null-panels",
        type=int,
        metavar="N",
        help="null panels in each of those lineups; any not listed count as never picked "
        "(default: --panels, as in a lineup with no target)",
    )


def run(arguments: argparse.Namespace) -> None:
    settings = given(arguments, lineups.LineupTest)
    missing = {"hits", "evaluations"} - settings.keys()
    if len(missing) == 1 or (missing and not arguments.null_counts):
        raise InputError(
            "Give both --hits and --evaluations for a p-value, or --null-counts to estimate alpha."
        )
    content: dict[str, Any] = {}
    sections: list[object] = []
    estimate = None
    if arguments.null_counts:
        counts = lineups.parse_counts("\n".join(arguments.null_counts))
        panels = arguments.null_panels
        if panels is None:
            panels = settings.get("panels", lineups.LineupTest.panels)
        estimate = lineups.estimate_alpha(counts, panels)
        settings.setdefault("alpha", estimate.alpha)
        content["estimate"] = {k: v for k, v in vars(estimate).items() if k != "log_likelihood"}
        sections.append(estimate)
    if not missing:
        test = lineups.LineupTest(**settings)
        content |= asdict(test) | {name: getattr(test, name) for name in _OUTCOMES}
        sections = [test, *sections, estimate and test.sensitivity(estimate.interval)]
    if arguments.json:
        print_json(content)
    else:
        print_text(*sections)
