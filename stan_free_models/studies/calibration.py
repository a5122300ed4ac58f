"""How often each method calls a trace non-monotonic, when it is and when it is not."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from ..checks import check_choices, check_count, check_seed
from ..comparison.threshold import FALSE_ALARMS
from ..model import EFFECTS, Model
from ..regression.analysis import cmr
from ..sampling import Sampling
from .calibration_cases import CASES
from .checkpoint import Rows
from .runner import Study, StudyResult, Task, task_seed
from .summaries import MAX_STUDIES, rates

METHODS = ("verdict", "cmr", *EFFECTS)
_CMR_SAMPLES = 499
_SAMPLING = Sampling(chains=2, min_draws=300, max_draws=300)


@dataclass(frozen=True, eq=False)
class Calibration(Study):
    """False alarms under monotonic truths, and power under crossed ones.

    Parameters
    ----------
    cases
        The truths to simulate, by name. By default, all of them.
    methods
        "verdict" is the preview's, and "cmr" tests at the 5% level. "shared", "subject" and
        "pooled" are the paper's rule of two standard errors with those effects; these need NUTS,
        and take some thirty times as long.
    studies
        Data sets simulated in each case. More of them extend the same series.
    random_seed
        The same seed gives the same result.
    """

    name = "calibration"

    cases: Sequence[str] = tuple(CASES)
    methods: Sequence[str] = ("verdict", "cmr")
    studies: int = 200
    random_seed: int = 0

    def __post_init__(self) -> None:
        vars(self).update(
            cases=check_choices("cases", self.cases, CASES),
            methods=check_choices("methods", self.methods, METHODS),
            studies=check_count("studies", self.studies, 1, MAX_STUDIES),
            random_seed=check_seed(self.random_seed),
        )

    def tasks(self) -> list[Task]:
        # By name, so that a case has the same data whichever others are run with it.
        return [
            partial(_judge, case, self.methods, task_seed(self.random_seed, _number(case), study))
            for study in range(self.studies)
            for case in self.cases
        ]

    def summarise(self, rows: pd.DataFrame) -> StudyResult:
        table = rates(rows, ["truth", "case", "method"], "called", "rate")
        headline, *reasons = (" ".join(_reading(table, method)) for method in self.methods)
        return StudyResult(self, table, rows, headline, tuple(reasons))


def _judge(case: str, methods: Sequence[str], seed: int) -> Rows:
    model = Model(CASES[case].data(seed), CASES[case].orders)
    called = {}
    if "cmr" in methods:
        test = cmr(model.data, model.orders, _CMR_SAMPLES, seed, method="continuous")
        called["cmr"] = test.p_value < FALSE_ALARMS
    if set(methods) != {"cmr"}:
        preview = model.preview(seed)
        called["verdict"] = preview.verdict.conclusion == "non-monotonic"
    if kinds := [method for method in methods if method in EFFECTS]:
        from ..analysis.two_se import two_se_calls

        called |= two_se_calls(preview, kinds, _SAMPLING)
    return [
        {"truth": CASES[case].truth, "case": case, "method": method, "called": bool(called[method])}
        for method in methods
    ]


def method_words(method: str) -> str:
    return {"verdict": "The verdict", "cmr": "CMR"}.get(method, f"Two SE, {method} effects")


def _reading(table: pd.DataFrame, method: str) -> Iterator[str]:
    own = table[table["method"] == method]
    nulls, crossed = (own[own["truth"] == truth] for truth in ("monotonic", "non-monotonic"))
    yield f"{method_words(method)}:"
    if len(nulls):
        worst, excess = nulls.loc[nulls["rate"].idxmax()], (nulls["low"] > FALSE_ALARMS).sum()
        yield (
            f"false alarms average {nulls['rate'].mean():.1%}, and reach {worst['rate']:.1%} "
            f"({worst['case']}). They are clearly above {FALSE_ALARMS:.0%} in {excess or 'none'} "
            f"of {len(nulls)} cases."
        )
    if len(crossed):
        yield f"{'Power' if len(nulls) else 'power'} averages {crossed['rate'].mean():.0%}."


def _number(case: str) -> int:
    return zlib.crc32(case.encode())
