"""How surprising the picks of a lineup's target are, if it is just another null panel."""

import bisect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .alpha import LOG_ALPHAS, AlphaEstimate
from .checks import MAX_PICKS, broadcast, threshold, whole_numbers
from .distribution import DEFAULT_ALPHA, ROUNDING, check_design, masses, plain, tail, upper_tails
from .wording import describe_alpha, describe_p

_SEARCHED = np.concatenate([np.arange(-40, LOG_ALPHAS[0]), LOG_ALPHAS[::2]])


def p_value(
    hits: ArrayLike,
    evaluations: ArrayLike,
    panels: ArrayLike = 20,
    alpha: ArrayLike | AlphaEstimate = DEFAULT_ALPHA,
    targets: ArrayLike = 1,
) -> Any:
    """The chance of `hits` or more picks of a target, were it drawn like the null panels.

    The upper tail of a beta-binomial with shapes `targets * alpha` and
    `(panels - targets) * alpha`, the margin of the talk's Dirichlet-multinomial.

    Parameters
    ----------
    hits : picks that fell on a target
    evaluations : all picks
    alpha : how evenly null panels draw the eye; `math.inf` gives the binomial test.
        Given what `estimate_alpha` returns, the p-value carries the estimate's uncertainty.

    Returns
    -------
    float, or an array when an argument is one (they broadcast)

    Examples
    --------
    >>> round(p_value(hits=14, evaluations=36, panels=20, alpha=0.07), 4)
    0.0476
    """
    if isinstance(alpha, AlphaEstimate):
        evaluations, panels, _, targets = check_design(evaluations, panels, 1, targets)
        hits = whole_numbers("hits", hits, 0, MAX_PICKS)
        return _each(_uncertain_p, alpha, hits, evaluations, panels, targets)
    return tail(hits, check_design(evaluations, panels, alpha, targets))


def picks_needed(
    evaluations: ArrayLike,
    panels: ArrayLike = 20,
    alpha: ArrayLike | AlphaEstimate = DEFAULT_ALPHA,
    targets: ArrayLike = 1,
    level: float = 0.05,
) -> Any:
    """The fewest hits whose p-value is below `level`; infinite if all of them would not do."""
    bar = threshold(level) * (1 - ROUNDING)
    if isinstance(alpha, AlphaEstimate):
        evaluations, panels, _, targets = check_design(evaluations, panels, 1, targets)
        needed = np.asarray(_each(_uncertain_needed, alpha, bar, evaluations, panels, targets))
    else:
        design = check_design(evaluations, panels, alpha, targets)
        needed = np.empty(design.alpha.shape)
        for cells, rows, mass in masses(design):
            passes = upper_tails(mass) < bar
            needed.flat[cells] = np.where(passes[:, -1], passes.argmax(axis=1), math.inf)[rows]
    if needed.ndim:
        return needed
    return int(needed) if np.isfinite(needed) else math.inf


