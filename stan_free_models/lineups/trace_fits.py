"""The best monotonic and non-monotonic fits to a trace, and traces simulated from them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtri, log_ndtr

from ..errors import OrderError
from ..orders import Orders
from ..regression.search import Problems, Solution, solve

_PIN_LEVEL = 0.01
_TIE = 1.0  # Neighbours nearer than this many standard errors may well be tied.


@dataclass(frozen=True, eq=False)
class TraceFits:
    """Means have shape (measure, condition), and `covariance` is theirs, flattened."""

    means: np.ndarray
    covariance: np.ndarray
    orders: Orders

    def check_pins(self) -> None:
        """Nulls obey the pins, so data that do not would stand out however monotonic they were."""
        if not self.orders.n_monotonic:
            raise OrderError(
                "These constraints allow no monotonic trace, so there is no null to simulate. "
                "Remove one that orders two conditions differently on the two measures."
            )
        excess = self._gaps(self.means) * self.orders.below
        if excess.max() > 0 and self._best.constraints_fit[0] > chdtri(
            (excess > 0).sum(), _PIN_LEVEL
        ):
            _, low, high = np.unravel_index(excess.argmax(), excess.shape)
            low, high = (self.orders.conditions[index] for index in (low, high))
            raise OrderError(
                f"The pins and constraints put {low} below {high}, but the data clearly do not. "
                "That alone would give the target away. Remove that pin or constraint."
            )

    @property
    def monotonic(self) -> np.ndarray:
        """Coupled monotonic regression. It moves only conditions that it must tie."""
        return self._best.fitted[0]

    def crossing(self, centre: np.ndarray) -> tuple[np.ndarray, tuple[str, str]]:
        """The expected means given the likeliest crossing, and the two conditions that cross.

        The nearest non-monotonic point to a monotonic trace is a mere tie, so it would not do.
        The means are first moved as the nulls' `centre` was, so that only the crossing differs.
        """
        if not self.orders.can_cross.any():
            raise OrderError(
                "These pins and constraints let no two conditions cross, so there is no "
                "non-monotonic fit. Remove one, or make a lineup with one target."
            )
        signs = np.array([1, -1])
        gaps = self._gaps(self.means) * signs[:, None, None]
        chances = np.where(self.orders.can_cross, log_ndtr(gaps).sum(axis=0), -np.inf)
        first, second = np.unravel_index(chances.argmax(), chances.shape)
        means = self.means + centre - self.monotonic
        z = signs * self._gaps(means)[:, first, second]
        # The mean of a normal that is cut at zero, less its mean before the cut.
        push = np.exp(-(z**2) / 2 - log_ndtr(z)) / np.sqrt(2 * np.pi)
        pull = self._blocks[:, first] - self._blocks[:, second]
        shift = (signs * push / self._gap_sd[:, first, second])[:, None] * pull
        return means + shift, (self.orders.conditions[first], self.orders.conditions[second])

    def centre(self, rng: np.random.Generator) -> np.ndarray:
        """A monotonic truth from which the data and the nulls could equally have come.

        Nulls drawn round the fit itself would leave the data in the very middle of them, in level,
        in spread and in every gap. So the fit is first moved by one draw of the noise, the same
        for all panels: the data are then one such draw from the centre, as each null is.
        Ties stay ties, so that nulls cross as often as a monotonic truth can make them.
        """
        freedom = self._freedom()
        moved = np.einsum("mij,mj->mi", freedom, self.monotonic + self.noise(1, rng)[0])
        centre = self._solve(moved).fitted[0]
        # That draw and a null's own each add to the spread, on top of the noise in the data.
        free = freedom - freedom.mean(axis=1, keepdims=True)
        added = 2 * np.einsum("mij,mjk,mik->m", free, self._blocks, free) / moved.shape[1]
        wanted, spread = (moved.var(axis=1) - added).clip(0), centre.var(axis=1)
        scale = np.sqrt(np.divide(wanted, spread, out=np.zeros(2), where=spread > 0))
        level = centre.mean(axis=1, keepdims=True)
        return level + (centre - level) * scale[:, None]

    def noise(self, count: int, rng: np.random.Generator) -> np.ndarray:
        # In standard units, since the two measures' own may differ by many powers of ten.
        sd = np.sqrt(self.covariance.diagonal())
        variances, directions = np.linalg.eigh(self.covariance / np.outer(sd, sd))
        root = sd[:, None] * directions * np.sqrt(variances.clip(0))
        return (rng.standard_normal((count, len(sd))) @ root.T).reshape(count, 2, -1)

    def distance(self, traces: np.ndarray) -> np.ndarray:
        """Each trace's squared distance from monotonic, in standard errors."""
        return self._solve(traces).statistic

    @cached_property
    def _best(self) -> Solution:
        return self._solve(self.means)

    @cached_property
    def _blocks(self) -> np.ndarray:
        """Each measure's own covariance. Fitted apart, a tie on one leaves the other as it was."""
        k = self.means.shape[1]
        return np.stack([self.covariance[:k, :k], self.covariance[k:, k:]])

    @cached_property
    def _gap_sd(self) -> np.ndarray:
        variance = self._blocks.diagonal(axis1=1, axis2=2)
        squares = variance[:, :, None] + variance[:, None, :] - 2 * self._blocks
        return np.sqrt(np.where(np.eye(variance.shape[1]), 1, squares))

    def _gaps(self, means: np.ndarray) -> np.ndarray:
        """`[measure, i, j]`: how many standard errors i is above j."""
        return (means[:, :, None] - means[:, None, :]) / self._gap_sd

    def _freedom(self) -> np.ndarray:
        """For each measure, the projection onto the means that keep the fit's ties."""
        identity, projections = np.eye(self.means.shape[1]), []
        fit = self.monotonic
        for fitted, gaps, block in zip(fit, self._gaps(fit), self._blocks, strict=True):
            order = np.argsort(fitted)
            low, high = order[:-1], order[1:]
            ties = (identity[high] - identity[low])[gaps[high, low] < _TIE]
            pulls = block @ ties.T
            projections.append(identity - pulls @ np.linalg.solve(ties @ pulls, ties))
        return np.stack(projections)

    def _solve(self, traces: np.ndarray) -> Solution:
        traces = traces.reshape(-1, *self.means.shape)
        blocks = np.broadcast_to(self._blocks, (len(traces), *self._blocks.shape))
        return solve(Problems(traces, blocks, self.orders.below, np.ones(self.means.shape, bool)))
