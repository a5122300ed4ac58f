"""What the controls say, valid or not, and the model that it describes."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import lru_cache

import stan_free_models as sfm
from stan_free_models.model import CORRELATIONS

CONSTRAINT_FIELDS = ("constraints", "x_constraints", "y_constraints")
# A line as typed, or its labels from low to high.
Chains = tuple[str | tuple[str, ...], ...]


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Every setting but the data. A link stores these, so a new one needs a default."""

    left_out: frozenset[str] = frozenset()
    reverse_x: bool = False
    reverse_y: bool = False
    lowest: str | None = None
    highest: str | None = None
    constraints: Chains = ()
    x_constraints: Chains = ()
    y_constraints: Chains = ()
    priors: sfm.Priors = field(default_factory=sfm.Priors)
    effects: str = "pooled"
    correlations: tuple[str, ...] = CORRELATIONS


@dataclass(frozen=True)
class Settings(Choices):
    data: sfm.Data  # As loaded: before leaving conditions out or reversing a measure.

    @classmethod
    def of(cls, model: sfm.Model) -> Settings:
        """The settings that give back `model`."""
        bare = cls(
            model.data,
            priors=model.priors,
            effects=model.effects,
            correlations=tuple(model.correlations),
        )
        return bare.with_data(model.data, model.orders)

    @property
    def conditions(self) -> tuple[str, ...]:
        return tuple(label for label in self.data.conditions if label not in self.left_out)

    def with_data(self, data: sfm.Data, orders: sfm.Orders | None = None) -> Settings:
        """Another data set. The priors carry over; choices about the old conditions do not."""
        names = ("lowest", "highest", *CONSTRAINT_FIELDS) if orders else ()
        return Settings(
            data,
            priors=self.priors,
            effects=self.effects,
            correlations=self.correlations,
            **{name: getattr(orders, name) for name in names},
        )

    def with_condition(self, label: str, included: bool) -> Settings:
        """Bring a condition in, or leave it out along with any pin on it."""
        if included:
            return replace(self, left_out=self.left_out - {label})
        return replace(
            self,
            left_out=self.left_out | {label},
            lowest=None if self.lowest == label else self.lowest,
            highest=None if self.highest == label else self.highest,
        )

    def model(self) -> sfm.Model:
        """Raises `sfm.InputError` when the settings describe none."""
        data = _prepared(self.data, self.conditions, self.reverse_x, self.reverse_y)
        return sfm.Model(
            data,
            self._orders(),
            effects=self.effects,
            priors=self.priors,
            correlations=self.correlations,
        )

    def _orders(self) -> sfm.Orders:
        # Read against every condition, so that a chain may run through one that is left out.
        written = sfm.Orders(
            self.data.conditions, **{name: getattr(self, name) for name in CONSTRAINT_FIELDS}
        )
        kept = {}
        for name in CONSTRAINT_FIELDS:
            chains = (
                [label for label in chain if label not in self.left_out]
                for chain in getattr(written, name)
            )
            kept[name] = [chain for chain in chains if len(chain) > 1]
        return sfm.Orders(self.conditions, self.lowest, self.highest, **kept)


# Moving a prior's slider must not filter and fingerprint a million trials again.
@lru_cache(maxsize=1)
def _prepared(
    data: sfm.Data, conditions: tuple[str, ...], reverse_x: bool, reverse_y: bool
) -> sfm.Data:
    if conditions != data.conditions:
        data = data.select(conditions)
    if reverse_x:
        data = data.reverse("x")
    return data.reverse("y") if reverse_y else data
