"""Options made from a function's parameters, so that each name, default and help exists once."""

import argparse
import inspect
from collections.abc import Callable, Mapping
from typing import Any

from explorer.cli.options import flag
from explorer.docstrings import documented_parameters


def add_parameters(group: Any, function: Callable[..., Any], **special: Mapping[str, Any]) -> None:
    """An option for each that the docstring explains. `special` gives one keywords of its own."""
    parameters = inspect.signature(function).parameters
    for name, text in _options(function).items():
        default = parameters[name].default
        shape: dict[str, Any] = {}
        if isinstance(default, bool):
            shape = {"action": "store_true", "default": None}
        elif isinstance(default, int | float):
            shape, text = {"type": type(default), "metavar": "N"}, f"{text} (default: {default})"
        group.add_argument(flag(name), **{"help": text, **shape, **special.get(name, {})})


def given_parameters(arguments: argparse.Namespace, function: Callable[..., Any]) -> dict[str, Any]:
    values = {name: getattr(arguments, name) for name in _options(function)}
    return {name: value for name, value in values.items() if value is not None}


def _options(function: Any) -> dict[str, str]:
    """The data come from a positional argument."""
    explained = documented_parameters(function).items()
    return {name: text for name, text in explained if name not in ("source", "analysis")}
