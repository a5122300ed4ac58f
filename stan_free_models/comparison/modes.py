"""Whether the draws of a mixture's weights fall into separate clumps."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

_BINS = 200
_BANDWIDTH = 0.2  # In SDs of the draws.
_LEAST_SHARE = 0.1  # Of the draws on either side of a valley.
_LEAST_DEPTH = 0.6  # Of a valley, as a share of the lower peak.


def label_modes(weights: np.ndarray) -> np.ndarray:
    """0 or 1 for each draw of `weights`, (draw, component); all 0 if there is a single mode.

    Each weight is taken as log odds. There the prior has one mode, whereas it piles the weights
    themselves up at both 0 and 1. Chains stuck apart, and chains that jump, show alike.
    """
    if weights.shape[1] == 1:
        return np.zeros(len(weights), dtype=int)
    used = np.argsort(-weights.mean(axis=0))[:8]
    # The others are summed, since 1 minus a float32 weight near 1 is coarse.
    others = weights @ (1 - np.eye(weights.shape[1]))
    log_odds = np.log(weights.clip(1e-30) / others.clip(1e-30)).T[used]
    one_mode = (_LEAST_DEPTH, np.zeros(len(weights), dtype=int))
    return max([one_mode, *map(_deepest_valley, log_odds)], key=lambda found: found[0])[1]


def _deepest_valley(values: np.ndarray) -> tuple[float, np.ndarray]:
    counts, edges = np.histogram(values, _BINS)
    density = gaussian_filter1d(
        counts.astype(float), _BANDWIDTH * values.std() / (edges[1] - edges[0]), mode="constant"
    )
    valleys, found = find_peaks(-density, prominence=0)
    below = counts.cumsum()[valleys] / len(values)
    depths = found["prominences"] / (found["prominences"] + density[valleys])
    depths[np.minimum(below, 1 - below) < _LEAST_SHARE] = 0
    if not len(depths):
        return 0.0, np.zeros(len(values), dtype=int)
    return float(depths.max()), (values > edges[valleys[depths.argmax()]]).astype(int)
