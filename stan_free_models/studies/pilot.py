"""A fitted pilot as a source of truths: each simulated study takes one draw from its posterior."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..data import LEVELS, MEASURES, Data
from ..errors import InputError
from ..model import Model
from ..orders import Orders
from ..results import Preview, Result
from ..simulation import Simulation

_MOST_DRAWS, _FEWEST_DRAWS = 2000, 20
_UNLIKELY = 0.05
_RANDOM = [f"{level}_{part}" for level in LEVELS for part in ("scale", "correlation")]


def obeys(effects: np.ndarray, orders: Orders) -> np.ndarray:
    """Whether `effects`, of shape (..., condition, measure), keep the constraints. Ties do."""
    measure, low, high = np.nonzero(orders.below)
    return np.asarray((effects[..., low, measure] <= effects[..., high, measure]).all(axis=-1))


@dataclass(frozen=True, eq=False)
class Layout:
    """What a design measures. `cells` has the shape (subject, measure, condition)."""

    cells: np.ndarray
    has_items: bool
    paired: bool

    def cells_for(self, subjects: int) -> np.ndarray:
        """For another number of subjects, with each group keeping its share."""
        groups, sizes = np.unique(self.cells, axis=0, return_counts=True)
        places = (np.arange(subjects) + 0.5) * len(self.cells) / subjects
        return groups.repeat(sizes, axis=0)[places.astype(int)]

    def applied_to(self, data: Data) -> Data:
        """Complete simulated data, less what this design would not have measured."""
        table = data.table if self.has_items else data.table.drop(columns="item")
        subject, condition = (table[name].cat.codes for name in ("subject", "condition"))
        taken = self.cells_for(len(data.subjects))[subject, :, condition]
        table = table.assign(**dict(table[list(MEASURES)].where(taken).items()))
        if not self.paired:
            table = pd.concat([table.assign(**{measure: np.nan}) for measure in MEASURES])
        return Data(table, data.names, data.kinds, source=data.source, simulation=data.simulation)


@dataclass(frozen=True, eq=False)
class Pilot:
    """`draws` keep the constraints, and are in units of the trial noise, as a simulation's are."""

    model: Model
    draws: dict[str, np.ndarray]
    warnings: tuple[str, ...] = ()

    @classmethod
    def of(cls, answer: Preview, orders: Orders) -> Pilot:
        posterior = answer.posterior
        obeying = obeys(posterior.flat("condition_effect"), orders)
        kept, warnings = np.flatnonzero(obeying), []
        if len(kept) < _FEWEST_DRAWS:
            raise InputError(
                "The pilot's data contradict the pins and constraints, or leave them very "
                "unlikely. Remove some, or check whether a measure runs the other way."
            )
        if obeying.mean() < _UNLIKELY:
            warnings.append(
                f"Only {obeying.mean():.1%} of the pilot's posterior keeps the pins and "
                "constraints, and the truths come from that part. Check that they are right."
            )
        if isinstance(answer, Result) and not answer.unconstrained.diagnostics.converged:
            warnings.append("The pilot's fit did not converge, so these truths may be wrong.")
        kept = np.random.default_rng(0).permutation(kept)[:_MOST_DRAWS]
        wanted = ("condition_effect", "trial_correlation", "noise_scale", *_RANDOM)
        draws = {name: posterior.flat(name)[kept] for name in wanted if name in posterior.draws}
        noise = draws.pop("noise_scale", np.ones((len(kept), 2)))
        effects = draws["condition_effect"] - answer.model.design.origin
        draws |= {name: draws[name] / noise for name in draws if name.endswith("_scale")}
        return cls(
            answer.model, draws | {"condition_effect": effects / noise[:, None]}, tuple(warnings)
        )

    @cached_property
    def key(self) -> str:
        numbers = b"".join(draws.tobytes() for draws in self.draws.values())
        return hashlib.sha256(self.model.key.encode() + numbers).hexdigest()

    @cached_property
    def layout(self) -> Layout:
        design = self.model.design
        return Layout(
            design.cell_counts.swapaxes(0, 1) > 0,
            has_items=bool(design.data.items),
            paired=bool(design.weights.all(axis=0).any()),
        )

    def truth(self, index: int) -> Simulation:
        data = self.model.data
        drawn: dict[str, Any] = dict.fromkeys(_RANDOM, 0.0)
        drawn |= {name: draws[index % len(draws)].tolist() for name, draws in self.draws.items()}
        means = dict(zip(data.conditions, drawn.pop("condition_effect"), strict=True))
        return Simulation(means, kinds=data.kinds, **drawn)

    @property
    def notes(self) -> tuple[str, ...]:
        design, notes = self.model.design, list(self.warnings)
        if not self.layout.cells.all():
            notes.append(
                "As in the pilot, subjects lack some conditions or measures, and so meet only "
                "that share of the items."
            )
        if not design.data.items:
            notes.append("The pilot has no items, so items here stand for a subject's trials.")
        if len(design.data.subjects) == 1:
            notes.append(
                "A pilot of one subject cannot show how subjects differ, so these figures flatter "
                "any design with more."
            )
        if design.cell_counts.max() == 1:
            notes.append(
                "The pilot has one score a cell, so it cannot tell noise from a subject's own "
                f"effects. That flatters any design with more than {design.shape[1]} items."
            )
        return tuple(notes)
