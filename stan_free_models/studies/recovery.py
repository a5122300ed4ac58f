"""Whether the mixtures pick out the model that made the data (Sadil et al., Figs. 4 and 5)."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import pandas as pd

from ..checks import check_count, check_number, check_seed
from ..model import Model
from ..orders import Orders
from ..priors import Priors
from ..sampling import Sampling
from ..simulation import Simulation
from .checkpoint import Rows
from .runner import Study, StudyResult, Task, task_seed
from .summaries import check_levels

TRUTHS = {
    "monotonic": {"A": (-1.0, -1.0), "B": (-0.5, -0.5), "C": (0.5, 0.5), "D": (1.0, 1.0)},
    "non-monotonic": Simulation().means,
}
MIXTURES = {"monotonic": "unidimensional", "non-monotonic": "bidimensional"}
PAPER_MARGIN = 3.0
_CASE = ["truth", "trial_correlation", "subject_correlation"]


@dataclass(frozen=True)
class Recovery(Study):
    """Both truths at each pair of correlations, analysed with the paper's priors and pins.

    The result's `rows` have each mixture's estimate of each condition's trial correlation.

    Parameters
    ----------
    trial_correlations
        The true correlations within a trial.
    subject_correlations
        The true correlations of subjects' effects.
    subjects
        Subjects in each data set.
    items
        Items in each data set. A subject meets each once, in one of the four conditions.
    sampling
        By default, that of `Model.mixtures`.
    random_seed
        The same seed gives the same result.
    """

    name = "recovery"
    default_workers = 1

    trial_correlations: tuple[float, ...] = (0.0, 0.5, -0.9)
    subject_correlations: tuple[float, ...] = (0.0, -0.5, 0.5)
    subjects: int = 50
    items: int = 160
    sampling: Sampling | None = None
    random_seed: int = 0

    def __post_init__(self) -> None:
        for name in ("trial_correlations", "subject_correlations"):
            vars(self)[name] = check_levels(name, getattr(self, name), check_number, -0.99, 0.99)
        vars(self).update(
            subjects=check_count("subjects", self.subjects, 2, 1000),
            items=check_count("items", self.items, 8, 1000),
            random_seed=check_seed(self.random_seed),
        )

    def simulations(self) -> list[tuple[str, Simulation]]:
        """Each data set's truth, by name and in full."""
        cases = itertools.product(self.subject_correlations, self.trial_correlations, TRUTHS)
        simulation = partial(Simulation, subjects=self.subjects, items=self.items)
        return [
            (
                truth,
                simulation(
                    TRUTHS[truth],
                    trial_correlation=trial,
                    subject_correlation=subject,
                    random_seed=task_seed(self.random_seed, index),
                ),
            )
            for index, (subject, trial, truth) in enumerate(cases)
        ]

    def tasks(self) -> list[Task]:
        return [partial(_recover, *case, self.sampling) for case in self.simulations()]

    def summarise(self, rows: pd.DataFrame) -> StudyResult:
        table = rows.groupby(_CASE, sort=False, as_index=False).agg(
            chosen=("chosen", "first"),
            margin=("margin", "first"),
            converged=("converged", "all"),
            multimodal=("multimodal", "any"),
        )
        right = table["chosen"] == table["truth"].map(MIXTURES)
        headline = (
            f"The right mixture predicts best in {right.sum()} of {len(table)} simulated data "
            f"sets, and in {(table['margin'] > PAPER_MARGIN).sum()} by more than "
            f"{PAPER_MARGIN:g} standard errors."
        )
        return StudyResult(self, table, rows, headline, tuple(_reasons(table, rows)))


def _recover(truth: str, simulation: Simulation, sampling: Sampling | None) -> Rows:
    data = simulation.data()
    model = Model(data, Orders(data.conditions, "A", "D"), priors=Priors.paper())
    comparison = model.mixtures(
        tuple(MIXTURES.values()), random_seed=task_seed(simulation.random_seed), sampling=sampling
    )
    case = {
        "truth": truth,
        "trial_correlation": simulation.trial_correlation,
        "subject_correlation": simulation.subject_correlation,
        "chosen": comparison.table.index[0],
        "margin": comparison.margin if truth == "monotonic" else -comparison.margin,
    }
    rows = []
    for kind, mixture in comparison.fits.items():
        scores = comparison.table.loc[kind, ["elpd_waic", "elpd_loo", "converged", "multimodal"]]
        estimates = mixture.fit.posterior.correlations()
        estimates = estimates[estimates.pop("level") == "trial"]
        rows += [case | {"mixture": kind, **scores, **row} for row in estimates.to_dict("records")]
    return rows


def _reasons(table: pd.DataFrame, rows: pd.DataFrame) -> Iterator[str]:
    for truth, margins in table.groupby("truth")["margin"]:
        span = " to ".join(dict.fromkeys(f"{end:+.1f}" for end in (margins.min(), margins.max())))
        yield (
            f"Under the {truth} truth, the {MIXTURES[str(truth)]} mixture's lead is {span} "
            "standard errors."
        )
    covered = rows["trial_correlation"].between(rows["low"], rows["high"])
    mismatched = (rows["truth"] == "non-monotonic") & (rows["mixture"] == "unidimensional")
    yield (
        f"The 95% intervals hold the true trial correlation in {covered[~mismatched].mean():.0%} "
        f"of cases where the mixture can fit the truth, and {covered[mismatched].mean():.0%} where "
        "it cannot."
    )
    if doubtful := (~table["converged"] | table["multimodal"]).sum():
        yield (
            f"In {doubtful} of the data sets a mixture was multimodal or did not converge, so "
            "that comparison is in doubt."
        )
