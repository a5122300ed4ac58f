"""Estimating alpha from how picks spread over null panels."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from ..errors import InputError
from .checks import MAX_PANELS, MAX_PICKS, numbers, whole_numbers
from .wording import describe_alpha

TYPICAL_ALPHA = (0.05, 0.1)
MIN_PICKS = 10
SMALLEST_ALPHA = 1e-4
LOG_ALPHAS = np.linspace(math.log(SMALLEST_ALPHA), math.log(1e9), 131)
# Half the 95% point of a chi-square on one degree of freedom.
LIKELIHOOD_DROP = special.chdtri(1, 0.05) / 2
PLUG_IN_FLOOR = 1e-7


class TooFewPicks(InputError):
    """Alpha cannot be estimated."""


@dataclass(frozen=True, eq=False)
class LogLikelihood:
    """Of log alpha, less its value at infinity.

    Picks follow a Pólya urn: after r picks of a panel among k in all, it is picked with chance
    (alpha + r) / (m alpha + k). So only how many counts and totals exceed each r matters.
    """

    steps: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, rows: list[np.ndarray]) -> "LogLikelihood":
        totals = defaultdict(list)
        for row in rows:
            totals[row.size].append(row.sum())
        terms = [(1, _exceeding(np.concatenate(rows)))]
        terms += [(size, -_exceeding(np.array(sums))) for size, sums in totals.items()]
        steps = np.concatenate([np.arange(weight.size) / size for size, weight in terms])
        return cls(steps, np.concatenate([weight for _, weight in terms]).astype(float))

    def __call__(self, log_alpha: ArrayLike) -> Any:
        clustering = np.exp(-np.asarray(log_alpha, float))
        if clustering.ndim and clustering.size * self.steps.size > MAX_PICKS:
            return np.array([self(point) for point in np.ravel(log_alpha)])
        return np.log1p(np.multiply.outer(clustering, self.steps)) @ self.weights


@dataclass(frozen=True)
class AlphaEstimate:
    """`str()` explains the estimate.

    Attributes
    ----------
    alpha : the Dirichlet-multinomial maximum likelihood estimate. It is infinite when picks
        cluster no more than chance, and stops at 1e-4 when each lineup's picks share one panel.
    interval : the 95% likelihood-ratio interval; it may start at 0 or end at infinity.
    plug_in : the talk's estimate, which mostly reflects the floor it puts on zero counts.
    """

    alpha: float
    interval: tuple[float, float]
    plug_in: float
    lineups: int
    picks: int
    log_likelihood: LogLikelihood = field(repr=False, compare=False)

    def plausibility(self, log_alpha: np.ndarray) -> np.ndarray:
        """The likelihood-ratio p-value of each alpha: 1 at the estimate, 0.05 at its interval."""
        drop = self.log_likelihood(math.log(self.alpha)) - self.log_likelihood(log_alpha)
        return special.chdtrc(1, 2 * np.maximum(drop, 0))

    @property
    def headline(self) -> str:
        low, high = map(describe_alpha, self.interval)
        return (
            f"α is estimated as {describe_alpha(self.alpha)} (95% interval {low} to {high}), "
            f"from {self.picks:,} picks in {self.lineups:,} lineup{'s' * (self.lineups > 1)}."
        )

    @property
    def reasons(self) -> tuple[str, ...]:
        plug_in = (
            f"VanderPlas and Hofmann's plug-in estimate is {describe_alpha(self.plug_in)}. "
            "It replaces each zero count by a tiny number, and mostly reflects that choice."
        )
        if math.isinf(self.alpha):
            return ("These picks are no more clustered than chance would make them.", plug_in)
        if self.interval[0] == 0:
            return ("Observers agreed so closely that α could be as small as you like.", plug_in)
        return (plug_in,)

    def __str__(self) -> str:
        return "\n".join((self.headline, *self.reasons))


def estimate_alpha(null_counts: Any, panels: int | None = None) -> AlphaEstimate:
    """Estimate alpha from the picks that null panels drew.

    The talk puts observed proportions into a Dirichlet likelihood, which needs the log of zero.
    We maximise the Dirichlet-multinomial likelihood of the counts, and report the talk's beside it.

    Parameters
    ----------
    null_counts : a row a lineup and a count a null panel, zeros included; or one such row.
        Rows may differ in length. Leave a target panel out, or give it as NaN.
    panels : the number of null panels, if the rows omit those that nobody picked.

    Raises
    ------
    TooFewPicks : an `InputError`, with under 10 picks in lineups that have two or more.
    """
    rows = [row for row in count_rows(null_counts, panels) if row.any()]
    totals = np.array([row.sum() for row in rows], dtype=int)
    if (informative := totals[totals > 1].sum()) < MIN_PICKS:
        raise TooFewPicks(
            f"α cannot be estimated: it takes at least {MIN_PICKS} picks of null panels, in "
            f"lineups with two or more each, and there are {informative}. Collect more, or use "
            f"{TYPICAL_ALPHA[0]} to {TYPICAL_ALPHA[1]}, which errs towards caution."
        )
    if totals.sum() > MAX_PICKS:
        raise InputError(f"There are over {MAX_PICKS:,} picks. Estimate α from a sample of them.")
    log_likelihood = LogLikelihood.of(rows)
    best = _maximise(log_likelihood)
    return AlphaEstimate(
        alpha=math.exp(best),
        interval=_interval(log_likelihood, best),
        plug_in=_plug_in(rows),
        lineups=len(rows),
        picks=int(totals.sum()),
        log_likelihood=log_likelihood,
    )


def parse_counts(text: str) -> list[list[int]]:
    """Typed counts: a lineup a line (or between semicolons), with commas or spaces inside it."""
    rows = [line.replace(",", " ").split() for line in re.split(r"[;\n]", text)]
    for word in (word for row in rows for word in row):
        if not re.fullmatch(r"[0-9]{1,9}", word):
            raise InputError(
                f"“{word[:30]}” is not a count of picks. Type whole numbers, such as 2, 1, 0, 5."
            )
    return [[int(word) for word in row] for row in rows if row]


def count_rows(null_counts: Any, panels: int | None = None) -> list[np.ndarray]:
    # Iterating over a DataFrame would give its column names.
    table = np.asarray(null_counts) if hasattr(null_counts, "shape") else null_counts
    if isinstance(table, str) or not np.iterable(table):
        raise InputError("null_counts is not a table. Give a list of counts for each lineup.")
    table = list(table)
    if table and not np.iterable(table[0]):
        table = [table]
    width = 0 if panels is None else int(whole_numbers("panels", panels, 2, MAX_PANELS))
    rows = []
    for number, cells in enumerate(table, start=1):
        name = f"A count in lineup {number}"
        counts = numbers(name, cells)
        if counts.ndim != 1:
            raise InputError(f"Lineup {number} is not a list of counts. Give one count a panel.")
        counts = whole_numbers(name, counts[~np.isnan(counts)], 0, MAX_PICKS)
        if width and counts.size > width:
            raise InputError(
                f"Lineup {number} has {counts.size} counts, but there are {width} null panels. "
                "Leave out the target's count, or correct the number of panels."
            )
        if max(counts.size, width) < 2:
            raise InputError(
                f"Lineup {number} has fewer than two null panels. Give a count for every null "
                "panel, zeros included, or state the number of panels."
            )
        rows.append(np.pad(counts, (0, max(width - counts.size, 0))))
    return rows


def _exceeding(counts: np.ndarray) -> np.ndarray:
    return counts.size - np.cumsum(np.bincount(counts))[:-1]


def _maximise(log_likelihood: LogLikelihood) -> float:
    # Pooled lineups can give two peaks, so a grid finds the higher before it is refined.
    heights = log_likelihood(LOG_ALPHAS)
    peak = int(np.argmax(heights))
    if peak == LOG_ALPHAS.size - 1 or heights[peak] <= 0:
        return math.inf
    bounds = LOG_ALPHAS[max(peak - 1, 0)], LOG_ALPHAS[peak + 1]
    return optimize.minimize_scalar(
        lambda point: -log_likelihood(point), bounds=bounds, options={"xatol": 1e-8}
    ).x


def _interval(log_likelihood: LogLikelihood, best: float) -> tuple[float, float]:
    cut = log_likelihood(best) - LIKELIHOOD_DROP

    def excess(log_alpha: float) -> float:
        return log_likelihood(log_alpha) - cut

    points = np.sort(np.append(LOG_ALPHAS, min(best, LOG_ALPHAS[-1])))
    first, last = np.flatnonzero(log_likelihood(points) >= cut)[[0, -1]]
    low = optimize.brentq(excess, *points[first - 1 : first + 1]) if first else -math.inf
    bounded = last < points.size - 1
    high = optimize.brentq(excess, *points[last : last + 2]) if bounded else math.inf
    return math.exp(low), math.exp(high)


def _plug_in(rows: list[np.ndarray]) -> float:
    """The root of the talk's score equation, with zero counts raised to its floor."""
    floored = [np.maximum(row, PLUG_IN_FLOOR) for row in rows]
    log_shares = sum(np.log(row / row.sum()).sum() for row in floored)
    sizes = np.array([row.size for row in rows])

    def score(log_alpha: float) -> float:
        alpha = math.exp(log_alpha)
        return sizes @ (special.digamma(sizes * alpha) - special.digamma(alpha)) + log_shares

    if score(LOG_ALPHAS[-1]) >= 0:
        return math.inf
    return math.exp(optimize.brentq(score, LOG_ALPHAS[0], LOG_ALPHAS[-1]))
