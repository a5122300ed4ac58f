"""What draws of the unconstrained condition effects say about orders, given the constraints."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from ..orders import OrderPair, Orders
from .order_search import log_total, search
from .smooth import SmoothPosterior

# With fewer draws than this on either side of a question, counting is too coarse to answer it.
ENOUGH_DRAWS = 200
SMALLEST_PROBABILITY = 1e-300


@dataclass(frozen=True, eq=False)
class OrderPosterior:
    log_odds: float  # Of a monotonic pair against any other.
    counted_share: float | None  # Of the draws that obey the constraints, if they gave the odds.
    table: pd.DataFrame  # x_order, y_order, monotonic, probability: leading pairs, best first.

    @property
    def p_monotonic(self) -> float:
        return float(expit(self.log_odds))


def order_posterior(
    effects: np.ndarray,
    smooth: SmoothPosterior,
    orders: Orders,
    most: int,
    rng: np.random.Generator,
) -> OrderPosterior:
    """The table has every pair if there are at most `most`; else the leaders of each kind.

    `effects` has shape (draw, measure, condition).
    """
    allowed = effects[_obeys(effects, orders)]
    ranking = allowed.argsort(axis=2)
    monotonic = int((ranking[:, 0] == ranking[:, 1]).all(axis=1).sum())
    kinds = [search(smooth, orders, kind, rng) for kind in (True, False)]
    if counted := min(monotonic, len(allowed) - monotonic) >= ENOUGH_DRAWS:
        log_odds = float(np.log(monotonic / (len(allowed) - monotonic)))
    else:
        log_odds = log_total(smooth, kinds[0], rng) - log_total(smooth, kinds[1], rng)
        if np.isfinite(log_odds):
            log_odds = np.clip(
                log_odds, np.log(SMALLEST_PROBABILITY), -np.log(SMALLEST_PROBABILITY)
            )

    n_monotonic = min(orders.n_monotonic, max(most // 2, most - orders.n_non_monotonic))
    rows = []
    for found, share, size in zip(
        kinds, expit([log_odds, -log_odds]), (n_monotonic, most - n_monotonic), strict=True
    ):
        within_kind = np.exp(found.log_p - np.logaddexp.reduce(found.log_share))
        for indices, probability in zip(found.indices[:size], share * within_kind, strict=False):
            pair = orders.pair(*indices)
            rows.append((*pair, pair.monotonic, max(probability, SMALLEST_PROBABILITY)))
    table = pd.DataFrame(rows, columns=[*OrderPair._fields, "monotonic", "probability"])
    return OrderPosterior(
        float(log_odds),
        len(allowed) / len(effects) if counted else None,
        table.sort_values("probability", ascending=False, kind="stable", ignore_index=True),
    )


def subject_crossing(cells: np.ndarray, met: np.ndarray, orders: Orders) -> np.ndarray:
    """For each subject, the probability of their own likeliest crossing.

    `cells` holds draws, (draw, subject, condition, measure), and `met` says which conditions each
    subject has data in. That some pair crosses is nearly certain with many conditions, so that
    is not the question asked.
    """
    likeliest = np.zeros(cells.shape[1])
    x, y = np.ascontiguousarray(cells.transpose(3, 2, 1, 0))
    for first, second in np.argwhere(orders.can_cross):
        crossing = ((x[first] > x[second]) & (y[first] < y[second])).sum(axis=1)
        probability = (crossing + 0.5) / (len(cells) + 1)
        likeliest = np.maximum(likeliest, probability * met[:, first] * met[:, second])
    return np.where(likeliest > 0, likeliest, np.nan)


def _obeys(effects: np.ndarray, orders: Orders) -> np.ndarray:
    obeys = np.ones(len(effects), dtype=bool)
    by_condition = np.ascontiguousarray(effects.transpose(1, 2, 0))
    for measure, low, high in np.argwhere(orders.below):
        obeys &= by_condition[measure, low] < by_condition[measure, high]
    return obeys
