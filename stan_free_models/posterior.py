"""Labelled posterior draws, and the summaries that plots and tables show."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from scipy.special import ndtr

from .data import LEVELS, Kind
from .spread import Spread, covariance_matrix

if TYPE_CHECKING:
    from .design import Design

DIMENSIONS: dict[str, tuple[str, ...]] = {
    "condition_effect": ("condition", "measure"),
    "trial_correlation": ("condition",),
    **{f"{level}_correlation": () for level in LEVELS},
    **{f"{level}_scale": ("measure",) for level in (*LEVELS, "noise", "gap")},
}


@dataclass(frozen=True, eq=False)
class Posterior:
    """Draws by name, each of shape (chain, draw, *DIMENSIONS[name]).

    Effects and scales are in probits for a binary measure, and in the data's units for a
    continuous one; `gap_scale` is the SD of subjects' log gaps. A parameter that the model leaves
    out is absent, or constant if only a part of it is left out.
    """

    conditions: tuple[str, ...]
    names: tuple[str, str]
    kinds: tuple[Kind, Kind]
    draws: dict[str, np.ndarray]

    @classmethod
    def from_model_scale(cls, design: Design, sites: dict[str, np.ndarray]) -> Posterior:
        draws = {"condition_effect": sites["condition_effect"] * design.unit + design.origin}
        if design.trial_correlated.any():
            draws["trial_correlation"] = sites["trial_correlation"] * design.trial_correlated
        for level in LEVELS:
            scale, correlation = f"{level}_scale", f"{level}_correlation"
            if scale in sites and design.varies[level].any():
                draws[scale] = sites[scale] * design.varies[level] * design.unit
                if design.correlated[level]:
                    draws[correlation] = sites[correlation].astype(float)
        if "gap_scale" in sites and design.varies["deviation"].any():
            draws["gap_scale"] = sites["gap_scale"] * design.varies["deviation"].astype(float)
        if design.continuous.any():
            draws["noise_scale"] = sites["noise_scale"] ** design.continuous * design.unit
        return cls(design.data.conditions, design.data.names, design.kinds, draws)

    def flat(self, name: str) -> np.ndarray:
        """One parameter's draws, chain after chain."""
        return self.draws[name].reshape(-1, *self.draws[name].shape[2:])

    def scalars(self) -> dict[str, np.ndarray]:
        """Each estimated number's (chain, draw) array, under a name like "item_scale[afc]"."""
        labels = {"condition": self.conditions, "measure": self.measures}
        scalars = {}
        for name, draws in self.draws.items():
            cells = itertools.product(*(labels[dimension] for dimension in DIMENSIONS[name]))
            columns = np.moveaxis(draws.reshape(*draws.shape[:2], -1), -1, 0)
            for cell, column in zip(cells, columns, strict=True):
                if np.ptp(column) > 0:
                    scalars[f"{name}[{', '.join(cell)}]" if cell else name] = column
        return scalars

    @property
    def measures(self) -> tuple[str, str]:
        """The measures' names, or x and y if they share one."""
        return self.names if self.names[0] != self.names[1] else ("x", "y")

    def summary(self) -> pd.DataFrame:
        """Mean, SD and central 95% interval of each estimated number."""
        rows = {
            name: (draws.mean(), draws.std(), *np.quantile(draws, [0.025, 0.975]))
            for name, draws in self.scalars().items()
        }
        return pd.DataFrame.from_dict(rows, orient="index", columns=["mean", "sd", "low", "high"])

    def correlations(self) -> pd.DataFrame:
        """Median and central 95% interval of each estimated correlation (Sadil et al., Fig. 5)."""
        rows = []
        for level in ("trial", "subject", "item"):
            if f"{level}_correlation" in self.draws:
                columns = np.atleast_2d(self.flat(f"{level}_correlation").T)
                conditions = self.conditions if level == "trial" else [""]
                rows += [
                    (level, condition, *np.quantile(draws, [0.5, 0.025, 0.975]))
                    for condition, draws in zip(conditions, columns, strict=True)
                    if draws.any()
                ]
        return pd.DataFrame(rows, columns=["level", "condition", "median", "low", "high"])

    def condition_means(self, scale: Literal["data", "latent"] = "data") -> Spread:
        """The posterior of the condition means, as accuracies or scores, or in probits.

        Like within-subject error bars, the covariances leave out the uncertainty that moves all
        conditions together, which cannot change their order.
        """
        effects = self.flat("condition_effect")
        errors = effects - effects.mean(axis=0)
        errors -= errors.mean(axis=1, keepdims=True)
        count = len(self.conditions)
        means = effects.mean(axis=0) + errors * np.sqrt(count / (count - 1))
        if scale == "data":
            sd = np.sqrt(np.diagonal(self.spread().covariance, axis1=1, axis2=2))
            means = np.where(np.equal(self.kinds, "binary"), ndtr(means / sd), means)
        covariance = np.array([np.cov(draws.T) for draws in means.swapaxes(0, 1)])
        return Spread(self.conditions, means.mean(axis=0), covariance)

    def spread(self) -> Spread:
        """The evidence over subjects, items and trials (Sadil et al., Figs. 1 and 4)."""

        def mean(name: str, absent: np.ndarray) -> np.ndarray:
            return self.flat(name).mean(axis=0) if name in self.draws else absent

        covariance = covariance_matrix(
            mean("noise_scale", np.ones(2)),
            mean("trial_correlation", np.zeros(len(self.conditions))),
        )
        for level in LEVELS:
            covariance += covariance_matrix(
                mean(f"{level}_scale", np.zeros(2)), mean(f"{level}_correlation", np.zeros(()))
            )
        return Spread(self.conditions, self.flat("condition_effect").mean(axis=0), covariance)
