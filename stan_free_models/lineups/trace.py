"""State-trace lineups: does a crossing stand out from the study's correlated noise?"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..checks import check_count
from ..errors import InputError
from ..model import Model
from .lineup import PANEL, Lineup, check_size, hide, streams
from .trace_fits import TraceFits
from .trace_noise import mean_covariance, without_drift

if TYPE_CHECKING:
    from ..results import Preview

CONDITION = "condition"
NULL = (
    "A null panel is a study like this one, simulated from the best monotonic fit. "
    "Each line joins the conditions from low to high. A monotonic one never turns left or down."
)


def state_trace(
    analysis: Model | Preview, targets: int = 1, panels: int = 20, random_seed: int | None = None
) -> Lineup:
    """Hide the observed trace among traces simulated from the best monotonic fit.

    Parameters
    ----------
    analysis
        A model, which is previewed, or its preview or full result. The fit obeys its pins, and
        the noise has its estimated scales and correlations.
    targets
        1; 2, to add a trace simulated from the best non-monotonic fit; or 0, for a Rorschach.
    panels
        Panels, targets included.
    random_seed
        Makes the lineup repeatable, and so lets anyone who knows it find the target.
    """
    check_count("targets", targets, 0, 2)
    check_size("trace", 0, panels)
    if targets >= panels:
        raise InputError(f"{targets} targets among {panels} panels leave no null. Add panels.")
    rng, places = streams(random_seed)
    preview = analysis.preview() if isinstance(analysis, Model) else analysis
    fits = trace_fits(preview, rng)
    fits.check_pins()
    centre = fits.centre(rng)
    hidden, names = [fits.means][:targets], ["the real data"][:targets]
    if targets == 2:
        crossing, pair = fits.crossing(centre)
        hidden.append(crossing + fits.noise(1, rng)[0])
        names.append(
            f"a trace from the best non-monotonic fit, in which {' and '.join(pair)} cross"
        )
    traces, positions = hide(hidden, centre + fits.noise(panels - targets, rng), places)

    data = preview.model.data
    x, y = data.names if len({*data.names, CONDITION, PANEL}) == 4 else ("x", "y")
    traces = _as_recorded(traces, preview.model)
    count = len(data.conditions)
    table = pd.DataFrame(
        {
            x: traces[:, 0].ravel(),
            y: traces[:, 1].ravel(),
            CONDITION: pd.Categorical(data.conditions * panels, data.conditions),
            PANEL: np.repeat(np.arange(1, panels + 1), count),
        }
    )
    if data.simulation and targets:
        names[0] = "the study's own (simulated) data"
    return Lineup(table, "trace", x, y, CONDITION, positions, tuple(names), NULL)


def trace_fits(preview: Preview, rng: np.random.Generator) -> TraceFits:
    """With the noise of one posterior draw, so that lineups carry the doubt about its size."""
    model, posterior = preview.model, preview.posterior
    if unmeasured := model.design.unmeasured:
        raise InputError(
            f"{', '.join(unmeasured)} cannot be plotted, for lack of one measure. "
            "Leave that condition out."
        )
    means = model.data.summary()[["x_mean", "y_mean"]].to_numpy().T
    draw = rng.integers(len(posterior.flat("condition_effect")))
    parameters = {name: posterior.flat(name)[draw] for name in posterior.draws}
    covariance = without_drift(mean_covariance(model.design, means, parameters))
    return TraceFits(means, covariance, model.orders)


def _as_recorded(traces: np.ndarray, model: Model) -> np.ndarray:
    """Accuracies lie from 0 to 1 in steps of one trial. Otherwise only the data could tie."""
    design = model.design
    trials = design.cell_counts.sum(axis=1)
    accuracies = np.rint(traces.clip(0, 1) * trials) / trials
    # A mean of scores is cut to digits that a panel can show, lest its last ones mark it.
    digits = 4 - np.floor(np.log10(np.ptp(traces, axis=(0, 2)) + 1e-300)).astype(int)
    scores = np.stack([traces[:, measure].round(digits[measure]) for measure in (0, 1)], axis=1)
    return np.where(design.continuous[:, None], scores, accuracies) + 0.0
