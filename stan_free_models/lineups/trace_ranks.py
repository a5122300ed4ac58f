"""Where a state-trace lineup's target ranks among its panels, to check that it is well hidden."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .trace import CONDITION, state_trace, trace_fits

if TYPE_CHECKING:
    from ..results import Preview

_STATISTICS = ("distance from monotonic", "level", "spread")


def target_ranks(preview: Preview, panels: int = 20, random_seed: int = 0) -> pd.Series:
    """In one lineup, the target's rank on each statistic: 1 is the largest. Ties fall at random."""
    lineup = state_trace(preview, 1, panels, random_seed)
    order = np.argsort(lineup.values(CONDITION))
    traces = np.stack(
        [np.take_along_axis(lineup.values(str(name)), order, 1) for name in (lineup.x, lineup.y)], 1
    )
    rng = np.random.default_rng(random_seed)
    distance = trace_fits(preview, rng).distance(traces)
    # In each measure's own spread, so that neither outweighs the other.
    scaled = traces / traces.std(axis=(0, 2))[:, None]
    values = (distance, scaled.mean(axis=(1, 2)), scaled.std(axis=2).mean(axis=1))
    ranks = [np.argsort(np.lexsort((rng.random(panels), -each))) + 1 for each in values]
    return pd.Series([rank[lineup.targets[0] - 1] for rank in ranks], _STATISTICS)
