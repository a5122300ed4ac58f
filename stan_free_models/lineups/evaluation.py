"""From the picks of every panel to an answer, with alpha taken from the null panels."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .alpha import (
    SMALLEST_ALPHA,
    TYPICAL_ALPHA,
    AlphaEstimate,
    TooFewPicks,
    count_rows,
    estimate_alpha,
)
from .checks import MAX_PICKS, numbers
from .lineup import check_targets
from .significance import LineupTest
from .wording import describe_p

# Sums of thirds fall just short of whole numbers, and a spreadsheet shows fewer digits still.
_SLACK = 1e-3


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What the picks of one lineup show. `str()` explains it.

    Attributes
    ----------
    test : of all targets together; None for a Rorschach lineup.
    by_target : with several targets, each against the null panels alone, by panel.
    estimate : of alpha, from the null panels; None when they drew too few picks.
    """

    counts: np.ndarray
    targets: tuple[int, ...]
    test: LineupTest | None
    by_target: dict[int, LineupTest]
    estimate: AlphaEstimate | None
    basis: str

    @property
    def p_value(self) -> float | None:
        return self.test.p_value if self.test else None

    @property
    def headline(self) -> str:
        if self.test:
            return self.test.headline
        return self.estimate.headline if self.estimate else "α cannot be estimated."

    @property
    def reasons(self) -> tuple[str, ...]:
        if self.test is None:
            return self.estimate.reasons if self.estimate else (self.basis,)
        each = [
            f"Panel {panel} alone drew {test.hits:,} against the null panels' "
            f"{test.evaluations - test.hits:,}: {describe_p(test.p_value)}."
            for panel, test in self.by_target.items()
        ]
        return (self.test.reasons[0], *each, self.basis, *self.test.reasons[1:])

    def __str__(self) -> str:
        return "\n".join((self.headline, *self.reasons))


def evaluate(
    counts: ArrayLike,
    targets: Any = (),
    alpha: float | AlphaEstimate | None = None,
    other_nulls: Any = (),
    level: float = 0.05,
) -> Evaluation:
    """Test a lineup from the picks of each panel.

    Parameters
    ----------
    counts : a count a panel, zeros included. An observer who picked k panels gives each 1/k.
    targets : their panels, from 1; none for a Rorschach lineup.
    alpha : by default it is estimated from the null panels, and the p-value carries its
        uncertainty. With too few null picks, it is the more cautious end of 0.05 to 0.1,
        or near 0 if that is more cautious still and a null panel drew as many as a target.
    other_nulls : picks of null panels in lineups like this one, a row each, to estimate from too.
    """
    counts = numbers("counts", counts)
    if counts.ndim != 1 or len(counts) < 2 or not ((counts >= 0) & (counts <= MAX_PICKS)).all():
        raise InputError("The picks are not a count, 0 or more, for each of two or more panels.")
    targets = check_targets(targets, len(counts))
    nulls = null_picks(counts, targets)
    estimate, basis = alpha if isinstance(alpha, AlphaEstimate) else None, ""
    if estimate is None:
        try:
            estimate = estimate_alpha([nulls] * (len(nulls) > 1) + count_rows(other_nulls))
        except TooFewPicks as error:
            basis = str(error)
    if not targets:
        return Evaluation(counts, targets, None, {}, estimate, basis)

    def test(chosen: tuple[int, ...]) -> LineupTest:
        hits, misses = whole_hits(counts, chosen), int(nulls.sum())
        sizes = (hits, hits + misses, len(nulls) + len(chosen))
        rivalled = is_rivalled(counts, chosen, nulls)
        return cautious_test(*sizes, alpha or estimate, len(chosen), rivalled, level)

    if alpha is not None and not isinstance(alpha, AlphaEstimate):
        LineupTest(0, 0, alpha=alpha)  # Zero would otherwise pass for none given.
        basis = "α was given, and is taken as known."
    elif estimate:
        basis = f"{estimate.headline} The p-value allows for that uncertainty."
    else:
        basis = _assumption(test(targets))
    by_target = {panel: test((panel,)) for panel in targets if len(targets) > 1}
    if not (alpha or estimate) and any(each.significant for each in by_target.values()):
        basis += " The p-value of a target that stands out alone assumes the usual range."
    return Evaluation(counts, targets, test(targets), by_target, estimate, basis)


def cautious_test(
    hits: int,
    evaluations: int,
    panels: int,
    alpha: float | AlphaEstimate | None,
    targets: int,
    rivalled: bool,
    level: float,
) -> LineupTest:
    """With no alpha, the test at whichever end of the talk's range gives the larger p-value.

    If a target is `rivalled` by a null panel with as many picks, alpha may be near zero too. So
    targets pass only by drawing the most picks, which has the same small chance at every alpha.
    """
    test = LineupTest(hits, evaluations, panels, alpha or TYPICAL_ALPHA[0], targets, level)
    if alpha:
        return test
    candidates = (*TYPICAL_ALPHA, SMALLEST_ALPHA) if rivalled else TYPICAL_ALPHA
    return replace(test, alpha=candidates[int(np.argmax(test.p_at(candidates)))])


def is_rivalled(counts: np.ndarray, targets: tuple[int, ...], nulls: np.ndarray) -> bool:
    return any(whole_hits(counts, (panel,)) <= nulls.max() for panel in targets)


def _assumption(test: LineupTest) -> str:
    opening = "α cannot be estimated, as the null panels drew too few picks."
    usual = f"{TYPICAL_ALPHA[0]} to {TYPICAL_ALPHA[1]}"
    if test.alpha == SMALLEST_ALPHA:
        return (
            f"{opening} It is usually {usual}, but {'the' if test.targets == 1 else 'one'} target "
            "did not outdraw every null panel, so it is taken as near 0. A Rorschach round would "
            "give an estimate."
        )
    basis = f"{opening} The p-value is the larger at the two ends of its usual range, {usual}."
    if test.significant and 1 / math.comb(test.panels, test.targets) > test.level:
        basis += (
            f" An α near 0 would give {describe_p(test.targets / test.panels)}; "
            "a Rorschach round can rule that out."
        )
    return basis


def null_picks(counts: np.ndarray, targets: tuple[int, ...]) -> np.ndarray:
    """Whole picks of the null panels. Shares are rounded to keep their total, the largest up."""
    shares = np.delete(counts, np.array(targets, dtype=int) - 1)
    whole = np.floor(shares + _SLACK)
    spare = max(math.ceil(shares.sum() - _SLACK) - int(whole.sum()), 0)
    whole[np.lexsort((-shares, np.round(whole - shares, 6)))[:spare]] += 1
    return whole.astype(int)


def whole_hits(counts: np.ndarray, targets: tuple[int, ...]) -> int:
    """Rounded down, so that shared picks never flatter a target."""
    return math.floor(counts[np.array(targets) - 1].sum() + _SLACK)
