"""The answer to "is one latent variable enough?", and its wording."""

import math
from dataclasses import dataclass
from typing import Literal

Conclusion = Literal["non-monotonic", "monotonic", "inconclusive"]


@dataclass(frozen=True)
class Verdict:
    """From the unconstrained fit. `str()` explains it.

    Attributes
    ----------
    pair, p_crossing
        The likeliest crossing, in which `pair[0]` is higher on x and lower on y than `pair[1]`,
        and its posterior probability. None and 0 if the constraints let no pair cross.
    crossing_threshold
        What `p_crossing` had to pass. It is higher where more pairs are nearly tied.
    p_monotonic, prior_monotonic
        The probability of a monotonic trace given the constraints, after and before the data.
    bayes_factor
        Posterior over prior odds of monotonic against non-monotonic. NaN if the constraints
        allow only one of the two, or if it would only reflect a measure's direction, a false
        constraint or the prior.
    """

    conclusion: Conclusion
    headline: str
    reasons: tuple[str, ...]
    pair: tuple[str, str] | None
    p_crossing: float
    p_monotonic: float
    prior_monotonic: float
    bayes_factor: float
    crossing_threshold: float

    @property
    def figures_apply(self) -> bool:
        """False if something must be put right first, such as a reversed measure or a pin."""
        return not (self.conclusion == "inconclusive" and math.isnan(self.bayes_factor))

    def __str__(self) -> str:
        return " ".join((self.headline, *self.reasons))


def probability_text(probability: float) -> str:
    """Enough digits to show how far it is from 0 or 1, and a bound where that would take many."""
    if probability < 0.00001:
        return "below 0.00001"
    if probability > 0.99999:
        return "above 0.99999"
    digits = 1 - math.floor(math.log10(min(probability, 1 - probability)) + 1e-9)
    return f"{probability:.{min(digits, 5)}f}".rstrip("0")


def bayes_factor_text(bayes_factor: float) -> str:
    """Two digits at most, since more would be sampling noise."""
    if math.isnan(bayes_factor):
        return "not defined"
    strength = max(bayes_factor, 1 / max(bayes_factor, 1e-300))
    size = "over 100,000" if strength > 1e5 else f"{float(f'{strength:.2g}'):,g}"
    return f"{size} to 1 {'for' if bayes_factor >= 1 else 'against'} a monotonic trace"
