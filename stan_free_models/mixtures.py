"""What fitting the mixtures over orders hands back (Sadil et al., Eqs. 12 and A4)."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .comparison.modes import label_modes
from .errors import InputError, OrderError
from .orders import OrderPair, count_text, describe_pair
from .results import Fit
from .sampling import Sampling

if TYPE_CHECKING:
    from .model import Model

# The kinds of order pair in each mixture: whether they are monotonic.
KINDS = {"unidimensional": (True,), "bidimensional": (True, False), "non-monotonic": (False,)}
# Mixtures mix slowly. The paper accepts an R-hat of 1.1.
MIXTURE_SAMPLING = Sampling(min_draws=250, max_draws=1000, max_r_hat=1.05, min_ess=100)
_ONE_ORDER = 0.8  # A weight above which a mixture is hardly a blend.
MAX_COMPONENTS = 36
MAX_COMPONENT_CELLS = 12_000  # Every draw of each is kept: about 400 MB.


def components_of(model: Model, kind: str) -> list[OrderPair]:
    """The order pairs of one kind of mixture, if it can be fitted and compared."""
    if not model.design.can_leave_out_trials:
        raise InputError(
            "Mixtures are compared by leaving out trials, which cannot see the conditions of this "
            "design: they differ between people, a person has one score in each, or one lacks a "
            "measure. Use the verdict of a preview or a full fit."
        )
    orders = model.orders
    if not (orders.n_monotonic and orders.n_non_monotonic):
        raise OrderError(
            f"The constraints allow {'only' if orders.n_monotonic else 'no'} monotonic orders, so "
            "there are no mixtures to compare. Remove some of them."
        )
    size = sum(orders.n_monotonic if each else orders.n_non_monotonic for each in KINDS[kind])
    most = min(MAX_COMPONENTS, MAX_COMPONENT_CELLS // math.prod(model.design.shape))
    if size > most:
        raise OrderError(
            f"The {kind} mixture would have {count_text(size)} order pairs; the limit for these "
            f"data is {most}. Pin the lowest and highest conditions, or leave some out."
        )
    return [pair for pair in orders.pairs() if pair.monotonic in KINDS[kind]]


@dataclass(frozen=True, eq=False, repr=False)
class MixtureFit:
    """One mixture, with a component for each of `pairs`.

    `weights` has shape (chain, draw, component), and `effects` (chain, draw, component, condition,
    measure). Where subjects have their own, these are their means. `fit` has the other parameters,
    with the weighted mean of the components as its condition effects.
    """

    pairs: tuple[OrderPair, ...]
    weights: np.ndarray
    effects: np.ndarray
    fit: Fit

    @cached_property
    def modes(self) -> pd.DataFrame:
        """A row for each mode of the posterior, with its mean weight on each component."""
        weights = np.concatenate(self.weights)
        return pd.DataFrame(weights).groupby(label_modes(weights)).mean().rename_axis("mode")

    @property
    def multimodal(self) -> bool:
        return len(self.modes) > 1

    def components(self) -> pd.DataFrame:
        """Each order pair's mean weight, with its central 95% interval."""
        weights = np.concatenate(self.weights)
        low, high = np.quantile(weights, [0.025, 0.975], axis=0)
        return pd.DataFrame(self.pairs).assign(
            monotonic=[pair.monotonic for pair in self.pairs],
            weight=weights.mean(axis=0),
            low=low,
            high=high,
        )

    def predict(self, trials: int = 600, random_seed: int = 0) -> pd.DataFrame:
        """Simulated evidence, `trials` a condition, from new subjects and items (Fig. 7B)."""
        rng, spread = np.random.default_rng(random_seed), self.fit.posterior.spread()
        weights, effects = np.concatenate(self.weights), np.concatenate(self.effects)
        condition = np.repeat(np.arange(len(spread.conditions)), trials)
        draw = rng.integers(len(weights), size=len(condition))
        component = (np.log(weights[draw]) + rng.gumbel(size=weights[draw].shape)).argmax(axis=1)
        roots = np.linalg.cholesky(spread.covariance)[condition]
        noise = np.einsum("tij,tj->ti", roots, rng.standard_normal((len(condition), 2)))
        x, y = (effects[draw, component, condition] + noise).T
        labels = np.array(spread.conditions)[condition]
        return pd.DataFrame({"condition": labels, "component": component, "x": x, "y": y})


@dataclass(frozen=True, eq=False, repr=False)
class MixtureComparison:
    """`table` has a row for each mixture, best first by WAIC. `str()` explains it.

    `elpd_diff` is how far a mixture is behind the best, and `se_diff` its standard error.
    `margin` is how many standard errors the unidimensional mixture is ahead of the bidimensional
    one, or NaN unless both were fitted.
    """

    model: Model
    per_subject: bool
    random_seed: int
    table: pd.DataFrame
    fits: dict[str, MixtureFit]
    margin: float

    @property
    def headline(self) -> str:
        if len(self.table) == 1:
            return f"Only the {self.table.index[0]} mixture was fitted."
        winner, loser = self.table.index[:2]
        margin = self.table["elpd_diff"].iloc[1] / self.table["se_diff"].iloc[1]
        if not np.isnan(self.margin):
            winner, loser = ("unidimensional", "bidimensional")[:: 1 if self.margin > 0 else -1]
            margin = abs(self.margin)
        if not self._sound[[winner, loser]].all():
            return f"The {winner} and {loser} mixtures cannot be compared on these fits."
        reading = "a clear lead" if margin > 2 else "too little to choose between them"
        return (
            f"The {winner} mixture predicts better than the {loser} one by {margin:.1f} standard "
            f"errors, which by the paper's rule of two is {reading}."
        )

    @property
    def warnings(self) -> tuple[str, ...]:
        found = [self._warning(kind) for kind in self.table.index[~self._sound]]
        if self.margin > 0 and self._sound[["unidimensional", "bidimensional"]].all():
            heaviest = self.fits["unidimensional"].components()["weight"].max()
            if heaviest < _ONE_ORDER:
                found.append(
                    f"The unidimensional mixture blends its orders: the heaviest has weight "
                    f"{heaviest:.2f}. A blend can mimic a crossing, so its lead does not show that "
                    "the trace is monotonic. Go by the verdict."
                )
        return tuple(found)

    def __str__(self) -> str:
        return " ".join((self.headline, *self.warnings))

    def __repr__(self) -> str:
        return f"<MixtureComparison: {self.headline}>"

    @property
    def _sound(self) -> pd.Series:
        return self.table["converged"] & ~self.table["multimodal"]

    def _warning(self, kind: str) -> str:
        mixture = self.fits[kind]
        if not mixture.multimodal:
            found = mixture.fit.diagnostics
            return (
                f"The {kind} mixture did not converge (R-hat {found.r_hat:.2f}, ESS "
                f"{found.ess:.0f}, {found.divergences} divergences). Allow more draws before "
                "relying on its elpd."
            )
        first, second = mixture.modes.to_numpy()
        moved = np.abs(first - second).argmax()
        pair = describe_pair(mixture.pairs[moved], self.model.orders, self.model.data.names)
        return (
            f"The {kind} mixture is multimodal: the weight of ({pair}) is {first[moved]:.2f} in "
            f"one mode and {second[moved]:.2f} in another. A blend of orders can mimic a different "
            "order, and the sampler cannot weigh such accounts fairly, so its elpd is not to be "
            "trusted. Compare single order pairs instead, as the full fit does."
        )
