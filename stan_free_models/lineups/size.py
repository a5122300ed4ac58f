"""How often each way of choosing alpha rejects, in simulated lineups whose truth is known."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from ..checks import check_count, check_number
from .alpha import AlphaEstimate
from .distribution import simulate_picks
from .evaluation import evaluate
from .significance import LineupTest

METHODS = ("default", "estimate as known", "talk's plug-in", "binomial")


def rejection_rates(
    alpha: float,
    evaluations: int = 30,
    panels: int = 20,
    targets: int = 1,
    rorschachs: int = 0,
    detection: float = 0.0,
    lineups: int = 2000,
    level: float = 0.05,
    random_seed: int = 0,
) -> pd.Series:
    """The share of simulated lineups with p < `level`, by method.

    Parameters
    ----------
    alpha
        The true one, which no method is told.
    evaluations
        Picks of each lineup.
    panels
        Panels, targets included.
    targets
        Panels that count as a hit.
    rorschachs
        Null lineups evaluated beside each, whose picks also go into the estimate.
    detection
        The chance that an observer spots a target. At 0 every lineup is null.
    lineups
        How many to simulate.
    level
        The threshold for the p-value.
    random_seed
        The same seed gives the same rates.
    """
    rounds = check_count("rorschachs", rorschachs, 0, 1000) + 1
    total = check_count("lineups", lineups, 1, 1_000_000) * rounds
    studies = simulate_picks(evaluations, panels, alpha, total, random_seed)
    studies = studies.reshape(lineups, rounds, panels)
    spotted = np.random.default_rng([random_seed, 1]).binomial(
        studies[:, 0], check_number("detection", detection, 0, 1)
    )
    studies[:, 0] -= spotted
    studies[:, 0, 0] += spotted.sum(axis=1)
    places = tuple(range(1, check_count("targets", targets, 1, panels - 1) + 1))

    # The order of the null panels does not matter, and at a small alpha few patterns occur.
    studies[:, 0, targets:].sort()
    studies[:, 1:].sort()

    @cache
    def rejects(pattern: tuple[tuple[int, ...], ...]) -> list[bool]:
        test = evaluate(pattern[0], places, other_nulls=pattern[1:], level=level).test
        assert test
        return [test.significant, *(_rejects_at(test, each) for each in _rivals(test))]

    outcomes = [rejects(tuple(map(tuple, study))) for study in studies.tolist()]
    return pd.Series(np.mean(outcomes, axis=0), METHODS)


def _rivals(test: LineupTest) -> tuple[float, float, float]:
    if isinstance(test.alpha, AlphaEstimate):
        return test.alpha.alpha, test.alpha.plug_in, math.inf
    return test.alpha, test.alpha, math.inf


def _rejects_at(test: LineupTest, alpha: float) -> bool:
    return replace(test, alpha=alpha).significant
