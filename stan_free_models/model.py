"""The front door: data, orders and priors, ready to preview or fit."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from .checks import check_choice, check_choices, check_seed
from .data import Data
from .design import Design
from .errors import InputError, OrderError
from .orders import OrderPair, Orders
from .priors import Priors
from .sampling import Sampling

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from .mixtures import MixtureComparison
    from .results import Fit, Preview, Progress, Result

EFFECTS = ("shared", "subject", "pooled")
CORRELATIONS = ("trial", "subject", "item")
MAX_CELLS = 200_000


@dataclass(frozen=True, eq=False, init=False)
class Model:
    """The hierarchical state-trace model of Sadil, Cowell & Huber (2019).

    Parameters
    ----------
    orders
        Pins and constraints. By default there are none.
    effects
        In the fit of an order pair, whether condition effects are "shared" by all subjects
        (Eqs. 9 to 11), belong to each "subject" (Eqs. A1 to A3), or are each subject's but
        "pooled" towards the group's. The verdict is the same.
    correlations
        Those to estimate. The others are fixed at zero.

    Examples
    --------
    >>> data = sfm.simulate(trial_correlation=0.5)
    >>> model = sfm.Model(data, sfm.Orders(data.conditions, lowest="A", highest="D"))
    >>> model.preview().verdict.conclusion
    'non-monotonic'
    """

    data: Data
    orders: Orders
    effects: Literal["shared", "subject", "pooled"]
    priors: Priors
    correlations: tuple[str, ...]

    def __init__(
        self,
        data: Data,
        orders: Orders | None = None,
        effects: str = "pooled",
        priors: Priors | None = None,
        correlations: Iterable[str] = CORRELATIONS,
    ) -> None:
        if not isinstance(data, Data):
            raise InputError("A model needs a data set. Make one with read_data() or simulate().")
        orders = orders or Orders(data.conditions)
        if set(orders.conditions) != set(data.conditions):
            raise OrderError(
                f"The orders are for {', '.join(orders.conditions)}, but the data have "
                f"{', '.join(data.conditions)}. Use data.select() or make the orders again."
            )
        if len(data.subjects) * len(data.conditions) > MAX_CELLS:
            raise InputError(
                f"{len(data.subjects):,} subjects by {len(data.conditions)} conditions is more "
                f"than {MAX_CELLS:,} cells. Check which column holds the subjects."
            )
        chosen = [correlations] if isinstance(correlations, str) else list(correlations)
        check_choice("effects", effects, EFFECTS)
        for level in chosen:
            check_choice("correlations", level, CORRELATIONS)
        vars(self).update(
            data=data,
            orders=replace(orders, conditions=data.conditions),
            effects=effects,
            priors=priors or Priors(),
            correlations=tuple(level for level in CORRELATIONS if level in chosen),
        )

    @classmethod
    def paper(cls, data: Data, orders: Orders | None = None) -> Model:
        """The paper's analysis of its real data: effects for each subject, and its priors."""
        return cls(data, orders, effects="subject", priors=Priors.paper())

    @cached_property
    def key(self) -> str:
        """Text that changes whenever the data or a setting does."""
        settings = (self.orders, self.effects, self.priors, self.correlations)
        return hashlib.sha256(f"{self.data.fingerprint}{settings}".encode()).hexdigest()

    @cached_property
    def design(self) -> Design:
        return Design(self.data, self.correlations)

    @property
    def notes(self) -> tuple[str, ...]:
        """What the design cannot identify, and is therefore left out."""
        return self.design.notes

    def preview(self, random_seed: int = 0) -> Preview:
        """The unconstrained fit by a fast approximation, or by NUTS where that is in doubt."""
        from .analysis.preview import preview

        return preview(self, check_seed(random_seed))

    def fit(
        self,
        random_seed: int = 0,
        sampling: Sampling | None = None,
        progress: Callable[[Progress], Any] | None = None,
        executor: Executor | None = None,
    ) -> Result:
        """NUTS: the unconstrained fit, one fit an order pair, and the best without correlations.

        `progress` is called in this thread as draws arrive; raising from it stops the fit. With
        an `executor`, the order pairs are fitted there, with the same result.
        """
        from .analysis.full import fit

        return fit(self, check_seed(random_seed), sampling or Sampling(), progress, executor)

    def fit_one(
        self, pair: OrderPair | None = None, random_seed: int = 0, sampling: Sampling | None = None
    ) -> Fit:
        """One NUTS fit alone: of an order pair, or with none the unconstrained one."""
        from .analysis.fitter import fitter

        if pair and any(sorted(order) != sorted(self.data.conditions) for order in pair):
            raise OrderError(f"Each order must list {', '.join(self.data.conditions)} once each.")
        with fitter(self, check_seed(random_seed), sampling) as fits:
            if pair is None:
                return fits.unconstrained()[0]
            return fits.ordered([OrderPair(*map(tuple, pair))])[0][0]

    def mixtures(
        self,
        kinds: Iterable[str] = ("unidimensional", "bidimensional", "non-monotonic"),
        per_subject: bool = False,
        random_seed: int = 0,
        sampling: Sampling | None = None,
        progress: Callable[[Progress], Any] | None = None,
    ) -> MixtureComparison:
        """Fit mixtures over the allowed order pairs (Eq. 12), and compare them by WAIC and LOO.

        The unidimensional one has the monotonic pairs, the non-monotonic one the others, and the
        bidimensional one all. With `per_subject`, each subject has their own weights and effects
        (Eq. A4); otherwise all share them, whatever `effects` is.
        """
        from .mixtures import KINDS, MIXTURE_SAMPLING, components_of

        chosen = check_choices("kinds", kinds, KINDS)
        seed, sampling = check_seed(random_seed), sampling or MIXTURE_SAMPLING
        components = {kind: components_of(self, kind) for kind in chosen}
        from .analysis.mixtures import compare_mixtures  # After the refusals, as it loads JAX.

        return compare_mixtures(self, components, bool(per_subject), seed, sampling, progress)

    def warm_up(self) -> None:
        """Compile the samplers now, so that `fit` starts at once on data of about this size."""
        from .analysis.fitter import fitter

        with fitter(self) as fits:
            fits.compile()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "design"}
