"""What the unconstrained draws say about pairs of conditions, and how surely."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from ..design import Design
from ..orders import Orders
from .order_posterior import ENOUGH_DRAWS, SMALLEST_PROBABILITY
from .smooth import SmoothPosterior
from .threshold import crossing_threshold

_DOUBT = 0.025  # Left in a claim that is "clear"; shared out among the pairs it could be made of.
_PROBABLY = 0.7


@dataclass(frozen=True, eq=False)
class Evidence:
    """`effects` holds draws, (draw, measure, condition), that are worth `ess` independent ones.

    `cells` holds draws of each subject's own effects, (draw, subject, condition, measure).
    """

    design: Design
    orders: Orders
    effects: np.ndarray
    smooth: SmoothPosterior
    ess: float
    cells: np.ndarray | None = None

    @cached_property
    def can_cross(self) -> np.ndarray:
        """Crossings that the constraints allow and that the data, not just the prior, can show."""
        lower = self.design.can_show_lower
        return self.orders.can_cross & lower[0].T & lower[1]

    @cached_property
    def crossing_threshold(self) -> float:
        return crossing_threshold(self.smooth, self.can_cross)

    @cached_property
    def crossing(self) -> tuple[tuple[str, str] | None, float]:
        """The likeliest one, and its probability."""
        if not self.can_cross.any():
            return None, 0.0
        chances = np.where(self.can_cross, self._crossing_chances, -1)
        first, second = np.unravel_index(chances.argmax(), chances.shape)
        x, y = (self.effects[:, :, first] - self.effects[:, :, second]).T
        hits = int(((x > 0) & (y < 0)).sum())
        counted = min(hits, len(x) - hits) >= ENOUGH_DRAWS
        probability = hits / len(x) if counted else max(chances.max(), SMALLEST_PROBABILITY)
        return (self.orders.conditions[first], self.orders.conditions[second]), float(probability)

    @cached_property
    def crossing_minority(self) -> float | None:
        """The share of subjects who cross on the likeliest pair, if it is probably under half.

        Subjects who are each monotonic, in different orders, can have an average that crosses.
        The model's normal deviations then make a minority of them seem to cross.
        """
        pair, _ = self.crossing
        if self.cells is None or pair is None or not self.design.varies["deviation"].any():
            return None
        first, second = map(self.orders.conditions.index, pair)
        met = self.design.cell_counts[..., [first, second]].all(axis=(0, 2))
        gaps = (self.cells[:, :, first] - self.cells[:, :, second])[:, met]
        crossing = (gaps.prod(axis=2) < 0).sum(axis=1)
        minority = np.mean(2 * crossing < met.sum()) > _PROBABLY
        return float(crossing.mean() / met.sum()) if minority else None

    @cached_property
    def crossing_by_prior(self) -> tuple[str, str] | None:
        """A pair that probably crosses, but only because the prior holds back a saturated cell."""
        chances = self._crossing_chances * (self.orders.can_cross & ~self.can_cross)
        first, second = np.unravel_index(chances.argmax(), chances.shape)
        return (
            (self.orders.conditions[first], self.orders.conditions[second])
            if chances.max() > 0.5
            else None
        )

    @cached_property
    def contradiction(self) -> tuple[int, str, str, float] | None:
        """A constraint that is clearly false: measure, the lower and higher labels, probability."""
        against = (
            self.smooth.higher() * self.orders.below * self.design.can_show_lower.swapaxes(1, 2)
        )
        if against.max() <= 1 - _DOUBT / max(self.orders.below.sum(), 1):
            return None
        measure, low, high = np.unravel_index(against.argmax(), against.shape)
        return (
            int(measure),
            self.orders.conditions[low],
            self.orders.conditions[high],
            against.max(),
        )

    @cached_property
    def only_decreasing(self) -> bool:
        """Whether the trace falls overall, with no pair that clearly rises on both measures."""
        x, y = self.smooth.mean.reshape(2, -1)
        n_pairs = len(x) * (len(x) - 1) / 2
        lower = self.design.can_show_lower
        rising = (self.smooth.higher_on_x_and(1) * (lower[0] & lower[1]).T).max()
        return bool(np.cov(x, y)[0, 1] < 0 and rising <= 1 - _DOUBT / n_pairs)

    def passes(
        self, probability: float, threshold: float, counted_share: float | None
    ) -> bool | None:
        """None when the probability is within two Monte Carlo errors of the threshold."""
        if counted_share and (1 - probability) * counted_share * len(self.effects) >= ENOUGH_DRAWS:
            error = np.sqrt(threshold * (1 - threshold) / (self.ess * counted_share))
            distance = probability - threshold
        else:  # A smooth tail is as uncertain as the z score behind it.
            error = np.sqrt((1 + ndtri(threshold) ** 2 / 2) / self.ess)
            distance = ndtri(probability) - ndtri(threshold)
        return None if abs(distance) < 2 * error else bool(distance > 0)

    @cached_property
    def _crossing_chances(self) -> np.ndarray:
        return self.smooth.higher_on_x_and(-1)
