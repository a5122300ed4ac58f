"""Checks on the numbers that describe a lineup."""

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError

MAX_PICKS = 1_000_000
MAX_PANELS = 1_000


def numbers(name: str, values: ArrayLike) -> np.ndarray:
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} is not numeric. Give a number, or a list of numbers.") from None


def whole_numbers(name: str, values: ArrayLike, least: int, most: int) -> np.ndarray:
    array = numbers(name, values)
    valid = (array >= least) & (array <= most) & (array == np.round(array))
    if not valid.all():
        raise InputError(
            f"{name} is {array[~valid][0]:.10g}. Give a whole number from {least} to {most:,}."
        )
    return array.astype(np.int64)


def threshold(level: float, name: str = "level") -> float:
    if not 0 < level < 1:
        raise InputError(f"{name} is {level:g}. Give a probability between 0 and 1.")
    return level


def alphas(values: ArrayLike) -> np.ndarray:
    array = numbers("alpha", values)
    if (invalid := ~(array > 0)).any():
        raise InputError(
            f"alpha is {array[invalid][0]:g}. Give a number above 0 (0.05 to 0.1 is usual), "
            "or infinity for the binomial test."
        )
    return np.maximum(array, 1e-100)


def probabilities(name: str, values: ArrayLike) -> np.ndarray:
    array = numbers(name, values)
    if (invalid := ~((array >= 0) & (array <= 1))).any():
        raise InputError(f"{name} is {array[invalid][0]:g}. Give a number from 0 to 1.")
    return array


def broadcast(*arrays: np.ndarray) -> tuple[np.ndarray, ...]:
    try:
        return np.broadcast_arrays(*arrays)
    except ValueError:
        raise InputError(
            "The lists of numbers differ in length. Give one number, or one for each lineup."
        ) from None
