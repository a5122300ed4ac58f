"""CMR, the order Bayes factor and the hierarchical verdict side by side, and why they differ."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..comparison.verdict import bayes_factor_text, probability_text
from ..errors import InputError
from ..results import Preview
from .result import CMRResult

CLEAR_FACTOR = 3.0
Lean = Literal["monotonic", "non-monotonic", "neither"]


class Reading(NamedTuple):
    """What one method asks, the figure it gives, its answer in words, and which way that leans."""

    method: str
    question: str
    figure: str = ""
    answer: str = "no answer yet"
    lean: Lean = "neither"


@dataclass(frozen=True)
class Agreement:
    """`readings` are of CMR, the Bayes factor and the verdict. `str()` explains them."""

    readings: tuple[Reading, Reading, Reading]
    agree: bool
    headline: str
    reasons: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join((self.headline, *self.reasons))


def compare_methods(test: CMRResult, answer: Preview) -> Agreement:
    """Set a CMR test beside a preview or full fit of the same data and constraints."""
    model = answer.model
    if (test.data.fingerprint, test.orders) != (model.data.fingerprint, model.orders):
        raise InputError(
            "The CMR test and the fit are of different data or constraints. Run both on the same."
        )
    three = readings(test, answer)
    if not answer.verdict.figures_apply:
        headline = "The methods cannot be compared on these data as they stand."
        return Agreement(three, False, headline, (_the_verdict_is(answer), *answer.verdict.reasons))
    leans = [reading.lean for reading in three]
    agree = len(set(leans)) == 1 or leans == ["neither", "monotonic", "monotonic"]
    if test.conclusion == "inconclusive" and leans[2] != "neither":
        agree = False
    if agree:
        headline = {
            "non-monotonic": "All three agree: one latent variable is not enough.",
            "monotonic": "All three fit one latent variable, though none can prove it.",
            "neither": "All three agree that these data do not settle the question.",
        }[leans[2]]
    elif {"monotonic", "non-monotonic"} <= set(leans):
        headline = "The methods point in opposite directions."
    else:
        headline = "The methods differ in how much they will claim."
    reasons = () if agree else tuple(_reasons(test, answer, *leans))
    return Agreement(three, agree, headline, reasons)


def readings(test: CMRResult | None, answer: Preview | None) -> tuple[Reading, Reading, Reading]:
    """Of CMR, the Bayes factor and the verdict. A method yet to be run has only its question."""
    cmr = Reading("CMR", "Would a monotonic truth often miss the data by this much?")
    factor = Reading(
        "Order Bayes factor", "How far do the data shift the odds of a monotonic trace?"
    )
    verdict = Reading(
        "Hierarchical verdict",
        "Do two conditions clearly cross, allowing for subjects, items and correlations?",
    )
    if test:
        cmr = cmr._replace(
            method=f"CMR ({test.method})",
            figure=f"{test.p_text}, Monte Carlo error {test.error_text}",
            answer={"not rejected": "monotonic not rejected"}.get(test.conclusion, test.conclusion),
            lean="non-monotonic" if test.conclusion == "non-monotonic" else "neither",
        )
    if answer:
        found = answer.verdict
        lean: Lean = "neither"
        if found.bayes_factor >= CLEAR_FACTOR:
            lean = "monotonic"
        elif found.bayes_factor <= 1 / CLEAR_FACTOR:
            lean = "non-monotonic"
        factor = factor._replace(
            figure=bayes_factor_text(found.bayes_factor), answer=f"favours {lean}", lean=lean
        )
        crossing = f"likeliest crossing: probability {probability_text(found.p_crossing)}"
        verdict = verdict._replace(
            figure=crossing if found.pair else "no pair may cross",
            answer=found.conclusion,
            lean="neither" if found.conclusion == "inconclusive" else found.conclusion,
        )
        if math.isnan(found.bayes_factor):
            factor = factor._replace(answer="no answer")
        if not found.figures_apply:
            verdict = verdict._replace(figure="")
    return cmr, factor, verdict


def _reasons(
    test: CMRResult, answer: Preview, cmr: str, factor: str, verdict: str
) -> Iterator[str]:
    found = answer.verdict
    if test.conclusion == "inconclusive":
        yield test.headline
    elif cmr == "non-monotonic" and verdict != cmr:
        yield from _only_cmr_rejects(test, answer)
    elif verdict == "non-monotonic" and cmr != verdict:
        yield from _only_the_verdict_rejects(test, answer)
    elif cmr == "neither" and "monotonic" in (factor, verdict):
        yield "CMR can only reject a monotonic trace: a large p does not show that it is true."

    if math.isnan(found.bayes_factor):
        yield "The constraints allow only one kind of trace, so there is no Bayes factor."
    elif factor == "monotonic" and verdict != factor:
        yield (
            f"The Bayes factor measures a change of belief, here from "
            f"{probability_text(found.prior_monotonic)} to {probability_text(found.p_monotonic)}. "
            "Ruling out wildly non-monotonic orders earns a large factor even while one pair may "
            "still cross. The verdict goes by where belief ends up."
        )
    elif factor == "non-monotonic" and verdict != factor:
        yield (
            "The Bayes factor adds up every way of crossing, and counts from 3 to 1. The verdict "
            "guards against false alarms, so it waits for one pair that clearly crosses."
        )
    elif factor == "neither" and verdict != factor:
        yield (
            "The Bayes factor is near 1 because belief has hardly moved: a monotonic trace had "
            f"probability {probability_text(found.prior_monotonic)} before the data."
        )
    if verdict == "neither":
        yield _the_verdict_is(answer)


def _the_verdict_is(answer: Preview) -> str:
    headline = answer.verdict.headline
    return f"The verdict is {headline[0].lower()}{headline[1:]}"


def _only_cmr_rejects(test: CMRResult, answer: Preview) -> Iterator[str]:
    if test.method == "binomial":
        yield (
            "Binomial CMR asks whether every subject's own trace is monotonic, and the verdict "
            "asks about the group's. Subjects can cross in different ways that average out."
        )
    yield (
        "CMR adds up small departures over all conditions and rejects at the .05 level. The "
        "verdict needs one pair to cross clearly, and is stricter the more pairs are nearly tied."
    )
    if test.data.items:
        yield "CMR also ignores items, so an uneven share of hard items can look like a crossing."
    yield from _correlation(answer, -1)


def _only_the_verdict_rejects(test: CMRResult, answer: Preview) -> Iterator[str]:
    yield (
        "Binomial CMR fits each subject alone, so a crossing that all share can hide in each "
        "one's noise. The verdict pools them."
        if test.method == "binomial"
        else "CMR weighs the misfit of the whole trace, so one crossing can be lost among the "
        "chance crossings of other conditions. The verdict looks at each pair."
    )
    if test.data.items:
        yield "The verdict also takes out differences between items; to CMR they are noise."
    yield from _correlation(answer, 1)


def _correlation(answer: Preview, sign: int) -> Iterator[str]:
    """Sadil et al., Fig. 3: a correlation of this sign biases CMR the way that it differs here."""
    table = answer.posterior.correlations()
    clear = table[(table["level"] == "trial") & (sign * table[["low", "high"]] > 0).all(axis=1)]
    if len(clear):
        effect = "too cautious" if sign > 0 else "too ready to reject"
        yield (
            "CMR takes the measures as independent, but within a trial they correlate by up to "
            f"{sign * clear['median'].abs().max():.2f}, which makes it {effect}."
        )
