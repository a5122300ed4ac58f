"""Null data, each a row of an array.

A null drawn from fitted parameters wanders round them, while the real data sit exactly on them,
and that alone would mark the target. So each null keeps what was fitted: it is drawn given the
sufficient statistics, which makes the real data exchangeable with the nulls.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import linalg

from ..errors import InputError

Rng = np.random.Generator
MAX_MODEL_TERMS = 200
_MOST_DIGITS = 12


def permuted(values: np.ndarray, count: int, rng: Rng) -> np.ndarray:
    return rng.permuted(np.tile(values, (count, 1)), axis=1)


class LinearModel:
    """Least squares with an intercept. A column of labels gives a term for each label."""

    def __init__(self, response: np.ndarray, predictors: pd.DataFrame) -> None:
        terms = sum(
            cells.nunique() if isinstance(cells.dtype, pd.CategoricalDtype) else 1
            for _, cells in predictors.items()
        )
        if terms > MAX_MODEL_TERMS:
            raise InputError(
                f"The linear model would have {terms:,} terms; the limit is {MAX_MODEL_TERMS}. "
                "Leave out predictors that have many labels."
            )
        columns = np.ones((len(response), 1))
        if terms:
            varying = pd.get_dummies(predictors).to_numpy(float)
            # Standardised, so that a predictor's units cannot decide the rank.
            varying = varying - varying.mean(axis=0)
            spread = varying.std(axis=0)
            columns = np.hstack([columns, varying / np.where(spread > 0, spread, 1)])
        self._basis = linalg.orth(columns)
        self.residuals = self.left_over(response - response.mean())
        self.fitted = response - self.residuals
        spare = len(response) - self._basis.shape[1]
        if spare < 2 or self.residuals.std() <= 1e-10 * response.std():
            raise InputError(
                "The model fits exactly, or nearly so, which leaves no residuals to show. "
                "Use more rows, or fewer predictors."
            )

    def rotated(self, count: int, rng: Rng) -> np.ndarray:
        """Normal residuals of the same model, with the same sum of squares."""
        noise = self.left_over(rng.standard_normal((count, len(self.residuals))))
        return noise * np.linalg.norm(self.residuals) / np.linalg.norm(noise, axis=1, keepdims=True)

    def left_over(self, values: np.ndarray) -> np.ndarray:
        return values - values @ self._basis @ self._basis.T


def fitted(distribution: str, values: np.ndarray, name: str, count: int, rng: Rng) -> np.ndarray:
    draw, valid, requirement = DISTRIBUTIONS[distribution]
    if not (allowed := valid(values)).all():
        raise InputError(
            f"{name} holds {values[~allowed][0]:g}, but {distribution} data are {requirement}. "
            "Choose another distribution."
        )
    return rounded_like(values, draw(values, count, rng))


def rounded_like(values: np.ndarray, nulls: np.ndarray) -> np.ndarray:
    """To the step that the data were recorded in, lest the target be the only one with ties."""
    digits = _MOST_DIGITS - int(np.ceil(np.log10(np.abs(values).max())))
    if digits > 300:
        return nulls
    for decimals in range(min(digits, 0), digits + 1):
        steps = values * 10.0**decimals
        if np.allclose(steps, np.rint(steps), rtol=1e-15, atol=0):
            whole = np.rint(steps).astype(np.int64)
            # Such as halves, or fives. A few distinct values could share a factor by chance.
            step = np.gcd.reduce(whole) if len(np.unique(whole)) > 4 else 1
            return np.round(
                np.rint(nulls * 10.0**decimals / step) * step / 10.0**decimals, decimals
            )
    return nulls


def _normal(values: np.ndarray, count: int, rng: Rng) -> np.ndarray:
    model = LinearModel(values, pd.DataFrame())
    return model.fitted + model.rotated(count, rng)


def _lognormal(values: np.ndarray, count: int, rng: Rng) -> np.ndarray:
    return np.exp(_normal(np.log(values), count, rng))


def _exponential(values: np.ndarray, count: int, rng: Rng) -> np.ndarray:
    return values.sum() * rng.dirichlet(np.ones(len(values)), count)


def _poisson(values: np.ndarray, count: int, rng: Rng) -> np.ndarray:
    shares = np.full(len(values), 1 / len(values))
    return rng.multinomial(int(values.sum()), shares, count).astype(float)


def _uniform(values: np.ndarray, count: int, rng: Rng) -> np.ndarray:
    draws = rng.uniform(values.min(), values.max(), (count, len(values)))
    draws[:, :2] = values.min(), values.max()
    return rng.permuted(draws, axis=1)


def _is_count(values: np.ndarray) -> np.ndarray:
    return (values >= 0) & (values <= 1e12) & (values % 1 == 0)


DISTRIBUTIONS: dict[str, tuple[Callable[..., np.ndarray], Callable[..., np.ndarray], str]] = {
    "normal": (_normal, np.isfinite, "finite"),
    "lognormal": (_lognormal, lambda values: values > 0, "above 0"),
    "exponential": (_exponential, lambda values: values >= 0, "0 or more"),
    "poisson": (_poisson, _is_count, "whole numbers, 0 or more"),
    "uniform": (_uniform, np.isfinite, "finite"),
}
