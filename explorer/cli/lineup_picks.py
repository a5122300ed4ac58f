"""The actions of `trace-explorer lineup` that work on picks."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import Any

from explorer.cli.answer import table_text
from explorer.cli.lineup_options import add_parameters, given_parameters
from explorer.cli.options import add_fields, given
from explorer.cli.printing import print_json, print_text, wrapped
from explorer.cli.writing import add_overwrite, check_destinations
from explorer.report.lineup_tables import alpha_table, p_value_table
from explorer.report.spreadsheet import results_csv
from stan_free_models import InputError, lineups
from stan_free_models.io.atomic import write_atomically
from stan_free_models.lineups.alpha import count_rows

_COUNT: dict[str, Any] = {"type": int, "metavar": "N"}
_NUMBER: dict[str, Any] = {"type": float, "metavar": "N"}
_OUTCOMES = ("p_value", "binomial_p_value", "picks_needed", "significant")
_SETTINGS = ("hits", "evaluations", "panels", "targets", "level")
_PRINTED_LINEUPS = 40


def add_test(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the p-value, from totals")
    add_fields(group, lineups.LineupTest, hits=_COUNT, evaluations=_COUNT)
    group = parser.add_argument_group("the p-value, from each panel's picks")
    group.add_argument("--counts", help="picks of every panel in turn, such as 0,14,2,0,9")
    group.add_argument("--target", nargs="+", **_COUNT, help="the panel of each target, from 1")
    group = parser.add_argument_group(
        "estimating alpha",
        "The p-value carries the estimate's uncertainty, unless --alpha is given.",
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
        **_COUNT,
        help="null panels in each of those lineups; any not listed count as never picked "
        "(default: --panels, as in a lineup with no target)",
    )
    parser.set_defaults(act=_test)


def add_picks(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a row a panel, or a row a response")
    group = parser.add_argument_group("reading the file", "Columns left out are guessed.")
    add_parameters(group, lineups.read_picks, panels=_COUNT)
    group = parser.add_argument_group("the p-values", "By default, with each group's own alpha.")
    choice = group.add_mutually_exclusive_group()
    choice.add_argument("--alpha", **_NUMBER, help="take alpha as known")
    choice.add_argument("--pooled", action="store_true", help="estimate it from all groups")
    group.add_argument("--level", **_NUMBER, default=0.05, help="the threshold (default: 0.05)")
    group.add_argument("-o", "--output", type=Path, metavar="FILE", help="write them all as CSV")
    add_overwrite(group)
    parser.set_defaults(act=_picks)


def add_power(parser: argparse.ArgumentParser) -> None:
    required = {"required": True}
    add_fields(parser, lineups.Plan, evaluations=_COUNT | required, chance=_NUMBER | required)
    parser.set_defaults(act=_power)


def add_size(parser: argparse.ArgumentParser) -> None:
    add_parameters(parser, lineups.rejection_rates, alpha=_NUMBER | {"required": True})
    parser.set_defaults(act=_size)


def _test(arguments: argparse.Namespace) -> None:
    settings = given(arguments, lineups.LineupTest)
    nulls = lineups.parse_counts("\n".join(arguments.null_counts or ()))
    if arguments.counts or arguments.target:
        _test_counts(arguments, settings, nulls)
        return
    missing = {"hits", "evaluations"} - settings.keys()
    if len(missing) == 1 or (missing and not nulls):
        raise InputError(
            "Give both --hits and --evaluations, or --counts and --target, for a p-value; "
            "or --null-counts to estimate alpha."
        )
    estimate = test = None
    if nulls:
        panels = arguments.null_panels or settings.get("panels", lineups.LineupTest.panels)
        estimate = lineups.estimate_alpha(nulls, panels)
        settings.setdefault("alpha", estimate)
    if not missing:
        test = lineups.LineupTest(**settings)
    if arguments.json:
        print_json(_record(test, estimate))
    else:
        print_text(test, estimate, test and estimate and test.sensitivity(estimate.interval))


def _test_counts(arguments: argparse.Namespace, settings: dict[str, Any], nulls: Any) -> None:
    if not (arguments.counts and arguments.target) or settings.keys() - {"alpha", "level"}:
        raise InputError(
            "Give --counts and --target together, in place of --hits, --evaluations, --panels "
            "and --targets. For a lineup with no target, use --null-counts."
        )
    counts = [count for row in lineups.parse_counts(arguments.counts) for count in row]
    nulls = count_rows(nulls, arguments.null_panels or len(counts))
    found = lineups.evaluate(counts, arguments.target, other_nulls=nulls, **settings)
    if arguments.json:
        each = {panel: _record(test, None) for panel, test in found.by_target.items()}
        print_json(_record(found.test, found.estimate) | {"by_target": each})
    else:
        print_text(found)


def _record(test: lineups.LineupTest | None, estimate: lineups.AlphaEstimate | None) -> dict:
    record: dict[str, Any] = {}
    if estimate:
        names = ("alpha", "interval", "plug_in", "lineups", "picks")
        record["estimate"] = {name: getattr(estimate, name) for name in names}
    if test:
        record |= {name: getattr(test, name) for name in (*_SETTINGS, *_OUTCOMES)}
        record |= {"alpha": test.alpha_value, "alpha_is_estimated": test.estimate is not None}
    return record


def _picks(arguments: argparse.Namespace) -> None:
    check_destinations(
        list(filter(None, [arguments.output])), [arguments.file], arguments.overwrite
    )
    picks = lineups.read_picks(arguments.file, **given_parameters(arguments, lineups.read_picks))
    alphas = alpha_table(picks)
    tests = p_value_table(picks, arguments.level, alpha=arguments.alpha, pooled=arguments.pooled)
    if arguments.output:
        write_atomically(arguments.output, results_csv(tests.frame))
    if arguments.json:
        tables = {
            "alpha": alphas.frame.to_dict("records"),
            "lineups": tests.frame.to_dict("records"),
        }
        print_json({"notes": picks.notes, **tables})
        return
    if len(tests.frame) > _PRINTED_LINEUPS:
        listed = wrapped(f"{tests.note} Use --output or --json to list them.")
    else:
        listed = "" if tests.frame.empty else table_text(tests)
    print_text(wrapped(*picks.notes), table_text(alphas), listed)


def _power(arguments: argparse.Namespace) -> None:
    plan = lineups.Plan(**given(arguments, lineups.Plan))
    if arguments.json:
        names = ("picks_needed", "power", "observers_needed", "share_needed")
        print_json(asdict(plan) | {name: getattr(plan, name) for name in names})
    else:
        print_text(plan)


def _size(arguments: argparse.Namespace) -> None:
    rates = lineups.rejection_rates(**given_parameters(arguments, lineups.rejection_rates))
    if arguments.json:
        print_json(rates.to_dict())
    else:
        print_text("Simulated lineups rejected:", rates.map("{:.1%}".format).to_string())
