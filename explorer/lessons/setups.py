"""The starting points that the lessons and the dashboard's scenarios share."""

from dataclasses import replace
from functools import partial

import stan_free_models as sfm
from explorer.state.setup import Setup
from stan_free_models.mimicry import mimicry_model

_truth = partial(
    sfm.Simulation, trial_correlation=0.4, subject_correlation=0.5, item_correlation=0.5
)
_ONE = {"A": (-0.9, -1.0), "B": (-0.3, -0.5), "C": (0.4, 0.1), "D": (1.0, 0.9)}
_CROSSING = {"A": (-0.9, -1.0), "B": (-0.3, 0.25), "C": (0.3, -0.35), "D": (1.0, 0.9)}
_TIE = {"A": (-0.6, -0.6), "B": (0.0, 0.0), "C": (0.0, 0.0), "D": (0.6, 0.6)}

ONE_VARIABLE = Setup(_truth(_ONE))
TWO_VARIABLES = Setup(_truth(_ONE | {"B": (-0.3, 0.6)}))
DISSOCIATION = Setup(
    _truth({"A": (-0.5, -2.0), "B": (1.0, -1.6), "C": (1.6, -0.6), "D": (2.0, 1.0)}, subjects=60)
)
TIE_TOGETHER, TIE_OPPOSED = (
    Setup(sfm.Simulation(_TIE, trial_correlation=rho, item_scale=(0, 0))) for rho in (0.9, -0.9)
)
CLOSE_ENDS = Setup(
    _truth({"A": (-0.6, -0.6), "B": (-0.4, -0.4), "C": (0.4, 0.4), "D": (0.6, 0.6)}, subjects=12)
)
CLEAR_CROSSING = Setup(_truth(_CROSSING, subjects=20))
FEW_PEOPLE = Setup(_truth(_CROSSING, subjects=8, items=256, deviation_scale=(0.5, 0.5)))

PAPER_UNPINNED = Setup(published="sadil2019")
PAPER_DATA = replace(PAPER_UNPINNED, lowest="Not Studied", highest="Binocular")
PAPER_ANALYSIS = replace(PAPER_DATA, priors=sfm.Priors.paper(), effects="subject")
STAND_IN = Setup(
    _truth(
        {
            "Not Studied": (0.0, -0.8),
            "Word": (0.6, -0.3),
            "CFS": (0.9, -0.6),
            "Binocular": (1.1, 0.0),
        },
        subjects=48,
        items=128,
        deviation_scale=(0.2, 0.2),
    )
)

FIGURE_7 = Setup(mimicry_model().data.simulation, lowest="A", highest="D")
PLANNING = Setup(
    _truth(_CROSSING | {"B": (-0.2, 0.15), "C": (0.15, -0.2)}, deviation_scale=(0.3, 0.3)),
    lowest="A",
    highest="D",
    tab="Studies",
)
LINEUP = replace(CLEAR_CROSSING, tab="Lineups")
