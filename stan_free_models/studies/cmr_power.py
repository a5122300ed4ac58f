"""How correlations that it ignores change the power of CMR (Sadil et al., Fig. 3)."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ..checks import check_choices, check_count, check_number, check_seed
from ..errors import InputError
from ..regression.batch import rejects
from .checkpoint import Rows
from .runner import Study, StudyResult, Task, task_seed
from .summaries import MAX_STUDIES, check_levels, rates

MEANS = np.array([(1.0, 2.0, 3.0, 4.0), (1.0, 3.0, 2.0, 4.0)])
LEVELS = ("trial", "subject")
_STUDIES_A_TASK = 200


@dataclass(frozen=True)
class CMRPower(Study):
    """The share of data sets with means (1, 2, 3, 4) and (1, 3, 2, 4) that CMR rejects.

    Parameters
    ----------
    levels
        Where the correlation lies: within a trial (Fig. 3A), or within a subject (Fig. 3B).
    correlations
        Between the two measures; a curve each.
    noise_sds
        The SD of a trial, and of a subject where there are subjects; a point each.
    trials
        Trials in each condition, for each subject.
    subjects
        At the subject level, how many subjects each condition has to itself.
    studies
        Simulated data sets a point.
    samples
        Bootstrap samples a test.
    alpha
        A p-value below this rejects a monotonic trace.
    random_seed
        The same seed gives the same result.
    """

    name = "cmr-power"

    levels: tuple[str, ...] = LEVELS
    correlations: tuple[float, ...] = (-0.9, 0.0, 0.9)
    noise_sds: tuple[float, ...] = (0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0)
    trials: int = 20
    subjects: int = 20
    studies: int = 200
    samples: int = 1000
    alpha: float = 0.01
    random_seed: int = 0

    def __post_init__(self) -> None:
        vars(self).update(
            levels=check_choices("levels", self.levels, LEVELS),
            correlations=check_levels("correlations", self.correlations, check_number, -1, 1),
            noise_sds=check_levels("noise_sds", self.noise_sds, check_number, 0.01, 100),
            trials=check_count("trials", self.trials, 3, 1000),
            subjects=check_count("subjects", self.subjects, 3, 1000),
            studies=check_count("studies", self.studies, 1, MAX_STUDIES),
            samples=check_count("samples", self.samples, 20, 100_000),
            alpha=check_number("alpha", self.alpha, 0.0001, 0.5),
            random_seed=check_seed(self.random_seed),
        )
        if self.alpha * self.samples < 1:
            raise InputError(
                f"{self.samples:,} bootstrap samples cannot test at the {self.alpha:g} level. "
                f"Use at least {np.ceil(1 / self.alpha):,.0f}."
            )

    def tasks(self) -> list[Task]:
        starts = range(0, self.studies, _STUDIES_A_TASK)
        places = itertools.product(self.levels, self.correlations, self.noise_sds, starts)
        return [
            partial(self._test, *place, task_seed(self.random_seed, index))
            for index, place in enumerate(places)
        ]

    def scores(
        self, level: str, correlation: float, noise_sd: float, count: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Trials, or subjects' means over trials: (data sets, measure, condition, score).

        Each condition has its own subjects. An effect that a subject brought to every condition
        would cancel from their differences, and so would its correlation.
        """
        shape = (count, MEANS.shape[1], self.trials if level == "trial" else self.subjects)
        errors = rng.multivariate_normal((0, 0), [[1, correlation], [correlation, 1]], shape)
        if level == "subject":
            errors += rng.standard_normal(errors.shape) / np.sqrt(self.trials)
        return MEANS[..., None] + noise_sd * np.moveaxis(errors, -1, 1)

    def summarise(self, rows: pd.DataFrame) -> StudyResult:
        table = rates(rows, ["level", "correlation", "noise_sd"], "rejected", "power")
        by_curve = table.groupby(["level", "correlation"])["power"].mean()
        reasons = [
            f"At the {level} level, power averages "
            + ", ".join(f"{power:.0%} at {rho:g}" for rho, power in by_curve[level].items())
            + "."
            for level in self.levels
        ]
        reasons.append(
            f"Power is the share of {self.studies:,} simulated data sets with a true crossing in "
            f"which CMR rejects a monotonic trace at the {self.alpha:g} level."
        )
        return StudyResult(self, table, rows, self._headline(table), tuple(reasons))

    def _test(self, level: str, correlation: float, noise_sd: float, start: int, seed: int) -> Rows:
        rng, count = np.random.default_rng(seed), min(_STUDIES_A_TASK, self.studies - start)
        scores = self.scores(level, correlation, noise_sd, count, rng)
        point = {"level": level, "correlation": correlation, "noise_sd": noise_sd}
        return [point | {"rejected": hit} for hit in rejects(scores, self.alpha, self.samples, rng)]

    def _headline(self, table: pd.DataFrame) -> str:
        lowest, highest = min(self.correlations), max(self.correlations)
        if lowest == highest:
            return f"CMR finds the crossing in {table['power'].mean():.0%} of these data sets."
        low, high = (table[table["correlation"] == rho]["power"] for rho in (lowest, highest))
        gain = low.mean() - high.mean()
        error = np.sqrt(sum(p * (1 - p) for p in [*low, *high]) / self.studies) / len(low)
        if abs(gain) <= 2 * error:
            return "These data sets show no clear effect of the correlation on the power of CMR."
        return (
            "The power of CMR depends on a correlation that it ignores: on average it is "
            f"{100 * abs(gain):.0f} points {'higher' if gain > 0 else 'lower'} at {lowest:g} than "
            f"at {highest:g}."
        )
