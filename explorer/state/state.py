"""Everything the page shows. Each change returns a new state.

Answers are filed under the request that produced them, and what to show is looked up from the
present settings. So no answer can pass for one about other settings, however late it arrives.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import stan_free_models as sfm
from explorer.state.extras import CmrOptions, Extra, ExtraName, ExtraRequest, MixtureOptions
from explorer.state.settings import Settings

Method = Literal["preview", "fit"]
KEPT_ANSWERS: dict[Method, int] = {"preview": 8, "fit": 4}
EXAMPLE = sfm.Simulation(
    means={"A": (-0.9, -1.0), "B": (-0.3, 0.15), "C": (0.4, -0.25), "D": (1.0, 0.9)},
    trial_correlation=0.4,
    subject_correlation=0.5,
    item_correlation=0.5,
)


class Request(NamedTuple):
    key: str
    method: Method
    seed: int
    sampling: sfm.Sampling | None = None


class Answer(NamedTuple):
    request: Request
    value: Any  # sfm.Preview, or sfm.Result for a fit


class Fitting(NamedTuple):
    request: Request
    settings: Settings
    progress: sfm.Progress | None = None


class Evidence(NamedTuple):
    """The best answer there is to show. "partial" is a fit that is still comparing orders."""

    value: Any
    stage: Literal["preview", "partial", "fit"]
    out_of_date: bool = False


@dataclass(frozen=True)
class State:
    settings: Settings
    model: sfm.Model  # From the latest settings that were valid.
    problem: str = ""  # Why the present settings are not valid.
    simulation: sfm.Simulation = EXAMPLE  # The sliders, remembered while real data are loaded.
    seed: int = 0
    sampling: sfm.Sampling = field(default_factory=sfm.Sampling)
    answers: tuple[Answer, ...] = ()  # The most recently wanted comes last.
    visited: tuple[str, ...] = ()  # Model keys, the present one last.
    fitting: Fitting | None = None
    fitted_settings: tuple[tuple[Request, Settings], ...] = ()
    failures: tuple[tuple[Request, str], ...] = ()
    cancelled: Request | None = None
    tried: tuple[tuple[str, sfm.Orders], ...] = ()  # (data fingerprint, pins) ever answered
    cmr: Extra = field(default_factory=lambda: Extra(CmrOptions()))
    mixtures: Extra = field(default_factory=lambda: Extra(MixtureOptions()))

    @classmethod
    def opening(cls, data: sfm.Data | None = None, orders: sfm.Orders | None = None) -> State:
        data = EXAMPLE.data() if data is None else data
        settings = Settings(data).with_data(data, orders)
        return cls(settings, settings.model()).with_settings(settings)

    def request(self, method: Method) -> Request:
        """What the present settings ask for."""
        sampling = self.sampling if method == "fit" else None
        return Request(self.model.key, method, self.seed, sampling)

    def answer(self, method: Method) -> Any:
        return dict(self.answers).get(self.request(method))

    def failure(self, method: Method) -> str:
        return dict(self.failures).get(self.request(method), "")

    def extra(self, name: ExtraName) -> Extra:
        return getattr(self, name)

    def extra_request(self, name: ExtraName) -> ExtraRequest:
        model = self.model
        inputs: tuple[object, ...] = (model.data.fingerprint, model.orders)
        if name == "mixtures":
            inputs += (model.priors, model.correlations)
        return ExtraRequest(inputs, self.seed, self.extra(name).options)

    def with_extra(self, name: ExtraName, extra: Extra) -> State:
        return replace(self, **{name: extra})  # type: ignore[arg-type]

    def with_extra_options(self, name: ExtraName, **changes: Any) -> State:
        extra = self.extra(name)
        return self.with_extra(name, replace(extra, options=extra.options._replace(**changes)))

    def start_extra(self, name: ExtraName) -> State:
        started = self.extra(name).started(self.extra_request(name))
        return (
            self if self.problem or started is self.extra(name) else self.with_extra(name, started)
        )

    @property
    def cmr_result(self) -> sfm.CMRResult | None:
        return self.cmr.result(self.extra_request("cmr"))

    @property
    def can_fit(self) -> bool:
        """Not if this very fit is running or done, nor if the settings are invalid."""
        return not (self.problem or self.answer("fit") or self._is_fitting(self.request("fit")))

    @property
    def latest_fit(self) -> Answer | None:
        """The fit of the present settings, or else the one most recently wanted."""
        fits = [answer for answer in self.answers if answer.request.method == "fit"]
        fits.sort(key=lambda answer: answer.request == self.request("fit"))
        return fits[-1] if fits else None

    @property
    def progress(self) -> sfm.Progress | None:
        """From a running fit, if it is of the present settings."""
        if self.fitting and self.fitting.request == self.request("fit"):
            return self.fitting.progress
        return None

    @property
    def evidence(self) -> Evidence | None:
        if result := self.answer("fit"):
            return Evidence(result, "fit")
        if self.progress and self.progress.preview:
            return Evidence(self.progress.preview, "partial")
        if preview := self.answer("preview"):
            return Evidence(preview, "preview")
        if self.answers:
            request, value = self.answers[-1]
            return Evidence(value, request.method, out_of_date=True)
        return None

    @property
    def posterior(self) -> sfm.Posterior | None:
        """The draws to plot: never out-of-date ones, which would lie beside the wrong data."""
        evidence = self.evidence
        if self.progress and self.progress.posterior:
            return self.progress.posterior
        return evidence.value.posterior if evidence and not evidence.out_of_date else None

    def orders_tried(self, data: sfm.Data) -> tuple[sfm.Orders, ...]:
        """Every set of pins under which an answer about `data` was shown, the first first."""
        return tuple(orders for key, orders in self.tried if key == data.fingerprint)

    def with_settings(self, settings: Settings) -> State:
        """Invalid settings are kept, to be corrected, beside the last model that was valid."""
        try:
            model = settings.model()
            _ = model.orders.n_pairs, model.orders.n_monotonic  # Counting can be refused.
        except sfm.InputError as error:
            return replace(self, settings=settings, problem=str(error))
        visited = (*(key for key in self.visited[-100:] if key != model.key), model.key)
        simulation = settings.data.simulation or self.simulation
        return replace(
            self, settings=settings, model=model, problem="", visited=visited, simulation=simulation
        )._ranked()

    def revise(self, **changes: Any) -> State:
        return self.with_settings(replace(self.settings, **changes))

    def with_data(self, data: sfm.Data, orders: sfm.Orders | None = None) -> State:
        return self.with_settings(self.settings.with_data(data, orders))

    def simulate(self, **changes: Any) -> State:
        """Change the simulation. Pins stay, as long as the conditions do."""
        try:
            data = replace(self.simulation, **changes).data()
        except sfm.InputError as error:
            return replace(self, problem=str(error))
        old = self.settings.data
        if old.simulation and old.conditions == data.conditions:
            return self.revise(data=data)
        return self.with_data(data)

    def with_result(self, result: sfm.Result) -> State:
        """A saved analysis: its data and settings become the present ones, already fitted."""
        opened = replace(self, seed=result.random_seed, sampling=result.sampling)
        opened = opened.with_settings(Settings.of(result.model))
        request = Request(result.model.key, "fit", result.random_seed, result.sampling)
        return opened._remember(request, opened.settings).answered(request, result)

    def back_to_latest_fit(self) -> State:
        if self.latest_fit is None:
            return self
        request = self.latest_fit.request
        restored = replace(self, seed=request.seed, sampling=request.sampling or self.sampling)
        return restored.with_settings(dict(self.fitted_settings)[request])

    def start_fit(self) -> State:
        if not self.can_fit:
            return self
        fitting = Fitting(self.request("fit"), self.settings)
        return replace(self, fitting=fitting, failures=(), cancelled=None)

    def cancel_fit(self) -> State:
        if self.fitting is None:
            return self
        return replace(self, fitting=None, cancelled=self.fitting.request)

    def progressed(self, request: Request, progress: sfm.Progress) -> State:
        if self.fitting is None or self.fitting.request != request:
            return self
        if earlier := self.fitting.progress:
            # A report without draws must not take the earlier ones off the plots.
            progress = replace(
                progress,
                posterior=progress.posterior or earlier.posterior,
                preview=progress.preview or earlier.preview,
            )
        return replace(self, fitting=self.fitting._replace(progress=progress))

    def answered(self, request: Request, value: Any) -> State:
        state = self
        if self.fitting and self.fitting.request == request:
            state = replace(self._remember(request, self.fitting.settings), fitting=None)
        elif request.method == "fit" and request not in dict(self.fitted_settings):
            state = self._remember(request, Settings.of(value.model))
        others = (answer for answer in self.answers if answer.request != request)
        pins = (value.model.data.fingerprint, value.model.orders)
        tried = self.tried if pins in self.tried else (*self.tried, pins)
        return replace(state, answers=(*others, Answer(request, value)), tried=tried)._ranked()

    def failed(self, request: Request, message: str) -> State:
        fitting = None if self._is_fitting(request) else self.fitting
        return replace(self, fitting=fitting, failures=(*self.failures[-1:], (request, message)))

    def _is_fitting(self, request: Request) -> bool:
        return self.fitting is not None and self.fitting.request == request

    def _remember(self, request: Request, settings: Settings) -> State:
        return replace(self, fitted_settings=(*self.fitted_settings, (request, settings)))

    def _ranked(self) -> State:
        """Order the answers by when their settings were last shown, and drop the oldest."""
        recency = {key: index for index, key in enumerate(self.visited)}
        ranked = sorted(
            self.answers,
            key=lambda answer: (
                recency.get(answer.request.key, -1),
                answer.request.method == "fit",
            ),
        )
        kept = {
            request
            for method, limit in KEPT_ANSWERS.items()
            for request in [each for each, _ in ranked if each.method == method][-limit:]
        }
        return replace(
            self,
            answers=tuple(answer for answer in ranked if answer.request in kept),
            fitted_settings=tuple(entry for entry in self.fitted_settings if entry[0] in kept),
        )
