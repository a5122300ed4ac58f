"""Range checks for settings, so that every refusal is worded alike."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

from .errors import InputError


def check_number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a float, if it is finite and between `low` and `high` inclusive."""
    if not (isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high):
        raise InputError(f"{name} is {value!r}. Give a number from {low:g} to {high:g}.")
    return float(value)


def check_count(name: str, value: Any, low: int, high: int) -> int:
    """`value` as an int, if it is whole and between `low` and `high` inclusive."""
    if not (isinstance(value, Integral) and low <= int(value) <= high):
        raise InputError(f"{name} is {value!r}. Give a whole number from {low:,} to {high:,}.")
    return int(value)


def check_pair(name: str, value: Any, low: float, high: float) -> tuple[float, float]:
    """Two numbers in range."""
    if not hasattr(value, "__len__") or len(value) != 2:
        raise InputError(f"{name} is {value!r}. Give two numbers.")
    first, second = (check_number(name, part, low, high) for part in value)
    return first, second


def check_choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not (isinstance(value, str) and value in choices):
        separator = "; " if any("," in choice for choice in choices) else ", "
        raise InputError(f"{name} cannot be {value!r}. Choose from: {separator.join(choices)}.")
    return value


def check_choices(name: str, values: Iterable[str], choices: Collection[str]) -> tuple[str, ...]:
    """One choice or several, without repeats."""
    listed = [values] if isinstance(values, str) else list(values)
    return tuple(dict.fromkeys(check_choice(name, value, choices) for value in listed or [""]))


def check_seed(value: Any) -> int:
    return check_count("random_seed", value, 0, 2**63 - 1)
