"""Data from a known truth, and accuracies from the priors. Plain NumPy, so sliders need no JAX."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, softmax

from .checks import check_count, check_number, check_pair, check_seed
from .data import LEVELS, MAX_CONDITIONS, Data, Kind
from .errors import InputError
from .priors import Priors
from .spread import Spread, covariance_matrix

MAX_SIMULATED_TRIALS = 5_000_000


def _crossing_means() -> dict[str, tuple[float, float]]:
    """The non-monotonic truth of Sadil et al., Fig. 4B."""
    return {"A": (-1.0, -1.0), "B": (-0.5, 0.5), "C": (0.5, -0.5), "D": (1.0, 1.0)}


@dataclass(frozen=True)
class Simulation:
    """A known truth, in probits (Sadil et al., Eqs. 5 and 6).

    Each subject meets every item once, and items rotate through the conditions from one
    subject to the next. Scales are SDs, one a measure; `deviation` is the subject-by-condition
    effect. `trial_correlation` is one number, or one for each condition. A continuous measure
    records the evidence itself, not whether it passed 0.
    """

    means: Mapping[str, tuple[float, float]] = field(default_factory=_crossing_means)
    subjects: int = 30
    items: int = 64
    subject_scale: tuple[float, float] = (0.5, 0.5)
    item_scale: tuple[float, float] = (0.5, 0.5)
    deviation_scale: tuple[float, float] = (0.0, 0.0)
    trial_correlation: float | tuple[float, ...] = 0.0
    subject_correlation: float = 0.0
    item_correlation: float = 0.0
    deviation_correlation: float = 0.0
    kinds: tuple[Kind, Kind] = ("binary", "binary")
    random_seed: int = 0

    def __post_init__(self) -> None:
        n_conditions = check_count("The number of conditions", len(self.means), 2, MAX_CONDITIONS)
        checked: dict[str, Any] = {
            "means": {
                str(label): check_pair(f"The mean of {label}", mean, -100, 100)
                for label, mean in self.means.items()
            },
            "subjects": check_count("subjects", self.subjects, 1, MAX_SIMULATED_TRIALS),
            "items": check_count("items", self.items, n_conditions, MAX_SIMULATED_TRIALS),
            "trial_correlation": self._checked_trial_correlation(),
            "random_seed": check_seed(self.random_seed),
        }
        for level in LEVELS:
            name, scale = f"{level}_scale", getattr(self, f"{level}_scale")
            checked[name] = check_pair(
                name, (scale, scale) if np.isscalar(scale) else scale, 0, 100
            )
            name = f"{level}_correlation"
            checked[name] = check_number(name, getattr(self, name), -1, 1)
        if self.subjects * self.items > MAX_SIMULATED_TRIALS:
            raise InputError(
                f"{self.subjects:,} subjects by {self.items:,} items is more than "
                f"{MAX_SIMULATED_TRIALS:,} trials. Use fewer of either."
            )
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @property
    def trial_correlations(self) -> dict[str, float]:
        values = np.broadcast_to(self.trial_correlation, len(self.means))
        return dict(zip(self.means, values.tolist(), strict=True))

    def data(self) -> Data:
        # A stream for each level, so that adding subjects leaves the others as they were.
        *streams, noise = np.random.default_rng(self.random_seed).spawn(len(LEVELS) + 1)
        n_conditions = len(self.means)
        subject, item = np.divmod(np.arange(self.subjects * self.items), self.items)
        condition = (subject + item) % n_conditions
        rho = np.broadcast_to(self.trial_correlation, n_conditions)
        evidence = np.array(list(self.means.values()))[condition]
        evidence += _correlated_pairs(noise, len(item), rho[condition])
        groups = (subject, item, subject * n_conditions + condition)
        for level, group, stream in zip(LEVELS, groups, streams, strict=True):
            pairs = _correlated_pairs(
                stream, int(group.max()) + 1, getattr(self, f"{level}_correlation")
            )
            evidence += (pairs * getattr(self, f"{level}_scale"))[group]
        x, y = np.where(np.equal(self.kinds, "binary"), evidence > 0, evidence).T
        table = pd.DataFrame(
            {
                "subject": subject + 1,
                "item": item + 1,
                "condition": pd.Categorical.from_codes(condition, list(self.means), ordered=True),
                "x": x,
                "y": y,
            }
        )
        return Data(table, ("Task 1", "Task 2"), self.kinds, source="simulated", simulation=self)

    def spread(self) -> Spread:
        """The true distribution of the evidence, over subjects, items and trials (Fig. 4)."""
        covariance = covariance_matrix((1, 1), list(self.trial_correlations.values()))
        for level in LEVELS:
            covariance = covariance + covariance_matrix(
                getattr(self, f"{level}_scale"), getattr(self, f"{level}_correlation")
            )
        return Spread(tuple(self.means), np.array(list(self.means.values())), covariance)

    def reverse(self, measure: int) -> Simulation:
        """The truth as it reads once measure 0 or 1 is turned round."""
        means = {label: (x, -y) if measure else (-x, y) for label, (x, y) in self.means.items()}
        flipped = {
            name: np.negative(getattr(self, name)).tolist()
            for name in (f"{level}_correlation" for level in ("trial", *LEVELS))
        }
        return replace(self, means=means, **flipped)

    def _checked_trial_correlation(self) -> float | tuple[float, ...]:
        values = tuple(
            check_number("trial_correlation", value, -1, 1)
            for value in np.ravel(self.trial_correlation).tolist()
        )
        if len(values) not in (1, len(self.means)):
            raise InputError(
                f"trial_correlation has {len(values)} values for {len(self.means)} conditions. "
                "Give one value, or one for each condition."
            )
        return values[0] if len(values) == 1 else values


def simulate(*args: Any, **settings: Any) -> Data:
    """Simulated data; takes the settings of `Simulation`."""
    return Simulation(*args, **settings).data()


def prior_predictive(
    priors: Priors, n_conditions: int, ordered: bool = False, draws: int = 4000
) -> np.ndarray:
    """Accuracies that the priors expect of one subject on one item, shape (draws, n_conditions).

    With `ordered`, conditions run from lowest to highest under the priors of an ordered fit.
    """
    rng = np.random.default_rng(0)
    shape = (draws, n_conditions)

    def variation(gamma: tuple[float, float], size: tuple[int, int]) -> np.ndarray:
        return rng.gamma(gamma[0], 1 / gamma[1], (draws, 1)) * rng.standard_normal(size)

    if ordered:
        logits = rng.normal(0, priors.gap_sd, (draws, n_conditions - 1))
        logits[:, 0] *= not priors.fix_first_gap
        heights = np.pad(softmax(logits, axis=1).cumsum(axis=1), ((0, 0), (1, 0)))
        span = np.abs(rng.normal(0, priors.span_sd, (draws, 1)))
        effects = rng.normal(priors.lowest_mean, priors.lowest_sd, (draws, 1)) + span * heights
    else:
        effects = rng.normal(0, priors.effect_sd, shape) + variation(priors.deviation_scale, shape)
    subject, item = (variation(s, (draws, 1)) for s in (priors.subject_scale, priors.item_scale))
    return ndtr(effects + subject + item)


def _correlated_pairs(rng: np.random.Generator, size: int, rho: float | np.ndarray) -> np.ndarray:
    first, second = rng.standard_normal((size, 2)).T
    return np.column_stack([first, rho * first + np.sqrt(1 - rho**2) * second])
