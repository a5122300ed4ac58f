"""How many subjects and items a study needs before its verdict is likely to be clear and right."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..checks import check_count, check_number, check_seed
from ..data import Data
from ..errors import InputError
from ..model import Model
from ..orders import Orders
from ..priors import Priors
from ..results import Preview
from ..simulation import Simulation
from .checkpoint import Rows
from .pilot import Layout, Pilot, obeys
from .runner import Study, StudyResult, Task, task_seed
from .summaries import MAX_STUDIES, check_levels, rates

MAX_SUBJECTS, MAX_ITEMS, MAX_FITS = 2000, 10_000, 100_000
_STUDIES_A_TASK = 2
_ANALYSIS = ("orders", "priors", "correlations")


@dataclass(frozen=True, eq=False, repr=False)
class Plan(StudyResult):
    """`smallest` is the row of `table` with the fewest trials that reaches the target, or None."""

    smallest: dict[str, Any] | None = None


@dataclass(frozen=True, eq=False)
class Planning(Study):
    """Power against subjects and items: how often the preview's verdict is clear and right.

    Parameters
    ----------
    truth
        A `Simulation` of the effects that you expect, or a pilot's preview or fit. With a pilot,
        each simulated study has its own truth, drawn from the posterior.
    orders, priors, correlations
        Those that the study will be analysed with. A pilot's own are the default.
    subjects
        The numbers of subjects to try.
    items
        The numbers of items to try. A subject meets each once, in one of the conditions.
    studies
        Simulated studies for each design.
    target
        The power that a design should reach.
    random_seed
        The same seed gives the same result.
    """

    name = "planning"

    truth: Simulation | Preview | Pilot = field(default_factory=Simulation)
    orders: Orders | None = None
    priors: Priors | None = None
    correlations: tuple[str, ...] | None = None
    subjects: tuple[int, ...] = (10, 20, 40, 80)
    items: tuple[int, ...] = (32, 64)
    studies: int = 50
    target: float = 0.8
    random_seed: int = 0

    def __post_init__(self) -> None:
        self._resolve_truth()
        fewest_items = len(self._truth(0).means)
        subjects = check_levels("subjects", self.subjects, check_count, 1, MAX_SUBJECTS)
        items = check_levels("items", self.items, check_count, fewest_items, MAX_ITEMS)
        vars(self).update(
            subjects=tuple(sorted(subjects)),
            items=tuple(sorted(items)),
            studies=check_count("studies", self.studies, 1, MAX_STUDIES),
            target=check_number("target", self.target, 0.01, 0.99),
            random_seed=check_seed(self.random_seed),
        )
        replace(self._truth(0), subjects=max(subjects), items=max(items))  # Refuses a huge design.
        if (fits := len(subjects) * len(items) * self.studies) > MAX_FITS:
            raise InputError(
                f"That is {fits:,} simulated studies, and the limit is {MAX_FITS:,}. Try fewer "
                "designs, or fewer studies of each."
            )
        for count in subjects:
            layout = self._layout
            if layout and (layout.cells_for(count).any(axis=0) < layout.cells.any(axis=0)).any():
                raise InputError(
                    f"{count} subjects are too few to fill each of the pilot's groups. Try more."
                )

    def tasks(self) -> list[Task]:
        # Every design meets the same truths and seeds, which steadies the comparison between them.
        truths = [
            replace(self._truth(index), random_seed=task_seed(self.random_seed, index))
            for index in range(self.studies)
        ]
        analysis = partial(
            Model, orders=self.orders, priors=self.priors, correlations=self.correlations or ()
        )
        starts = range(0, self.studies, _STUDIES_A_TASK)
        return [
            partial(_try, truths[start : start + _STUDIES_A_TASK], n, m, self._layout, analysis)
            for start, n, m in itertools.product(starts, self.subjects, self.items)
        ]

    def summarise(self, rows: pd.DataFrame) -> Plan:
        by, right = ["subjects", "items", "trials"], rows["verdict"] == rows["truth"]
        unclear = rows["verdict"] == "inconclusive"
        outcomes = rows[by].assign(
            non_monotonic=rows["verdict"] == "non-monotonic",
            monotonic=rows["verdict"] == "monotonic",
            inconclusive=unclear,
            wrong=~right & ~unclear,
        )
        table = rates(rows.assign(right=right), by, "right", "power")
        table = table.join(outcomes.groupby(by).mean(), on=by)
        designs = table.sort_values(["trials", "subjects"]).to_dict("records")
        smallest = next((design for design in designs if design["power"] >= self.target), None)
        if smallest:
            headline = f"The smallest design that reaches {self.target:.0%} power has "
        else:
            headline = f"None of these designs reaches {self.target:.0%} power. The best has "
        headline += _described(smallest or max(designs, key=lambda design: design["power"]))
        reasons = (*self._advice(rows, designs, smallest), *self._meaning(rows))
        return Plan(self, table, rows, headline, reasons, smallest)

    def _advice(self, rows: pd.DataFrame, designs: list[Any], smallest: Any) -> Iterator[str]:
        sure = next((design for design in designs if design["low"] >= self.target), None)
        if smallest is None:
            yield "Try more subjects or items."
            unclear = rows["headline"][rows["verdict"] == "inconclusive"]
            if len(unclear):
                yield f"The commonest obstacle was “{unclear.mode()[0]}”"
        elif sure is None:
            yield "That interval reaches below the target. Simulate more studies to narrow it."
        elif sure is not smallest:
            yield f"The smallest whose whole interval is above the target has {_described(sure)}"

    def _meaning(self, rows: pd.DataFrame) -> Iterator[str]:
        share = f"Power is the share of {self.studies:,} simulated studies whose verdict is"
        if isinstance(self.truth, Pilot):
            yield (
                f"{share} clear and right. Each study has its own truth, drawn from the pilot's "
                f"posterior, and {(rows['truth'] == 'non-monotonic').mean():.0%} of those truths "
                "cross. Any that lie near a tie are hard to settle, so power can rise more slowly "
                "than for known effects."
            )
            yield from self.truth.notes
            return
        yield f"{share} “{rows['truth'][0]}”, as these effects truly are."
        means = _means(self._truth(0))
        tied = (np.diff(np.sort(means, axis=0), axis=0) == 0).any()
        if tied and rows["truth"][0] == "monotonic":
            yield "Two conditions tie, and no amount of data shows that a tie is not a crossing."

    def _truth(self, index: int) -> Simulation:
        return self.truth.truth(index) if isinstance(self.truth, Pilot) else self.truth  # type: ignore[return-value]

    @property
    def _layout(self) -> Layout | None:
        return self.truth.layout if isinstance(self.truth, Pilot) else None

    def _resolve_truth(self) -> None:
        truth = self.truth
        if isinstance(truth, Simulation):
            # Its own size and seed take no part, so they must not tell two studies apart.
            truth = replace(truth, subjects=1, items=len(truth.means), random_seed=0)
            model = Model(replace(truth, subjects=2, items=2 * truth.items).data())
        elif isinstance(truth, Preview | Pilot):
            model = truth.model
        else:
            raise InputError(
                "Planning starts from a Simulation, or from a pilot's preview or fit, not from a "
                f"{type(truth).__name__}. For a pilot's data, pass Model(data, orders).preview()."
            )
        chosen = {name: getattr(self, name) for name in _ANALYSIS}
        model = replace(model, **{name: each for name, each in chosen.items() if each is not None})
        orders = model.orders
        if not (orders.n_monotonic and orders.n_non_monotonic):
            raise InputError(
                "These pins and constraints settle whether the trace is monotonic before any data "
                "can. Remove some of them."
            )
        if isinstance(truth, Preview):
            truth = Pilot.of(truth, orders)
        elif isinstance(truth, Simulation) and not obeys(_means(truth), orders):
            raise InputError(
                "The true means break a pin or constraint, so no verdict could be trusted. Change "
                "the means, or remove that constraint."
            )
        vars(self).update({name: getattr(model, name) for name in _ANALYSIS}, truth=truth)


def _try(
    truths: list[Simulation],
    subjects: int,
    items: int,
    layout: Layout | None,
    analysis: Callable[[Data], Model],
) -> Rows:
    rows, share = [], layout.cells.any(axis=1).mean() if layout else 1
    for truth in truths:
        data = replace(truth, subjects=subjects, items=items).data()
        model = analysis(layout.applied_to(data) if layout else data)
        verdict = model.preview(task_seed(truth.random_seed)).verdict
        gaps = _means(truth)[:, None] - _means(truth)
        rows.append(
            {
                "subjects": subjects,
                "items": items,
                "trials": round(subjects * items * share),
                "random_seed": truth.random_seed,
                "truth": "non-monotonic" if (gaps.prod(axis=-1) < 0).any() else "monotonic",
                "verdict": verdict.conclusion,
                "headline": verdict.headline,
                "p_crossing": verdict.p_crossing,
                "p_monotonic": verdict.p_monotonic,
            }
        )
    return rows


def _means(truth: Simulation) -> np.ndarray:
    return np.array(list(truth.means.values()))


def _described(design: Any) -> str:
    return (
        "{subjects:,} subjects and {items:,} items: {power:.0%} (95% interval {low:.0%} to "
        "{high:.0%})."
    ).format(**design)
