"""A starting point for the dashboard: every setting, and where to get the data, but no data."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from functools import lru_cache

import stan_free_models as sfm
from explorer.state.extras import CmrOptions
from explorer.state.settings import Choices, Settings
from explorer.state.state import EXAMPLE, State

# Four times what the sliders reach. A link must not be able to fill a shared server's memory.
MAX_TRIALS = 200_000
_ANALYSIS = ("priors", "effects", "correlations")
_SETTINGS = tuple(each.name for each in fields(Choices))


@dataclass(frozen=True)
class Setup(Choices):
    """With neither a `simulation` nor a `published` data set's name, it was made on private data.

    Condition labels come from the data, so pins and constraints are then absent too.
    """

    simulation: sfm.Simulation | None = None
    published: str | None = None
    seed: int = 0
    sampling: sfm.Sampling = field(default_factory=sfm.Sampling)
    cmr: CmrOptions = CmrOptions()  # noqa: RUF009 (it is immutable)
    mixtures_per_subject: bool = False
    mixtures_max_draws: int = 1000
    tab: str = ""  # Its title, or "" for the first.

    @classmethod
    def of(cls, state: State, tab: str = "") -> Setup:
        simulation, published = _origin(state.settings.data)
        names = _SETTINGS if simulation or published else _ANALYSIS
        return cls(
            simulation,
            published,
            seed=state.seed,
            sampling=state.sampling,
            cmr=state.cmr.options,
            mixtures_per_subject=state.mixtures.options.per_subject,
            mixtures_max_draws=state.mixtures.options.max_draws,
            tab=tab,
            **{name: getattr(state.settings, name) for name in names},
        )

    @property
    def has_data(self) -> bool:
        return bool(self.simulation or self.published)

    def data(self) -> sfm.Data:
        """A published data set may have to be downloaded first."""
        if self.published:
            return sfm.datasets.load(self.published)
        simulation = self.simulation or EXAMPLE
        if _trials(simulation) > MAX_TRIALS:
            raise sfm.InputError(
                f"It simulates {_trials(simulation):,} trials, and the limit is {MAX_TRIALS:,}. "
                "Use fewer subjects or items."
            )
        return simulation.data()

    def applied(self, state: State, data: sfm.Data) -> State:
        """`state` with these settings, and its earlier answers. Invalid settings are refused.

        A setup without data leaves the state's own data and pins as they are.
        """
        chosen = {name: getattr(self, name) for name in (_SETTINGS if self.has_data else _ANALYSIS)}
        settings = Settings(data, **chosen) if self.has_data else replace(state.settings, **chosen)
        cmr = replace(state.cmr, options=self.cmr)
        state = replace(state, seed=self.seed, sampling=self.sampling, cmr=cmr)
        state = state.with_extra_options(
            "mixtures", per_subject=self.mixtures_per_subject, max_draws=self.mixtures_max_draws
        )
        state = state.with_settings(settings)
        if state.problem:
            raise sfm.InputError(state.problem)
        return state

    def state(self) -> State:
        data = self.data()
        return self.applied(State.opening(data), data)


def _trials(simulation: sfm.Simulation) -> int:
    return simulation.subjects * simulation.items


@lru_cache(maxsize=1)
def _origin(data: sfm.Data) -> tuple[sfm.Simulation | None, str | None]:
    """What gives these very data again. A saved analysis may hold only some, or reversed ones."""
    if simulation := data.simulation:
        same = (
            _trials(simulation) <= MAX_TRIALS and simulation.data().fingerprint == data.fingerprint
        )
        return (simulation if same else None), None
    if not any(name.endswith("(reversed)") for name in data.names):
        for name, entry in sfm.datasets.CATALOGUE.items():
            if (entry.title, set(entry.orders.conditions)) == (data.source, set(data.conditions)):
                return None, name
    return None, None
