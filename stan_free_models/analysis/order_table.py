"""The paper's comparison of order pairs: its table, its per-subject weights and its rule."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from ..comparison.predictive import SCORE_COLUMNS, Pointwise, pseudo_bma_plus, score_table
from ..results import Fit, Preview


class OrderTable(NamedTuple):
    table: pd.DataFrame
    fits: tuple[Fit, ...]
    by_subject: pd.DataFrame | None
    subject_log_odds: pd.Series | None
    comparison: str


def by_order_posterior(preview: Preview, fits: list[Fit]) -> OrderTable:
    table = preview.table.assign(
        **dict.fromkeys(SCORE_COLUMNS, np.nan),
        weight=preview.table["probability"],
        converged=[fit.diagnostics.converged for fit in fits],
    )
    comparison = (
        "Orders are ranked by their posterior probability. Leaving out trials cannot compare them "
        "when conditions differ between people, a person has one score a condition, or a "
        "condition lacks a measure."
    )
    return OrderTable(table, tuple(fits), None, None, comparison)


def by_prediction(
    preview: Preview, scored: dict[Fit, Pointwise], rng: np.random.Generator
) -> OrderTable:
    """`scored` follows the rows of the preview's table."""
    design = preview.model.design
    totals = score_table(dict(enumerate(scored.values())), design.count)
    fits = [list(scored)[row] for row in totals.index]
    loo = np.column_stack([scored[fit].loo for fit in fits])
    weights, log_weights = pseudo_bma_plus(loo, design.count, design.subject, rng)
    table = (
        preview.table.join(totals, how="right")
        .reset_index(drop=True)
        .assign(weight=weights, converged=[fit.diagnostics.converged for fit in fits])
    )
    subjects = pd.Index(design.data.subjects, name="subject")
    monotonic, log_odds = table["monotonic"].to_numpy(), None
    comparison = "The constraints leave only one kind of order pair, so there is none to compare."
    if monotonic.any() and not monotonic.all():
        against, behind = (
            logsumexp(log_weights[:, kind], axis=1) for kind in (~monotonic, monotonic)
        )
        log_odds = pd.Series(2 * (against - behind), index=subjects, name="2 ln odds")
        comparison = _two_se_rule(table, preview)
    by_subject = pd.DataFrame(np.exp(log_weights), index=subjects)
    return OrderTable(table, tuple(fits), by_subject, log_odds, comparison)


def leader_and_rival(table: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The best order pair, and the best of the other kind."""
    best = table.iloc[0]
    return best, table[table["monotonic"] != best["monotonic"]].iloc[0]


def _two_se_rule(table: pd.DataFrame, preview: Preview) -> str:
    best, rival = leader_and_rival(table)
    winner, loser = ("monotonic", "non-monotonic")[:: 1 if best["monotonic"] else -1]
    margin = rival["elpd_diff"] / rival["se_diff"]
    text = (
        f"The paper's comparison: the best {winner} order pair predicts {rival['elpd_diff']:.1f} "
        f"elpd better than the best {loser} one, which is {margin:.1f} standard errors"
    )
    if not (best["converged"] and rival["converged"]):
        return f"{text}, but these fits have not converged."
    conclusion = winner if margin > 2 else "inconclusive"
    text += f". By its rule of two standard errors that is {conclusion}"
    if conclusion == preview.verdict.conclusion:
        return f"{text}, in agreement with the verdict."
    cause = (
        "leaving out trials needs a larger effect than the verdict does"
        if conclusion == "inconclusive"
        else "it takes the pins and each measure's direction on trust, and does not allow for "
        "ceilings, ties, or subjects who differ in their orders"
    )
    return f"{text}. It disagrees with the verdict, which can happen because {cause}."
