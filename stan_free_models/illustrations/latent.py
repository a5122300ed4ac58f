"""Two tasks that read the same latent variable (Sadil et al., Eqs. 1 and 2)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr


def accuracies(strength: ArrayLike, gap: float, extra: ArrayLike = 0.0) -> np.ndarray:
    """(..., 2) proportions correct, when the second task is `gap` probits harder than the first.

    `extra` is a second latent variable, which only the second task reads.
    """
    strength = np.asarray(strength, dtype=float)
    return ndtr(np.stack([strength + gap / 2, strength - gap / 2 + extra], axis=-1))


def crossing_pairs(points: np.ndarray) -> np.ndarray:
    """(pairs, 2) rows of `points`: the first is higher on x, and lower on y, than the second."""
    differences = points[:, None] - points
    return np.argwhere((differences[..., 0] > 0) & (differences[..., 1] < 0))
