"""The rule that turns the unconstrained fit into a verdict."""

from typing import NamedTuple

import numpy as np

from .evidence import Evidence
from .order_posterior import SMALLEST_PROBABILITY, OrderPosterior
from .traces import separate_traces
from .verdict import Conclusion, Verdict, bayes_factor_text, probability_text

MONOTONIC_THRESHOLD = 0.95


class _Decision(NamedTuple):
    conclusion: Conclusion
    headline: str
    cause: str = ""
    figures_apply: bool = True  # If not, quoting them would mislead.


def verdict(evidence: Evidence, posterior: OrderPosterior, converged: bool) -> Verdict:
    decision = _decide(evidence, posterior, converged)
    orders, (pair, p_crossing) = evidence.orders, evidence.crossing
    prior, bayes_factor, figures = orders.n_monotonic / orders.n_pairs, np.nan, []
    if pair and decision.figures_apply:
        x, y = evidence.design.data.names
        figures.append(
            f"The likeliest crossing has {pair[0]} above {pair[1]} on {x} but below it on {y}, "
            f"with probability {probability_text(p_crossing)}. A crossing counts when that passes "
            f"{probability_text(evidence.crossing_threshold)}."
        )
    if orders.n_monotonic and orders.n_non_monotonic and decision.figures_apply:
        log_factor = posterior.log_odds - np.log(orders.n_monotonic / orders.n_non_monotonic)
        bayes_factor = float(np.exp(min(log_factor, -np.log(SMALLEST_PROBABILITY))))
        figures.append(
            f"The probability of a monotonic trace is {probability_text(posterior.p_monotonic)} "
            f"({probability_text(prior)} before the data), a Bayes factor of "
            f"{bayes_factor_text(bayes_factor)}."
        )
    reasons = tuple(filter(None, [decision.cause, *figures]))
    return Verdict(
        decision.conclusion,
        decision.headline,
        reasons,
        pair,
        p_crossing,
        posterior.p_monotonic,
        prior,
        bayes_factor,
        evidence.crossing_threshold,
    )


def _inconclusive(summary: str, cause: str = "", figures_apply: bool = True) -> _Decision:
    return _Decision("inconclusive", f"Inconclusive: {summary}.", cause, figures_apply)


def _decide(evidence: Evidence, posterior: OrderPosterior, converged: bool) -> _Decision:
    orders, data, (pair, p_crossing) = evidence.orders, evidence.design.data, evidence.crossing
    crossing = evidence.passes(p_crossing, evidence.crossing_threshold, 1.0)
    monotonic = evidence.passes(posterior.p_monotonic, MONOTONIC_THRESHOLD, posterior.counted_share)
    against = posterior.p_monotonic < orders.n_monotonic / orders.n_pairs / 10
    if not converged:
        return _inconclusive(
            "the sampler has not converged",
            "These figures may be wrong. Allow more draws, and fit again.",
        )
    if evidence.contradiction:
        measure, low, high, probability = evidence.contradiction
        return _inconclusive(
            "the data contradict a pin or constraint",
            f"{low} is set below {high}, but on {data.names[measure]} it is higher with "
            f"probability {probability_text(probability)}. Check the constraint, and whether that "
            "measure runs the other way.",
            figures_apply=False,
        )
    if (crossing or against) and evidence.only_decreasing:
        return _inconclusive(
            "one measure falls as the other rises",
            "One latent variable gives such a trace if a measure runs the other way, as errors "
            "and response times do. If one does, reverse it and fit again.",
            figures_apply=False,
        )
    if crossing and pair and (share := evidence.crossing_minority) is not None:
        return _inconclusive(
            f"{pair[0]} and {pair[1]} cross on average, but not in most subjects",
            f"About {share:.0%} of subjects seem to cross; the others differ in which of the two "
            "is higher. That may be a second latent variable, but subjects who are each monotonic "
            "give such an average too. It takes more trials a subject to tell, not more subjects.",
        )
    if crossing and pair:
        return _Decision(
            "non-monotonic", f"One latent variable is not enough: {pair[0]} and {pair[1]} cross."
        )
    if obstacle := _obstacle(evidence):
        return obstacle
    if monotonic and (traces := separate_traces(data, orders, evidence.smooth.mean.reshape(2, -1))):
        return _inconclusive(
            "the traces do not overlap, so they are uninformative",
            f"The {traces} lie wholly apart on both measures, which looks monotonic however many "
            "latent variables there are. If those are not your traces, give each trace as a chain "
            "of constraints; if they are, the study needs levels that overlap.",
        )
    if monotonic:
        return _Decision(
            "monotonic",
            "One latent variable is enough for these data: the trace is monotonic.",
            "That fits one latent variable but does not prove it.",
        )
    if crossing is None or monotonic is None:
        return _inconclusive(
            "the evidence is too close to a threshold to call",
            "It is within two Monte Carlo errors of one. More draws may settle it.",
        )
    if against:
        return _inconclusive(
            "the data lean against a monotonic trace, but no one pair clearly crosses",
            "The rule asks for one clear crossing, which keeps false alarms rare.",
        )
    return _inconclusive("the data show neither a clear crossing nor a clearly monotonic trace")


def _obstacle(evidence: Evidence) -> _Decision | None:
    """What keeps the data from deciding how probable a monotonic trace is."""
    orders = evidence.orders
    if not (orders.n_monotonic and orders.n_non_monotonic):
        return _inconclusive(
            f"the constraints allow {'only a' if orders.n_monotonic else 'no'} monotonic trace",
            "They settle the question before the data can. Remove some of them.",
        )
    if unmeasured := evidence.design.unmeasured:
        return _inconclusive(
            f"there is only one measure in {', '.join(unmeasured)}",
            "A condition needs both to have a place on the trace. Leave it out, and fit again.",
            figures_apply=False,
        )
    if pair := evidence.crossing_by_prior:
        return _inconclusive(
            f"a floor or ceiling hides the order of {pair[0]} and {pair[1]}",
            "Where every answer is right, or every answer wrong, only the prior says how high or "
            "low a condition is. Leave that condition out, and fit again.",
            figures_apply=False,
        )
    return None