@dataclass(frozen=True)
class LineupTest:
    """One evaluated lineup. `str()` explains the outcome.

    Parameters
    ----------
    hits
        Picks that fell on a target.
    evaluations
        All picks.
    panels
        Panels, targets included.
    alpha
        How evenly null panels draw the eye; inf gives the binomial test.
    targets
        Panels that count as a hit.
    level
        The threshold for the p-value.
    """

    hits: int
    evaluations: int
    panels: int = 20
    alpha: float | AlphaEstimate = DEFAULT_ALPHA
    targets: int = 1
    level: float = 0.05

    def __post_init__(self) -> None:
        threshold(self.level)
        _ = self.p_value

    def p_at(self, alpha: ArrayLike | AlphaEstimate) -> Any:
        return p_value(self.hits, self.evaluations, self.panels, alpha, self.targets)

    @property
    def estimate(self) -> AlphaEstimate | None:
        return self.alpha if isinstance(self.alpha, AlphaEstimate) else None

    @property
    def alpha_value(self) -> float:
        """Alpha as a number, whether it was given or estimated."""
        return self.alpha.alpha if isinstance(self.alpha, AlphaEstimate) else self.alpha

    @cached_property
    def p_value(self) -> float:
        return self.p_at(self.alpha)

    @property
    def binomial_p_value(self) -> float:
        return self.p_at(math.inf)

    @cached_property
    def picks_needed(self) -> float:
        return picks_needed(self.evaluations, self.panels, self.alpha, self.targets, self.level)

    @property
    def significant(self) -> bool:
        return self.p_value < self.level * (1 - ROUNDING)

    @property
    def headline(self) -> str:
        outcome = "stands out from" if self.significant else "is not shown to differ from"
        subject = "The target" if self.targets == 1 else "The set of targets"
        return f"{subject} {outcome} the null panels: {describe_p(self.p_value)}."

    @property
    def reasons(self) -> tuple[str, ...]:
        goal = f"p < {self.level:g}"
        if isinstance(self.alpha, AlphaEstimate):
            goal += " with α known this well"
        else:
            goal += f" at α = {describe_alpha(self.alpha)}"
        if math.isinf(needed := self.picks_needed):
            enough = f"Even {self.evaluations:,} of {self.evaluations:,} would not give {goal}."
        else:
            enough = f"It takes {needed:,} to give {goal}."
        return (
            f"{self.hits:,} of {self.evaluations:,} picks fell on a target. {enough}",
            "The binomial test, which assumes that all null panels draw the eye equally, "
            f"would give {describe_p(self.binomial_p_value)}.",
        )

    def sensitivity(self, interval: tuple[float, float]) -> str:
        """A sentence on the p-value across an interval of alpha, where it need not be monotonic."""
        low, high = np.clip(interval, 1e-12, 1e15)
        p = self.p_at(np.geomspace(low, high, 100))
        ends = dict.fromkeys(map(describe_p, (p.min(), p.max())))
        return f"Across the interval of α, this lineup gives {' to '.join(ends)}."

    def __str__(self) -> str:
        return "\n".join((self.headline, *self.reasons))


def _uncertain_p(
    estimate: AlphaEstimate, hits: int, evaluations: int, panels: int, targets: int
) -> float:
    """The least level L at which every alpha in the 1 - L interval gives p < L.

    So p < 0.05 means that the whole 95% interval agrees. A null lineup passes only if the true
    alpha gives so small a p-value or lies outside the interval, which bounds the rate by 2 L
    (as in Berger and Boos's test); `rejection_rates` shows that it stays below L itself.
    """
    points = np.sort(np.append(_SEARCHED, min(math.log(estimate.alpha), _SEARCHED[-1])))
    # The peak is a corner where the two curves cross, so close in on it from a grid.
    for _ in range(5):
        known = tail(hits, check_design(evaluations, panels, np.exp(points), targets))
        bounds = np.minimum(known, estimate.plausibility(points))
        peak = int(np.argmax(bounds))
        before, at, after = points[np.clip([peak - 1, peak, peak + 1], 0, len(points) - 1)]
        points = np.append(np.linspace(before, at, 7)[:-1], np.linspace(at, after, 7))
    return float(bounds[peak])


def _uncertain_needed(estimate: AlphaEstimate, bar: float, evaluations: int, *design: int) -> float:
    def passes(hits: int) -> bool:
        return _uncertain_p(estimate, hits, evaluations, *design) < bar

    needed = bisect.bisect_left(range(evaluations + 1), True, key=passes)
    return needed if needed <= evaluations else math.inf


def _each(function: Callable[..., float], estimate: AlphaEstimate, *arguments: Any) -> Any:
    arrays = broadcast(*arguments)
    cases = list(zip(*(array.ravel().tolist() for array in arrays), strict=True))
    answers = {case: function(estimate, *case) for case in set(cases)}
    return plain(np.array([answers[case] for case in cases], float).reshape(arrays[0].shape))
