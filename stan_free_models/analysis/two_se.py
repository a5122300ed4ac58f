"""The paper's rule of two standard errors by itself, for studies that apply it many times."""

from collections.abc import Sequence
from typing import Any

from ..comparison.predictive import Pointwise, score_table
from ..orders import OrderPair
from ..results import Preview
from ..sampling import Sampling
from .fitter import Fitter, fitter
from .order_table import leader_and_rival
from .schedule import complete


def two_se_calls(preview: Preview, kinds: Sequence[str], sampling: Sampling) -> dict[str, bool]:
    """For each kind of effects, whether the rule calls the trace non-monotonic.

    The likeliest order pair of each kind is fitted, and the runners-up too if the non-monotonic
    one leads by over one standard error.
    """
    table = preview.table
    place = table.groupby("monotonic").cumcount()
    pairs = list(map(OrderPair, table["x_order"], table["y_order"]))
    stages = [[pairs[row] for row in table.index[place == rank]] for rank in range(2)]
    with fitter(preview.model, preview.random_seed, sampling) as fits:
        return {effects: _margin(fits, effects, stages) > 2 for effects in kinds}


def _margin(fits: Fitter, effects: Any, stages: list[list[OrderPair]]) -> float:
    scores: list[tuple[OrderPair, Pointwise | None]] = []
    for pairs in stages:
        runs = (fits.ordered_run([pair], effects) for pair in pairs)
        done = complete(runs, fits.pool, fits.tracker, "")
        scores += [(pair, score) for pair, (_, score) in zip(pairs, done, strict=True)]
        table = score_table(
            {row: score for row, (_, score) in enumerate(scores) if score}, fits.model.design.count
        )
        table["monotonic"] = [scores[row][0].monotonic for row in table.index]
        leader, rival = leader_and_rival(table)
        margin = 0.0 if leader["monotonic"] else rival["elpd_diff"] / rival["se_diff"]
        if margin <= 1:
            break
    return margin
