"""Options made from the library's dataclasses, so that each name, default and help exists once."""

import argparse
from collections.abc import Mapping
from dataclasses import MISSING, fields
from typing import Any

from explorer.docstrings import documented_parameters


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_fields(group: Any, settings: type, **special: Mapping[str, Any]) -> None:
    """An option for each field, typed by its default and explained by the class's docstring.

    `special` gives a field `add_argument` keywords of its own. An option that is not used is None.
    """
    explanations = documented_parameters(settings)
    for field in fields(settings):
        option = {**_shape(field.default), **special.get(field.name, {})}
        text = option.get("help", explanations.get(field.name, ""))
        if field.default is not MISSING:
            text += f" (default: {_as_typed(field.default)})"
        group.add_argument(flag(field.name), **{**option, "help": text.replace("%", "%%")})


def given(arguments: argparse.Namespace, settings: type) -> dict[str, Any]:
    """The fields of `settings` that the command line set."""
    values = {field.name: getattr(arguments, field.name, None) for field in fields(settings)}
    return {name: value for name, value in values.items() if value is not None}


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--random-seed", "--seed", type=int, default=0, metavar="N", help="(default: 0)"
    )


def _shape(default: Any) -> dict[str, Any]:
    if isinstance(default, bool):
        return {"action": argparse.BooleanOptionalAction}
    if isinstance(default, tuple):
        return {**_shape(default[0]), "nargs": len(default)}
    if isinstance(default, int | float):
        return {"type": type(default), "metavar": "N"}
    return {}


def _as_typed(default: Any) -> str:
    if isinstance(default, tuple):
        return " ".join(map(_as_typed, default))
    return f"{default:.3g}" if isinstance(default, float) else str(default).lower()
