"""The Dirichlet-multinomial distribution of picks, and its beta-binomial margin.

Everything is written in 1/alpha, as ratios of neighbouring probabilities. Differences of log beta
functions lose every digit as alpha grows, and these reach the binomial exactly.
"""

import math
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from ..checks import check_count, check_seed
from ..errors import InputError
from .checks import MAX_PANELS, MAX_PICKS, alphas, broadcast, probabilities, whole_numbers

DEFAULT_ALPHA = 0.07
# A probability equal to a threshold (one pick of one among 20 panels) must not pass on rounding.
ROUNDING = 1e-9
_BATCH_CELLS = 1_000_000


class Design(NamedTuple):
    """Checked arrays of one shape."""

    evaluations: np.ndarray
    panels: np.ndarray
    alpha: np.ndarray
    targets: np.ndarray


def joint_probability(
    counts: ArrayLike, alpha: ArrayLike = DEFAULT_ALPHA, log: bool = False
) -> Any:
    """The chance of exactly these picks, were every panel null.

    The last axis of `counts` is the panel, zeros included. `alpha` broadcasts against the others.
    """
    counts = whole_numbers("A count", counts, 0, MAX_PICKS)
    if counts.ndim == 0 or counts.shape[-1] < 2:
        raise InputError("There are fewer than two panels. Give a count for each, zeros included.")
    panels = counts.shape[-1]
    totals, alpha = broadcast(
        whole_numbers("The total", counts.sum(-1), 0, MAX_PICKS), alphas(alpha)
    )
    counts = np.broadcast_to(counts, (*totals.shape, panels))
    found = np.array(gammaln(totals + 1) - gammaln(counts + 1).sum(-1) - totals * math.log(panels))
    for value in np.unique(alpha):
        same = alpha == value
        steps = np.arange(totals[same].max()) / value
        each, whole = (np.append(0, np.log1p(steps / size).cumsum()) for size in (1, panels))
        found[same] += each[counts[same]].sum(-1) - whole[totals[same]]
    return plain(found if log else np.exp(found))


def density(
    hits: ArrayLike,
    evaluations: ArrayLike,
    panels: ArrayLike = 20,
    alpha: ArrayLike = DEFAULT_ALPHA,
    targets: ArrayLike = 1,
) -> Any:
    """The chance of exactly `hits` picks of a target, were it drawn like the null panels."""
    hits, design = _with_hits(hits, check_design(evaluations, panels, alpha, targets))
    found = np.empty(hits.shape)
    for cells, rows, mass in masses(design):
        found.flat[cells] = mass[rows, hits.flat[cells]]
    return plain(found)


def tail(hits: ArrayLike, design: Design) -> Any:
    hits, design = _with_hits(hits, design)
    found = np.empty(hits.shape)
    for cells, rows, mass in masses(design):
        found.flat[cells] = upper_tails(mass)[rows, hits.flat[cells]]
    return plain(found)


def quantile(
    probability: ArrayLike,
    evaluations: ArrayLike,
    panels: ArrayLike = 20,
    alpha: ArrayLike = DEFAULT_ALPHA,
    targets: ArrayLike = 1,
) -> Any:
    """The fewest hits such that so many or fewer have at least this probability."""
    probability, *parts = broadcast(
        probabilities("probability", probability),
        *check_design(evaluations, panels, alpha, targets),
    )
    found = np.empty(probability.shape, dtype=int)
    for cells, rows, mass in masses(Design(*parts)):
        # Against the upper tail, which keeps its digits where the lower one rounds to 1.
        beyond = -upper_tails(mass)[:, 1:]
        for cell, row in zip(cells, rows, strict=True):
            bar = (1 - probability.flat[cell]) * (1 + ROUNDING)
            found.flat[cell] = np.searchsorted(beyond[row], -bar)
    return plain(found)


def simulate_picks(
    evaluations: int,
    panels: int = 20,
    alpha: float = DEFAULT_ALPHA,
    lineups: int = 1,
    random_seed: int = 0,
) -> np.ndarray:
    """Picks of null lineups, shape (lineups, panels)."""
    design = check_design(evaluations, panels, alpha, 1)
    shape = (check_count("lineups", lineups, 1, 10**8 // int(design.panels)), int(design.panels))
    rng = np.random.default_rng(check_seed(random_seed))
    shares = rng.dirichlet(np.full(shape[1], min(float(design.alpha), 1e15)), shape[0])
    return rng.multinomial(int(design.evaluations), shares)


def check_design(
    evaluations: ArrayLike, panels: ArrayLike, alpha: ArrayLike, targets: ArrayLike
) -> Design:
    design = Design(
        *broadcast(
            whole_numbers("evaluations", evaluations, 0, MAX_PICKS),
            whole_numbers("panels", panels, 2, MAX_PANELS),
            alphas(alpha),
            whole_numbers("targets", targets, 1, MAX_PANELS),
        )
    )
    if (full := design.targets >= design.panels).any():
        raise InputError(
            f"{design.targets[full][0]} targets among {design.panels[full][0]} panels leave no "
            "null panel. Give fewer targets than panels."
        )
    return design


def masses(design: Design) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """In batches: flat positions, the row of each, and rows of chances of 0, 1, 2... hits."""
    sizes = (part.ravel().tolist() for part in (design.evaluations, design.panels, design.targets))
    positions = defaultdict(list)
    for position, key in enumerate(zip(*sizes, strict=True)):
        positions[key].append(position)
    for (evaluations, panels, targets), listed in positions.items():
        cells = np.array(listed)
        distinct, rows = np.unique(design.alpha.flat[cells], return_inverse=True)
        size = max(_BATCH_CELLS // (evaluations + 1), 1)
        for first in range(0, len(distinct), size):
            chosen = (rows >= first) & (rows < first + size)
            mass = _mass(evaluations, panels, distinct[first : first + size], targets)
            yield cells[chosen], rows[chosen] - first, mass


def upper_tails(mass: np.ndarray) -> np.ndarray:
    # Summed from the top, so that a tiny tail is not 1 minus nearly 1.
    tails = mass[:, ::-1].cumsum(axis=1)[:, ::-1]
    return np.maximum(tails / tails[:, :1], sys.float_info.min)


def plain(values: np.ndarray) -> Any:
    """A Python number, when the arguments were numbers."""
    return values if values.ndim else values.item()


def _mass(evaluations: int, panels: int, alpha: np.ndarray, targets: int) -> np.ndarray:
    clustering = 1 / alpha[:, None]
    hits = np.arange(evaluations)
    misses = evaluations - hits
    ratios = (misses * (targets + hits * clustering)) / (
        (hits + 1) * (panels - targets + (misses - 1) * clustering)
    )
    log_mass = np.zeros((len(alpha), evaluations + 1))
    np.log(ratios).cumsum(axis=1, out=log_mass[:, 1:])
    mass = np.exp(log_mass - log_mass.max(axis=1, keepdims=True))
    return mass / mass.sum(axis=1, keepdims=True)


def _with_hits(hits: ArrayLike, design: Design) -> tuple[np.ndarray, Design]:
    hits, *parts = broadcast(whole_numbers("hits", hits, 0, MAX_PICKS), *design)
    if (excess := hits > parts[0]).any():
        raise InputError(
            f"There are more hits ({hits[excess][0]}) than evaluations ({parts[0][excess][0]}). "
            "Count every pick, on the target or not, as an evaluation."
        )
    return hits, Design(*parts)
