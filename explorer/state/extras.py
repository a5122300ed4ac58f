"""Analyses run on request, beside the fit. Results are filed under the request that made them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import stan_free_models as sfm

KEPT_RESULTS = 4
ExtraName = Literal["cmr", "mixtures"]


class CmrOptions(NamedTuple):
    method: str = "auto"
    samples: int = 10_000
    check_direction: bool = True


class MixtureOptions(NamedTuple):
    kinds: tuple[str, ...] = ("unidimensional", "bidimensional", "non-monotonic")
    per_subject: bool = False
    max_draws: int = 1000


class ExtraRequest(NamedTuple):
    """`inputs` has only those settings that would put the result out of date."""

    inputs: tuple[object, ...]
    seed: int
    options: Any


@dataclass(frozen=True)
class Extra:
    options: Any
    running: ExtraRequest | None = None
    progress: sfm.Progress | None = None
    results: tuple[tuple[ExtraRequest, Any], ...] = ()  # The newest comes last.
    failure: tuple[ExtraRequest, str] | None = None
    cancelled: ExtraRequest | None = None

    def result(self, request: ExtraRequest) -> Any:
        return dict(self.results).get(request)

    def problem(self, request: ExtraRequest) -> str:
        return self.failure[1] if self.failure and self.failure[0] == request else ""

    def started(self, request: ExtraRequest) -> Extra:
        if request == self.running or self.result(request):
            return self
        return replace(self, running=request, progress=None, failure=None, cancelled=None)

    def stopped(self) -> Extra:
        return replace(self, running=None, progress=None, cancelled=self.running)

    def progressed(self, request: ExtraRequest, progress: sfm.Progress) -> Extra:
        return replace(self, progress=progress) if request == self.running else self

    def answered(self, request: ExtraRequest, result: Any) -> Extra:
        results = (*self.results, (request, result))[-KEPT_RESULTS:]
        return replace(self._finished(request), results=results)

    def failed(self, request: ExtraRequest, message: str) -> Extra:
        return replace(self._finished(request), failure=(request, message))

    def _finished(self, request: ExtraRequest) -> Extra:
        return replace(self, running=None, progress=None) if request == self.running else self
