"""The truths that the calibration study simulates.

Unless a name says otherwise, a case has 24 subjects and 64 items, four conditions with both ends
pinned, binary measures, no correlations, subject and item SDs of 0.5, and subject-by-condition
deviations with SD 0.2, which is about what the paper's data have.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal

import pandas as pd

from ..data import Data
from ..orders import Orders
from ..simulation import Simulation

Means = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Case:
    """A "monotonic" truth is so in every subject or on average; calling it crossed is an error.

    If `other_means` are given, half of the subjects follow those.
    """

    truth: Literal["monotonic", "non-monotonic"]
    simulation: Simulation
    pinned: bool = True
    other_means: Means | None = None

    def data(self, random_seed: int) -> Data:
        simulation = replace(self.simulation, random_seed=random_seed)
        data = simulation.data()
        if self.other_means is None:
            return data
        # The same seed gives both halves the same items.
        first, second = data.table, replace(simulation, means=self.other_means).data().table
        half = simulation.subjects // 2
        table = pd.concat(
            [first[first["subject"].cat.codes < half], second[second["subject"].cat.codes >= half]]
        )
        return replace(data, table=table)

    @property
    def orders(self) -> Orders:
        labels = list(self.simulation.means)
        return Orders(labels, labels[0], labels[-1]) if self.pinned else Orders(labels)


def _middle(x_gap: float, y_gap: float, end: float = 0.6) -> Means:
    """Four conditions, of which C is above B by these gaps."""
    middle = {"B": (-x_gap / 2, -y_gap / 2), "C": (x_gap / 2, y_gap / 2)}
    return {"A": (-end, -end), **middle, "D": (end, end)}


def _eight(x: list[int], y: list[int], step: float) -> Means:
    centre = max(y) / 2
    points = [((i - centre) * step, (j - centre) * step) for i, j in zip(x, y, strict=True)]
    return dict(zip("ABCDEFGH", points, strict=True))


def _case(
    truth: Any, means: Means, pinned: bool = True, other: Means | None = None, **settings: Any
) -> Case:
    usual = {"subjects": 24, "items": 64, "deviation_scale": 0.2}
    return Case(truth, Simulation(means, **usual | settings), pinned, other)  # type: ignore[arg-type]


def _everywhere(rho: float) -> dict[str, Any]:
    return {f"{level}_correlation": rho for level in ("trial", "subject", "item", "deviation")}


_MONOTONIC, _CROSSED = "monotonic", "non-monotonic"
_BOTH, _ONE, _CROSS = _middle(0, 0, 0.5), _middle(0, 0.6), _middle(0.3, -0.3)
_STAIRS = _eight([0, 1, 1, 2, 2, 3, 3, 4], [0, 0, 1, 1, 2, 2, 3, 3], 0.45)
_LEVEL = {label: (0.0, y) for label, (_, y) in _middle(0, 0.5, 0.75).items()}
_SWAPPED = _eight(list(range(8)), [0, 1, 2, 4, 3, 5, 6, 7], 0.4)
_NEARLY = _SWAPPED | {"D": (-0.075, 0.075), "E": (0.075, -0.075)}
_OPPOSED: dict[str, Any] = {"means": _middle(0.9, 0.5, 1), "other": _middle(-0.5, -0.9, 1)}
_PAPER: dict[str, Any] = {"trial_correlation": -0.9, "deviation_scale": 0}
_SCORES: dict[str, Any] = {"kinds": ("continuous", "continuous")}

CASES = {
    "rising": _case(_MONOTONIC, _middle(0.3, 0.3)),
    "both tied, all ρ −.9": _case(_MONOTONIC, _BOTH, **_everywhere(-0.9)),
    "both tied, trial ρ −.9, no deviations": _case(_MONOTONIC, _BOTH, **_PAPER),
    "both tied, trial ρ −.9, no deviations, 200 subjects": _case(
        _MONOTONIC, _BOTH, subjects=200, **_PAPER
    ),
    "one tied": _case(_MONOTONIC, _ONE),
    "one tied, all ρ −.9": _case(_MONOTONIC, _ONE, **_everywhere(-0.9)),
    "one tied, all ρ .9": _case(_MONOTONIC, _ONE, **_everywhere(0.9)),
    "one tied, item SD 0": _case(_MONOTONIC, _ONE, item_scale=0),
    "one tied, item SD 1": _case(_MONOTONIC, _ONE, item_scale=1),
    "one tied, 8 subjects": _case(_MONOTONIC, _ONE, subjects=8),
    "one tied, 200 subjects": _case(_MONOTONIC, _ONE, subjects=200),
    "one tied, continuous": _case(_MONOTONIC, _ONE, **_SCORES),
    "one tied, no pins": _case(_MONOTONIC, _ONE, False),
    "one measure flat, no pins": _case(_MONOTONIC, _LEVEL, False),
    "8 conditions in steps, no pins": _case(_MONOTONIC, _STAIRS, False),
    "8 conditions in steps, no pins, 200 subjects": _case(_MONOTONIC, _STAIRS, False, subjects=200),
    "orders differ, average tied": _case(
        _MONOTONIC, _BOTH, deviation_scale=0.5, deviation_correlation=1
    ),
    "orders differ, average crosses": _case(_MONOTONIC, deviation_scale=0, **_OPPOSED),
    "orders differ, average crosses, 200 subjects": _case(
        _MONOTONIC, subjects=200, deviation_scale=0, **_OPPOSED
    ),
    "crossed": _case(_CROSSED, _CROSS),
    "crossed, all ρ −.9": _case(_CROSSED, _CROSS, **_everywhere(-0.9)),
    "crossed, all ρ .9": _case(_CROSSED, _CROSS, **_everywhere(0.9)),
    "crossed, no deviations": _case(_CROSSED, _CROSS, deviation_scale=0),
    "crossed, item SD 0": _case(_CROSSED, _CROSS, item_scale=0),
    "crossed, item SD 1": _case(_CROSSED, _CROSS, item_scale=1),
    "crossed by .5, 8 subjects": _case(_CROSSED, _middle(0.5, -0.5), subjects=8),
    "crossed by .1, 200 subjects": _case(_CROSSED, _middle(0.1, -0.1), subjects=200),
    "crossed by .2, deviation SD .3 and ρ .6, 200 subjects": _case(
        _CROSSED, _middle(0.2, -0.2), subjects=200, deviation_scale=0.3, deviation_correlation=0.6
    ),
    "crossed, continuous": _case(_CROSSED, _middle(0.25, -0.25), **_SCORES),
    "crossed, no pins": _case(_CROSSED, _CROSS, False),
    "8 conditions crossed by .4, no pins": _case(_CROSSED, _SWAPPED, False),
    "8 conditions crossed by .15, no pins, 200 subjects": _case(
        _CROSSED, _NEARLY, False, subjects=200
    ),
    "half of the subjects crossed by .6": _case(
        _CROSSED, _middle(0.6, -0.6), other=_middle(0, 0), deviation_scale=0
    ),
}
