"""How a mixture of monotonic orders mimics a crossing (Sadil et al., Fig. 7)."""

from __future__ import annotations

import numpy as np
import pandas as pd

from .model import Model
from .orders import Orders
from .simulation import Simulation
from .spread import Spread

TRIALS = 600


def mimicry_model(correlation: float = 0.9, crossing: float = 1.0, random_seed: int = 0) -> Model:
    """Continuous trials with no subject or item effects. The defaults are the paper's."""
    means = {"A": (-2, -2), "B": (-crossing, crossing), "C": (crossing, -crossing), "D": (2, 2)}
    data = Simulation(
        means,
        subjects=1,
        items=len(means) * TRIALS,
        subject_scale=(0, 0),
        item_scale=(0, 0),
        trial_correlation=correlation,
        kinds=("continuous", "continuous"),
        random_seed=random_seed,
    ).data()
    return Model(data, Orders(data.conditions, lowest="A", highest="D"))


def fitted_normals(trials: pd.DataFrame) -> Spread:
    """Each condition's mean and covariance, from the columns condition, x and y."""
    groups = dict(iter(trials.groupby("condition", observed=True, sort=False)[["x", "y"]]))
    return Spread(
        tuple(map(str, groups)),
        np.array([group.mean() for group in groups.values()]),
        np.array([group.cov() for group in groups.values()]),
    )
