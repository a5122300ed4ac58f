"""What the Studies tab shows. Results are filed under the settings that made them."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

import stan_free_models as sfm
from explorer.state import State
from explorer.studies.catalogue import STUDIES, Entry
from stan_free_models.studies import Study, StudyResult

KEPT_RESULTS = 12


@dataclass(frozen=True, eq=False)
class Source:
    """What a study may start from. `answer` is the best one there is for `model`."""

    model: sfm.Model
    simulation: sfm.Simulation
    answer: sfm.Preview | None = None
    problem: str = ""

    @classmethod
    def of(cls, state: State) -> Source:
        answer = state.answer("fit") or state.answer("preview")
        return cls(state.model, state.simulation, answer, state.problem)

    def arguments(self, kind: str | None) -> dict[str, Any]:
        model = self.model
        if kind and self.problem:
            raise sfm.InputError(f"Correct the settings under State trace first. {self.problem}")
        if kind == "pilot":
            if self.answer is None:
                raise sfm.InputError("The pilot needs a preview or a fit, under State trace.")
            return {"truth": self.answer}
        if kind == "simulation":
            analysis = {"priors": model.priors, "correlations": model.correlations}
            if (truth := model.data.simulation) is None:
                return {"truth": self.simulation, **analysis}
            kept, rho = model.data.conditions, truth.trial_correlations
            truth = replace(
                truth,
                means={label: truth.means[label] for label in kept},
                trial_correlation=tuple(rho[label] for label in kept),
            )
            return {"truth": truth, "orders": model.orders, **analysis}
        return {"model": model} if kind else {}


class Request(NamedTuple):
    """`name` is the study's key in the catalogue, and `key` its settings as text."""

    name: str
    key: str


class Prepared(NamedTuple):
    """The study that the controls describe, or why they describe none."""

    request: Request | None = None
    study: Study | None = None
    problem: str = ""


@dataclass(frozen=True)
class StudiesState:
    source: Source
    chosen: str = next(iter(STUDIES))
    typed: Mapping[tuple[str, str], str] = field(default_factory=dict)  # By study and setting.
    running: Prepared | None = None
    progress: sfm.Progress | None = None
    results: tuple[tuple[Request, StudyResult], ...] = ()  # The newest comes last.
    failure: tuple[Request, str] | None = None

    def text(self, name: str, setting: str) -> str:
        return self.typed.get((name, setting), as_typed(getattr(STUDIES[name].study, setting)))

    @property
    def prepared(self) -> Prepared:
        entry = STUDIES[self.chosen]
        texts = tuple(self.text(self.chosen, setting) for setting in entry.settings)
        return _prepare(self.chosen, texts, self.source)

    @property
    def result(self) -> StudyResult | None:
        return dict(self.results).get(self.prepared.request)  # type: ignore[arg-type]

    @property
    def shown(self) -> StudyResult | None:
        """The result of the present settings, or else the chosen study's latest."""
        earlier = [result for request, result in self.results if request.name == self.chosen]
        return self.result or (earlier[-1] if earlier else None)

    @property
    def error(self) -> str:
        failed = self.failure and self.failure[0] == self.prepared.request
        return self.failure[1] if self.failure and failed else self.prepared.problem

    @property
    def can_run(self) -> bool:
        return bool(self.prepared.study) and not (self.running or self.result)

    def with_text(self, name: str, setting: str, text: str) -> StudiesState:
        return replace(self, typed={**self.typed, (name, setting): text})

    def with_source(self, source: Source) -> StudiesState:
        same = all(mine is vars(source)[name] for name, mine in vars(self.source).items())
        return self if same else replace(self, source=source)

    def started(self) -> StudiesState:
        return replace(self, running=self.prepared, failure=None) if self.can_run else self

    def stopped(self) -> StudiesState:
        return replace(self, running=None, progress=None)

    def progressed(self, request: Request, progress: sfm.Progress) -> StudiesState:
        return replace(self, progress=progress) if self._is_running(request) else self

    def answered(self, request: Request, result: StudyResult) -> StudiesState:
        results = (*self.results, (request, result))[-KEPT_RESULTS:]
        return replace(self.stopped() if self._is_running(request) else self, results=results)

    def failed(self, request: Request, message: str) -> StudiesState:
        state = self.stopped() if self._is_running(request) else self
        return replace(state, failure=(request, message))

    def _is_running(self, request: Request) -> bool:
        return self.running is not None and self.running.request == request


def as_typed(value: Any) -> str:
    """Numbers with spaces between them, or names a line each."""
    if isinstance(value, tuple | list):
        return ("\n" if isinstance(value[0], str) else " ").join(map(as_typed, value))
    return value if isinstance(value, str) else str(value).removesuffix(".0")


# Every redraw asks, and a running study redraws several times a second.
@lru_cache(maxsize=2)
def _prepare(name: str, texts: tuple[str, ...], source: Source) -> Prepared:
    entry = STUDIES[name]
    try:
        typed = zip(entry.settings, texts, strict=True)
        settings = {setting: _parsed(entry, setting, text) for setting, text in typed}
        study = entry.study(**source.arguments(entry.source), **settings)
    except sfm.InputError as error:
        first, _, rest = str(error).partition(" ")
        return Prepared(problem=f"{entry.settings.get(first, first)} {rest}")
    return Prepared(Request(name, json.dumps(study.settings)), study)


def _parsed(entry: Entry, setting: str, text: str) -> Any:
    """A comma inside a number is refused, since "1,500" and "0,5" can each be read two ways."""
    if setting in entry.choices:
        if not text:
            raise sfm.InputError(f"{setting} has nothing ticked. Tick at least one.")
        return tuple(text.splitlines())
    default = getattr(entry.study, setting)
    several = isinstance(default, tuple)
    kind = type(default[0] if several else default)
    try:
        numbers = tuple(map(kind, re.split(r"[,;]?\s+|;", text.replace("−", "-").strip(" ,;"))))
    except ValueError:
        numbers = ()
    if not numbers or (len(numbers) > 1 and not several):
        wanted = "numbers with spaces between them" if several else "a number"
        raise sfm.InputError(f"{setting} is “{text}”. Give {wanted}, such as {as_typed(default)}.")
    return numbers if several else numbers[0]
